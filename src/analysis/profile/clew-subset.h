/* Some of a run's calls and events: what a selection of any kind comes to, so that every view can
 * show it. It takes 3 bits for each call and event of the run. Events are the plain trace's.
 *
 * Make one, add to it, and finish it. From then on it never changes, and any thread may read it. */
#pragma once

#include "clew-bitset.h"
#include "clew-check.h"
#include "clew-loops.h"
#include "clew-period.h"
#include "clew-ranks.h"
#include "clew-stop-report.h"
#include "clew-tree.h"

typedef struct
{
  ClewTrace *trace; /* a plain one */
  ClewBitset events;
  ClewBitset calls;    /* numbered through the whole trace, rank after rank */
  guint32 *first_call; /* for each rank, and one past the last */

  /* Finishing sets these. */
  guint32 n_events;
  guint32 n_calls;
  GArray *ranks;     /* guint32, ascending: those with a call in it */
  GArray *sites;     /* ClewSiteRanks, by lowest rank */
  ClewPeriod period; /* from its first call's entry to its last one's end; whole with no times */
  ClewPlace first;   /* the first to be added, or else the lowest rank's first call */
} ClewSubset;

/* Returns: (transfer full): an empty subset of @trace's plain trace. */
ClewSubset *clew_subset_new (ClewTrace *trace);
ClewSubset *clew_subset_ref (ClewSubset *subset);
void clew_subset_unref (ClewSubset *subset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewSubset, clew_subset_unref)

/* The call at @place with its event, or if it names none, with all that the call posts or ends. */
void clew_subset_add_place (ClewSubset *subset, ClewPlace place);

/* The events at and below @node, and the calls that made them. */
void clew_subset_add_node (ClewSubset *subset, const ClewTree *tree, guint32 node);

/* Both ends of every message from a rank of @senders to one of @receivers. */
void clew_subset_add_messages (ClewSubset *subset, ClewRankRange senders, ClewRankRange receivers);

/* Every call that has @line of the interned @file anywhere in its stack. */
void clew_subset_add_line (ClewSubset *subset, const char *file, guint32 line);

/* Every call that the item at @path of the trace's @loops stands for. */
void clew_subset_add_loop (ClewSubset *subset, const ClewLoops *loops, const int *path, int depth,
                           GCancellable *cancellable);

/* Every call of @rank. */
void clew_subset_add_rank (ClewSubset *subset, guint32 rank);

/* Returns: FALSE if it was cancelled, which leaves @subset of no use. */
gboolean clew_subset_finish (ClewSubset *subset, GCancellable *cancellable);

/* Returns: whether @site, or a caller of it, is at @line of the interned @file. */
gboolean clew_site_passes_line (const ClewTrace *trace, guint32 site, const char *file,
                                guint32 line);

static inline gboolean
clew_subset_has_event (const ClewSubset *subset, guint32 event)
{
  return clew_bits_get (subset->events.bits, event);
}

static inline gboolean
clew_subset_has_call (const ClewSubset *subset, guint32 rank, guint32 call)
{
  return clew_bits_get (subset->calls.bits, subset->first_call[rank] + call);
}

/* Returns: how many of @rank's calls from @first to before @end it has. */
static inline guint32
clew_subset_count_calls (const ClewSubset *subset, guint32 rank, guint32 first, guint32 end)
{
  return clew_bitset_count (&subset->calls, subset->first_call[rank] + first,
                            subset->first_call[rank] + end);
}
