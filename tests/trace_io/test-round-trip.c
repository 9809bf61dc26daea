/* Random traces with all that a recording can hold are saved, opened again and compared. */
#include "clew-builder.h"
#include "clew-trace-io.h"
#include "scratch.h"

#include <math.h>

#define N_RANKS 4
#define N_SEEDS (60 / SEEDS_DIVISOR)
#define N_STEPS 60

static const char *const awkward_names[] = {
  "plain", "a<b>&\"c'", "tab\tand\nnewline\r", "bell\a\\", "é\xEF\xBF\xBF", "42", " 1.5 ", "",
};

typedef struct
{
  GRand *rand;
  ClewBuilder *builder;
  guint32 sites[4];
  guint32 n_posts[N_RANKS];
  gint64 now;
} Maker;

static guint32
pick (Maker *maker, guint32 limit)
{
  return g_rand_int_range (maker->rand, 0, (gint32) limit);
}

static const char *
pick_name (Maker *maker)
{
  return clew_intern (awkward_names[pick (maker, G_N_ELEMENTS (awkward_names))]);
}

static ClewLog *
get_log (Maker *maker, guint32 rank)
{
  return clew_builder_get_log (maker->builder, rank);
}

static guint32
add_call (Maker *maker, guint32 rank, const char *name, guint32 flags)
{
  ClewLog *log = get_log (maker, rank);
  ClewSignature signature = { clew_intern (name), maker->sites[pick (maker, 4)], 0, flags };
  gint64 duration = pick (maker, 8) == 0 ? 5000000001 : pick (maker, 1000);
  guint32 index;
  guint32 call;

  if (name == NULL || flags & CLEW_CALL_OPEN)
    duration = CLEW_NO_TIME;
  if (flags & CLEW_CALL_ERROR)
    {
      signature.detail = -7;
      signature.thread = 1;
    }
  index = clew_log_add_signature (log, &signature);
  call = clew_log_begin_call (log, index, maker->now);
  clew_log_end_call (log, call, index, duration, flags & CLEW_CALL_FAILED_POLL ? 1ull << 40 : 1);
  maker->now += MAX (0, duration) + 1;
  return call;
}

static void
add_event (Maker *maker, guint32 rank, ClewShape shape, guint32 call, guint32 other, guint32 order)
{
  ClewLog *log = get_log (maker, rank);

  clew_log_add_event (log, clew_log_add_shape (log, &shape), call, other, order);
}

static void
add_blocking (Maker *maker, guint32 rank, const char *name, ClewShape shape)
{
  guint32 call = add_call (maker, rank, name, 0);

  add_event (maker, rank, shape, call, call, maker->n_posts[rank]++);
}

static void
add_aside (Maker *maker, guint32 rank, ClewAsideKind kind, ClewShape shape, guint32 call,
           guint32 other)
{
  ClewLog *log = get_log (maker, rank);

  clew_log_add_aside (log, &(ClewAside){ kind, clew_log_add_shape (log, &shape), call, other,
                                         clew_log_get_n_events (log), maker->n_posts[rank]++ });
}

/* Two messages on one channel, whose receives complete in either order, in one call or two. */
static void
exchange (Maker *maker)
{
  guint32 from = pick (maker, 2);
  guint32 to = 2 + pick (maker, 2);
  ClewShape send = {
    CLEW_KIND_SEND, CLEW_SHAPE_NONBLOCKING, 0, to, pick (maker, 3), pick (maker, 3)
  };
  ClewShape receive = { CLEW_KIND_RECEIVE, CLEW_SHAPE_NONBLOCKING, 0, from, send.tag, send.comm };
  guint32 first = pick (maker, 2);
  guint32 order = maker->n_posts[to];
  guint32 posts[2];
  guint32 call;

  for (guint i = 0; i < 2; i++)
    {
      send.size = G_MAXUINT64 - pick (maker, 1000);
      send.flags |= CLEW_SHAPE_SYNCHRONOUS * i;
      call = add_call (maker, from, i == 0 ? "MPI_Isend" : "MPI_Issend", 0);
      add_event (maker, from, send, call,
                 pick (maker, 4) > 0 ? add_call (maker, from, "MPI_Wait", 0) : CLEW_NONE, 0);
      posts[i] = add_call (maker, to, "MPI_Irecv", 0);
    }
  maker->n_posts[to] += 2;
  receive.flags |= pick (maker, 4);
  call = add_call (maker, to, "MPI_Waitsome", 0);
  add_event (maker, to, receive, call, posts[first], order + first);
  call = pick (maker, 2) ? call : add_call (maker, to, "MPI_Waitsome", 0);
  add_event (maker, to, receive, call, posts[!first], order + !first);
}

