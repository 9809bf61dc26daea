#include "clew-polling.h"
#include "clew-standing-private.h"
#include "clew-user-site.h"

/* A thread does nothing but poll once it has done so this often and for this long, in nanoseconds,
 * and has not left off for that long again. */
#define SPIN_POLLS 3
#define SPIN_TIME 200000000

/* A thread's calls, followed to their end. */
typedef struct
{
  guint32 thread;
  guint32 last;
  guint32 open;       /* the innermost, or CLEW_NONE */
  guint32 first_poll; /* of the run that .last ends, or CLEW_NONE */
  guint64 n_polls;
  gint64 polled; /* when the latest of those ended */
  gboolean has_exited;
  gboolean may_give_up; /* those polls */
} Track;

typedef struct
{
  GArray *tracks;
  GHashTable *indices; /* thread -> its track, plus one */
  gint64 progress;     /* when the rank last entered a call that was no failed poll */
} Threads;

static Track *
find_track (Threads *threads, guint32 thread)
{
  guint index =
      GPOINTER_TO_UINT (g_hash_table_lookup (threads->indices, GUINT_TO_POINTER (thread)));

  return index > 0 ? &g_array_index (threads->tracks, Track, index - 1) : NULL;
}

static Track *
get_track (Threads *threads, guint32 thread)
{
  if (find_track (threads, thread) == NULL)
    {
      Track track = { thread, CLEW_NONE, CLEW_NONE, CLEW_NONE };

      g_hash_table_insert (threads->indices, GUINT_TO_POINTER (thread),
                           GUINT_TO_POINTER (g_array_append_val (threads->tracks, track)->len));
    }
  return find_track (threads, thread);
}

static gint64
end_of (ClewCall call)
{
  return call.begin != CLEW_NO_TIME ? call.begin + MAX (call.duration, 0) : CLEW_NO_TIME;
}

/* Then an MPI_Abort is only its handler's last word. */
static gboolean
has_failed (const ClewRank *own)
{
  CLEW_FOREACH_END (end, own)
    if ((end->kind == CLEW_END_SIGNAL && !(end->flags & CLEW_END_HANDLED))
        || end->kind == CLEW_END_ERROR || end->kind == CLEW_END_EXCEPTION)
      return TRUE;
  return FALSE;
}

static void
follow_calls (Threads *threads, const ClewTrace *trace, guint32 rank, ClewStanding *standing)
{
  const ClewRank *own = &trace->ranks[rank];
  Track *track = NULL;

  for (guint32 call = 0; call < own->n_calls; call++)
    {
      const ClewSignature *signature = &own->signatures[own->calls[call].signature];
      gboolean is_open = (signature->flags & CLEW_CALL_OPEN) != 0;

      if (signature->info->number == CLEW_MPI_ABORT && has_failed (own))
        continue;
      if (track == NULL || track->thread != signature->thread)
        track = get_track (threads, signature->thread);
      track->last = call;
      if (signature->info->family == CLEW_FAMILY_FINALIZE)
        standing->finalize = call;
      if ((signature->flags & CLEW_CALL_FAILED_POLL)
          || (is_open && clew_mpi_call_is (signature->info, CLEW_TRAIT_POLL)))
        {
          ClewCall poll = clew_trace_call (trace, rank, call);

          if (track->first_poll == CLEW_NONE)
            *track = (Track){ track->thread, call, track->open, call, .polled = CLEW_NO_TIME };
          track->n_polls += poll.repeats;
          track->polled = MAX (track->polled, end_of (poll));
          continue;
        }
      track->first_poll = CLEW_NONE;
      track->open = is_open ? call : track->open;
      threads->progress = own->calls[call].begin;
    }
}

/* Whether polls are all that the thread does is settled later, once the job's end is known. */
static ClewThreadStanding
place_thread (const ClewTrace *trace, guint32 rank, const Track *track)
{
  ClewThreadStanding thread = { track->thread, CLEW_WHERE_OUTSIDE, track->last, track->last };
  /* The program's callbacks run inside MPI_Finalize, and are as free as any of its code. */
  gboolean is_inside = track->open != CLEW_NONE
                       && (trace->ranks[rank].finalized
                           || clew_trace_call (trace, rank, track->open).signature->info->number
                                  != CLEW_MPI_FINALIZE);

  if (track->first_poll != CLEW_NONE)
    {
      thread.where = CLEW_WHERE_POLLING;
      thread.first_call = track->first_poll;
    }
  else if (is_inside)
    {
      thread.where = CLEW_WHERE_INSIDE;
      thread.call = thread.first_call = track->open;
      thread.waits = TRUE;
    }
  thread.since = thread.where == CLEW_WHERE_OUTSIDE
                     ? end_of (clew_trace_call (trace, rank, thread.call))
                     : clew_trace_call (trace, rank, thread.first_call).begin;
  return thread;
}

