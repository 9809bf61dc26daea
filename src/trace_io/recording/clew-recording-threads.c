/* Gives a rank's log its ends: the entries of its file of ends, and what its facts and, while it
 * runs, the kernel say of its threads. The files name threads by the system's IDs. */
#include "clew-ends.h"
#include "clew-recording-ends.h"
#include "clew-recording-private.h"

typedef struct
{
  const ClewRankSource *source;
  ClewLog *log;
  GHashTable *numbers; /* the ID of each living thread that has called MPI -> its number plus one */
  ClewItem living;     /* the latest THREADS, or no arguments */
} Threads;

/* It comes among the facts, and stands before the ends that it may have led to. */
static void
add_script_exit (ClewRankSource *source)
{
  ClewItems facts = clew_rank_source_facts (source);
  ClewItem item;

  while (clew_items_next (&facts, &item))
    if (item.kind == CLEW_ITEM_PYTHON_EXIT)
      {
        guint64 site = item.arguments[2];
        ClewEnd end = {
          CLEW_END_SCRIPT_EXIT,
          .thread = item.arguments[0],
          .site = site < source->sites->len ? CLEW_INDEX (source->sites, site) : 0,
          .time = item.arguments[1] - source->file.header.start.ticks,
          .number = item.arguments[3],
          .arguments = clew_item_optional_text (&item, &(gsize){ 4 }),
        };

        g_array_append_val (source->ends, end);
      }
}

void
clew_rank_source_merge_ends (ClewRankSource *source, ClewReading *reading, ClewLines *lines)
{
  g_autoptr (GArray) words = clew_recording_load_ends (reading->path, &source->file.header);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  ClewItems items = clew_items_of_words (words);
  ClewModule *module = NULL;
  ClewItem item;

  g_clear_pointer (&source->ends, g_array_unref);
  source->ends = g_array_new (FALSE, FALSE, sizeof (ClewEnd));
  add_script_exit (source);
  while (clew_items_next (&items, &item))
    {
      gsize index = 6;
      ClewEnd end;

      if (item.kind != CLEW_ITEM_END || (guint64) item.arguments[0] >= CLEW_N_END_KINDS)
        continue;
      end = (ClewEnd){ item.arguments[0], item.arguments[1], item.arguments[2], 0,
                       item.arguments[3], item.arguments[4], item.arguments[5] };
      end.name = clew_item_optional_text (&item, &index);
      end.arguments = clew_item_optional_text (&item, &index);

      g_array_set_size (frames, 0);
      for (ClewItems rest = items; clew_items_next (&rest, &item) && item.kind != CLEW_ITEM_END;)
        if (item.kind == CLEW_ITEM_MODULE)
          module = clew_lines_get_item_module (lines, &item);
        else if (item.kind == CLEW_ITEM_FRAME && module != NULL)
          {
            const GArray *inlined = clew_module_look_up (module, item.arguments[0]);

            g_array_append_vals (frames, inlined->data, inlined->len);
          }
        else if (item.kind == CLEW_ITEM_PYTHON_SITE)
          g_array_append_vals (frames, (ClewSite[]){ clew_item_get_python_site (&item) }, 1);
      for (guint i = frames->len; i > 0; i--)
        {
          g_array_index (frames, ClewSite, i - 1).caller = end.site;
          end.site =
              clew_builder_add_site (reading->builder, &g_array_index (frames, ClewSite, i - 1));
        }
      g_array_append_val (source->ends, end);
    }
}

static void
read_facts (Threads *threads)
{
  g_autoptr (GHashTable) ids = g_hash_table_new (NULL, NULL);
  ClewItems facts = clew_rank_source_facts (threads->source);
  ClewItem item;

  while (clew_items_next (&facts, &item))
    if (item.kind == CLEW_ITEM_THREADS)
      threads->living = item;
    else if (item.kind == CLEW_ITEM_THREAD)
      {
        guint32 thread = clew_rank_source_thread (threads->source, item.arguments[0]);
        gpointer number = GUINT_TO_POINTER (thread + 1);
        gpointer id = GUINT_TO_POINTER (item.arguments[1]);

        if (id != NULL)
          {
            g_hash_table_insert (threads->numbers, id, number);
            g_hash_table_insert (ids, number, id);
            continue;
          }
        g_hash_table_remove (threads->numbers, g_hash_table_lookup (ids, number));
        clew_log_add_end (threads->log, &(ClewEnd){ CLEW_END_THREAD_EXIT, .thread = thread,
                                                    .time = CLEW_NO_TIME });
      }
}

