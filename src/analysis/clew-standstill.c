#include "clew-standstill.h"

/* A rank is spinning, and not just looking in between other work, once it has polled this often,
 * for this long, and after the last blocked rank blocked. */
#define SPIN_POLLS 3
#define SPIN_NANOSECONDS 200000000

typedef struct
{
  const ClewChecker *checker;
  GArray *waiters;
  guint32 *first_calls;  /* for each rank, the first call that counts as waiting, or CLEW_NONE */
  guint64 *has_progress; /* a bit for each rank with an awaited operation that can complete */
  guint32 *shared_nodes; /* for each meeting and then each communicator; 0 until it is made */
} Survey;

static void
clear_waiter (gpointer data)
{
  ClewWaiter *waiter = data;

  g_clear_pointer (&waiter->awaited, g_array_unref);
  g_clear_pointer (&waiter->lacks, g_array_unref);
}

/* Returns: the rank's first open call if every one of its threads is inside one, or CLEW_NONE. */
static guint32
find_open_call (const ClewTrace *trace, guint32 rank)
{
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL);
  guint32 first = CLEW_NONE;

  for (guint32 call = trace->ranks[rank].n_calls; call-- > 0;)
    {
      const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

      if (!g_hash_table_add (threads, GUINT_TO_POINTER (signature->thread)))
        continue;
      if (!(signature->flags & CLEW_CALL_OPEN))
        return CLEW_NONE;
      first = call;
    }
  return first;
}

/* Returns: the first of the polls in which the rank is spinning, or CLEW_NONE. */
static guint32
find_spin (const ClewTrace *trace, guint32 rank, gint64 not_before)
{
  guint32 first = trace->ranks[rank].n_calls;
  gint64 begin = G_MAXINT64;
  gint64 end = 0;
  guint64 n_polls = 0;

  for (; first > 0; first--)
    {
      ClewCall call = clew_trace_call (trace, rank, first - 1);

      if (!(call.signature->flags & (CLEW_CALL_FAILED_POLL | CLEW_CALL_OPEN))
          || !clew_call_takes_any (call.signature) || call.begin == CLEW_NO_TIME)
        break;
      n_polls += call.repeats;
      begin = MIN (begin, call.begin);
      end = MAX (end, call.begin + MAX (call.duration, 0));
    }
  return n_polls >= SPIN_POLLS && end - begin >= SPIN_NANOSECONDS
                 && end + SPIN_NANOSECONDS >= not_before && !clew_trace_has_threads (trace, rank)
             ? first
             : CLEW_NONE;
}

static gboolean
is_poll (const ClewTrace *trace, guint32 rank, guint32 call)
{
  const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

  return clew_call_takes_any (signature) && !g_str_has_prefix (signature->name, "MPI_Wait");
}

static void
find_waiting_calls (Survey *survey)
{
  const ClewTrace *trace = survey->checker->trace;
  gint64 last_blocked = CLEW_NO_TIME;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      guint32 call = trace->ranks[rank].finalized ? CLEW_NONE : find_open_call (trace, rank);

      survey->first_calls[rank] =
          call != CLEW_NONE && !is_poll (trace, rank, call) ? call : CLEW_NONE;
      if (survey->first_calls[rank] != CLEW_NONE)
        last_blocked = MAX (last_blocked, clew_trace_call (trace, rank, call).begin);
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (survey->first_calls[rank] == CLEW_NONE && !trace->ranks[rank].finalized)
      survey->first_calls[rank] = find_spin (trace, rank, last_blocked);
}

static gboolean
is_awaited (const Survey *survey, guint32 rank, guint32 call)
{
  return call != CLEW_NONE && call >= survey->first_calls[rank]
         && clew_trace_call (survey->checker->trace, rank, call).signature->flags
                & (CLEW_CALL_OPEN | CLEW_CALL_FAILED_POLL);
}

static void
add_lack (Survey *survey, guint32 waiting_call, ClewLack lack)
{
  ClewWaiter *waiter = CLEW_WAITER (survey->waiters, lack.shape->rank);

  if (waiter->lacks == NULL)
    {
      waiter->lacks = g_array_new (FALSE, FALSE, sizeof (ClewLack));
      waiter->call = waiting_call;
    }
  g_array_append_val (waiter->lacks, lack);
}