static void
probe (Maker *maker)
{
  ClewShape shape = { CLEW_KIND_RECEIVE, pick (maker, 4), 0, 3, pick (maker, 3) };
  guint32 call;

  add_blocking (maker, 3, "MPI_Bsend",
                (ClewShape){ CLEW_KIND_SEND, CLEW_SHAPE_BUFFERED, 0, 1, shape.tag });
  add_call (maker, 1, "MPI_Iprobe", CLEW_CALL_FAILED_POLL);
  call = add_call (maker, 1, "MPI_Iprobe", 0);
  add_aside (maker, 1, CLEW_ASIDE_PROBE, shape, call, call);
  shape.flags = 0;
  add_blocking (maker, 1, "MPI_Recv", shape);
}

static void
broadcast (Maker *maker)
{
  static const guint32 others[] = { 0, 2, 3 };
  ClewShape shape = { CLEW_KIND_MULTICAST,
                      0,
                      0,
                      CLEW_NO_PEER,
                      CLEW_NO_TAG,
                      pick (maker, 2),
                      clew_builder_add_list (maker->builder, others, 3),
                      64,
                      clew_intern ("bcast") };

  add_blocking (maker, 1, "MPI_Bcast", shape);
  shape.kind = CLEW_KIND_RECEIVE;
  shape.peer = 1;
  shape.list = 0;
  for (guint i = 0; i < 3; i++)
    add_blocking (maker, others[i], "MPI_Bcast", shape);
}

/* A blocking collective overtakes a nonblocking one. */
static void
collectives (Maker *maker)
{
  guint32 comm = pick (maker, 2);

  for (guint32 rank = 0; rank < N_RANKS; rank++)
    {
      ClewShape reduce = {
        CLEW_KIND_COLLECTIVE,   CLEW_SHAPE_NONBLOCKING, 0, 2, CLEW_NO_TAG, comm, 0, 8,
        clew_intern ("ireduce")
      };
      ClewShape gather = { CLEW_KIND_COLLECTIVE,
                           0,
                           0,
                           CLEW_NO_PEER,
                           CLEW_NO_TAG,
                           comm,
                           clew_builder_add_list (maker->builder, &(guint32){ rank ^ 1 }, 1),
                           4,
                           clew_intern ("neighbor_allgather") };
      guint32 order = maker->n_posts[rank];
      guint32 start = add_call (maker, rank, "MPI_Ireduce", 0);

      add_aside (maker, rank, CLEW_ASIDE_STARTED, reduce, start, start + 2);
      add_blocking (maker, rank, "MPI_Neighbor_allgather", gather);
      add_event (maker, rank, reduce, add_call (maker, rank, "MPI_Wait", 0), start, order);
    }
}

static void
user_event (Maker *maker)
{
  const ClewField fields[] = {
    { clew_intern ("integer"), CLEW_INTEGER (G_MININT64) },
    { clew_intern ("real"), CLEW_REAL (pick (maker, 2) ? 1.0 / (1 + pick (maker, 9)) : -INFINITY) },
    { pick_name (maker), CLEW_STRING (pick_name (maker)) },
  };

  add_blocking (maker, pick (maker, N_RANKS), NULL,
                (ClewShape){ CLEW_KIND_USER, 0, 0, CLEW_NO_PEER, CLEW_NO_TAG, 0,
                             clew_builder_add_fields (maker->builder, fields, pick (maker, 4)), 0,
                             pick_name (maker) });
}

static void
nothing_moves (Maker *maker)
{
  guint32 rank = pick (maker, N_RANKS);
  ClewLog *log = get_log (maker, rank);
  guint32 call = add_call (maker, rank, "MPI_Send", 0);
  guint32 index = clew_log_get_n_events (log);

  add_aside (maker, rank, CLEW_ASIDE_NULL_PEER, (ClewShape){ CLEW_KIND_SEND, .peer = CLEW_NO_PEER },
             call, call);
  add_event (maker, rank, (ClewShape){ CLEW_KIND_SEND, .tag = 9 },
             add_call (maker, rank, "MPI_Isend", 0), CLEW_NONE, 0);
  clew_log_cancel_send (log, index, add_call (maker, rank, "MPI_Wait", 0));
  add_call (maker, rank, "MPI_Recv", CLEW_CALL_ERROR);
}

