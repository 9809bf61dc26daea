/* The cursor and the causal pass, on random runs, against what the runs did and happened-before. */

#include "clew-builder.h"
#include "clew-causal-pass.h"
#include "clew-relation.h"

#define N_RANKS 4

/* An operation of the run that is being made up. Each has its own tag. */
typedef struct
{
  ClewShape shape;
  guint32 rank;
  guint32 start;
  guint32 end; /* or CLEW_NONE */
  gboolean was_started;
  gboolean was_ended;
} Fact;

typedef struct
{
  GRand *rand;
  ClewBuilder *builder;
  GArray *facts;   /* by tag, the send and then the receive */
  GArray *pending; /* guint32: tags whose receive is posted, and not complete */
  guint32 order;
} Run;

static ClewLog *
log_of (const Run *run, guint32 rank)
{
  return clew_builder_get_log (run->builder, rank);
}

static guint32
add_call (Run *run, guint32 rank, guint32 thread)
{
  ClewLog *log = log_of (run, rank);

  return clew_log_begin_call (
      log, clew_log_add_signature (log, &(ClewSignature){ .thread = thread }), 0);
}

static guint32
add_event (Run *run, guint32 rank, ClewShape shape, guint32 call, guint32 other_call)
{
  ClewLog *log = log_of (run, rank);

  return clew_log_add_event (log, clew_log_add_shape (log, &shape), call, other_call, ++run->order);
}

static void
add_aside (Run *run, guint32 rank, ClewAsideKind kind, ClewShape shape, guint32 call)
{
  ClewLog *log = log_of (run, rank);

  clew_log_add_aside (log, &(ClewAside){ kind, clew_log_add_shape (log, &shape), call, CLEW_NONE,
                                         clew_log_get_n_events (log), ++run->order });
}

static Fact *
fact_of (const GArray *facts, gint32 tag, ClewKind kind)
{
  return &g_array_index (facts, Fact, 2 * tag + (kind == CLEW_KIND_RECEIVE));
}

/* Posts a receive in @call of @to. Returns: its tag. */
static gint32
post (Run *run, guint32 from, guint32 to, guint32 call)
{
  gint32 tag = (gint32) run->facts->len / 2;
  Fact facts[] = {
    { { .kind = CLEW_KIND_SEND, .peer = (gint32) to, .tag = tag }, from, CLEW_NONE, CLEW_NONE },
    { { .kind = CLEW_KIND_RECEIVE, .peer = (gint32) from, .tag = tag }, to, call, CLEW_NONE },
  };

  g_array_append_vals (run->facts, facts, 2);
  return tag;
}

static void
send_message (Run *run, gint32 tag, guint32 call, guint32 end)
{
  Fact *fact = fact_of (run->facts, tag, CLEW_KIND_SEND);

  fact->start = call;
  fact->end = end;
  add_event (run, fact->rank, fact->shape, call, end);
}

static void
complete (Run *run, gint32 tag, guint32 call)
{
  Fact *fact = fact_of (run->facts, tag, CLEW_KIND_RECEIVE);

  fact->end = call;
  add_event (run, fact->rank, fact->shape, call, fact->start);
}

/* The send is blocking, waited for at once, or never completed. */
static void
send_somehow (Run *run, gint32 tag)
{
  guint32 rank = fact_of (run->facts, tag, CLEW_KIND_SEND)->rank;
  guint32 call = add_call (run, rank, 0);
  gint32 way = g_rand_int_range (run->rand, 0, 3);

  if (way == 0)
    send_message (run, tag, call, CLEW_NONE);
  else
    send_message (run, tag, call, way == 1 ? call : add_call (run, rank, 0));
}

static void
finish_pending (Run *run, guint index)
{
  gint32 tag = (gint32) CLEW_INDEX (run->pending, index);

  g_array_remove_index (run->pending, index);
  send_somehow (run, tag);
  complete (run, tag, add_call (run, fact_of (run->facts, tag, CLEW_KIND_RECEIVE)->rank, 0));
}

static void
add_sendrecv (Run *run, guint32 a, guint32 b)
{
  guint32 call_a = add_call (run, a, 0);
  guint32 call_b = add_call (run, b, 0);
  gint32 to_a = post (run, b, a, call_a);
  gint32 to_b = post (run, a, b, call_b);

  send_message (run, to_b, call_a, call_a);
  send_message (run, to_a, call_b, call_b);
  complete (run, to_a, call_a);
  complete (run, to_b, call_b);
}

/* A second thread of @a blocks for the answer before the first has sent the question. */
static void
add_threaded_exchange (Run *run, guint32 a, guint32 b)
{
  guint32 call_a = add_call (run, a, 1);
  guint32 call_b = add_call (run, b, 0);
  gint32 answer = post (run, b, a, call_a);
  gint32 question = post (run, a, b, call_b);

  send_somehow (run, question);
  complete (run, question, call_b);
  send_somehow (run, answer);
  complete (run, answer, call_a);
}