/* Takes @awaited. */
static guint32
add_shared_node (Survey *survey, gboolean needs_any, GArray *awaited)
{
  ClewWaiter waiter = { needs_any, .awaited = awaited };

  return g_array_append_val (survey->waiters, waiter)->len - 1;
}

/* Returns: (transfer full): the ranks that can send to @rank on @comm. */
static GArray *
list_senders (const ClewTrace *trace, const ClewComm *comm, guint32 rank)
{
  GArray *senders = g_array_copy ((GArray *) clew_trace_list (trace, comm->members));

  for (guint32 i = 0; i < comm->first_group; i++)
    if (CLEW_INDEX (senders, i) == rank)
      return g_array_remove_range (senders, 0, comm->first_group);
  return comm->first_group > 0 ? g_array_set_size (senders, comm->first_group) : senders;
}

static guint32
node_of_senders (Survey *survey, const ClewShape *posted)
{
  const ClewTrace *trace = survey->checker->trace;
  const ClewComm *comm = clew_trace_comm (trace, posted->comm);
  guint32 *node = &survey->shared_nodes[survey->checker->meetings->meetings->len + posted->comm];

  if (posted->peer != CLEW_NO_PEER)
    return posted->peer;
  /* An intercommunicator's two groups hear from different ranks, so they share no node. */
  if (*node == 0 || comm->first_group > 0)
    *node = add_shared_node (survey, TRUE, list_senders (trace, comm, posted->rank));
  return *node;
}

/* Members that disagree wait for nothing that could ever come: for any one of nobody. */
static guint32
node_of_meeting (Survey *survey, guint32 number)
{
  const ClewMeetings *meetings = survey->checker->meetings;
  const ClewMeeting *meeting = clew_meetings_get (meetings, number);

  if (survey->shared_nodes[number] == 0)
    survey->shared_nodes[number] = add_shared_node (
        survey, !meeting->agreed,
        meeting->agreed ? clew_meeting_absentees (meetings, survey->checker->trace, meeting)
                        : clew_indices_new ());
  return survey->shared_nodes[number];
}

static void
survey_receives (Survey *survey)
{
  const ClewTrace *trace = survey->checker->trace;

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *shape = &trace->shapes[aside->shape];

      if (aside->kind != CLEW_ASIDE_UNFINISHED || clew_shape_is_collective (shape)
          || !is_awaited (survey, shape->rank, aside->other_call))
        continue;
      if (clew_bits_get (survey->checker->loose_sends->served, i))
        clew_bits_set (survey->has_progress, shape->rank);
      else
        add_lack (survey, aside->other_call,
                  (ClewLack){ shape, aside->call, CLEW_NONE, CLEW_NONE,
                              node_of_senders (survey, shape) });
    }
}

static void
survey_collectives (Survey *survey)
{
  const GArray *seats = survey->checker->meetings->seats;

  for (guint i = 0; i < seats->len; i++)
    {
      const ClewSeat *seat = &g_array_index (seats, ClewSeat, i);

      if (is_awaited (survey, seat->shape->rank, seat->last_call))
        add_lack (survey, seat->last_call,
                  (ClewLack){ seat->shape, seat->call, seat->event, seat->meeting,
                              node_of_meeting (survey, seat->meeting) });
    }
}

static gboolean
needs_any (const Survey *survey, guint32 rank, guint32 call)
{
  const ClewTrace *trace = survey->checker->trace;
  const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

  /* A thread that goes on may do anything, and so may a rank that polls for several things. */
  return survey->first_calls[rank] + 1 < trace->ranks[rank].n_calls
         || (clew_call_takes_any (signature) && !g_str_equal (signature->name, "MPI_Testall"));
}

/* A standard send may have been buffered long ago, so it counts only where nothing else can
 * explain the wait. */