static void
declare (Maker *maker)
{
  ClewBuilder *builder = maker->builder;
  guint32 reversed = clew_builder_add_list (builder, (guint32[]){ 3, 2, 1, 0 }, N_RANKS);

  for (guint i = 1; i < G_N_ELEMENTS (maker->sites); i++)
    maker->sites[i] = clew_builder_add_site (
        builder, &(ClewSite){ clew_intern ("/src/a b.c"), clew_intern (i == 1 ? "f<int>" : "main"),
                              i == 1 ? pick_name (maker) : NULL, i, i == 3 ? maker->sites[2] : 0 });
  clew_builder_add_comm (builder, &(ClewComm){ 7, reversed, 0, clew_intern ("row & column") });
  clew_builder_add_comm (builder, &(ClewComm){ 3, reversed, 2 });
  clew_builder_name_tag (builder, 1, pick (maker, 2) ? "bcast" : "halo", pick (maker, 2));
  clew_builder_name_tag (builder, 2, NULL, TRUE);
  clew_builder_set_command (builder, "mpirun './a b' \"<&>\"");
  clew_builder_add_note (builder, CLEW_NOTE_DAMAGED, "100%% lost");
}

static ClewTrace *
make_trace (guint32 seed, gint64 start)
{
  static void (*const steps[]) (Maker *) = { exchange,    probe,      broadcast,
                                             collectives, user_event, nothing_moves };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (ClewBuilder) builder = clew_builder_new (N_RANKS, "test");
  g_autoptr (GError) error = NULL;
  Maker maker = { rand, builder, .now = start };
  ClewTrace *trace;
  guint32 call;

  declare (&maker);
  for (guint i = 0; i < N_STEPS; i++)
    steps[pick (&maker, G_N_ELEMENTS (steps))](&maker);
  for (guint32 rank = 1; rank < N_RANKS; rank++)
    {
      clew_log_get_rank (get_log (&maker, rank))->host = clew_intern (rank < 3 ? "node<1>" : "n2");
      clew_log_get_rank (get_log (&maker, rank))->finalized = rank > 1;
    }
  call = add_call (&maker, 0, "MPI_Recv", CLEW_CALL_OPEN);
  add_aside (&maker, 0, CLEW_ASIDE_UNFINISHED,
             (ClewShape){ CLEW_KIND_RECEIVE, CLEW_SHAPE_ANY_TAG, .peer = 2, .tag = CLEW_NO_TAG },
             call, call);
  trace = clew_builder_finish (builder, NULL, &error);
  g_assert_no_error (error);
  return trace;
}

/* Descriptions. With @all they hold everything, and otherwise what OTF2 keeps. */

#define SAY(...) g_string_append_printf (out, __VA_ARGS__)
#define TEXT(text) ((text) != NULL ? (text) : "(none)")

static void
describe_list (GString *out, const ClewTrace *trace, guint32 list)
{
  for (guint i = 0; i < clew_trace_list (trace, list)->len; i++)
    SAY (" %u", CLEW_INDEX (clew_trace_list (trace, list), i));
}

static void
describe_shape (GString *out, const ClewTrace *trace, const ClewShape *shape, gboolean all)
{
  const GArray *fields = clew_trace_fields (trace, shape);

  SAY (" %s rank %u peer %d tag %d comm %u size %" G_GUINT64_FORMAT " flags %x", shape->name,
       shape->rank, shape->peer, shape->tag, clew_trace_comm (trace, shape->comm)->id, shape->size,
       all ? shape->flags & ~CLEW_SHAPE_PLACED : (shape->flags & CLEW_SHAPE_WILDCARD) != 0);
  if (shape->kind == CLEW_KIND_MULTICAST || (shape->kind == CLEW_KIND_COLLECTIVE && all))
    describe_list (out, trace, shape->list);
  for (guint i = 0; i < fields->len; i++)
    {
      SAY (" %s:%d=", g_array_index (fields, ClewField, i).name,
           g_array_index (fields, ClewField, i).value.type);
      clew_scalar_append (out, g_array_index (fields, ClewField, i).value);
    }
}

static void
describe_call (GString *out, ClewCall call, const ClewTrace *trace, gboolean all)
{
  const ClewSignature *signature = call.signature;
  const ClewSite *site = clew_trace_site (trace, signature->site);

  SAY ("\n%s at %" G_GINT64_FORMAT " x%" G_GUINT64_FORMAT " thread %u flags %x",
       TEXT (signature->name), call.begin, call.repeats, signature->thread,
       signature->flags & (all ? ~0 : ~CLEW_CALL_ERROR));
  if (all || signature->name != NULL)
    SAY (" for %" G_GINT64_FORMAT, call.duration);
  SAY (" %s:%u %s", TEXT (site->file), site->line, TEXT (site->function));
  if (all)
    SAY (" detail %d in %s from line %u", signature->detail, TEXT (site->module),
         clew_trace_site (trace, site->caller)->line);
}

