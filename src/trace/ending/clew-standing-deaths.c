/* Which ranks died, and which of them did so first.
 *
 * One death brings others: the launcher ends the remaining ranks, and MPI fails in those that were
 * talking to the dead one. Neither is a fault of theirs. */
#include "clew-standing-private.h"
#include "clew-user-site.h"

/* A program that is told to end may do so by exit or MPI_Abort, within this many nanoseconds. */
#define SHUTDOWN_TIME G_GINT64_CONSTANT (60000000000)

const ClewEnd *
clew_rank_find_termination (const ClewRank *rank)
{
  CLEW_FOREACH_END (end, rank)
    if (end->kind == CLEW_END_TERMINATED)
      return end;
  return NULL;
}

/* Returns: (transfer full): how many ranks each process has sent a signal to. */
static GHashTable *
count_senders (const ClewTrace *trace)
{
  GHashTable *counts = g_hash_table_new (NULL, NULL);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      const ClewEnd *end = clew_rank_find_termination (&trace->ranks[rank]);
      gpointer sender = end != NULL ? GSIZE_TO_POINTER (end->detail) : NULL;

      if (end != NULL)
        g_hash_table_insert (
            counts, sender,
            GSIZE_TO_POINTER (GPOINTER_TO_SIZE (g_hash_table_lookup (counts, sender)) + 1));
    }
  return counts;
}

/* A signal for one rank alone kills that rank. One for several is meant for the job. */
static gboolean
is_killing (const ClewTrace *trace, const ClewEnd *end, GHashTable *senders)
{
  return !(end->flags & (CLEW_END_BY_LAUNCHER | CLEW_END_HANDLED))
         && trace->job.state != CLEW_JOB_STOPPED && trace->job.state != CLEW_JOB_WATCHDOG
         && GPOINTER_TO_SIZE (g_hash_table_lookup (senders, GSIZE_TO_POINTER (end->detail))) <= 1;
}

/* A handler may itself crash, or end the process past libc. Returns: (transfer none) (nullable): a
 * signal that went to one, if that is the last that was heard of @rank. */
static const ClewEnd *
find_unsurvived_fault (const ClewTrace *trace, guint32 rank)
{
  const ClewRank *own = &trace->ranks[rank];
  const ClewEnd *last = NULL;

  CLEW_FOREACH_END (end, own)
    if (end->kind == CLEW_END_SIGNAL || end->kind == CLEW_END_TERMINATED)
      last = end;
  if (last == NULL || last->kind != CLEW_END_SIGNAL || last->number == 0 || own->finalized
      || (own->n_calls > 0 && own->calls[own->n_calls - 1].begin > last->time))
    return NULL;
  return last;
}

static gboolean
obeys (const ClewEnd *end, const ClewEnd *told)
{
  return told != NULL && (double) end->time - (double) told->time < SHUTDOWN_TIME;
}

/* Returns: (transfer none) (nullable): the script's exit, unless it was told to end. */
static const ClewEnd *
find_script_exit (const ClewRank *rank)
{
  const ClewEnd *told = clew_rank_find_termination (rank);

  CLEW_FOREACH_END (end, rank)
    if (end->kind == CLEW_END_SCRIPT_EXIT)
      return told != NULL && told->time <= end->time && obeys (end, told) ? NULL : end;
  return NULL;
}

static const ClewEnd *
find_death (const ClewStandings *standings, guint32 rank, GHashTable *senders)
{
  const ClewTrace *trace = standings->trace;
  guint32 finalize = standings->ranks[rank].finalize;
  const ClewEnd *script_exit = standings->ranks[rank].script_exit;
  const ClewEnd *told = NULL;

  CLEW_FOREACH_END (end, &trace->ranks[rank])
    {
      switch (end->kind)
        {
        case CLEW_END_TERMINATED:
          if (is_killing (trace, end, senders))
            return end;
          told = end;
          break;
        case CLEW_END_EXIT:
          /* An exit handler may still have called MPI_Finalize. */
          if (!obeys (end, told)
              && (finalize == CLEW_NONE
                  || clew_trace_call (trace, rank, finalize).begin < end->time))
            return script_exit != NULL ? script_exit : end;
          break;
        case CLEW_END_ABORT:
          /* Under `python -m mpi4py`, that is how a script's exit ends. */
          if (!obeys (end, told))
            return script_exit != NULL ? script_exit : end;
          break;
        case CLEW_END_EXCEPTION:
          if (!obeys (end, told))
            return end;
          break;
        case CLEW_END_SIGNAL:
          /* A handler may end by raising the signal again, as Python's does for SIGINT. */
          if (!(end->flags & CLEW_END_HANDLED)
              && !(obeys (end, told) && end->number == told->number))
            return end;
          break;
        case CLEW_END_VANISHED:
          return find_unsurvived_fault (trace, rank) != NULL ? find_unsurvived_fault (trace, rank)
                                                             : end;
        case CLEW_END_ERROR:
          return end;
        default:
          break;
        }
    }
  return NULL;
}

