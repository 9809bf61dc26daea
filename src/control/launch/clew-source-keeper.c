#include "clew-source-keeper.h"

#include "clew-recording.h"

/* Each look reads the whole recording, so the pauses double, and are long beside a look. */
#define FIRST_PAUSE (G_TIME_SPAN_SECOND / 2)
#define PAUSE_PER_LOOK 50

struct _ClewSourceKeeper
{
  char *folder;
  guint64 run;
  GThread *thread;
  GCancellable *cancellable;
  GAsyncQueue *stop;
};

static void
look (const ClewSourceKeeper *keeper)
{
  g_autoptr (GArray) jobs = clew_recording_list_jobs (keeper->folder, keeper->run);

  for (guint i = 0; i < jobs->len; i++)
    {
      g_autofree char *path = clew_recording_job_path (keeper->folder, CLEW_INDEX (jobs, i));

      /* Rank 0 may not yet have replaced an older recording. */
      if (clew_recording_get_run (path) == keeper->run)
        clew_recording_keep_lines (path, TRUE, keeper->cancellable, NULL);
    }
}

static gpointer
keep (gpointer data)
{
  const ClewSourceKeeper *keeper = data;

  for (gint64 pause = FIRST_PAUSE; g_async_queue_timeout_pop (keeper->stop, pause) == NULL;)
    {
      gint64 start = g_get_monotonic_time ();

      look (keeper);
      pause = MAX (2 * pause, PAUSE_PER_LOOK * (g_get_monotonic_time () - start));
    }
  return NULL;
}

ClewSourceKeeper *
clew_source_keeper_start (const char *folder, guint64 run)
{
  ClewSourceKeeper *keeper = g_new0 (ClewSourceKeeper, 1);

  keeper->folder = g_strdup (folder);
  keeper->run = run;
  keeper->cancellable = g_cancellable_new ();
  keeper->stop = g_async_queue_new ();
  keeper->thread = g_thread_new ("sources", keep, keeper);
  return keeper;
}

void
clew_source_keeper_stop (ClewSourceKeeper *keeper)
{
  g_cancellable_cancel (keeper->cancellable);
  g_async_queue_push (keeper->stop, keeper);
  g_thread_join (keeper->thread);
  g_async_queue_unref (keeper->stop);
  g_object_unref (keeper->cancellable);
  g_free (keeper->folder);
  g_free (keeper);
}
