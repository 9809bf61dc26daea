/* The parts of pairing and happened-before that need more than events: probes, nonblocking and
 * neighbourhood collectives, and operations that never completed. */

#include "clew-builder.h"
#include "clew-relation.h"

static guint32
shape (ClewBuilder *builder, guint32 rank, ClewShape wanted)
{
  return clew_log_add_shape (clew_builder_get_log (builder, rank), &wanted);
}

static guint32
call (ClewBuilder *builder, guint32 rank)
{
  ClewLog *log = clew_builder_get_log (builder, rank);

  return clew_log_begin_call (log, clew_log_add_signature (log, &(ClewSignature){ 0 }), 0);
}

static void
add_event (ClewBuilder *builder, guint32 rank, ClewShape wanted, guint32 order)
{
  guint32 own = call (builder, rank);

  clew_log_add_event (clew_builder_get_log (builder, rank), shape (builder, rank, wanted), own, own,
                      order);
}

static void
add_aside (ClewBuilder *builder, guint32 rank, ClewAsideKind kind, ClewShape wanted, guint32 order)
{
  ClewLog *log = clew_builder_get_log (builder, rank);

  clew_log_add_aside (log, &(ClewAside){ kind, shape (builder, rank, wanted), call (builder, rank),
                                         CLEW_NONE, clew_log_get_n_events (log), order });
}

static ClewShape
message (ClewKind kind, gint32 peer, guint16 flags)
{
  return (ClewShape){ .kind = kind, .flags = flags, .peer = peer, .tag = 1 };
}

static ClewShape
named (ClewKind kind, const char *word, gint32 root)
{
  return (ClewShape){ .kind = kind, .peer = root, .tag = CLEW_NO_TAG, .word = clew_intern (word) };
}

#define MARK named (CLEW_KIND_USER, "mark", CLEW_NO_PEER)

static ClewRelation
relate (const ClewTrace *trace, guint32 rank_a, guint32 index_a, guint32 rank_b, guint32 index_b)
{
  g_autoptr (ClewRelater) relater = clew_relater_new (trace);
  g_autoptr (GArray) a = clew_indices_new ();
  g_autoptr (GArray) b = clew_indices_new ();

  clew_indices_add (a, clew_trace_first_event (trace, rank_a) + index_a);
  clew_indices_add (b, clew_trace_first_event (trace, rank_b) + index_b);
  return clew_relater_relate (relater, a, b);
}

static void
test_probe (void)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (2, "test");
  g_autoptr (ClewTrace) trace = NULL;

  for (int i = 0; i < 3; i++)
    add_event (builder, 0, message (CLEW_KIND_SEND, 1, 0), 0);
  add_event (builder, 1, message (CLEW_KIND_RECEIVE, 0, 0), 0);
  add_aside (builder, 1, CLEW_ASIDE_PROBE, message (CLEW_KIND_RECEIVE, 0, CLEW_SHAPE_ANY_SOURCE),
             1);
  add_event (builder, 1, MARK, 0);
  add_event (builder, 1, message (CLEW_KIND_RECEIVE, 0, 0), 2);
  add_event (builder, 1, message (CLEW_KIND_RECEIVE, 0, 0), 3);
  trace = clew_builder_finish (builder, NULL, NULL);

  g_assert_cmpint (relate (trace, 0, 1, 1, 1), ==, CLEW_PRECEDES);
  g_assert_cmpint (relate (trace, 0, 2, 1, 1), ==, CLEW_PARALLEL);
  g_assert_false (clew_trace_shape (trace, 3)->flags & CLEW_SHAPE_WILDCARD);
  g_assert_true (clew_trace_shape (trace, 5)->flags & CLEW_SHAPE_WILDCARD);
  g_assert_false (clew_trace_shape (trace, 6)->flags & CLEW_SHAPE_WILDCARD);
}

static void
test_unfinished_and_cancelled (void)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (2, "test");
  g_autoptr (ClewTrace) trace = NULL;

  for (int i = 0; i < 3; i++)
    add_event (builder, 0, message (CLEW_KIND_SEND, 1, 0), 0);
  clew_log_cancel_send (clew_builder_get_log (builder, 0), 0, 2);
  add_event (builder, 1, message (CLEW_KIND_RECEIVE, 0, 0), 2);
  add_aside (builder, 1, CLEW_ASIDE_CANCELLED, message (CLEW_KIND_RECEIVE, 0, 0), 0);
  add_aside (builder, 1, CLEW_ASIDE_UNFINISHED, message (CLEW_KIND_RECEIVE, 0, 0), 1);
  trace = clew_builder_finish (builder, NULL, NULL);

  /* The receive that was never waited for has still had the first message. */
  g_assert_cmpuint (clew_trace_n_events_on (trace, 0), ==, 2);
  g_assert_false (clew_trace_is_paired (trace, 0));
  g_assert_cmpuint (clew_trace_event (trace, 2)->partner, ==, 1);
}

