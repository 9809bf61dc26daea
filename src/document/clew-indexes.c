#include "clew-indexes.h"

#include "clew-waits.h"

ClewTimeline *
clew_indexes_timeline (const ClewIndexes *indexes)
{
  return indexes->is_logical ? indexes->logical : indexes->clock;
}

gboolean
clew_indexes_need_critical (const ClewIndexes *indexes)
{
  return indexes->wants_critical && !indexes->is_logical && indexes->critical == NULL;
}

void
clew_indexes_make (gpointer data, GCancellable *cancellable)
{
  ClewIndexes *job = data;

  if (job->rows == NULL)
    job->rows = clew_rows_new (job->trace, job->order, job->tree, job->node);
  if (clew_indexes_timeline (job) == NULL && job->is_logical)
    job->logical = clew_timeline_new_logical (job->trace, job->tree, cancellable);
  else if (clew_indexes_timeline (job) == NULL)
    job->clock = clew_timeline_new_clock (job->trace, cancellable);
  else if (clew_indexes_need_critical (job))
    {
      g_autoptr (ClewWaits) waits = clew_waits_new (job->trace, cancellable, NULL);

      if (waits != NULL)
        job->critical = g_array_ref (waits->path);
    }
}

void
clew_indexes_clear (ClewIndexes *indexes)
{
  g_clear_pointer (&indexes->trace, clew_trace_unref);
  g_clear_pointer (&indexes->tree, clew_tree_unref);
  g_clear_pointer (&indexes->clock, clew_timeline_unref);
  g_clear_pointer (&indexes->logical, clew_timeline_unref);
  g_clear_pointer (&indexes->rows, clew_rows_unref);
  g_clear_pointer (&indexes->critical, g_array_unref);
}

void
clew_indexes_free (gpointer indexes)
{
  clew_indexes_clear (indexes);
  g_free (indexes);
}

void
clew_indexes_adopt (ClewIndexes *own, ClewIndexes *job)
{
  gboolean same_tree = job->tree == own->tree;

  if (own->clock == NULL)
    own->clock = g_steal_pointer (&job->clock);
  if (own->logical == NULL && same_tree)
    own->logical = g_steal_pointer (&job->logical);
  if (own->rows == NULL && job->order == own->order
      && (own->order != CLEW_ROWS_BY_CLASS || (same_tree && job->node == own->node)))
    own->rows = g_steal_pointer (&job->rows);
  if (own->critical == NULL)
    own->critical = g_steal_pointer (&job->critical);
}

ClewIndexes *
clew_indexes_copy (const ClewIndexes *indexes)
{
  ClewIndexes *job = g_memdup2 (indexes, sizeof *job);

  clew_trace_ref (job->trace);
  job->tree = job->tree != NULL ? clew_tree_ref (job->tree) : NULL;
  job->clock = job->clock != NULL ? clew_timeline_ref (job->clock) : NULL;
  job->logical = job->logical != NULL ? clew_timeline_ref (job->logical) : NULL;
  job->rows = job->rows != NULL ? clew_rows_ref (job->rows) : NULL;
  job->critical = job->critical != NULL ? g_array_ref (job->critical) : NULL;
  return job;
}
