#include "clew-files.h"
#include "clew-state.h"
#include "scratch.h"

#include <glib/gstdio.h>

static char *
scratch_path (const char *folder, const char *name)
{
  g_autofree char *parent = g_canonicalize_filename (folder, NULL);

  g_assert_cmpint (g_mkdir_with_parents (parent, 0700), ==, 0);
  return g_build_filename (parent, name, NULL);
}

static void
test_version_1 (void)
{
  const char *path = g_test_get_filename (G_TEST_DIST, "document", "version-1.clew-state", NULL);
  g_autoptr (ClewState) state = clew_state_load (path, NULL);
  const ClewFoldState folds[] = {
    { 26, CLEW_FOLD_OPEN, 0, CLEW_NONE },
    { 51, CLEW_FOLD_CLASSES, CLEW_ALL_LEVELS, CLEW_NONE },
  };

  g_assert_true (g_str_has_suffix (state->trace_path, "/tests/conformance/traces/fft.xml"));
  g_assert_true (g_str_has_suffix (state->model_path, "/tests/document/my fft.clew"));
  g_assert_cmpstr (state->source_folders->pdata[0], ==, "/usr/src/fft");
  g_assert_true (g_str_has_suffix (state->model, "match fft = < comm^3 > end;\n"));
  g_assert_true (g_str_has_suffix (state->draft, "halved?\n"));
  g_assert_cmpuint (state->statements->len, ==, 3);
  g_assert_cmpstr (state->match, ==, "fft");
  g_assert_cmpstr (state->page, ==, "tree");
  g_assert_cmpfloat (state->zoom, ==, 0.8);
  g_assert_cmpuint (state->parts, ==, CLEW_SCENE_VIEW | CLEW_SCENE_COLOURS);
  g_assert_cmpuint (state->n_nodes, ==, 76);
  g_assert_cmpuint (state->selection, ==, 27);
  g_assert_cmpmem (state->folds->data, state->folds->len * sizeof *folds, folds, sizeof folds);
}

static void
test_version_1_of_a_timeline (void)
{
  g_autoptr (ClewState) state = clew_state_load (
      g_test_get_filename (G_TEST_DIST, "document", "version-1-timeline.clew-state", NULL), NULL);
  const guint32 places[] = { 1, 2, CLEW_NONE, 3, 4, 5 };
  const GArray *numbers = state->choice.numbers;

  g_assert_cmpstr (state->time, ==, "logical");
  g_assert_cmpstr (state->lanes, ==, "host");
  g_assert_cmpuint (state->n_events, ==, 48);
  g_assert_cmpint (state->choice.kind, ==, CLEW_SELECTED_PLACES);
  g_assert_cmpstr (state->choice.text, ==, "50% of it");
  g_assert_cmpmem (numbers->data, numbers->len * sizeof *places, places, sizeof places);
  g_assert_cmpint (state->period.begin, ==, -5);
  g_assert_cmpint (state->period.end, ==, 7000000000);
  g_assert_cmpuint (g_array_index (state->folds, ClewFoldState, 0).position, ==, 2);
}

static void
test_survives_a_move (void)
{
  g_autofree char *path = scratch_path ("before", "a.xml");
  g_autofree char *moved = scratch_path ("after", "a.xml");
  g_autofree char *moved_trace = scratch_path ("after", "caf\xe9 & 100%.trace");
  g_autoptr (ClewState) state = clew_state_new ();
  g_autoptr (ClewState) back = NULL;
  ClewFoldState fold = { 7, CLEW_FOLD_AUTOMATIC, 2, 99 };

  state->trace_path = scratch_path ("before", "caf\xe9 & 100%.trace");
  state->model_path = g_strdup ("/elsewhere/\"m\".clew");
  state->model = g_strdup ("\n\t# <é> & ]]>\n  ");
  g_ptr_array_add (state->statements, g_strdup ("a\r\nb;"));
  g_array_append_val (state->folds, fold);
  g_assert_true (clew_state_save (state, path, NULL));
  g_assert_cmpint (g_rename (path, moved), ==, 0);

  g_assert_true (clew_state_sniff (moved));
  back = clew_state_load (moved, NULL);
  g_assert_cmpstr (back->trace_path, ==, moved_trace);
  g_assert_cmpstr (back->model_path, ==, state->model_path);
  g_assert_cmpstr (back->model, ==, state->model);
  g_assert_null (back->draft);
  g_assert_cmpstr (back->statements->pdata[0], ==, "a\nb;");
  g_assert_cmpuint (back->selection, ==, CLEW_NONE);
  g_assert_cmpuint (back->parts, ==, CLEW_SCENE_ALL);
  g_assert_cmpmem (back->folds->data, back->folds->len * sizeof fold, &fold, sizeof fold);
}