static void
add_end (const Threads *threads, ClewEnd end)
{
  G_STATIC_ASSERT (CLEW_NONE == 0u - 1);
  end.thread =
      GPOINTER_TO_UINT (g_hash_table_lookup (threads->numbers, GUINT_TO_POINTER (end.thread))) - 1;
  if (end.kind == CLEW_END_THREAD && end.thread == CLEW_NONE && threads->living.length > 0)
    end.flags |= CLEW_END_MAY_CALL;
  clew_log_add_end (threads->log, &end);
}

/* A thread that is blocked now may have called MPI since the file was read. */
static gboolean
has_grown (const ClewReading *reading, const ClewRankSource *source)
{
  ClewRankFile again;
  gboolean is_longer;

  clew_rank_file_load (&again, reading->path, source->rank);
  is_longer = again.length != source->file.length;
  clew_rank_file_clear (&again);
  return is_longer;
}

/* Returns: whether each of the rank's threads is blocked, if it runs on this host. */
static gboolean *
find_blocked (const Threads *threads, const ClewReading *reading)
{
  const ClewRankFile *file = &threads->source->file;
  gsize n_threads = threads->living.length;
  gboolean *is_blocked = g_new0 (gboolean, n_threads + 1);

  if (n_threads < 2 || file->ending != CLEW_ENDING_RUNNING
      || !g_str_equal (file->header.host, g_get_host_name ()))
    return is_blocked;
  for (int pass = 0; pass < 2; pass++)
    for (gsize i = 0; i < n_threads; i++)
      is_blocked[i] = (pass == 0 || is_blocked[i])
                      && clew_thread_is_blocked (file->header.pid, threads->living.arguments[i]);
  if (has_grown (reading, threads->source))
    memset (is_blocked, 0, n_threads * sizeof *is_blocked);
  return is_blocked;
}

/* Adds the threads that have no entry among @written. A running rank has them as of now. */
static void
add_other_threads (const Threads *threads, const ClewReading *reading, GHashTable *written)
{
  const ClewRankSource *source = threads->source;
  g_autofree gboolean *is_blocked = find_blocked (threads, reading);
  ClewEnd end = { CLEW_END_THREAD, .thread = source->file.header.pid, .time = CLEW_NO_TIME };
  double age = clew_rank_source_age (source, reading);

  if (source->file.ending == CLEW_ENDING_RUNNING)
    end.time = clew_scale_time (&source->scale, 0) + (gint64) CLAMP (age, 0, 1e17);
  if (end.time != CLEW_NO_TIME && threads->living.length == 0 && g_hash_table_size (written) == 0)
    add_end (threads, end);
  for (gsize i = 0; i < threads->living.length; i++)
    {
      end.thread = threads->living.arguments[i];
      end.flags = is_blocked[i] ? CLEW_END_BLOCKED : 0;
      if (!g_hash_table_contains (written, GUINT_TO_POINTER (end.thread)))
        add_end (threads, end);
    }
}

void
clew_rank_source_add_ends (const ClewRankSource *source, const ClewReading *reading)
{
  g_autoptr (GHashTable) numbers = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) written = g_hash_table_new (NULL, NULL);
  Threads threads = { source, clew_builder_get_log (reading->builder, source->rank), numbers };

  read_facts (&threads);
  for (guint i = 0; i < source->ends->len; i++)
    {
      ClewEnd end = g_array_index (source->ends, ClewEnd, i);

      end.time =
          end.kind != CLEW_END_VANISHED ? clew_scale_time (&source->scale, end.time) : CLEW_NO_TIME;
      if (end.kind == CLEW_END_THREAD)
        g_hash_table_add (written, GUINT_TO_POINTER (end.thread));
      add_end (&threads, end);
    }
  add_other_threads (&threads, reading, written);
}

void
clew_reading_set_job_end (const ClewReading *reading, const ClewManifest *manifest)
{
  ClewJobEnd job = { CLEW_JOB_UNTOLD };

  if (manifest != NULL && manifest->has_status)
    job = (ClewJobEnd){ CLEW_JOB_ENDED, manifest->status };
  if (manifest != NULL && manifest->ended_by == CLEW_ENDED_BY_WATCHDOG)
    job.state = CLEW_JOB_WATCHDOG;
  else if (manifest != NULL && manifest->ended_by != CLEW_ENDED_BY_ITSELF
           && (manifest->ended_by != CLEW_ENDED_BY_SIGNAL || !manifest->is_one_rank))
    job.state = CLEW_JOB_STOPPED;
  CLEW_FOREACH_SOURCE (source, reading)
    if (source->file.ending == CLEW_ENDING_RUNNING && job.state == CLEW_JOB_UNTOLD)
      job.state = CLEW_JOB_RUNNING;
  clew_builder_set_job (reading->builder, job);
}
