/* Idle time: the part of a call that passed before the ranks that it needed had arrived. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_LATE_SENDER,
  CLEW_LATE_RECEIVER,
  CLEW_LATE_MEMBER, /* of a collective */
  CLEW_N_DELAYS,
} ClewDelayKind;

/* The delays of one rank do not overlap. */
typedef struct
{
  ClewDelayKind kind;
  guint32 rank;
  guint32 call;
  guint32 event;   /* on whose behalf it waited, or CLEW_NONE */
  guint32 culprit; /* the rank that came late */
  gint64 end;
  gint64 length;
} ClewDelay;

/* A rank that polls without pause until a message comes is as idle as one that blocks, and its
 * delay is that of its first poll.
 * Returns: (transfer full) (element-type ClewDelay): by rank and end; NULL if it was cancelled. */
GArray *clew_trace_find_delays (const ClewTrace *trace, GCancellable *cancellable);

typedef void (*ClewDelayFunc) (const ClewDelay *delay, gpointer data);

/* Finds the same idle time with no memory to speak of. The delays come in any order and have no
 * .length: each runs from the entry of its call, so they may overlap.
 * Returns: FALSE if it was cancelled. */
gboolean clew_trace_foreach_delay (const ClewTrace *trace, ClewDelayFunc func, gpointer data,
                                   GCancellable *cancellable);
