/* The last two minutes of a job's samples, cut down to what is plotted. */
#pragma once

#include "clew-sample.h"
#include "clew-utilization.h"

#define CLEW_HISTORY_SECONDS 120.0

typedef enum
{
  CLEW_TREND_CPU,
  CLEW_TREND_MEMORY,
  CLEW_TREND_MESSAGES,
  CLEW_TREND_BYTES,
  CLEW_TREND_LOAD, /* these two are of the rank's host */
  CLEW_TREND_NETWORK,
  CLEW_N_TRENDS,
} ClewTrend;

typedef struct
{
  float trends[CLEW_N_TRENDS];
  guint8 percents[CLEW_N_USES];
  guint8 has_figures;
} ClewRankPoint;

typedef struct
{
  double seconds;
  guint32 n_heard;                   /* ranks with figures */
  clew_spread across[CLEW_N_TRENDS]; /* over those */
  ClewRankPoint ranks[];
} ClewHistoryPoint;

typedef struct
{
  guint32 n_ranks;
  GPtrArray *points; /* ClewHistoryPoint, the oldest first */
} ClewHistory;

ClewHistory *clew_history_new (guint32 n_ranks);
void clew_history_free (ClewHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewHistory, clew_history_free)

void clew_history_add (ClewHistory *history, const ClewSample *sample);

static inline const ClewHistoryPoint *
clew_history_point (const ClewHistory *history, guint index)
{
  return g_ptr_array_index (history->points, index);
}
