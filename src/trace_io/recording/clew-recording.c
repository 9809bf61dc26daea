#include "clew-recording.h"

#include "clew-recording-private.h"
#include "clew-source-copies.h"

static void
read_calls (ClewRankSource *source, ClewReading *reading)
{
  clew_rank_source_read_calls (source, reading, NULL);
  clew_rank_source_add_ends (source, reading);
}

static ClewTrace *
build (ClewReading *reading, GError **error)
{
  clew_reading_merge (reading);
  clew_reading_begin_stage (reading, _ ("Reading the calls"));
  clew_reading_in_parallel (reading, read_calls);
  clew_reading_place_comms (reading);
  clew_reading_add_notes (reading);
  clew_builder_set_cancellable (reading->builder, reading->cancellable);
  return clew_builder_finish (reading->builder, NULL, error);
}

static gboolean
has_threads (const ClewReading *reading)
{
  CLEW_FOREACH_SOURCE (source, reading)
    if (source->has_threads)
      return TRUE;
  return FALSE;
}

static ClewTrace *
read_loaded (ClewReading *reading, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (ClewTrace) trace = NULL;

  trace = build (reading, &failure);
  /* Threads that post at once may reach MPI in another order than they reached the recorder. That
   * can pair a receive with a send that it caused, which the order of completion never does. */
  if (failure != NULL && failure->domain == CLEW_ERROR && has_threads (reading))
    {
      g_clear_error (&failure);
      reading->by_completion = TRUE;
      trace = build (reading, &failure);
    }
  if (g_cancellable_set_error_if_cancelled (reading->cancellable, error))
    return NULL;
  if (trace == NULL)
    {
      g_propagate_prefixed_error (error, g_steal_pointer (&failure), "%s: ", reading->path);
      return NULL;
    }
  clew_reading_note_threads (reading, trace);
  clew_recording_note_partitions (trace);
  clew_reading_align_clocks (reading, trace->plain);
  return g_steal_pointer (&trace);
}

ClewTrace *
clew_recording_read (const char *path, GCancellable *cancellable, GError **error)
{
  g_auto (ClewReading) reading = { .path = path, .cancellable = cancellable };

  clew_reading_load_files (&reading);
  return clew_reading_check_files (&reading, error) ? read_loaded (&reading, error) : NULL;
}

gboolean
clew_recording_sniff (const char *path)
{
  g_autofree char *manifest = g_build_filename (path, CLEW_MANIFEST_FILE, NULL);
  g_autoptr (GArray) ranks = NULL;

  if (g_file_test (manifest, G_FILE_TEST_EXISTS))
    return TRUE;
  ranks = clew_recording_list_ranks (path);
  return ranks->len > 0;
}

gboolean
clew_recording_keep_lines (const char *path, gboolean copies_sources, GCancellable *cancellable,
                           GError **error)
{
  g_auto (ClewReading) reading = { .path = path, .cancellable = cancellable };
  const ClewTrace *outline;

  clew_reading_load_files (&reading);
  /* Whoever reads the recording will be told what is wrong with it. */
  if (!clew_reading_check_files (&reading, NULL))
    return TRUE;
  reading.builder = clew_builder_new (1, "recording");
  clew_reading_merge_sites (&reading);
  outline = clew_builder_peek (reading.builder);
  clew_source_copies_prune (path, copies_sources ? outline : NULL);
  return !copies_sources || clew_source_copies_make (path, outline, error);
}