static void
survey_sends (Survey *survey, guint32 rank)
{
  const ClewTrace *trace = survey->checker->trace;
  gboolean is_explained = CLEW_WAITER (survey->waiters, rank)->lacks != NULL;

  for (guint32 id = trace->first_event[rank]; id < trace->first_event[rank + 1]; id++)
    {
      const ClewEvent *event = &trace->events[id];
      const ClewShape *shape = &trace->shapes[event->shape];

      if (shape->kind != CLEW_KIND_SEND || !is_awaited (survey, rank, event->other_call))
        continue;
      if (event->partner != CLEW_NONE || clew_bits_get (survey->checker->loose_sends->claimed, id)
          || (shape->flags & CLEW_SHAPE_BUFFERED))
        clew_bits_set (survey->has_progress, rank);
      else if (!is_explained || (shape->flags & CLEW_SHAPE_SYNCHRONOUS)
               || needs_any (survey, rank, event->other_call))
        add_lack (survey, event->other_call,
                  (ClewLack){ shape, event->call, id, CLEW_NONE, shape->peer });
    }
}

static void
settle_rank (Survey *survey, guint32 rank)
{
  ClewWaiter *waiter = CLEW_WAITER (survey->waiters, rank);

  if (waiter->lacks != NULL)
    waiter->needs_any = needs_any (survey, rank, waiter->call);
  if (waiter->lacks == NULL || (waiter->needs_any && clew_bits_get (survey->has_progress, rank)))
    {
      waiter->is_free = !survey->checker->trace->ranks[rank].finalized;
      return;
    }
  waiter->awaited = clew_indices_new ();
  for (guint i = 0; i < waiter->lacks->len; i++)
    clew_indices_add (waiter->awaited, g_array_index (waiter->lacks, ClewLack, i).node);
  clew_indices_sort_unique (waiter->awaited);
}

typedef struct
{
  guint32 awaited; /* first, for sorting */
  guint32 waiter;
} Wait;

/* Whoever can go on may supply all that wait for it, and so free them in turn. */
static void
free_the_waiters (GArray *waiters)
{
  g_autoptr (GArray) waits = g_array_new (FALSE, FALSE, sizeof (Wait));
  g_autoptr (GArray) freed = clew_indices_new ();
  g_autofree guint32 *n_missing = g_new0 (guint32, waiters->len);
  g_autofree guint32 *first_wait = g_new0 (guint32, waiters->len + 1);

  for (guint32 node = 0; node < waiters->len; node++)
    {
      ClewWaiter *waiter = CLEW_WAITER (waiters, node);

      for (guint i = 0; waiter->awaited != NULL && i < waiter->awaited->len; i++)
        {
          g_array_append_vals (waits, (&(Wait){ CLEW_INDEX (waiter->awaited, i), node }), 1);
          first_wait[CLEW_INDEX (waiter->awaited, i) + 1]++;
        }
      if (waiter->awaited != NULL)
        waiter->is_free = (n_missing[node] = waiter->needs_any ? 1 : waiter->awaited->len) == 0;
      if (waiter->is_free)
        clew_indices_add (freed, node);
    }
  clew_sort_by_index (waits);
  for (guint32 node = 0; node < waiters->len; node++)
    first_wait[node + 1] += first_wait[node];

  for (guint at = 0; at < freed->len; at++)
    for (guint32 i = first_wait[CLEW_INDEX (freed, at)]; i < first_wait[CLEW_INDEX (freed, at) + 1];
         i++)
      {
        guint32 node = g_array_index (waits, Wait, i).waiter;

        if (!CLEW_WAITER (waiters, node)->is_free && --n_missing[node] == 0)
          {
            CLEW_WAITER (waiters, node)->is_free = TRUE;
            clew_indices_add (freed, node);
          }
      }
}

GArray *
clew_standstill_new (const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  g_autofree guint32 *first_calls = g_new0 (guint32, trace->n_ranks);
  g_autofree guint64 *has_progress = clew_bits_new (trace->n_ranks);
  g_autofree guint32 *shared_nodes =
      g_new0 (guint32, checker->meetings->meetings->len + trace->comms->len);
  Survey survey = { checker, g_array_new (FALSE, TRUE, sizeof (ClewWaiter)), first_calls,
                    has_progress, shared_nodes };

  g_array_set_clear_func (survey.waiters, clear_waiter);
  g_array_set_size (survey.waiters, trace->n_ranks);
  find_waiting_calls (&survey);
  survey_receives (&survey);
  survey_collectives (&survey);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      if (first_calls[rank] != CLEW_NONE)
        survey_sends (&survey, rank);
      settle_rank (&survey, rank);
    }
  free_the_waiters (survey.waiters);
  return survey.waiters;
}