static void
add_probed_message (Run *run, guint32 from, guint32 to)
{
  guint32 probe = add_call (run, to, 0);
  guint32 mark = add_call (run, to, 0);
  guint32 call = add_call (run, to, 0);
  gint32 tag = post (run, from, to, call);
  ClewShape user = { CLEW_KIND_USER, .peer = CLEW_NO_PEER, .tag = CLEW_NO_TAG,
                     .word = clew_intern ("mark") };

  send_somehow (run, tag);
  add_aside (run, to, CLEW_ASIDE_PROBE, fact_of (run->facts, tag, CLEW_KIND_RECEIVE)->shape, probe);
  add_event (run, to, user, mark, mark);
  complete (run, tag, call);
}

static void
add_collective (Run *run, const char *word, gint32 root)
{
  ClewShape shape = { CLEW_KIND_COLLECTIVE, .peer = root, .tag = CLEW_NO_TAG,
                      .word = clew_intern (word) };

  for (guint32 rank = 0; rank < N_RANKS; rank++)
    {
      guint32 call = add_call (run, rank, 0);

      if (word[0] == 'i')
        add_aside (run, rank, CLEW_ASIDE_STARTED, shape, call);
      add_event (run, rank, shape, word[0] == 'i' ? add_call (run, rank, 0) : call, call);
    }
}

static void
add_step (Run *run)
{
  static const char *const words[] = { "barrier", "ibarrier", "reduce", "scan" };
  guint32 a = g_rand_int_range (run->rand, 0, N_RANKS);
  guint32 b = (a + g_rand_int_range (run->rand, 1, N_RANKS)) % N_RANKS;
  gint32 choice = g_rand_int_range (run->rand, 0, 8);

  if (choice == 0)
    add_sendrecv (run, a, b);
  else if (choice == 1)
    add_threaded_exchange (run, a, b);
  else if (choice == 2)
    add_probed_message (run, a, b);
  else if (choice == 3)
    add_collective (run, words[a], a == 2 ? (gint32) b : CLEW_NO_PEER);
  else if (choice < 6 && run->pending->len > 1)
    finish_pending (run, g_rand_int_range (run->rand, 1, (gint32) run->pending->len));
  else
    clew_indices_add (run->pending, post (run, a, b, add_call (run, b, 0)));
}

/* The first pending receive completes last, and the others that are left never do. */
static ClewTrace *
make_run (guint32 seed, guint n_steps, GArray *facts)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (ClewBuilder) builder = clew_builder_new (N_RANKS, "test");
  g_autoptr (GArray) pending = clew_indices_new ();
  g_autoptr (GError) error = NULL;
  Run run = { rand, builder, facts, pending };
  ClewTrace *trace;

  clew_indices_add (pending, post (&run, 1, 0, add_call (&run, 0, 0)));
  for (guint i = 0; i < n_steps; i++)
    add_step (&run);
  finish_pending (&run, 0);
  for (guint i = 0; i < pending->len; i++)
    {
      const Fact *fact = fact_of (facts, (gint32) CLEW_INDEX (pending, i), CLEW_KIND_RECEIVE);

      add_aside (&run, fact->rank, CLEW_ASIDE_UNFINISHED, fact->shape, fact->start);
    }
  trace = clew_builder_finish (builder, NULL, &error);
  g_assert_no_error (error);
  return trace;
}

static void
check_operations (const ClewCallRecord *record, const ClewOperations *operations, GArray *facts)
{
  for (guint32 i = 0; i < operations->length; i++)
    {
      const ClewOperation *operation = &operations->items[i];
      gboolean is_end = operations == &record->ended;
      Fact *fact;

      if (operation->shape->tag == CLEW_NO_TAG)
        continue;
      fact = fact_of (facts, operation->shape->tag, operation->shape->kind);
      /* A probe shares its receive's shape, and comes two calls before it. */
      if (operation->call + 2 == fact->start)
        {
          g_assert_cmpint (operation->outcome, ==,
                           is_end ? CLEW_OUTCOME_PROBED : CLEW_OUTCOME_PENDING);
          continue;
        }
      g_assert_cmpuint (record->location.rank, ==, fact->rank);
      g_assert_cmpuint (operation->call, ==, fact->start);
      g_assert_cmpuint (record->index, ==, is_end ? fact->end : fact->start);
      g_assert_cmpint (fact->was_started, ==, is_end);
      g_assert_false (fact->was_ended);
      fact->was_started = TRUE;
      fact->was_ended = is_end;
    }
}

