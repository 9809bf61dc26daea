/* What a timeline needs, made piece by piece in another thread as it is asked for. */
#pragma once

#include "clew-rows.h"
#include "clew-timeline.h"

/* What is to be shown, and as much of it as has been worked out. All pointers are nullable. */
typedef struct
{
  ClewTrace *trace;
  ClewTree *tree;
  guint32 node; /* under which classes are told apart */
  ClewRowOrder order;
  gboolean is_logical;
  gboolean wants_critical;

  ClewTimeline *clock;
  ClewTimeline *logical;
  ClewRows *rows;
  GArray *critical;
} ClewIndexes;

/* Returns: (transfer none) (nullable): the one that is wanted. */
ClewTimeline *clew_indexes_timeline (const ClewIndexes *indexes);

gboolean clew_indexes_need_critical (const ClewIndexes *indexes);
void clew_indexes_clear (ClewIndexes *indexes);

/* Returns: (transfer full): a job for the next two, which suit a ClewTaskType. */
ClewIndexes *clew_indexes_copy (const ClewIndexes *indexes);

/* Makes what is missing, but leaves the critical path until the lanes are up. */
void clew_indexes_make (gpointer data, GCancellable *cancellable);
void clew_indexes_free (gpointer indexes);

/* Takes from @job what @own still wants, which may have changed meanwhile. */
void clew_indexes_adopt (ClewIndexes *own, ClewIndexes *job);
