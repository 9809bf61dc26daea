/* What the timeline needs of clock time and of logical time alike. */
#pragma once

#include "clew-meter.h"
#include "clew-timeline.h"

/* The room after the last thing that a hung run did, in which its open calls show. */
#define CLEW_OPEN_SHARE 0.15

/* A rank's totals up to a position. */
typedef struct
{
  double spent[CLEW_N_USES];
  guint32 n_begun;    /* items */
  gboolean is_inside; /* the last of them has not ended */
} ClewRunningTotals;

/* Returns: (transfer full): a timeline with no index, and no bit of .sends set. */
ClewTimeline *clew_timeline_new (ClewTrace *trace, gboolean is_logical);

/* Seals .sends and fills the overview, once there is an index. Takes @timeline.
 * Returns: (transfer full): the same, or NULL if the work on it was cancelled at any point. */
ClewTimeline *clew_timeline_finish (ClewTimeline *timeline, GCancellable *cancellable);

/* Each takes @n_readings at @begin and every @stride after it. */
void clew_clock_read (const ClewTimeline *timeline, guint32 rank, double begin, double stride,
                      ClewRunningTotals *readings, guint n_readings);
void clew_steps_read (const ClewTimeline *timeline, guint32 rank, double begin, double stride,
                      ClewRunningTotals *readings, guint n_readings);

ClewItemSpan clew_clock_block (const ClewTimeline *timeline, guint32 rank, guint32 call);
void clew_clock_index_free (struct _ClewClockIndex *index);

/* Returns: how many of @n ascending values are below @limit, given that @known of them are. A run
 * is mostly regular, so the search spreads out from a @guess. */
#define CLEW_DEFINE_GALLOP(name, Type)                                                             \
  static inline guint32 name (const Type *values, guint32 n, double limit, guint32 known,          \
                              guint32 guess)                                                       \
  {                                                                                                \
    guint32 low = CLAMP (guess, known, n);                                                         \
    guint32 high = low;                                                                            \
                                                                                                   \
    for (guint32 leap = 1; low > known && values[low - 1] >= limit; leap *= 2)                     \
      high = low - 1, low -= MIN (leap, low - known);                                              \
    for (guint32 leap = 1; high < n && values[high] < limit; leap *= 2)                            \
      low = high + 1, high += MIN (leap, n - high);                                                \
    while (low < high)                                                                             \
      {                                                                                            \
        guint32 middle = low + (high - low) / 2;                                                   \
                                                                                                   \
        if (values[middle] < limit)                                                                \
          low = middle + 1;                                                                        \
        else                                                                                       \
          high = middle;                                                                           \
      }                                                                                            \
    return low;                                                                                    \
  }
