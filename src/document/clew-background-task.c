#include "clew-background-task.h"

#include "clew-meter.h"

typedef struct
{
  const ClewTaskType *type;
  gpointer job;
} Errand;

static void
free_errand (gpointer data)
{
  Errand *errand = data;

  errand->type->free (errand->job);
  g_free (errand);
}

static void
run_errand (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Errand *errand = data;

  if (!g_cancellable_is_cancelled (cancellable))
    errand->type->work (errand->job, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
finish_errand (GObject *source, GAsyncResult *result, gpointer owner)
{
  const Errand *errand = g_task_get_task_data (G_TASK (result));

  if (!g_task_had_error (G_TASK (result)))
    errand->type->done (owner, errand->job);
}

void
clew_task_start (GCancellable **study, const ClewTaskType *type, gpointer job, gpointer owner)
{
  g_autoptr (GTask) task = NULL;

  clew_background_task_stop (study);
  *study = g_cancellable_new ();
  clew_meter_attach (*study, NULL, NULL);
  task = g_task_new (NULL, *study, finish_errand, owner);
  g_task_set_task_data (task, g_memdup2 (&(Errand){ type, job }, sizeof (Errand)), free_errand);
  g_task_run_in_thread (task, run_errand);
}

typedef struct
{
  const ClewBackgroundTaskType *type;
  ClewTrace *trace;
  gpointer result;
} Study;

static void
free_study (gpointer data)
{
  Study *study = data;

  if (study->result != NULL)
    study->type->free (study->result);
  clew_trace_unref (study->trace);
  g_free (study);
}

static void
run_study (gpointer data, GCancellable *cancellable)
{
  Study *study = data;

  study->result = study->type->work (study->trace, cancellable);
}

static void
finish_study (gpointer owner, gpointer data)
{
  Study *study = data;

  study->type->done (owner, g_steal_pointer (&study->result));
}

void
clew_background_task_start (GCancellable **study, const ClewBackgroundTaskType *type,
                            ClewTrace *trace, gpointer owner)
{
  static const ClewTaskType errand = { run_study, finish_study, free_study };

  clew_task_start (study, &errand,
                   g_memdup2 (&(Study){ type, clew_trace_ref (trace) }, sizeof (Study)), owner);
}

void
clew_background_task_stop (GCancellable **study)
{
  g_cancellable_cancel (*study);
  g_clear_object (study);
}

typedef struct
{
  gpointer data;
  GDestroyNotify destroy;
} Waste;

static void
destroy_waste (GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  const Waste *waste = data;

  waste->destroy (waste->data);
  g_task_return_boolean (task, TRUE);
}

void
clew_discard (gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GTask) task = NULL;

  if (data == NULL)
    return;
  task = g_task_new (NULL, NULL, NULL, NULL);
  g_task_set_task_data (task, g_memdup2 (&(Waste){ data, destroy }, sizeof (Waste)), g_free);
  g_task_run_in_thread (task, destroy_waste);
}