/* A trace with no ends still shows this one. Returns: (transfer full) (nullable) */
static ClewEnd *
imply_abort (const ClewStandings *standings, guint32 rank)
{
  CLEW_FOREACH_THREAD (thread, &standings->ranks[rank])
    {
      ClewCall call = clew_trace_call (standings->trace, rank, thread->call);
      ClewEnd end = { CLEW_END_ABORT,
                      0,
                      thread->thread,
                      clew_trace_whole_stack (standings->trace, call.signature->site),
                      call.begin,
                      call.signature->detail,
                      .user_site = call.signature->site };

      if (call.signature->info->number == CLEW_MPI_ABORT)
        return g_memdup2 (&end, sizeof end);
    }
  return NULL;
}

/* Returns: whether MPI may have failed in this way only because a peer was gone. */
static gboolean
may_be_induced (const ClewStanding *standing)
{
  const ClewEnd *death = standing->death;
  const ClewThreadStanding *thread = clew_standing_find_thread (standing, death->thread);

  if (death->kind == CLEW_END_ERROR)
    return !clew_error_is_about_arguments (death->name)
           && g_strcmp0 (death->name, "MPI_ERR_TRUNCATE") != 0;
  return (death->kind == CLEW_END_SIGNAL || death->kind == CLEW_END_EXIT) && thread != NULL
         && thread->where == CLEW_WHERE_INSIDE;
}

/* A rank that vanished has no time, and is known to have been the first. */
static int
compare_deaths (gconstpointer a, gconstpointer b, gpointer ranks)
{
  gint64 left = ((const ClewStanding *) ranks)[*(const guint32 *) a].death->time;
  gint64 right = ((const ClewStanding *) ranks)[*(const guint32 *) b].death->time;

  return (left > right) - (left < right);
}

void
clew_standings_find_deaths (ClewStandings *standings)
{
  const ClewTrace *trace = standings->trace;
  g_autoptr (GHashTable) senders = count_senders (trace);
  g_autoptr (GArray) dead = clew_indices_new ();
  gint64 first_termination = G_MAXINT64;
  const ClewEnd *first = NULL;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      const ClewEnd *termination = clew_rank_find_termination (&trace->ranks[rank]);

      standings->ranks[rank].script_exit = find_script_exit (&trace->ranks[rank]);
      standings->ranks[rank].death = find_death (standings, rank, senders);
      if (trace->ranks[rank].ends == NULL)
        standings->ranks[rank].death = standings->ranks[rank].implied =
            imply_abort (standings, rank);
      if (standings->ranks[rank].death != NULL)
        clew_indices_add (dead, rank);
      else if (termination != NULL && !(termination->flags & CLEW_END_HANDLED))
        first_termination = MIN (first_termination, termination->time);
    }

  for (guint32 rank = 0;
       trace->job.state == CLEW_JOB_ENDED && dead->len == 0 && rank < trace->n_ranks; rank++)
    if ((standings->ranks[rank].death = find_unsurvived_fault (trace, rank)) != NULL)
      clew_indices_add (dead, rank);

  g_array_sort_with_data (dead, compare_deaths, standings->ranks);
  for (guint i = 0; i < dead->len; i++)
    {
      ClewStanding *standing = &standings->ranks[CLEW_INDEX (dead, i)];
      const ClewEnd *death = standing->death;
      gboolean is_later =
          first != NULL ? death->site != first->site : death->time > first_termination;

      standing->is_victim = is_later && may_be_induced (standing);
      /* MPI failed only because the job's end reached a peer first: the rank waited to the last. */
      if (standing->is_victim && first == NULL && death->kind == CLEW_END_ERROR)
        standing->death = NULL;
      if (standing->is_victim)
        continue;
      clew_indices_add (standings->dead, CLEW_INDEX (dead, i));
      first = first != NULL ? first : death;
    }
}

void
clew_standings_blame_script_exit (ClewStandings *standings, guint32 rank)
{
  ClewStanding *standing = &standings->ranks[rank];

  standing->death = standing->script_exit;
  standing->state = CLEW_STANDING_DIED;
  standings->is_complete = standings->was_stopped = FALSE;
  clew_indices_add (standings->dead, rank);
  g_array_sort_with_data (standings->dead, compare_deaths, standings->ranks);
}

gboolean
clew_standings_has_finished (const ClewStandings *standings, guint32 rank)
{
  const ClewStanding *standing = &standings->ranks[rank];

  if (!standings->trace->ranks[rank].finalized)
    return FALSE;
  return !clew_end_is_scripts (standing->death) || standing->finalize == CLEW_NONE
         || clew_trace_call (standings->trace, rank, standing->finalize).begin
                < standing->death->time;
}
