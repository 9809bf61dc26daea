#include "clew-queue.h"

typedef struct
{
  const ClewJobType *type;
  gpointer data;
  char *label;
  GCancellable *cancellable;
} Job;

struct _ClewQueue
{
  GQueue jobs; /* the first is running */
  gboolean closed;
  void (*changed) (gpointer data);
  gpointer changed_data;
};

static void start_next (ClewQueue *queue);

ClewQueue *
clew_queue_new (void (*changed) (gpointer data), gpointer data)
{
  ClewQueue *queue = g_new0 (ClewQueue, 1);

  queue->changed = changed;
  queue->changed_data = data;
  return queue;
}

static void
free_shell (Job *job)
{
  g_free (job->label);
  g_clear_object (&job->cancellable);
  g_free (job);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  job->type->free (job->data);
  free_shell (job);
}

static void
work (GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  Job *job = data;
  GError *error = NULL;

  if (!g_cancellable_set_error_if_cancelled (job->cancellable, &error)
      && job->type->work (job->data, job->cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer data)
{
  ClewQueue *queue = data;
  Job *job = g_queue_peek_head (&queue->jobs);
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    g_cancellable_cancel (job->cancellable);
  if (!queue->closed)
    job->type->done (job->data, error);
  /* The job may hold the last reference to the queue's owner, which then closes the queue. That
   * must not find it empty, and free it. */
  job->type->free (job->data);
  free_shell (g_queue_pop_head (&queue->jobs));
  start_next (queue);
}

static void
start_next (ClewQueue *queue)
{
  if (queue->closed)
    {
      g_queue_clear_full (&queue->jobs, free_job);
      g_free (queue);
      return;
    }
  if (queue->jobs.length > 0)
    {
      g_autoptr (GTask) task = g_task_new (NULL, NULL, finish, queue);
      Job *job = g_queue_peek_head (&queue->jobs);

      if (job->cancellable != NULL)
        clew_meter_attach (job->cancellable, NULL, NULL);
      g_task_set_task_data (task, job, NULL);
      g_task_run_in_thread (task, work);
    }
  queue->changed (queue->changed_data);
}

void
clew_queue_add (ClewQueue *queue, const ClewJobType *type, gpointer data, const char *label,
                GCancellable *cancellable)
{
  Job *job = g_new0 (Job, 1);

  job->type = type;
  job->data = data;
  job->label = g_strdup (label);
  g_set_object (&job->cancellable, cancellable);
  g_queue_push_tail (&queue->jobs, job);
  if (queue->jobs.length == 1)
    start_next (queue);
}

void
clew_queue_cancel (ClewQueue *queue)
{
  for (GList *link = queue->jobs.head; link != NULL; link = link->next)
    g_cancellable_cancel (((Job *) link->data)->cancellable);
}

void
clew_queue_close (ClewQueue *queue)
{
  clew_queue_cancel (queue);
  queue->closed = TRUE;
  if (queue->jobs.length == 0)
    start_next (queue);
}

const char *
clew_queue_get_label (ClewQueue *queue)
{
  const Job *job = g_queue_peek_head (&queue->jobs);

  return job != NULL ? job->label : NULL;
}

ClewMeterReading
clew_queue_read_meter (ClewQueue *queue)
{
  const Job *job = g_queue_peek_head (&queue->jobs);

  return clew_meter_read (job != NULL ? job->cancellable : NULL);
}
