/* Reads a recording, or a share of one, without keeping its calls. */
#include "clew-recording-private.h"

void
clew_reading_free (ClewReading *reading)
{
  clew_reading_clear (reading);
  g_free (reading);
}

/* Takes @loaded. */
static ClewReading *
prepare (ClewReading loaded, GError **error)
{
  g_autoptr (ClewReading) reading = g_memdup2 (&loaded, sizeof loaded);

  if (!clew_reading_check_files (reading, error))
    return NULL;
  clew_reading_merge (reading);
  /* The builder is never finished, which would do this. */
  CLEW_FOREACH_SOURCE (source, reading)
    for (guint i = 0; i < source->sites->len; i++)
      CLEW_INDEX (source->sites, i) =
          clew_builder_choose_site (reading->builder, CLEW_INDEX (source->sites, i));
  clew_reading_begin_stage (reading, _ ("Reading the calls"));
  return g_steal_pointer (&reading);
}

ClewReading *
clew_reading_new (const char *path, GCancellable *cancellable, GError **error)
{
  ClewReading reading = { .path = path, .cancellable = cancellable };

  clew_reading_load_files (&reading);
  return prepare (reading, error);
}

const ClewTrace *
clew_reading_get_outline (const ClewReading *reading)
{
  return clew_builder_peek (reading->builder);
}

void
clew_reading_stream (ClewReading *reading, guint32 rank, const ClewCallSink *sink, gpointer data)
{
  G_STATIC_ASSERT (offsetof (ClewRankSource, rank) == 0);
  ClewRankSource *source =
      bsearch (&rank, reading->sources, reading->n_sources, sizeof *source, clew_compare_indices);
  g_autoptr (ClewCallStream) stream = clew_call_stream_new (sink, data);

  if (source == NULL || !clew_rank_file_is_usable (&source->file))
    return;
  do
    clew_rank_source_read_calls (source, reading, stream);
  while (!clew_call_stream_finish (stream));
}

/* What the ranks' clocks and the notes need of a file that is otherwise left unread. */
typedef struct
{
  guint32 rank;
  ClewRankFile file; /* cleared, so that it has no frames */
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

ClewReading *
clew_reading_new_for_share (const char *path, GBytes *surveys, guint32 first, guint32 end,
                            GError **error)
{
  ClewReading reading = { .path = path };
  const Stamp *stamps = g_bytes_get_data (surveys, NULL);

  reading.n_sources = g_bytes_get_size (surveys) / sizeof *stamps;
  reading.sources = g_new0 (ClewRankSource, reading.n_sources + 1);
  for (guint32 i = 0; i < reading.n_sources; i++)
    {
      ClewRankSource *source = &reading.sources[i];

      *source = (ClewRankSource){ .rank = stamps[i].rank, .file = stamps[i].file };
      if (source->rank >= first && source->rank < end)
        clew_rank_file_load (&source->file, path, source->rank);
    }
  clew_reading_in_parallel (&reading, clew_rank_source_gather_facts);
  return prepare (reading, error);
}
