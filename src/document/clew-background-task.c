#include "clew-background-task.h"

#include "clew-meter.h"

typedef struct
{
  const ClewTaskType *type;
  gpointer job;
} Work;

static void
free_work (gpointer data)
{
  Work *work = data;

  work->type->free (work->job);
  g_free (work);
}

static void
run_work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Work *work = data;

  if (!g_cancellable_is_cancelled (cancellable))
    work->type->work (work->job, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
finish_work (GObject *source, GAsyncResult *result, gpointer owner)
{
  const Work *work = g_task_get_task_data (G_TASK (result));

  if (!g_task_had_error (G_TASK (result)))
    work->type->done (owner, work->job);
}

void
clew_task_start (GCancellable **running, const ClewTaskType *type, gpointer job, gpointer owner)
{
  g_autoptr (GTask) task = NULL;

  clew_task_stop (running);
  *running = g_cancellable_new ();
  clew_meter_attach (*running, NULL, NULL);
  task = g_task_new (NULL, *running, finish_work, owner);
  g_task_set_task_data (task, g_memdup2 (&(Work){ type, job }, sizeof (Work)), free_work);
  g_task_run_in_thread (task, run_work);
}

typedef struct
{
  const ClewTraceTaskType *type;
  ClewTrace *trace;
  gpointer result;
} TraceJob;

static void
free_trace_job (gpointer data)
{
  TraceJob *job = data;

  if (job->result != NULL)
    job->type->free (job->result);
  clew_trace_unref (job->trace);
  g_free (job);
}

static void
run_trace_job (gpointer data, GCancellable *cancellable)
{
  TraceJob *job = data;

  job->result = job->type->work (job->trace, cancellable);
}

static void
finish_trace_job (gpointer owner, gpointer data)
{
  TraceJob *job = data;

  job->type->done (owner, g_steal_pointer (&job->result));
}

void
clew_trace_task_start (GCancellable **running, const ClewTraceTaskType *type, ClewTrace *trace,
                       gpointer owner)
{
  static const ClewTaskType on_trace = { run_trace_job, finish_trace_job, free_trace_job };

  clew_task_start (running, &on_trace,
                   g_memdup2 (&(TraceJob){ type, clew_trace_ref (trace) }, sizeof (TraceJob)),
                   owner);
}

void
clew_task_stop (GCancellable **running)
{
  g_cancellable_cancel (*running);
  g_clear_object (running);
}

typedef struct
{
  gpointer data;
  GDestroyNotify destroy;
} Garbage;

static void
destroy_garbage (GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  const Garbage *garbage = data;

  garbage->destroy (garbage->data);
  g_task_return_boolean (task, TRUE);
}

void
clew_discard (gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GTask) task = NULL;

  if (data == NULL)
    return;
  task = g_task_new (NULL, NULL, NULL, NULL);
  g_task_set_task_data (task, g_memdup2 (&(Garbage){ data, destroy }, sizeof (Garbage)), g_free);
  g_task_run_in_thread (task, destroy_garbage);
}