/* Each rank has a mark, the start, a mark, and the completion. */
static ClewTrace *
run_nonblocking (const char *operation, gint32 root)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (3, "test");

  for (guint32 rank = 0; rank < 3; rank++)
    {
      add_event (builder, rank, MARK, 0);
      add_aside (builder, rank, CLEW_ASIDE_STARTED, named (CLEW_KIND_COLLECTIVE, operation, root),
                 0);
      add_event (builder, rank, MARK, 0);
      add_event (builder, rank, named (CLEW_KIND_COLLECTIVE, operation, root), 0);
    }
  return clew_builder_finish (builder, NULL, NULL);
}

static void
test_nonblocking (void)
{
  static const struct
  {
    const char *operation;
    gint32 root;
    const char *orders[3]; /* whether each rank's start precedes each rank's completion */
  } cases[] = {
    { "ibarrier", CLEW_NO_PEER, { "yyy", "yyy", "yyy" } },
    { "ibcast", 1, { "y--", "yyy", "--y" } },
    { "ireduce", 1, { "yy-", "-y-", "-yy" } },
    { "iscan", CLEW_NO_PEER, { "yyy", "-yy", "--y" } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (ClewTrace) trace = run_nonblocking (cases[i].operation, cases[i].root);

      for (guint32 from = 0; from < 3; from++)
        for (guint32 to = 0; to < 3; to++)
          {
            g_assert_cmpint (relate (trace, from, 0, to, 2), ==,
                             cases[i].orders[from][to] == 'y' ? CLEW_PRECEDES : CLEW_PARALLEL);
            g_assert_cmpint (relate (trace, from, 1, to, 2), ==,
                             from == to ? CLEW_PRECEDES : CLEW_PARALLEL);
          }
    }
}

static void
test_neighbours (void)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (3, "test");
  g_autoptr (ClewTrace) trace = NULL;

  for (guint32 rank = 0; rank < 3; rank++)
    {
      ClewShape part = named (CLEW_KIND_COLLECTIVE, "neighbor_alltoall", CLEW_NO_PEER);

      part.list = clew_builder_add_list (builder, &(guint32){ 0 }, rank > 0);
      add_event (builder, rank, part, 0);
    }
  trace = clew_builder_finish (builder, NULL, NULL);

  g_assert_cmpint (relate (trace, 0, 0, 2, 0), ==, CLEW_PRECEDES);
  g_assert_cmpint (relate (trace, 1, 0, 2, 0), ==, CLEW_PARALLEL);
}

static void
test_script_undoes_multicast (void)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (3, "test");
  g_autoptr (ClewTags) no_tags = clew_tags_new ();
  g_autoptr (ClewTrace) marked = NULL;
  g_autoptr (ClewTrace) unmarked = NULL;

  clew_builder_name_tag (builder, 1, "pivot", TRUE);
  add_event (builder, 0, message (CLEW_KIND_SEND, 2, 0), 0);
  add_event (builder, 0, message (CLEW_KIND_SEND, 1, 0), 0);
  marked = clew_builder_finish (builder, NULL, NULL);
  unmarked = clew_trace_new_with_tags (marked, no_tags);

  g_assert_cmpuint (marked->n_events, ==, 1);
  g_assert_cmpstr (clew_trace_shape (marked, 0)->name, ==, "M_pivot");
  g_assert_cmpuint (unmarked->n_events, ==, 2);
  g_assert_cmpstr (clew_trace_shape (unmarked, 0)->name, ==, "W_1");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/order/probe", test_probe);
  g_test_add_func ("/order/unfinished-and-cancelled", test_unfinished_and_cancelled);
  g_test_add_func ("/order/nonblocking", test_nonblocking);
  g_test_add_func ("/order/neighbours", test_neighbours);
  g_test_add_func ("/order/script-undoes-multicast", test_script_undoes_multicast);
  return g_test_run ();
}
