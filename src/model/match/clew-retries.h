/* Which ranks an `onsome` must try. A rank whose try failed sleeps until an event that the try
 * looked at changes hands, or its cursor moves: so a token ring is linear in its ranks. */
#pragma once

#include "clew-match-state.h"

/* The ranks of one p-chain under one filter. */
typedef struct
{
  const ClewDefinition *p_chain;
  const ClewFilterView *lens;
  guint64 *members;
  ClewSet awake;
} ClewRoster;

typedef struct
{
  const ClewMatchState *board;
  GPtrArray *rosters;
  guint32 *watches; /* the head of a list for each spot, made with the first roster */
  GArray *pool;
  guint32 spare;
} ClewRetries;

/* A spot is an event, or for CLEW_NONE the end of @rank. */
static inline guint32
clew_spot (const ClewTrace *trace, guint32 rank, guint32 event)
{
  return event != CLEW_NONE ? event : trace->n_events + rank;
}

void clew_retries_init (ClewRetries *retries, const ClewMatchState *board);
void clew_retries_clear (ClewRetries *retries);

/* Returns: (transfer none) */
ClewRoster *clew_retries_get_roster (ClewRetries *retries, const ClewDefinition *p_chain,
                                     const ClewFilterView *lens);

/* Puts @rank to sleep, watching @spots (element-type guint32). */
void clew_retries_sleep (ClewRetries *retries, ClewRoster *roster, guint32 rank,
                         const GArray *spots);

/* Only for what is kept: what a try takes and releases by itself changes nothing. */
void clew_retries_note_taken (ClewRetries *retries, guint32 event);
void clew_retries_note_released (ClewRetries *retries, guint32 event);
void clew_retries_note_cursor (ClewRetries *retries, guint32 rank);
