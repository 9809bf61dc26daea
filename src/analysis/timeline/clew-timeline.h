/* A run along an axis, indexed so that what a rank does in any stretch of it is found without
 * looking at all that it does there. It never changes, and any thread may read it.
 *
 * In clock time the axis is nanoseconds since .origin, and a rank's items are its calls. In logical
 * time it is steps of happened-before, and the items are its events. */
#pragma once

#include "clew-call-times.h"
#include "clew-subset.h"
#include "clew-utilization.h"

#define CLEW_OVERVIEW_BINS 1024

/* In logical time, these take the places of the ClewUses. */
typedef enum
{
  CLEW_STEP_RECEIVE,
  CLEW_STEP_SEND,
  CLEW_STEP_OTHER, /* a collective or a user's event */
} ClewStepKind;

/* What happens in a short stretch of the axis, as a mean over some ranks. */
typedef struct
{
  float shares[CLEW_N_USES]; /* of the stretch; they add up to 1 while all the ranks run */
  float sends;               /* items that send and begin in it */
  gboolean is_selected;      /* on any of the ranks */
} ClewBin;

/* Where an item lies. A call's idle time comes first, and may outlast it if the rank spins. */
typedef struct
{
  double begin;
  double idle_end;
  double end;
} ClewItemSpan;

typedef struct
{
  guint32 node;   /* of the timeline's tree */
  guint32 number; /* among the phases of its name */
  guint32 begin;
  guint32 end;
} ClewPhaseSteps;

typedef struct
{
  ClewTrace *trace; /* a plain one */
  gboolean is_logical;
  gint64 origin;
  double length;
  ClewBin overview[CLEW_OVERVIEW_BINS]; /* of all ranks */
  ClewTree *tree;                       /* nullable: what the steps are aligned by */
  GArray *phases;                       /* ClewPhaseSteps, in order; NULL with no tree */

  /* Only in logical time, if some call never returned: for each rank, the step from which it is in
   * such a call, or CLEW_NONE. */
  guint32 *open_from;

  /*< private >*/
  guint32 *first_item;     /* for each rank, and one past the last: numbered as in a ClewSubset */
  gboolean has_overtaking; /* some event comes after one of a later call, as among threads */
  ClewBitset sends;
  struct _ClewClockIndex *clock;
  guint32 *steps;
  ClewBitset receives;
} ClewTimeline;

/* The axis runs from the first end of MPI_Init to the last start of MPI_Finalize. @trace must have
 * times. Returns: (transfer full): NULL if it was cancelled. */
ClewTimeline *clew_timeline_new_clock (ClewTrace *trace, GCancellable *cancellable);

/* Each event comes a step after all that happened before it. With a @tree (nullable), each of its
 * phases begins on all ranks at once, after the one before has ended. An event that an earlier
 * phase depends on is drawn into that one. Returns: (transfer full): NULL if it was cancelled. */
ClewTimeline *clew_timeline_new_logical (ClewTrace *trace, ClewTree *tree,
                                         GCancellable *cancellable);

ClewTimeline *clew_timeline_ref (ClewTimeline *timeline);
void clew_timeline_unref (ClewTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTimeline, clew_timeline_unref)

/* Adds @weight times what @rank does to @n_bins equal @bins from @begin to @end. @subset is
 * nullable. */
void clew_timeline_add_to_bins (const ClewTimeline *timeline, guint32 rank, double begin,
                                double end, const ClewSubset *subset, float weight, ClewBin *bins,
                                guint n_bins);

/* Returns: how many of @rank's items begin before @position. */
guint32 clew_timeline_count_before (const ClewTimeline *timeline, guint32 rank, double position);

/* Returns: the item of @rank that is nearest to @position, or CLEW_NONE if it has none. */
guint32 clew_timeline_find_nearest (const ClewTimeline *timeline, guint32 rank, double position);

/* Moves to the item of any rank that begins next, or with @backwards last before. Ties go by rank.
 * Returns: whether there is one. */
gboolean clew_timeline_step (const ClewTimeline *timeline, gboolean backwards, guint32 *rank,
                             guint32 *item);

ClewItemSpan clew_timeline_block (const ClewTimeline *timeline, guint32 rank, guint32 item);

/* Returns: whether @rank works during some of its calls, between polls or on other threads. Its
 * blocks then do not tell how its time was spent, as its bins do. */
gboolean clew_timeline_has_shares (const ClewTimeline *timeline, guint32 rank);

/* Returns: how long @rank was idle in its @block. */
double clew_timeline_idle_time (const ClewTimeline *timeline, guint32 rank, ClewItemSpan block);

ClewPlace clew_timeline_place (const ClewTimeline *timeline, guint32 rank, guint32 item);

/* Returns: the item at @place. In logical time, a call with no event gets the nearest. CLEW_NONE
 * if the rank has no items. */
guint32 clew_timeline_item (const ClewTimeline *timeline, ClewPlace place);

/* Returns: the first event of @rank that its items from @item on have made. */
guint32 clew_timeline_first_event (const ClewTimeline *timeline, guint32 rank, guint32 item);

/* Returns: (transfer full) (element-type guint32): the events that @item made. */
GArray *clew_timeline_list_events (const ClewTimeline *timeline, guint32 rank, guint32 item);

/* Returns: the call that @rank ends inside, or CLEW_NONE. */
guint32 clew_timeline_find_open_call (const ClewTimeline *timeline, guint32 rank);

/* Returns: where a message leaves or reaches @event. */
double clew_timeline_locate_event (const ClewTimeline *timeline, guint32 event);

/* Returns: where @rank stands once it has done @n_events. */
double clew_timeline_locate_stop (const ClewTimeline *timeline, guint32 rank, guint32 n_events);

/* Finds the stretch that @subset's items lie in. Returns: whether it has any. */
gboolean clew_timeline_locate_subset (const ClewTimeline *timeline, const ClewSubset *subset,
                                      double *begin, double *end);

gboolean clew_timeline_is_selected (const ClewTimeline *timeline, const ClewSubset *subset,
                                    guint32 rank, guint32 item);

/* Returns: the index of the first of its phases that ends after @position, or their number. */
guint clew_timeline_find_phase (const ClewTimeline *timeline, double position);

/* Returns: (transfer full): "iter[2]". */
char *clew_timeline_name_phase (const ClewTimeline *timeline, const ClewPhaseSteps *phase);

ClewStepKind clew_step_kind (const ClewShape *shape);

/* Returns: (transfer none) (nullable): "MPI_Send" for a call, or "W_7" for an event. */
const char *clew_timeline_name (const ClewTimeline *timeline, guint32 rank, guint32 item);

static inline guint32
clew_timeline_n_items (const ClewTimeline *timeline, guint32 rank)
{
  return timeline->first_item[rank + 1] - timeline->first_item[rank];
}

static inline double
clew_timeline_locate_time (const ClewTimeline *timeline, gint64 time)
{
  return (double) (CLAMP (time, -CLEW_MAX_TIME, 2 * CLEW_MAX_TIME - MAX (-timeline->origin, 0))
                   - timeline->origin);
}
