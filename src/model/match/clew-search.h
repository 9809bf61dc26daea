/* One run of the matcher over a trace. The tree under construction is also its trail: cutting
 * the tree back to a mark releases the events of the leaves that go. */
#pragma once

#include "clew-meter.h"
#include "clew-retries.h"
#include "clew-scope.h"
#include "clew-stack.h"

typedef struct
{
  guint32 rank;
  guint32 position; /* an event, or the rank's end */
  guint32 last;     /* the last event taken at this head, or CLEW_NONE */
  gboolean at_home;
} ClewHead;

/* A head that has come so far through a sequence or repetition, and waits its turn. */
typedef struct
{
  ClewHead head;
  gint64 progress;
} ClewWaiting;

typedef struct
{
  guint32 rank;
  guint32 cursor;
} ClewOldCursor;

/* What a release puts back. */
typedef struct
{
  guint32 n_taken;
  guint32 open_node;
  guint32 home_end; /* one past the highest event that this try took at home, or 0 */
  guint32 instances;
} ClewSearchPosition;

typedef struct
{
  ClewSearchPosition progress;
  guint32 n_nodes;
  guint32 n_heads;
  guint32 n_old_cursors;
} ClewCheckpoint;

typedef struct _ClewFailureRecorder ClewFailureRecorder;

typedef struct
{
  ClewScope *scope;
  ClewMatchState state;
  ClewRetries retries;
  ClewSearchPosition progress;
  CLEW_STACK (ClewNode) nodes;
  CLEW_STACK (ClewHead) heads; /* each chain pushes the heads that it ends with */
  CLEW_STACK (ClewWaiting) waiting;
  CLEW_STACK (ClewOldCursor) old_cursors;

  /* The try at hand. */
  GArray *looked_at; /* positions; NULL unless it is under `onsome` */
  gboolean met_obstacle;
  ClewFailureRecorder *recorder; /* NULL unless its failure is to be explained */

  GArray *positions;
  guint32 unfinished_rank; /* the last on which `end` found an event */

  /* A first search learns how far the best failure came, and a second one explains those. */
  guint32 stopped_after;
  GArray *attempts; /* ClewAttempt; NULL in the first */
  gboolean wants_partial_tree;
  ClewTree *partial_tree;

  GCancellable *cancellable;
  guint32 ticks;
  gboolean aborted; /* by the fault or the cancellable; everything then fails */
  ClewFault *fault;
} ClewSearch;

void clew_search_init (ClewSearch *search, ClewScope *scope, const ClewTree *within,
                       GCancellable *cancellable, ClewFault *fault);
void clew_search_clear (ClewSearch *search);

static inline ClewCheckpoint
clew_search_mark (const ClewSearch *search)
{
  return (ClewCheckpoint){ search->progress, search->nodes.length, search->heads.length,
                           search->old_cursors.length };
}

/* Goes back to @mark. @kept says that the events belong to tries that were kept. */
void clew_search_release (ClewSearch *search, const ClewCheckpoint *mark, gboolean kept);

/* Returns: whether the search may go on. */
static inline gboolean
clew_search_tick (ClewSearch *search)
{
  if (++search->ticks % 4096 == 0
      && !clew_meter_reach (search->cancellable, search->progress.n_taken))
    search->aborted = TRUE;
  return !search->aborted;
}

static inline void
clew_search_open_node (ClewSearch *search, guint32 type, guint32 datum)
{
  ClewNode node = { .parent = search->progress.open_node, .type = type, .datum = datum };

  search->progress.open_node = search->nodes.length;
  CLEW_PUSH (search->nodes, node);
}

/* With @drop_empty, a node that has nothing below it goes. */
static inline void
clew_search_close_node (ClewSearch *search, gboolean drop_empty)
{
  ClewNode *node = &search->nodes.items[search->progress.open_node];

  node->end = search->nodes.length;
  if (drop_empty && node->end == search->progress.open_node + 1)
    search->nodes.length--;
  search->progress.open_node = node->parent;
}

/* Returns: (transfer full): the tree as it stands, with its open nodes closed. */
ClewTree *clew_search_copy_tree (const ClewSearch *search);

static inline ClewFilterView *
clew_search_view_of (ClewSearch *search, const ClewDefinition *definition, ClewFilterView *outer)
{
  return definition->filter != NULL ? clew_match_state_get_view (&search->state, definition->filter)
                                    : outer;
}

/* Pushes the heads that @pattern ends with. After a failure, the caller releases. */
gboolean clew_search_chain (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view,
                            ClewHead head);

/* Matches one instance of a p-chain, or else takes nothing. With @misses (nullable,
 * element-type ClewMiss) it tries every rank, and adds why each one failed. */
gboolean clew_search_instance (ClewSearch *search, const ClewDefinition *p_chain,
                               ClewFilterView *view, GArray *misses);

/* Runs the whole search. The root is left open. */
gboolean clew_search_match (ClewSearch *search, const ClewDefinition *match);

/* Keeps the furthest failure of one try. */
struct _ClewFailureRecorder
{
  guint32 n_taken;
  ClewMiss miss;
  GPtrArray *expected; /* ClewPattern */
};

void clew_failure_recorder_note (ClewFailureRecorder *recorder, guint32 n_taken, ClewMissKind kind,
                                 const ClewPattern *expected, guint32 rank, guint32 found);

/* Returns: (transfer full) (nullable): NULL if it was cancelled, or with @fault set. */
ClewMatch *clew_match_new (ClewScope *scope, const ClewDefinition *definition,
                           const ClewTree *within, GCancellable *cancellable, ClewFault *fault);

/* Finds the first relation of its tree that fails, and fills that in.
 * Returns: FALSE if it was cancelled. */
gboolean clew_match_check_relations (ClewMatch *match, GCancellable *cancellable);
