/* The stacks of all threads of a job, in groups of those that agree. */
#pragma once

#include "clew-builder.h"
#include "clew-stack-folding.h"

typedef enum
{
  /* What the samples of a running job show. */
  CLEW_STACK_MOVES,
  CLEW_STACK_STANDS,
  CLEW_STACK_BUSY,    /* it stays on one line outside MPI, and is never asleep */
  CLEW_STACK_BLOCKED, /* in uninterruptible sleep */
  CLEW_STACK_STOPPED, /* by a signal */
  CLEW_STACK_SEEN,    /* only once, which tells none of those */
  /* What the end of a trace shows. */
  CLEW_STACK_WAITS,
  CLEW_STACK_OUTSIDE,
  CLEW_STACK_LAST_CALL, /* it has left this call, and nothing later is known */
  CLEW_STACK_FINISHED,
  CLEW_STACK_DIED,
  CLEW_STACK_DIED_LATER, /* after this call, and left no stack */
  CLEW_N_STACK_STATES,
} ClewStackState;

/* Return: the word for JSON, and the translated one for people. */
const char *clew_stack_state_get_name (ClewStackState state);
const char *clew_stack_state_get_title (ClewStackState state);

typedef struct
{
  guint32 rank;
  guint32 thread; /* 0 is the main one; CLEW_NONE is one that a trace has no number for */
  guint32 site;   /* the innermost frame; 0 if none is known */
  ClewStackState state;
} ClewSeenThread;

/* Threads with one number and one stack. */
typedef struct
{
  const ClewSeenThread *threads; /* by rank */
  guint32 n_threads;
} ClewStackGroup;

typedef struct
{
  const char *reason; /* interned; a clause with no capital and no full stop */
  GArray *ranks;      /* guint32, ascending */
} ClewUnseenRanks;

typedef struct
{
  guint32 n_ranks;
  const char *job;      /* interned; NULL for a trace */
  guint n_samples;      /* 0 for a trace */
  double seconds;       /* that were asked for between the first sample and the last */
  guint n_folded;       /* threads of MPI's and Clew's own, which are in no group */
  GArray *groups;       /* ClewStackGroup: main threads first, and of those the fewest first */
  GArray *missing;      /* ClewUnseenRanks: those with no stack */
  ClewTrace *sites;     /* a trace with nothing but the frames */
  ClewTrace *source;    /* nullable; the trace that the stacks are from */
  GArray *source_sites; /* guint32: for each of .sites, the same in .source, or 0 */

  /*< private >*/
  ClewBuilder *builder;
  GArray *threads;
} ClewStackSet;

/* Returns: (transfer full): an empty set, to be filled and then finished. */
ClewStackSet *clew_stack_set_new (guint32 n_ranks);
void clew_stack_set_free (ClewStackSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewStackSet, clew_stack_set_free)

/* Returns: the site of the innermost of the folded @frames (element-type ClewStackFrame). */
guint32 clew_stack_set_add_frames (ClewStackSet *set, const GArray *frames);
void clew_stack_set_add_thread (ClewStackSet *set, ClewSeenThread thread);

/* @rank is CLEW_NONE for any that the job may have beyond those that are known. */
void clew_stack_set_add_missing (ClewStackSet *set, guint32 rank, const char *reason);
void clew_stack_set_finish (ClewStackSet *set);

/* Returns: (transfer full): the finished set of the stacks with which @trace ends. */
ClewStackSet *clew_stack_set_new_at_end (ClewTrace *trace);

static inline const ClewStackGroup *
clew_stack_set_group (const ClewStackSet *set, guint index)
{
  return &g_array_index (set->groups, ClewStackGroup, index);
}

/* Adds the ranks of @group that are in @state to @ranks; with CLEW_N_STACK_STATES, all of them. */
void clew_stack_group_list_ranks (const ClewStackGroup *group, ClewStackState state, GArray *ranks);