/* Adds what the rank's ends say of its threads. A program that handles the signal to end may have
 * gone on afterwards, and then they are out of date. Returns: the time of the latest that holds. */
static gint64
add_stacks (GArray *placed, const ClewRank *own, Threads *threads, GHashTable *places)
{
  gint64 time = CLEW_NO_TIME;

  CLEW_FOREACH_END (end, own)
    {
      guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, GUINT_TO_POINTER (end->thread)));
      gboolean holds = end->time >= threads->progress;
      ClewThreadStanding *thread;

      if (end->kind != CLEW_END_THREAD || (place == 0 && end->thread != CLEW_NONE))
        continue;
      if (holds)
        time = MAX (time, end->time);
      if (place == 0)
        {
          ClewThreadStanding other = { CLEW_NONE, CLEW_WHERE_OUTSIDE, CLEW_NONE, CLEW_NONE,
                                       CLEW_NO_TIME };

          place = g_array_append_val (placed, other)->len;
        }
      thread = &g_array_index (placed, ClewThreadStanding, place - 1);
      thread->stack = holds ? end->site : 0;
      thread->user_site = holds ? end->user_site : 0;
      thread->is_blocked =
          holds && (end->flags & CLEW_END_BLOCKED) && thread->where == CLEW_WHERE_OUTSIDE;
      thread->may_call = end->thread != CLEW_NONE || (end->flags & CLEW_END_MAY_CALL);
    }
  return time;
}

/* Returns: (transfer full) (element-type Track): those of the rank's threads that have one. */
static GArray *
place_threads (ClewStandings *standings, guint32 rank)
{
  const ClewTrace *trace = standings->trace;
  const ClewRank *own = &trace->ranks[rank];
  ClewStanding *standing = &standings->ranks[rank];
  g_autoptr (GHashTable) indices = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (Track));
  GArray *placed = g_array_new (FALSE, FALSE, sizeof (ClewThreadStanding));
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (Track));
  Threads threads = { tracks, indices, CLEW_NO_TIME };
  gint64 time;

  standing->finalize = CLEW_NONE;
  follow_calls (&threads, trace, rank, standing);
  CLEW_FOREACH_END (end, own)
    if (end->kind == CLEW_END_THREAD_EXIT && find_track (&threads, end->thread) != NULL)
      find_track (&threads, end->thread)->has_exited = TRUE;
    else if (end->kind == CLEW_END_BOUNDED_POLLS && find_track (&threads, end->thread) != NULL)
      find_track (&threads, end->thread)->may_give_up = TRUE;
  CLEW_FOREACH (const Track, track, tracks)
    {
      ClewThreadStanding thread = place_thread (trace, rank, track);

      thread.may_call = TRUE;
      if (track->has_exited
          || (own->finalized && thread.where != CLEW_WHERE_INSIDE
              && track->last != standing->finalize))
        continue;
      g_hash_table_insert (places, GUINT_TO_POINTER (track->thread),
                           GUINT_TO_POINTER (g_array_append_val (placed, thread)->len));
      g_array_append_vals (kept, track, 1);
    }

  time = add_stacks (placed, own, &threads, places);
  if (time != CLEW_NO_TIME && (standings->time == CLEW_NO_TIME || time < standings->time))
    standings->time = time;
  standing->n_threads = placed->len;
  standing->threads = (ClewThreadStanding *) g_array_free (placed, FALSE);
  return kept;
}

/* Returns: the latest time at which the job is known to have been running. */
static gint64
find_last_sign_of_life (const ClewStandings *standings)
{
  gint64 time = CLEW_NO_TIME;

  if (standings->time != CLEW_NO_TIME)
    return standings->time;
  for (guint32 rank = 0; rank < standings->trace->n_ranks; rank++)
    CLEW_FOREACH_THREAD (thread, &standings->ranks[rank])
      time = MAX (time, thread->since);
  return time;
}

