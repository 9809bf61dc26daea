/* Every kind of selection is worked out off the main thread, can be cancelled, and is saved. */
#include "clew-files.h"
#include "clew-picking.h"
#include "clew-trace-io.h"
#include "scratch.h"
#include "synthetic.h"

#define RING_MODEL "pch step = (W | R)+ C_allreduce onall PROCS; match m = < step* >;"
#define LONG_LAPS 25000

static void
wait_until_idle (ClewDocument *document)
{
  while (clew_document_get_activity (document) != NULL)
    g_main_context_iteration (NULL, TRUE);
}

static void
note (gboolean *has_happened)
{
  *has_happened = TRUE;
}

static void
wait_for_subset (ClewDocument *document)
{
  gboolean has_changed = FALSE;
  gulong handler =
      g_signal_connect_swapped (document, "subset-changed", G_CALLBACK (note), &has_changed);

  while (!has_changed)
    g_main_context_iteration (NULL, TRUE);
  g_signal_handler_disconnect (document, handler);
}

/* Takes @trace. */
static ClewDocument *
open_document (ClewTrace *trace, const char *model)
{
  ClewDocument *document = g_object_new (CLEW_TYPE_DOCUMENT, NULL);

  g_assert_true (clew_trace_save (trace, "run.xml", NULL, NULL));
  clew_trace_unref (trace);
  clew_document_load (document, "run.xml", "model", model);
  wait_until_idle (document);
  g_assert_nonnull (clew_document_get_scene (document));
  return document;
}

/* Opens a saved window, and waits for the selection that it has besides a node. */
static ClewDocument *
reopen (const char *path)
{
  ClewDocument *document = g_object_new (CLEW_TYPE_DOCUMENT, NULL);
  gboolean is_restored = FALSE;

  g_signal_connect_swapped (document, "restored", G_CALLBACK (note), &is_restored);
  clew_document_restore (document, clew_state_load (path, NULL));
  while (!is_restored)
    g_main_context_iteration (NULL, TRUE);
  wait_for_subset (document);
  return document;
}

static void
check_selection (ClewDocument *document, const char *title, guint32 n_calls)
{
  g_assert_cmpstr (clew_document_get_selection_title (document), ==, title);
  g_assert_cmpuint (clew_document_get_subset (document)->n_calls, ==, n_calls);
  g_assert_cmpuint (clew_document_get_selection (document)->node, !=, CLEW_NONE);
}

static void
expect_and_save (ClewDocument *document, const char *title, guint32 n_calls)
{
  g_autoptr (ClewState) state = NULL;
  g_autoptr (ClewDocument) later = NULL;

  g_assert_null (clew_document_get_subset (document));
  wait_for_subset (document);
  check_selection (document, title, n_calls);

  state = clew_document_get_state (document);
  g_assert_true (clew_state_save (state, "saved.clew-state", NULL));
  later = reopen ("saved.clew-state");
  check_selection (later, title, n_calls);
  g_assert_cmpuint (clew_document_get_selection (later)->node, ==,
                    clew_document_get_selection (document)->node);
  g_assert_cmpint (clew_document_get_period (later).begin, ==, -5);
  g_assert_cmpint (clew_document_get_period (later).end, ==, 7000);
  clew_document_select_node (document, CLEW_NONE);
}