static void
test_as_people_save_it (void)
{
  static const char text[] =
      "\uFEFF<?xml version='1.0' encoding='UTF-8'?>\r\n<clew-state version='1'>\r\n"
      "<model># été\r\nlet n = 1;</model></clew-state>";
  static const char *const others[] = { "UTF-16LE", "ISO-8859-1" };
  g_autoptr (ClewState) state = NULL;

  g_assert_true (g_file_set_contents ("mon été.clew-state", text, -1, NULL));
  state = clew_state_load ("mon été.clew-state", NULL);
  g_assert_cmpstr (state->model, ==, "# été\nlet n = 1;");

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    {
      gsize size;
      g_autofree char *bytes =
          g_convert (strchr (text, '<'), -1, others[i], "UTF-8", NULL, &size, NULL);
      g_autoptr (GError) error = NULL;

      g_assert_true (g_file_set_contents ("other.clew-state", bytes, size, NULL));
      g_assert_null (clew_state_load ("other.clew-state", &error));
      g_assert_nonnull (strstr (error->message, "UTF-8"));
    }
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "<clew-state version='2'/>", "of version 2" },
    { "<clew-state/>", "has no version" },
    { "<trace version='1'/>", "found <trace>" },
    { "<clew-state version='1'>\n<trace/></clew-state>", "state:2:" },
    { "<clew-state version='1'><source-folder href='%zz'/></clew-state>", "wrongly escaped" },
    { "<clew-state version='1'><view selection='-1'/></clew-state>", "selection=\"-1\"" },
    { "<clew-state version='1'><model>cut short", "model" },
    { "", "empty" },
  };
  g_autofree char *path = scratch_path ("bad", "bad.clew-state");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_true (clew_save_text (path, cases[i][0], NULL));
      g_assert_null (clew_state_load (path, &error));
      g_assert_true (g_str_has_prefix (error->message, path));
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static void
test_saving_keeps_links_and_modes (void)
{
  g_autofree char *file = scratch_path ("links", "file");
  g_autofree char *link = scratch_path ("links", "link");
  g_autofree char *pipe = scratch_path ("links", "pipe");
  g_autofree char *text = NULL;
  GStatBuf status;

  g_assert_true (clew_save_text (file, "old", NULL));
  g_assert_cmpint (g_chmod (file, 0600) | symlink (file, link) | mkfifo (pipe, 0600), ==, 0);
  g_assert_true (clew_save_text (link, "new", NULL));
  g_assert_true (g_file_get_contents (file, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "new");
  g_assert_cmpint (g_stat (file, &status), ==, 0);
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);
  g_assert_false (clew_save_text (pipe, "new", NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/state/version-1", test_version_1);
  g_test_add_func ("/state/version-1-of-a-timeline", test_version_1_of_a_timeline);
  g_test_add_func ("/state/survives-a-move", test_survives_a_move);
  g_test_add_func ("/state/as-people-save-it", test_as_people_save_it);
  g_test_add_func ("/state/refusals", test_refusals);
  g_test_add_func ("/state/saving-keeps-links-and-modes", test_saving_keeps_links_and_modes);
  return run_tests_in_scratch_folder ();
}