static void
describe_event (GString *out, const ClewTrace *trace, guint32 id, gboolean all)
{
  const ClewEvent *event = clew_trace_event (trace, id);
  const ClewShape *shape = clew_trace_shape (trace, id);

  SAY ("\nevent %u calls %u %u", id, event->call, event->other_call);
  describe_shape (out, trace, shape, all);
  if (shape->kind == CLEW_KIND_RECEIVE)
    SAY (" from %u", event->partner);
  if (shape->kind == CLEW_KIND_COLLECTIVE)
    {
      const ClewPart *part = &g_array_index (trace->parts, ClewPart, event->partner);

      SAY (" part %u started %d", event->partner, part->aside != CLEW_NONE);
    }
}

static char *
describe (const ClewTrace *trace, gboolean all)
{
  GString *out = g_string_new (trace->command);

  for (guint i = 0; i < trace->notes->len; i++)
    if (all || g_array_index (trace->notes, ClewNote, i).kind != CLEW_NOTE_LACKS_RECORDS)
      SAY ("\n%d %s", g_array_index (trace->notes, ClewNote, i).kind,
           g_array_index (trace->notes, ClewNote, i).text);
  for (guint32 i = 1; i < clew_trace_n_comms (trace); i++)
    {
      const ClewComm *comm = clew_trace_comm (trace, i);

      SAY ("\ncomm %u %s %u:", comm->id, TEXT (comm->name), comm->first_group);
      describe_list (out, trace, comm->members);
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      SAY ("\nrank on %s %d", TEXT (clew_trace_rank (trace, rank)->host),
           clew_trace_rank (trace, rank)->finalized);
      for (guint32 call = 0; call < clew_trace_n_calls (trace, rank); call++)
        describe_call (out, clew_trace_call (trace, rank, call), trace, all);
    }
  for (guint32 id = 0; id < trace->n_events; id++)
    describe_event (out, trace, id, all);
  for (guint i = 0; all && i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = &g_array_index (trace->asides, ClewAside, i);

      SAY ("\naside %d calls %u %u at %u place %u send %u", aside->kind, aside->call,
           aside->other_call, aside->position, aside->order, aside->send);
      describe_shape (out, trace, clew_trace_nth_shape (trace, aside->shape), all);
    }
  return g_string_free (out, FALSE);
}

static void
assert_alike (const ClewTrace *before, const ClewTrace *after, gboolean all)
{
  g_autofree char *expected = describe (before, all);
  g_autofree char *found = describe (after, all);
  g_auto (GStrv) expected_lines = g_strsplit (expected, "\n", -1);
  g_auto (GStrv) found_lines = g_strsplit (found, "\n", -1);

  for (guint i = 0; expected_lines[i] != NULL || found_lines[i] != NULL; i++)
    g_assert_cmpstr (found_lines[i], ==, expected_lines[i]);
}

static void
test_round_trip (gconstpointer path)
{
  gboolean is_xml = g_str_has_suffix (path, ".xml");

  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      /* Times that a double cannot hold to the nanosecond, and for XML negative ones. */
      gint64 start = is_xml && seed % 2 ? -20000000000 : 1798000000123456789;
      g_autoptr (ClewTrace) before = make_trace (seed, start);
      g_autoptr (ClewTrace) after = NULL;
      g_autoptr (GError) error = NULL;

      clew_trace_save (before, path, NULL, &error);
      g_assert_no_error (error);
      after = clew_trace_open (path, NULL, &error);
      g_assert_no_error (error);
      assert_alike (before, after, is_xml);
      assert_alike (before->plain, after->plain, is_xml);
    }
}

static void
test_cancel (gconstpointer path)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (ClewTrace) old = make_trace (1, 0);
  g_autoptr (ClewTrace) new = make_trace (2, 0);
  g_autoptr (ClewTrace) kept = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (clew_trace_save (old, path, NULL, NULL));
  g_cancellable_cancel (cancellable);
  g_assert_false (clew_trace_save (new, path, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error (&error);
  g_assert_null (clew_trace_open (path, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  kept = clew_trace_open (path, NULL, NULL);
  assert_alike (old, kept, FALSE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/xml/round-trip", "trace.xml", test_round_trip);
  g_test_add_data_func ("/xml/cancel", "trace.xml", test_cancel);
#ifdef HAVE_OTF2
  g_test_add_data_func ("/otf2/round-trip", "trace.otf2", test_round_trip);
  g_test_add_data_func ("/otf2/cancel", "trace.otf2", test_cancel);
#endif
  return run_tests_in_scratch_folder ();
}
