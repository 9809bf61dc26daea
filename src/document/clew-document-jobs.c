/* Batches of jobs in the queue: opening a trace, then running statements, then making the scene. */
#include "clew-document-private.h"

#include "clew-background-task.h"
#include "clew-trace-io.h"
#include "clew-typing.h"

/* Opening a trace */

typedef struct
{
  ClewDocument *document;
  char *path;
  ClewTrace *trace;
  ClewTotals totals;
  ClewStopReport *end;
} Opening;

static gboolean
open_trace (gpointer data, GCancellable *cancellable, GError **error)
{
  Opening *job = data;

  job->trace = clew_trace_open (job->path, cancellable, error);
  if (job->trace == NULL)
    return FALSE;
  job->totals = clew_trace_totals (job->trace);
  job->end = clew_stop_report_new_at_end (job->trace);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static void
take_trace (gpointer data, const GError *error)
{
  Opening *job = data;
  ClewDocument *self = job->document;
  ClewTrace *old = self->trace;

  if (clew_document_report (self, error))
    return;
  clew_document_select_node (self, CLEW_NONE);
  clew_document_set_period (self, CLEW_WHOLE_RUN);
  g_clear_pointer (&self->fault, g_free);
  g_free (self->trace_path);
  self->trace_path = g_canonicalize_filename (job->path, NULL);
  self->trace = g_steal_pointer (&job->trace);
  g_clear_pointer (&self->end, clew_stop_report_unref);
  self->end = g_steal_pointer (&job->end);
  self->totals = job->totals;
  clew_document_start_afresh (self, clew_script_new (self->trace), NULL);
  g_ptr_array_set_size (self->reports, 0);
  clew_document_set_scene (self, NULL);
  g_signal_emit_by_name (self, "trace-changed");
  clew_discard (old, (GDestroyNotify) clew_trace_unref);
}

static void
free_opening (gpointer data)
{
  Opening *job = data;

  g_object_unref (job->document);
  g_free (job->path);
  g_clear_pointer (&job->end, clew_stop_report_unref);
  g_clear_pointer (&job->trace, clew_trace_unref);
  g_free (job);
}

static void
queue_opening (ClewDocument *self, const char *path, GCancellable *batch)
{
  static const ClewJobType type = { open_trace, take_trace, free_opening };
  Opening *job = g_new0 (Opening, 1);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *label = g_strdup_printf (_ ("Opening %s…"), name);

  job->document = g_object_ref (self);
  job->path = g_strdup (path);
  clew_document_add_job (self, &type, job, label, batch);
}

/* Batches */

void
clew_document_load (ClewDocument *self, const char *trace_path, const char *model_name,
                    const char *model)
{
  g_autoptr (GCancellable) batch = g_cancellable_new ();

  if (trace_path != NULL)
    queue_opening (self, trace_path, batch);
  if (model != NULL)
    clew_document_queue_running (self, model_name, model, batch);
  clew_document_queue_staging (self, 0, NULL);
}

void
clew_document_load_and_infer (ClewDocument *self, const char *trace_path)
{
  g_autoptr (GCancellable) batch = g_cancellable_new ();

  queue_opening (self, trace_path, batch);
  clew_document_queue_running (self, _ ("inferred"), NULL, batch);
  clew_document_queue_staging (self, 0, NULL);
}

void
clew_document_run (ClewDocument *self, const char *text)
{
  g_autoptr (GCancellable) batch = g_cancellable_new ();
  g_auto (GStrv) statements = clew_split_statements (text);

  /* A script cannot click, so the click is put into words. */
  if (clew_needs_selection (text))
    clew_document_record_selection (self);
  for (char **statement = statements; *statement != NULL; statement++)
    clew_document_queue_running (self, NULL, *statement, batch);
  clew_document_queue_staging (self, 0, NULL);
}

void
clew_document_hide (ClewDocument *self, ClewSceneParts parts)
{
  clew_document_queue_staging (self, parts, NULL);
}

void
clew_document_restore (ClewDocument *self, ClewState *state)
{
  g_autoptr (GCancellable) batch = g_cancellable_new ();
  g_autofree char *name = state->model_path != NULL
                              ? g_filename_display_basename (state->model_path)
                              : g_strdup (_ ("model"));

  for (guint i = 0; i < state->source_folders->len; i++)
    clew_document_add_source_folder (self, state->source_folders->pdata[i]);
  if (state->trace_path != NULL)
    queue_opening (self, state->trace_path, batch);
  if (state->model != NULL)
    clew_document_queue_running (self, name, state->model, batch);
  for (guint i = 0; i < state->statements->len; i++)
    clew_document_queue_running (self, NULL, state->statements->pdata[i], batch);
  clew_document_queue_staging (self, CLEW_SCENE_ALL & ~state->parts, state);
}