/* The run is long enough for its first receive to lie beyond the cursor's lookahead. */
static void
test_cursor (void)
{
  g_autoptr (GArray) facts = g_array_new (FALSE, FALSE, sizeof (Fact));
  g_autoptr (ClewTrace) trace = make_run (1, 5000, facts);

  for (guint32 rank = 0; rank < N_RANKS; rank++)
    {
      g_autoptr (ClewCursor) cursor = clew_cursor_new (trace, rank);
      g_auto (ClewCallRecord) record = { 0 };
      guint32 n_calls = 0;

      for (; clew_cursor_next (cursor, &record); n_calls++)
        {
          g_assert_cmpuint (record.index, ==, n_calls);
          g_assert_cmpuint (record.location.thread, ==,
                            clew_trace_call (trace, rank, n_calls).signature->thread);
          check_operations (&record, &record.started, facts);
          check_operations (&record, &record.ended, facts);
        }
      g_assert_cmpuint (n_calls, ==, clew_trace_n_calls (trace, rank));
    }
  for (guint i = 0; i < facts->len; i++)
    {
      const Fact *fact = &g_array_index (facts, Fact, i);

      g_assert_cmpint (fact->was_started, ==, fact->start != CLEW_NONE);
      g_assert_cmpint (fact->was_ended, ==, fact->end != CLEW_NONE);
    }
}

typedef struct
{
  guint32 *times; /* for each event, when it was visited, from 1 */
  guint32 now;
  guint32 n_entered[N_RANKS];
  guint32 n_left[N_RANKS];
  guint32 n_barriers_entered[N_RANKS];
  GCancellable *cancellable;
} Visits;

static gboolean
is_barrier (const ClewOperation *operation)
{
  return operation->shape->word != NULL && g_str_has_suffix (operation->shape->word, "barrier");
}

static void
visit_event (Visits *visits, guint32 event)
{
  g_assert_cmpuint (visits->times[event], ==, 0);
  visits->times[event] = ++visits->now;
}

static void
enter (const ClewCallRecord *record, gpointer data)
{
  Visits *visits = data;

  g_assert_cmpuint (record->index, ==, visits->n_entered[record->location.rank]++);
  for (guint32 i = 0; i < record->started.length; i++)
    {
      visits->n_barriers_entered[record->location.rank] += is_barrier (&record->started.items[i]);
      if (record->started.items[i].outcome == CLEW_OUTCOME_EVENT)
        visit_event (visits, record->started.items[i].event);
    }
}

static void
leave (const ClewCallRecord *record, gpointer data)
{
  Visits *visits = data;
  guint32 rank = record->location.rank;

  visits->n_left[rank]++;
  for (guint32 i = 0; i < record->ended.length; i++)
    {
      const ClewOperation *operation = &record->ended.items[i];

      if (operation->shape->kind == CLEW_KIND_RECEIVE)
        g_assert_cmpuint (visits->times[operation->send], >, 0);
      for (guint32 other = 0; is_barrier (operation) && other < N_RANKS; other++)
        g_assert_cmpuint (visits->n_barriers_entered[other], >=, visits->n_barriers_entered[rank]);
      if (operation->outcome == CLEW_OUTCOME_EVENT && !clew_shape_sends (operation->shape))
        visit_event (visits, operation->event);
    }
  g_cancellable_cancel (visits->cancellable);
}

static void
check_against_order (const ClewTrace *trace, const guint32 *times)
{
  g_autoptr (ClewRelater) relater = clew_relater_new (trace);
  g_autoptr (GArray) a = g_array_set_size (clew_indices_new (), 1);
  g_autoptr (GArray) b = g_array_set_size (clew_indices_new (), 1);

  for (guint32 first = 0; first < trace->n_events; first++)
    {
      g_assert_cmpuint (times[first], >, 0);
      for (guint32 second = 0; second < trace->n_events; second++)
        {
          CLEW_INDEX (a, 0) = first;
          CLEW_INDEX (b, 0) = second;
          if (times[first] > times[second])
            g_assert_cmpint (clew_relater_relate (relater, a, b), !=, CLEW_PRECEDES);
        }
    }
}

static void
test_pass (void)
{
  for (guint32 seed = 0; seed < 120 / SEEDS_DIVISOR; seed++)
    {
      g_autoptr (GArray) facts = g_array_new (FALSE, FALSE, sizeof (Fact));
      g_autoptr (ClewTrace) trace = make_run (seed, 25, facts);
      g_autofree guint32 *times = g_new0 (guint32, trace->n_events);
      Visits visits = { times };

      g_assert_true (
          clew_trace_visit_calls (trace, &(ClewVisitor){ enter, leave, &visits }, 1, NULL));
      for (guint32 rank = 0; rank < N_RANKS; rank++)
        g_assert_cmpuint (visits.n_left[rank], ==, clew_trace_n_calls (trace, rank));
      check_against_order (trace, times);
    }
}

static void
test_cancel (void)
{
  g_autoptr (GArray) facts = g_array_new (FALSE, FALSE, sizeof (Fact));
  g_autoptr (ClewTrace) trace = make_run (1, 5000, facts);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree guint32 *times = g_new0 (guint32, trace->n_events);
  Visits visits = { times, .cancellable = cancellable };

  g_assert_false (
      clew_trace_visit_calls (trace, &(ClewVisitor){ enter, leave, &visits }, 1, cancellable));
  g_assert_cmpuint (visits.now, <, trace->n_events);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/causal-pass/cursor", test_cursor);
  g_test_add_func ("/causal-pass/order", test_pass);
  g_test_add_func ("/causal-pass/cancel", test_cancel);
  return g_test_run ();
}
