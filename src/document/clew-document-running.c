/* Running the model or a statement, as a job in the queue. */
#include "clew-document-private.h"

#include "clew-background-task.h"
#include "clew-infer.h"

void
clew_document_start_afresh (ClewDocument *self, ClewScript *script, const char *model)
{
  clew_discard (self->script, (GDestroyNotify) clew_script_free);
  self->script = script;
  g_free (self->model);
  self->model = g_strdup (model);
  g_ptr_array_set_size (self->statements, 0);
  g_clear_pointer (&self->breakpoint, clew_stop_report_unref);
  self->next.differs = TRUE;
  self->next.stop_differs = TRUE;
  self->next.match = NULL;
  self->next.parts = CLEW_SCENE_ALL;
  self->next.select = NULL;
}

typedef struct
{
  ClewDocument *document;
  char *name;
  ClewScript *fresh; /* a model's own */
  ClewRun run;
  GError *failure; /* in a model that stands up to there: the batch goes on */
} Running;

static void
add_from (GPtrArray *to, const GPtrArray *from, guint first)
{
  for (guint i = first; i < from->len; i++)
    g_ptr_array_add (to, from->pdata[i]);
}

static gboolean
infer_model (Running *job, GCancellable *cancellable, GError **error)
{
  job->run.text =
      clew_infer_and_run (job->document->trace, job->name, &job->fresh, cancellable, error);
  job->run.stands = job->run.text != NULL;
  if (!job->run.stands)
    return FALSE;
  add_from (job->run.results, clew_script_get_results (job->fresh), 0);
  add_from (job->run.diagnostics, clew_script_get_diagnostics (job->fresh), 0);
  return TRUE;
}

static gboolean
run_text (Running *job, GCancellable *cancellable, GError **error)
{
  ClewScript *script = job->document->script;
  g_autoptr (GError) failure = NULL;
  guint n_results;
  guint n_diagnostics;

  if (script == NULL)
    {
      g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("Open a trace to run this on."));
      return FALSE;
    }
  if (job->run.is_inferred)
    return job->document->trace->n_events == 0 || infer_model (job, cancellable, error);
  if (job->run.is_model)
    script = job->fresh = clew_script_new (job->document->trace);
  n_results = clew_script_get_results (script)->len;
  n_diagnostics = clew_script_get_diagnostics (script)->len;
  job->run.stands = clew_script_run (script, job->name, job->run.text, cancellable, &failure);
  add_from (job->run.results, clew_script_get_results (script), n_results);
  add_from (job->run.diagnostics, clew_script_get_diagnostics (script), n_diagnostics);
  if (job->run.stands)
    return TRUE;

  /* After a slip of the pen, the last tree is more use than none. */
  job->run.stands = failure->domain == CLEW_ERROR && job->run.results->len > 0;
  g_propagate_error (job->run.stands ? &job->failure : error, g_steal_pointer (&failure));
  return job->run.stands;
}

static gboolean
run_and_report (gpointer data, GCancellable *cancellable, GError **error)
{
  Running *job = data;
  ClewRun *run = &job->run;
  gboolean goes_on = run_text (job, cancellable, error);

  for (guint i = 0; run->stands && i < run->results->len; i++)
    g_ptr_array_add (run->reports, clew_document_report_on (job->document, run->results->pdata[i]));
  return goes_on;
}

static void
take_result (ClewDocument *self, ClewResult *result, gboolean follow)
{
  static const ClewSceneParts parts_made[CLEW_RESULT_BREAK + 1] = {
    [CLEW_RESULT_MATCH] = CLEW_SCENE_ALL,
    [CLEW_RESULT_PRINT] = CLEW_SCENE_NUMBERS,
    [CLEW_RESULT_SHOW] = CLEW_SCENE_COLOURS,
    [CLEW_RESULT_VIEW] = CLEW_SCENE_VIEW,
  };

  if (result->kind == CLEW_RESULT_BREAK)
    {
      g_clear_pointer (&self->breakpoint, clew_stop_report_unref);
      self->breakpoint = clew_stop_report_ref (result->stop);
      self->next.stop_differs = TRUE;
      return;
    }
  if (result->kind == CLEW_RESULT_SELECT)
    self->next.select = result;
  self->next.differs |= result->kind != CLEW_RESULT_SELECT || self->scene == NULL
                        || self->scene->match != result->match;
  self->next.parts |= parts_made[result->kind];
  if (follow)
    self->next.match = result->match;
}

static void
take_run (gpointer data, const GError *error)
{
  Running *job = data;
  ClewDocument *self = job->document;
  ClewRun *run = &job->run;

  if (run->stands && run->is_model)
    clew_document_start_afresh (self, g_steal_pointer (&job->fresh), run->text);
  else if (run->stands)
    g_ptr_array_add (self->statements, g_strdup (run->text));
  for (guint i = 0; run->stands && i < run->results->len; i++)
    take_result (self, run->results->pdata[i], !run->is_model);

  /* It may have been, or have cancelled, the statement that records the selection. */
  self->selection_recorded &= error == NULL;

  if (run->stands || run->diagnostics->len > 0)
    g_signal_emit_by_name (self, "ran", run);
  /* The prompt shows a statement's mistake. */
  if (run->is_model || run->diagnostics->len == 0)
    clew_document_report (self, error != NULL ? error : job->failure);
}

static void
free_running (gpointer data)
{
  Running *job = data;

  g_object_unref (job->document);
  g_free (job->name);
  g_clear_pointer (&job->fresh, clew_script_free);
  g_clear_error (&job->failure);
  g_free (job->run.text);
  g_ptr_array_unref (job->run.results);
  g_ptr_array_unref (job->run.reports);
  g_ptr_array_unref (job->run.diagnostics);
  g_free (job);
}

void
clew_document_queue_running (ClewDocument *self, const char *model_name, const char *text,
                             GCancellable *batch)
{
  static const ClewJobType type = { run_and_report, take_run, free_running };
  Running *job = g_new0 (Running, 1);

  job->document = g_object_ref (self);
  job->name = g_strdup (model_name != NULL ? model_name : _ ("prompt"));
  job->run.is_model = model_name != NULL;
  job->run.is_inferred = text == NULL;
  job->run.text = g_strdup (text);
  job->run.results = g_ptr_array_new ();
  job->run.reports = g_ptr_array_new_with_free_func (g_free);
  job->run.diagnostics = g_ptr_array_new ();
  clew_document_add_job (self, &type, job,
                         text == NULL         ? _ ("Inferring a model…")
                         : model_name != NULL ? _ ("Running the model…")
                                              : _ ("Running the statement…"),
                         batch);
}
