#include "fuzz.h"

#include "clew-check.h"
#include "clew-diff.h"
#include "clew-infer.h"
#include "clew-loops-file.h"
#include "clew-loops-text.h"
#include "clew-trace-io.h"
#include "clew-waits.h"

#include <glib/gstdio.h>
#include <stdio.h>

static char *scratch;

static void
remove_scratch (void)
{
  g_rmdir (fuzz_empty_folder ());
}

const char *
fuzz_empty_folder (void)
{
  g_autoptr (GDir) folder = NULL;

  if (scratch == NULL)
    {
      scratch = g_dir_make_tmp ("clew-fuzz-XXXXXX", NULL);
      g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
      atexit (remove_scratch);
    }
  folder = g_dir_open (scratch, 0, NULL);
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *path = g_build_filename (scratch, name, NULL);

      g_unlink (path);
    }
  return scratch;
}

char *
fuzz_write (const char *name, const void *data, gsize size)
{
  char *path = g_build_filename (scratch, name, NULL);

  g_assert_true (g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}

gboolean
fuzz_accepted (gconstpointer result, const GError *error)
{
  g_assert_true ((result != NULL) != (error != NULL));
  return result != NULL;
}

void
fuzz_use_loop_items (const GPtrArray *items)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < items->len; i++)
    {
      const ClewLoopItem *item = items->pdata[i];

      clew_loop_item_append_title (text, item);
      clew_loop_item_append_ranks (text, item);
      clew_loop_item_append_sizes (text, item);
      clew_loop_item_append_place (text, item);
      clew_loop_item_append_load (text, item, &item->totals.gap);
      clew_spread_append_times (text, &item->totals.duration);
      if (item->repeat > 0)
        fuzz_use_loop_items (item->items);
    }
  g_assert_true (g_utf8_validate (text->str, -1, NULL));
}

static void
summary_reads_back (const ClewTrace *trace)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewLoops) loops = clew_loops_new (trace, NULL, NULL);
  g_autoptr (GBytes) bytes = clew_loops_encode (loops);
  g_autoptr (ClewLoops) copy = clew_loops_decode (bytes, "summary", &error);

  g_assert_no_error (error);
  g_assert_cmpuint (clew_loop_items_count (copy->items), ==, clew_loop_items_count (loops->items));
  fuzz_use_loop_items (copy->items);
}

static void
xml_reads_back (ClewTrace *trace)
{
  g_autofree char *path = g_build_filename (scratch, "copy.xml", NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) copy = NULL;
  g_autoptr (ClewDiff) diff = NULL;

  clew_trace_save (trace, path, NULL, &error);
  g_assert_no_error (error);
  copy = clew_trace_open (path, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (copy->n_events, ==, trace->n_events);
  diff = clew_diff_new (trace, copy, NULL, NULL);
  g_assert_false (diff->differs);
}

void
fuzz_use_trace (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = clew_trace_open (path, NULL, &error);
  g_autoptr (ClewWaits) waits = NULL;

  if (!fuzz_accepted (trace, error) || trace->n_ranks > FUZZ_MAX_RANKS)
    return;
  clew_checks_free (clew_checks_new (trace, NULL));
  waits = clew_waits_new (trace, NULL, NULL);
  summary_reads_back (trace);
  xml_reads_back (trace);
  if (trace->n_events > 0)
    g_free (clew_infer (&trace, 1, NULL, &error));
  g_assert_no_error (error);
}