/* A thread that has stopped polling is outside MPI. Returns: how its polls were spent. */
static ClewPolling
judge_polls (const ClewTrace *trace, guint32 rank, ClewThreadStanding *thread, const Track *track,
             gint64 now)
{
  double length = (double) track->polled - (double) thread->since;
  gboolean is_open =
      (clew_trace_call (trace, rank, thread->call).signature->flags & CLEW_CALL_OPEN) != 0;

  if (thread->since == CLEW_NO_TIME)
    return CLEW_POLLING_UNKNOWN;
  /* One that sleeps between its polls gets the time for two more. */
  if (!is_open
      && (double) now - (double) track->polled > SPIN_TIME + 2 * length / (double) track->n_polls)
    {
      thread->where = CLEW_WHERE_OUTSIDE;
      thread->first_call = thread->call;
      thread->since = track->polled;
      return CLEW_POLLING_WORKS;
    }
  if (track->n_polls < SPIN_POLLS || length < SPIN_TIME || track->may_give_up)
    return CLEW_POLLING_WORKS;
  return clew_trace_polling (trace, rank, thread->first_call, thread->call);
}

static gboolean
is_stopped (const ClewTrace *trace, guint32 rank)
{
  return trace->job.state == CLEW_JOB_RUNNING || trace->job.state == CLEW_JOB_STOPPED
         || trace->job.state == CLEW_JOB_WATCHDOG
         || clew_rank_find_termination (&trace->ranks[rank]) != NULL;
}

static ClewStandingKind
judge_rank (const ClewStandings *standings, guint32 rank, const GArray *tracks, gint64 now)
{
  const ClewTrace *trace = standings->trace;
  const ClewStanding *standing = &standings->ranks[rank];
  gboolean has_waiting = FALSE;
  gboolean has_running = FALSE;
  gboolean is_in_doubt = FALSE;

  for (guint32 i = 0; i < standing->n_threads; i++)
    {
      ClewThreadStanding *thread = &standing->threads[i];
      ClewPolling polling = CLEW_POLLING_WORKS;

      if (thread->where == CLEW_WHERE_POLLING)
        {
          polling = judge_polls (trace, rank, thread, &g_array_index (tracks, Track, i), now);
          thread->waits = polling == CLEW_POLLING_WAITS;
        }
      has_waiting |= thread->waits;
      if (thread->waits || thread->is_blocked || !thread->may_call)
        continue;
      /* With no stack, a thread beside others may as well be asleep for good. */
      if (polling == CLEW_POLLING_UNKNOWN
          || (standing->n_threads > 1 && thread->stack == 0 && thread->where == CLEW_WHERE_OUTSIDE))
        is_in_doubt = TRUE;
      else
        has_running = TRUE;
    }

  if (standing->death != NULL)
    return CLEW_STANDING_DIED;
  if (trace->ranks[rank].finalized)
    return CLEW_STANDING_FINISHED;
  if (has_waiting && !has_running)
    return is_in_doubt ? CLEW_STANDING_UNKNOWN : CLEW_STANDING_WAITING;
  if (!is_stopped (trace, rank) || standing->n_threads == 0)
    return CLEW_STANDING_UNKNOWN;
  return is_in_doubt && !has_running && standing->threads[0].where == CLEW_WHERE_POLLING
             ? CLEW_STANDING_UNKNOWN
             : CLEW_STANDING_RUNNING;
}

/* Where that is no death, the script was interrupted, and did not finish though its rank did. */
static gboolean
has_exception (const ClewRank *own)
{
  CLEW_FOREACH_END (end, own)
    if (end->kind == CLEW_END_EXCEPTION)
      return TRUE;
  return FALSE;
}

static void
judge_job (ClewStandings *standings)
{
  const ClewTrace *trace = standings->trace;
  gboolean have_all_finished = TRUE;
  gboolean has_any_returned = FALSE;
  gboolean have_all_returned = TRUE;

  standings->was_stopped = TRUE;
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      const ClewStanding *standing = &standings->ranks[rank];
      const ClewEnd *termination = clew_rank_find_termination (&trace->ranks[rank]);
      ClewCall finalize = standing->finalize != CLEW_NONE
                              ? clew_trace_call (trace, rank, standing->finalize)
                              : (ClewCall){ .begin = CLEW_NO_TIME };
      gboolean has_finished =
          standing->state == CLEW_STANDING_FINISHED && !has_exception (&trace->ranks[rank]);
      gboolean has_returned =
          has_finished
          && (finalize.signature == NULL || !(finalize.signature->flags & CLEW_CALL_OPEN));

      have_all_finished &= has_finished;
      has_any_returned |= has_returned;
      have_all_returned &= has_returned;
      standings->has_shut_down |= termination != NULL && finalize.begin > termination->time;
      if (!has_returned && !is_stopped (trace, rank) && !standing->is_victim)
        standings->was_stopped = FALSE;
    }
  standings->has_shut_down &= !have_all_finished;

  /* The first rank to exit may make the launcher end those that are still in MPI_Finalize. */
  if (trace->job.state == CLEW_JOB_ENDED)
    standings->is_complete = have_all_finished && has_any_returned;
  else
    standings->is_complete = have_all_returned && trace->job.state == CLEW_JOB_UNTOLD;
  standings->was_stopped &= !standings->is_complete && standings->dead->len == 0;
}

