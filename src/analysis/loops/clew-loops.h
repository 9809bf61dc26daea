/* A run as nested loops of calls, with their timing.
 *
 * A rank's own calls are those of the items that have the rank, in order, with each loop repeated.
 * All strings are interned. */
#pragma once

#include "clew-recording.h"
#include "clew-strides.h"

/* Measurements in nanoseconds or bytes. The other fields are 0 while .n is. */
typedef struct
{
  guint64 n;
  double min;
  double max;
  double sum;
  /* Of the ranks' own sums: the least, the greatest, and the lowest rank that has the greatest. */
  double least;
  double most;
  guint32 most_rank;
} ClewSpread;

typedef struct
{
  guint64 count;       /* of calls, over all ranks */
  ClewSpread duration; /* the failed polls of one run share its time equally */
  ClewSpread gap;      /* since the thread's last call ended */
  ClewSpread size;     /* of all the call's events together */
} ClewCallTotals;

typedef enum
{
  CLEW_PEER_FIXED = 1 << 0,    /* it is .peer on all the ranks */
  CLEW_PEER_RELATIVE = 1 << 1, /* it is .offset further round the ranks */
} ClewPeerForm;

/* An event that a call makes. */
typedef struct
{
  ClewKind kind;
  ClewPeerForm forms; /* 0 where there is no peer or root */
  gint32 peer;
  gint32 offset;
  gint32 tag;
  const char *word; /* nullable; only with CLEW_NO_TAG */
} ClewCallEvent;

typedef struct
{
  GArray *ranks; /* ClewStride */

  /* A loop. */
  guint32 repeat;   /* 0 for a call */
  GPtrArray *items; /* ClewLoopItem */

  /* A call. */
  const char *call;
  ClewSite site; /* without its caller */
  guint32 thread;
  ClewCallFlags flags;
  GArray *events; /* ClewCallEvent */
  ClewCallTotals totals;
} ClewLoopItem;

typedef struct
{
  guint32 n_ranks;
  GPtrArray *items;     /* ClewLoopItem */
  GArray *source_files; /* ClewSourceFile, by name */
} ClewLoops;

/* Folds the ranks on all processors.
 * Returns: (transfer full): the loops, or NULL if it was cancelled. */
ClewLoops *clew_loops_new (const ClewTrace *trace, GCancellable *cancellable, GError **error);

/* The same for those ranks of a recording that lie from @first to before @end, without holding
 * their calls. The reading's notes are then whole. */
ClewLoops *clew_loops_new_from_stream (ClewReading *reading, guint32 first, guint32 end,
                                       GCancellable *cancellable, GError **error);

void clew_loops_free (ClewLoops *loops);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewLoops, clew_loops_free)

/* Adds those of @source_files (element-type ClewSourceFile) that @loops lacks. */
void clew_loops_add_source_files (ClewLoops *loops, const GArray *source_files);

/* Takes in and frees @higher, whose ranks are all above those of @loops. The outcome depends on the
 * order of merges, so there is one: a range of ranks is its clew_loops_lower_half and the rest. */
void clew_loops_merge (ClewLoops *loops, ClewLoops *higher);

/* Returns: the largest power of two below @n_ranks, which is at least 2. */
static inline guint32
clew_loops_lower_half (guint32 n_ranks)
{
  return 1u << (g_bit_storage (n_ranks - 1) - 1);
}

/* Returns: how many calls @items stand for. */
guint64 clew_loop_items_count (const GPtrArray *items);

/* Returns: how many of @rank's calls @item stands for, in one pass of the loop round it. */
guint32 clew_loop_item_count_calls (const ClewLoopItem *item, guint32 rank);

/* A path is the number of an item in each of the loops round it, the outermost first.
 * Returns: the number, among @rank's calls, of the first that the item at @path stands for. */
guint32 clew_loops_find_call (const ClewLoops *loops, const int *path, int depth, guint32 rank);

/* Returns: (transfer full) (element-type int): the path of the item for that @call of @rank. */
GArray *clew_loops_find_path (const ClewLoops *loops, guint32 rank, guint32 call);

static inline double
clew_spread_mean (const ClewSpread *spread)
{
  return spread->n > 0 ? CLAMP (spread->sum / (double) spread->n, spread->min, spread->max) : 0;
}

/* For those that make loops. */

ClewLoops *clew_loops_new_empty (guint32 n_ranks);

/* Returns: (transfer none): a new item with no ranks at the end of @items: a call for a @repeat
 * of 0. */
ClewLoopItem *clew_loop_items_add (GPtrArray *items, guint32 repeat);

void clew_call_totals_join (ClewCallTotals *into, const ClewCallTotals *from);
