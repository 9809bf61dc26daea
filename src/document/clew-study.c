#include "clew-study.h"

typedef struct
{
  const ClewStudyType *type;
  ClewTrace *trace;
} Study;

static void
free_study (gpointer study)
{
  clew_trace_unref (((Study *) study)->trace);
  g_free (study);
}

static void
work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Study *study = data;

  g_task_return_pointer (task, study->type->work (study->trace, cancellable), study->type->free);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer owner)
{
  GTask *task = G_TASK (result);
  const Study *study = g_task_get_task_data (task);

  if (!g_task_had_error (task))
    study->type->done (owner, g_task_propagate_pointer (task, NULL));
}

void
clew_study_start (GCancellable **study, const ClewStudyType *type, ClewTrace *trace, gpointer owner)
{
  g_autoptr (GTask) task = NULL;

  clew_study_stop (study);
  *study = g_cancellable_new ();
  task = g_task_new (NULL, *study, finish, owner);
  g_task_set_task_data (task, g_memdup2 (&(Study){ type, clew_trace_ref (trace) }, sizeof (Study)),
                        free_study);
  g_task_run_in_thread (task, work);
}

void
clew_study_stop (GCancellable **study)
{
  g_cancellable_cancel (*study);
  g_clear_object (study);
}