ClewStandings *
clew_standings_new (const ClewTrace *trace)
{
  ClewStandings *standings = g_new (ClewStandings, 1);
  g_autoptr (GPtrArray) tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  gint64 now;

  *standings = (ClewStandings){ trace->plain, g_new0 (ClewStanding, trace->n_ranks),
                                clew_indices_new (), CLEW_NO_TIME };
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    g_ptr_array_add (tracks, place_threads (standings, rank));
  clew_standings_find_deaths (standings);
  now = find_last_sign_of_life (standings);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    standings->ranks[rank].state = judge_rank (standings, rank, tracks->pdata[rank], now);
  judge_job (standings);
  return standings;
}

void
clew_standings_free (ClewStandings *standings)
{
  for (guint32 rank = 0; rank < standings->trace->n_ranks; rank++)
    {
      g_free (standings->ranks[rank].threads);
      g_free (standings->ranks[rank].implied);
    }
  g_free (standings->ranks);
  g_array_unref (standings->dead);
  g_free (standings);
}

const ClewThreadStanding *
clew_standing_find_thread (const ClewStanding *standing, guint32 number)
{
  CLEW_FOREACH_THREAD (thread, standing)
    if (thread->thread == number && number != CLEW_NONE)
      return thread;
  return NULL;
}

/* Returns: how much @thread tells of its rank. */
static int
weigh_thread (const ClewStanding *standing, const ClewThreadStanding *thread)
{
  if (standing->death != NULL)
    return thread->thread == CLEW_NONE ? 0 : 1 + (thread->thread == standing->death->thread);
  if (standing->state != CLEW_STANDING_RUNNING)
    return thread->waits ? 2 : thread->thread != CLEW_NONE;
  /* A thread that waits for the rank's other threads points at those. */
  if (thread->waits || thread->is_blocked)
    return thread->is_blocked && thread->thread != CLEW_NONE;
  return thread->thread != CLEW_NONE ? 4 : thread->stack != 0 ? 3 : 0;
}

const ClewThreadStanding *
clew_standing_get_main (const ClewStanding *standing)
{
  const ClewThreadStanding *best = NULL;

  CLEW_FOREACH_THREAD (thread, standing)
    if (best == NULL || weigh_thread (standing, thread) > weigh_thread (standing, best))
      best = thread;
  return best;
}

guint32
clew_standings_find_site (const ClewStandings *standings, guint32 rank,
                          const ClewThreadStanding *thread, gboolean *is_exact)
{
  const ClewTrace *trace = standings->trace;
  const ClewEnd *death = standings->ranks[rank].death;
  guint32 site = death != NULL ? death->user_site : thread != NULL ? thread->user_site : 0;
  gboolean has_call = thread != NULL && thread->call != CLEW_NONE;
  guint32 called = has_call ? clew_trace_call (trace, rank, thread->call).signature->site : 0;
  gboolean is_in_call = has_call && thread->where != CLEW_WHERE_OUTSIDE && death == NULL;

  /* A call's own site is the one that models and pictures know it by. */
  if (is_in_call && (thread->waits || site == 0)
      && (site == 0 || clew_site_is_users (clew_trace_site (trace, called))))
    site = called;
  if (is_exact != NULL)
    *is_exact = site != 0 || is_in_call;
  return site != 0 ? site : called;
}

guint32
clew_standings_find_stack (const ClewStandings *standings, guint32 rank, guint32 call, guint32 site)
{
  const ClewTrace *trace = standings->trace;
  const ClewStanding *standing = &standings->ranks[rank];
  const ClewSite *line = clew_trace_site (trace, site);

  if (line->innermost != 0)
    return line->innermost;
  CLEW_FOREACH_THREAD (thread, standing)
    for (guint32 frame = thread->stack; frame != 0; frame = clew_trace_site (trace, frame)->caller)
      {
        const ClewSite *own = clew_trace_site (trace, frame);

        if (frame == site)
          return thread->stack;
        /* MPI's frames below a call tell nothing, but the callers do. */
        if (thread->call == call && own->file == line->file && own->line == line->line
            && own->function == line->function)
          return frame;
      }
  return site;
}