static void
test_each_kind (void)
{
  g_autoptr (ClewDocument) document = open_document (clew_synthesize_ring (3, 10), RING_MODEL);
  ClewTrace *trace = clew_document_get_trace (document);
  g_autoptr (ClewLoops) loops = clew_loops_new (trace, NULL, NULL);
  g_autoptr (ClewTimeline) steps =
      clew_timeline_new_logical (trace, clew_document_get_scene (document)->tree, NULL);
  g_autoptr (GArray) ranks = g_array_append_vals (clew_indices_new (), (guint32[]){ 0, 2 }, 2);

  clew_document_set_period (document, (ClewPeriod){ -5, 7000 });
  clew_document_select_places (document, (ClewPlace[]){ { 1, 2, CLEW_NONE }, { 2, 3, CLEW_NONE } },
                               2, "<a> & 100%");
  expect_and_save (document, "<a> & 100%", 2);
  clew_document_select_pair (document, (ClewRankRange){ 0, 1 }, (ClewRankRange){ 1, 2 });
  expect_and_save (document, "Messages from 0 to 1", 20);
  clew_document_select_line (document, clew_intern ("ring.c"), 27);
  expect_and_save (document, "Calls at ring.c:27", 30);
  clew_document_select_loop (document, loops, (int[]){ 0 }, 1);
  expect_and_save (document, "repeat 10", 180);
  clew_document_select_ranks (document, ranks);
  expect_and_save (document, "Ranks 0,2", 120);
  clew_document_select_steps (document, steps, 0, 2);
  expect_and_save (document, "Steps 0 to 1", 6);

  /* Steps are numbered by the match's phases, so they do not outlast it. */
  clew_document_select_steps (document, steps, 0, 2);
  wait_for_subset (document);
  clew_document_run (document, "pch one = any onall PROCS; match other = one*;");
  wait_until_idle (document);
  g_assert_cmpstr (clew_document_get_scene (document)->match->name, ==, "other");
  g_assert_null (clew_document_get_subset (document));
}

static void
test_a_saved_choice_that_does_not_fit (void)
{
  static const char *const choices[][2] = {
    { "places", "3 0 -1" }, { "places", "0 60 -1" }, { "places", "0 0 50" }, { "places", "0 0" },
    { "pair", "0 1 2 4" },  { "pair", "1 0 0 1" },   { "pair", "0" },        { "line", "27" },
    { "loop", "1" },        { "loop", "0 0 0" },     { "loop", "" },         { "ranks", "0 3" },
    { "ranks", "1 1" },     { "steps", "2 2" },      { "steps", "" },
  };

  g_object_unref (open_document (clew_synthesize_ring (3, 10), RING_MODEL));
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    {
      g_autofree char *xml =
          g_strdup_printf ("<clew-state version='1'><trace href='run.xml'/><view events='150'/>"
                           "<choice kind='%s' numbers='%s'/></clew-state>",
                           choices[i][0], choices[i][1]);
      g_autoptr (ClewDocument) document = NULL;

      g_assert_true (clew_save_text ("odd.clew-state", xml, NULL));
      document = reopen ("odd.clew-state");
      g_assert_null (clew_document_get_subset (document));
      g_assert_cmpint (clew_document_get_selection (document)->kind, ==, CLEW_SELECTED_NODE);
    }
}

static void
test_a_long_trace (void)
{
  static const char *const places[] = { "m.all[0].proc[1].R_1[24999]", "m.all[0].proc[1].W_1[5]",
                                        "m.all[0].proc[0].W_1[4096]" };
  g_autoptr (ClewDocument) document = open_document (clew_synthesize_token_ring (2, LONG_LAPS),
                                                     "pch all = any+ onall PROCS; match m = all;");
  g_autoptr (GArray) ranks = g_array_append_vals (clew_indices_new (), (guint32[]){ 1 }, 1);

  clew_document_select_ranks (document, ranks);
  g_assert_cmpstr (clew_document_get_activity (document), ==, "Selecting…");
  wait_until_idle (document);
  check_selection (document, "Rank 1", 2 * LONG_LAPS);

  clew_document_select_node (document, 0);
  clew_document_cancel (document);
  g_assert_null (clew_document_get_activity (document));
  g_assert_null (clew_document_get_subset (document));
  g_assert_cmpuint (clew_document_get_selection (document)->node, ==, CLEW_NONE);

  /* Places far into a tree are counted from milestones. */
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *statement = g_strconcat ("select ", places[i], NULL);
      g_autofree char *place = NULL;

      clew_document_run (document, statement);
      wait_until_idle (document);
      place = clew_tree_place (clew_document_get_scene (document)->tree,
                               clew_document_get_selection (document)->node);
      g_assert_cmpstr (place, ==, places[i]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/selecting/each-kind", test_each_kind);
  g_test_add_func ("/selecting/misfits", test_a_saved_choice_that_does_not_fit);
  g_test_add_func ("/selecting/a-long-trace", test_a_long_trace);
  return run_tests_in_scratch_folder ();
}
