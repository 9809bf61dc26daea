#include "clew-history.h"

#include <math.h>

ClewHistory *
clew_history_new (guint32 n_ranks)
{
  return g_memdup2 (&(ClewHistory){ n_ranks, g_ptr_array_new_with_free_func (g_free) },
                    sizeof (ClewHistory));
}

void
clew_history_free (ClewHistory *history)
{
  g_ptr_array_unref (history->points);
  g_free (history);
}

static guint8
to_percent (double share)
{
  return (guint8) round (100 * fmin (share, 1));
}

static ClewRankPoint
condense (const ClewSample *sample, const ClewRankSample *rank)
{
  const clew_figures *figures = &rank->figures;
  const ClewHostSample *host = clew_sample_host (sample, rank->host_index);
  clew_rate traffic = clew_figures_traffic (figures);

  return (ClewRankPoint){
    { (float) figures->cpu.mean, (float) figures->memory.mean, (float) traffic.messages,
      (float) traffic.bytes, (float) host->load, (float) (host->received + host->sent) },
    { to_percent (figures->computing), to_percent (figures->communicating),
      to_percent (figures->waiting) },
    TRUE,
  };
}

static void
include (ClewHistoryPoint *point, const ClewRankPoint *rank)
{
  point->n_heard++;
  for (ClewTrend trend = 0; trend < CLEW_N_TRENDS; trend++)
    {
      clew_spread *across = &point->across[trend];
      double value = rank->trends[trend];

      across->min = point->n_heard > 1 ? fmin (across->min, value) : value;
      across->mean += (value - across->mean) / point->n_heard;
      across->max = fmax (across->max, value);
    }
}

void
clew_history_add (ClewHistory *history, const ClewSample *sample)
{
  ClewHistoryPoint *point = g_malloc0 (sizeof *point + history->n_ranks * sizeof (ClewRankPoint));

  point->seconds = sample->seconds;
  for (guint32 rank = 0; rank < history->n_ranks; rank++)
    if (clew_rank_sample_has_figures (&sample->ranks[rank]))
      {
        point->ranks[rank] = condense (sample, &sample->ranks[rank]);
        include (point, &point->ranks[rank]);
      }
  g_ptr_array_add (history->points, point);
  while (clew_history_point (history, 0)->seconds < point->seconds - CLEW_HISTORY_SECONDS)
    g_ptr_array_remove_index (history->points, 0);
}
