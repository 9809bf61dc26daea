#include "clew-recording.h"

#include "clew-recording-private.h"

typedef void (*SourceFunc) (ClewSource *source, ClewReading *reading);

static void
clear_reading (ClewReading *reading)
{
  for (ClewSource *source = reading->sources; source < reading->sources + reading->n_sources;
       source++)
    {
      clew_rank_file_clear (&source->file);
      g_clear_pointer (&source->facts, g_array_unref);
      g_clear_pointer (&source->sites, g_array_unref);
      g_clear_pointer (&source->comms, g_array_unref);
    }
  g_free (reading->sources);
  g_clear_pointer (&reading->groups, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewReading, clear_reading)

static void
in_parallel (ClewReading *reading, SourceFunc func)
{
  GThreadPool *pool =
      g_thread_pool_new ((GFunc) func, reading, g_get_num_processors (), FALSE, NULL);

  CLEW_FOREACH_SOURCE (source, reading)
    g_thread_pool_push (pool, source, NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
}

static void
load_source (ClewSource *source, ClewReading *reading)
{
  source->file.ending = CLEW_ENDING_UNREADABLE;
  if (!g_cancellable_is_cancelled (reading->cancellable))
    clew_rank_file_load (&source->file, reading->path, source->rank);
  if (clew_rank_file_is_usable (&source->file))
    clew_source_gather_facts (source);
}

static void
load_source_facts (ClewSource *source, ClewReading *reading)
{
  load_source (source, reading);
  clew_rank_file_clear (&source->file);
}

static void
load_sources (ClewReading *reading, SourceFunc load)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (reading->path);

  reading->n_sources = ranks->len;
  reading->sources = g_new0 (ClewSource, ranks->len + 1);
  for (guint i = 0; i < ranks->len; i++)
    reading->sources[i].rank = CLEW_INDEX (ranks, i);
  in_parallel (reading, load);
}

static void
explain_emptiness (const char *path, GError **error)
{
  g_autofree char *file = g_build_filename (path, CLEW_NOTICE_FILE, NULL);
  g_autofree char *notice = NULL;

  if (g_file_test (file, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents (file, &notice, NULL, NULL);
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

        g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                     _ ("%s: the recording has format version %u, and this Clew reads only up to "
                        "version %u"),
                     file, reading->sources[i].file.header.version, CLEW_FORMAT_VERSION);
        return FALSE;
      }
  return TRUE;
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
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, _ ("%s: %s; no rank's file can be read"), file,
               cause != 0 ? g_strerror (cause) : _ ("the header is damaged or cut short"));
  return FALSE;
}

static void
set_command (const ClewReading *reading)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (reading->path);
  g_autofree char *command = NULL;
  g_autofree char *launched = NULL;

  if (manifest == NULL)
    return;
  command = clew_command_to_text ((const char *const *) manifest->command);
  if (manifest->is_one_rank)
    launched = g_strdup_printf ("mpirun -n %u %s", reading->n_ranks, command);
  clew_builder_set_command (reading->builder, launched != NULL ? launched : command);
}

static ClewTrace *
build (ClewReading *reading, GError **error)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (reading->n_ranks, "recording");

  reading->builder = builder;
  set_command (reading);
  clew_reading_merge_sites (reading);
  clew_reading_merge_comms (reading);
  clew_reading_merge_tags (reading);
  in_parallel (reading, clew_source_read_calls);
  clew_reading_add_notes (reading);
  reading->builder = NULL;
  if (g_cancellable_is_cancelled (reading->cancellable))
    return NULL;
  return clew_builder_finish (builder, NULL, error);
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

  reading->groups = g_ptr_array_new_with_free_func (g_free);
  if (g_cancellable_set_error_if_cancelled (reading->cancellable, error)
      || !check_versions (reading, error) || !choose_run (reading, error))
    return NULL;
  clew_reading_scale_clocks (reading);
  trace = build (reading, &failure);
  /* Threads that post at once may reach MPI in another order than they reached the recorder. That
   * can pair a receive with a send that it caused, which the order of completion never does. */
  if (failure != NULL && has_threads (reading))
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
  clew_reading_align_clocks (reading, trace->plain);
  return g_steal_pointer (&trace);
}

ClewTrace *
clew_recording_read (const char *path, GCancellable *cancellable, GError **error)
{
  g_auto (ClewReading) reading = { .path = path, .cancellable = cancellable };

  load_sources (&reading, load_source);
  return read_loaded (&reading, error);
}

/* What the ranks' clocks and the notes need of a file that is otherwise left unread. */
typedef struct
{
  guint32 rank;
  ClewRankFile file; /* without its frames */
} Stamp;

GBytes *
clew_recording_survey (const char *path, const guint32 *ranks, guint n_ranks)
{
  Stamp *stamps = g_new0 (Stamp, n_ranks);

  for (guint i = 0; i < n_ranks; i++)
    {
      stamps[i].rank = ranks[i];
      clew_rank_file_load (&stamps[i].file, path, ranks[i]);
      clew_rank_file_clear (&stamps[i].file);
    }
  return g_bytes_new_take (stamps, n_ranks * sizeof *stamps);
}

ClewTrace *
clew_recording_read_share (const char *path, GBytes *surveys, guint32 first, guint32 end,
                           GError **error)
{
  g_auto (ClewReading) reading = { .path = path };
  const Stamp *stamps = g_bytes_get_data (surveys, NULL);

  reading.n_sources = g_bytes_get_size (surveys) / sizeof *stamps;
  reading.sources = g_new0 (ClewSource, reading.n_sources + 1);
  for (guint32 i = 0; i < reading.n_sources; i++)
    {
      ClewSource *source = &reading.sources[i];

      *source = (ClewSource){ .rank = stamps[i].rank, .file = stamps[i].file };
      if (source->rank >= first && source->rank < end)
        load_source (source, &reading);
      else
        clew_source_gather_facts (source);
    }
  return read_loaded (&reading, error);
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

void
clew_recording_keep_lines (const char *path)
{
  g_auto (ClewReading) reading = { .path = path };

  load_sources (&reading, load_source_facts);
  clew_reading_merge_sites (&reading);
}
