/* Which ranks an `onsome` must try. clew-retries.c explains the method. */
#pragma once

#include "clew-match-state.h"

/* The ranks of one p-chain under one filter. Those that are .awake are worth a try. */
typedef struct
{
  const ClewDefinition *p_chain;
  const ClewFilterView *view;
  guint64 *members;
  ClewSet awake;
} ClewCandidates;

typedef struct
{
  const ClewMatchState *state;
  GPtrArray *candidate_sets;
  guint32 *watches; /* the head of a list for each position, made when first needed */
  GArray *pool;
  guint32 spare;
} ClewRetries;

/* A position is an event, or for CLEW_NONE the end of @rank. */
static inline guint32
clew_retries_position (const ClewTrace *trace, guint32 rank, guint32 event)
{
  return event != CLEW_NONE ? event : trace->n_events + rank;
}

void clew_retries_init (ClewRetries *retries, const ClewMatchState *state);
void clew_retries_clear (ClewRetries *retries);

/* Returns: (transfer none) */
ClewCandidates *clew_retries_get_candidates (ClewRetries *retries, const ClewDefinition *p_chain,
                                             const ClewFilterView *view);

/* Puts @rank to sleep, watching @positions (element-type guint32). */
void clew_retries_sleep (ClewRetries *retries, ClewCandidates *candidates, guint32 rank,
                         const GArray *positions);

/* Only for what is kept: what a try takes and releases by itself changes nothing. */
void clew_retries_note_taken (ClewRetries *retries, guint32 event);
void clew_retries_note_released (ClewRetries *retries, guint32 event);
void clew_retries_note_cursor (ClewRetries *retries, guint32 rank);
