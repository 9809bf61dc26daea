/* Idle time: the part of a call that passed before the ranks that it needed had arrived. */
#pragma once

#include "clew-period.h"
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
  guint32 event; /* on whose behalf it waited, or CLEW_NONE */
  guint32 late_rank;
  gint64 begin;
  gint64 end;
  gint64 length; /* the idle time: what the rank's work leaves of the period; see clew-shares.h */
} ClewDelay;

static inline ClewPeriod
clew_delay_period (const ClewDelay *delay)
{
  return (ClewPeriod){ delay->begin, delay->end };
}

/* A rank that does nothing but poll until a message comes is as idle as one that blocks, and
 * the delay of such a run of polls is that of its first.
 * Returns: (transfer full) (element-type ClewDelay): by rank and end; NULL if it was cancelled. */
GArray *clew_trace_find_delays (const ClewTrace *trace, GCancellable *cancellable);

typedef void (*ClewDelayFunc) (const ClewDelay *delay, gpointer data);

/* Finds the same idle time with little memory. The delays come in any order and have no
 * .length: each runs from the entry of its call, so they may overlap.
 * Returns: FALSE if it was cancelled. */
gboolean clew_trace_foreach_delay (const ClewTrace *trace, ClewDelayFunc func, gpointer data,
                                   GCancellable *cancellable);
