/* Finds a recording's files, and what they have in common. */
#include "clew-meter.h"
#include "clew-parallel.h"
#include "clew-recording-keys.h"
#include "clew-recording-private.h"
#include "clew-text.h"

void
clew_reading_clear (ClewReading *reading)
{
  for (ClewRankSource *source = reading->sources; source < reading->sources + reading->n_sources;
       source++)
    {
      clew_rank_file_clear (&source->file);
      g_clear_pointer (&source->facts, g_array_unref);
      g_clear_pointer (&source->sites, g_array_unref);
      g_clear_pointer (&source->ends, g_array_unref);
      g_clear_pointer (&source->comms, g_array_unref);
    }
  g_free (reading->sources);
  g_clear_pointer (&reading->builder, clew_builder_free);
  g_clear_pointer (&reading->groups, g_ptr_array_unref);
}

typedef struct
{
  ClewReading *reading;
  ClewRankSourceFunc func;
} Visit;

static void
visit_source (guint32 number, gpointer data)
{
  const Visit *visit = data;
  ClewRankSource *source = &visit->reading->sources[number];

  if (clew_rank_file_is_usable (&source->file))
    visit->func (source, visit->reading);
}

void
clew_reading_in_parallel (ClewReading *reading, ClewRankSourceFunc func)
{
  clew_parallel_for (reading->n_sources, visit_source, &(Visit){ reading, func });
}

void
clew_reading_begin_stage (const ClewReading *reading, const char *stage)
{
  guint64 n_bytes = 0;

  CLEW_FOREACH_SOURCE (source, reading)
    n_bytes += source->file.length;
  clew_meter_begin (reading->cancellable, stage, n_bytes);
}

static void
load_file (ClewRankSource *source, ClewReading *reading)
{
  source->file.ending = CLEW_ENDING_UNREADABLE;
  if (!g_cancellable_is_cancelled (reading->cancellable))
    clew_rank_file_load (&source->file, reading->path, source->rank);
  clew_meter_advance (reading->cancellable, 1);
}

/* A rank that has only just made its file is no more there than one that has yet to. */
static void
drop_blank_files (ClewReading *reading)
{
  g_autofree char *top = clew_recording_find_in_progress (reading->path, &(guint){ 0 });
  guint32 n_kept = 0;

  for (guint32 i = 0; i < reading->n_sources; i++)
    if (top != NULL && reading->sources[i].file.is_blank)
      clew_rank_file_clear (&reading->sources[i].file);
    else
      reading->sources[n_kept++] = reading->sources[i];
  reading->n_sources = n_kept;
}

static void
check_blocks (ClewReading *reading)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (reading->path);

  reading->loaded = g_get_real_time ();
  reading->n_sources = ranks->len;
  reading->sources = g_new0 (ClewRankSource, ranks->len + 1);
  for (guint i = 0; i < ranks->len; i++)
    reading->sources[i].rank = CLEW_INDEX (ranks, i);
  clew_meter_begin (reading->cancellable, _ ("Checking the files"), ranks->len);
  clew_reading_in_parallel (reading, load_file);
  drop_blank_files (reading);
}

void
clew_reading_load_files (ClewReading *reading)
{
  check_blocks (reading);
  clew_reading_begin_stage (reading, _ ("Finding the call sites"));
  clew_reading_in_parallel (reading, clew_rank_source_gather_facts);
}

static void
explain_emptiness (const char *path, GError **error)
{
  g_autofree char *file = g_build_filename (path, CLEW_NOTICE_FILE, NULL);
  g_autofree char *notice = NULL;

  if (g_file_test (file, G_FILE_TEST_IS_REGULAR))
    notice = clew_text_load (file, NULL);
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, _ ("%s: the recording is empty: %s"), path,
               notice != NULL && notice[0] != '\0' ? clew_intern (g_strchomp (notice))
                                                   : _ ("no rank has come through MPI_Init"));
}

static gboolean
check_versions (const ClewReading *reading, GError **error)
{
  for (guint32 i = 0; i < reading->n_sources; i++)
    if (reading->sources[i].file.ending == CLEW_ENDING_LATER)
      {
        g_autofree char *file = clew_recording_rank_path (reading->path, reading->sources[i].rank);

        return clew_recording_check_version (file, reading->sources[i].file.header.version, error);
      }
  return clew_recording_check_keys (reading->path, error);
}

/* The lowest rank that can be read says which run this is. */
static gboolean
choose_run (ClewReading *reading, GError **error)
{
  const ClewFileHeader *first = NULL;
  g_autofree char *file = NULL;
  int cause;

  CLEW_FOREACH_SOURCE (source, reading)
    {
      const ClewFileHeader *header = &source->file.header;

      first = first != NULL ? first : header;
      if (header->run != first->run || header->job != first->job
          || header->n_ranks != first->n_ranks)
        source->file.ending = CLEW_ENDING_FOREIGN;
    }
  if (first != NULL)
    {
      reading->n_ranks = first->n_ranks;
      return TRUE;
    }
  if (reading->n_sources == 0)
    {
      explain_emptiness (reading->path, error);
      return FALSE;
    }
  file = clew_recording_rank_path (reading->path, reading->sources[0].rank);
  cause = reading->sources[0].file.error;
  return clew_fail_with (error, CLEW_ERROR_TRACE, _ ("%s: %s; no rank's file can be read"), file,
                         cause != 0 ? g_strerror (cause)
                                    : _ ("the header is damaged or cut short"));
}

gboolean
clew_reading_check_files (ClewReading *reading, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (reading->cancellable, error)
         && check_versions (reading, error) && choose_run (reading, error);
}

guint32
clew_recording_count_if_whole (const char *path)
{
  g_auto (ClewReading) reading = { .path = path };
  guint32 n_whole = 0;

  check_blocks (&reading);
  if (!clew_reading_check_files (&reading, NULL))
    return 0;
  CLEW_FOREACH_SOURCE (source, &reading)
    n_whole += source->file.ending == CLEW_ENDING_WHOLE && source->file.length > 0;
  return n_whole == reading.n_ranks && n_whole == reading.n_sources ? n_whole : 0;
}

static void
read_manifest (const ClewReading *reading)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (reading->path);
  g_autofree char *command = NULL;
  g_autofree char *launched = NULL;
  g_autofree char *file = g_build_filename (reading->path, CLEW_MANIFEST_FILE, NULL);

  clew_reading_set_job_end (reading, manifest);
  if (manifest == NULL && g_file_test (file, G_FILE_TEST_EXISTS))
    clew_builder_add_note (reading->builder, CLEW_NOTE_REMARK,
                           _ ("The recorded command is unknown: %s is damaged, or not in UTF-8."),
                           CLEW_MANIFEST_FILE);
  if (manifest == NULL || manifest->command == NULL)
    return;
  command = clew_command_to_text ((const char *const *) manifest->command);
  if (manifest->is_one_rank)
    launched = g_strdup_printf ("mpirun -n %u %s", reading->n_ranks, command);
  clew_builder_set_command (reading->builder, launched != NULL ? launched : command);
}

void
clew_reading_merge (ClewReading *reading)
{
  g_clear_pointer (&reading->builder, clew_builder_free);
  reading->builder = clew_builder_new (reading->n_ranks, "recording");
  if (reading->groups == NULL)
    reading->groups = g_ptr_array_new_with_free_func (g_free);
  read_manifest (reading);
  clew_reading_scale_clocks (reading);
  clew_reading_merge_sites (reading);
  clew_reading_merge_comms (reading);
  clew_reading_merge_tags (reading);
}
