/* Where each rank stands when its trace ends, and why. Every report of that comes from here.
 *
 * A thread is inside a call, in a run of failed polls, or outside MPI. A rank is waiting only if
 * none of its threads can go on by itself. Whether such a rank can ever be released is a question
 * for the wait-for graph of the checks. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_WHERE_INSIDE,
  CLEW_WHERE_POLLING,
  CLEW_WHERE_OUTSIDE,
} ClewWhere;

typedef struct
{
  guint32 thread; /* CLEW_NONE for one that never called MPI, and so has no calls */
  ClewWhere where;
  guint32 call;        /* the innermost open one, or else the last */
  guint32 first_call;  /* of a run of failed polls; else .call */
  gint64 since;        /* when it got there, or CLEW_NO_TIME */
  guint32 stack;       /* its innermost frame as the job was ended, or 0 */
  guint32 user_site;   /* the user's frame in that stack, or 0 */
  gboolean waits;      /* for other ranks: it is inside a call, or does nothing but poll */
  gboolean may_call;   /* MPI, in future */
  gboolean is_blocked; /* outside MPI, where only another thread can wake it */
} ClewThreadStanding;

typedef enum
{
  CLEW_STANDING_FINISHED, /* it has reached MPI_Finalize, and sends nothing more */
  CLEW_STANDING_WAITING,
  CLEW_STANDING_RUNNING, /* it could go on by itself */
  CLEW_STANDING_DIED,
  CLEW_STANDING_UNKNOWN, /* the trace cannot tell: it may be at work, or waiting, or dead */
} ClewStandingKind;

typedef struct
{
  ClewStandingKind state;
  const ClewEnd *death;       /* only if it died */
  const ClewEnd *script_exit; /* nullable; Python's sys.exit, which need be no death */
  gboolean is_victim; /* it died inside MPI after another rank had, and so because of that */
  guint32 finalize;   /* its call of MPI_Finalize, or CLEW_NONE */

  /* Its living threads, if it did not finish, and else those inside a call. */
  ClewThreadStanding *threads;
  guint32 n_threads;

  /*< private >*/
  ClewEnd *implied; /* nullable; a death that only its calls tell of */
} ClewStanding;

typedef struct
{
  const ClewTrace *trace;
  ClewStanding *ranks;
  GArray *dead; /* guint32: the ranks that died and are no victims, the first to die first */
  gint64 time;  /* at which the job was ended or read, or CLEW_NO_TIME */

  gboolean is_complete; /* the whole run is known to have ended well */
  gboolean was_stopped; /* it is known to be running still, or to have been ended from outside */
  gboolean
      has_shut_down; /* some ranks finalized because they were told to end, and others did not */
} ClewStandings;

/* @trace must outlive the result. It takes time linear in the calls. Returns: (transfer full) */
ClewStandings *clew_standings_new (const ClewTrace *trace);
void clew_standings_free (ClewStandings *standings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewStandings, clew_standings_free)

/* Returns: whether @rank has finalized at the end of its work, and not as its script died. */
gboolean clew_standings_has_finished (const ClewStandings *standings, guint32 rank);

/* Makes the .script_exit of @rank its death. */
void clew_standings_blame_script_exit (ClewStandings *standings, guint32 rank);

/* Returns: whether @end (nullable) is that of a Python script, which its process outlives. */
static inline gboolean
clew_end_is_scripts (const ClewEnd *end)
{
  return end != NULL && (end->kind == CLEW_END_EXCEPTION || end->kind == CLEW_END_SCRIPT_EXIT);
}

/* Returns: (transfer none) (nullable): the thread with @number, if @standing has it. */
const ClewThreadStanding *clew_standing_find_thread (const ClewStanding *standing, guint32 number);

/* Returns: (transfer none) (nullable): the thread that best tells what became of a rank: the one
 * that died, or one that keeps it running, or one that waits. */
const ClewThreadStanding *clew_standing_get_main (const ClewStanding *standing);

/* Returns: the user's line at which a rank died, or at which @thread (nullable) of it stands.
 * Without a stack, that is the line of its last call, and then @is_exact (optional) is FALSE. */
guint32 clew_standings_find_site (const ClewStandings *standings, guint32 rank,
                                  const ClewThreadStanding *thread, gboolean *is_exact);

/* Returns: the fullest stack that passes through @site, which is where @rank stood with @call. */
guint32 clew_standings_find_stack (const ClewStandings *standings, guint32 rank, guint32 call,
                                   guint32 site);

/* NOLINTBEGIN(bugprone-macro-parentheses): @thread and @end are names to declare */
#define CLEW_FOREACH_THREAD(thread, standing)                                                      \
  for (const ClewThreadStanding *thread = (standing)->threads;                                     \
       thread != NULL && thread < (standing)->threads + (standing)->n_threads; thread++)
#define CLEW_FOREACH_END(end, rank)                                                                \
  for (const ClewEnd *end = (rank)->ends != NULL ? &g_array_index ((rank)->ends, ClewEnd, 0)       \
                                                 : NULL;                                           \
       end != NULL && end < &g_array_index ((rank)->ends, ClewEnd, (rank)->ends->len); end++)
/* NOLINTEND(bugprone-macro-parentheses) */
