/* The work that the document queues. A batch opens a trace, runs statements and makes the scene. */
#include "clew-background-task.h"
#include "clew-document-private.h"
#include "clew-infer.h"
#include "clew-trace-io.h"
#include "clew-typing.h"

/* Takes @script, and drops the old one with all its results. */
static void
replace_script (ClewDocument *self, ClewScript *script, const char *model)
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

/* Takes @scene (nullable). The selection stays as far as it still means something. */
static void
set_scene (ClewDocument *self, ClewScene *scene)
{
  ClewScene *old = self->scene;
  gboolean same_match = old != NULL && scene != NULL && old->match == scene->match;
  gboolean same_tree = same_match && old->tree == scene->tree;
  gboolean is_node = self->selection.kind == CLEW_SELECTED_NODE;
  guint32 node = same_match ? self->selection.node : CLEW_NONE;
  guint32 shown = same_match ? clew_scene_to_shown (scene, node) : CLEW_NONE;

  self->scene = scene;
  if (!same_tree)
    {
      self->selection.node = node;
      self->selection.shown = shown;
      self->selection.box = FALSE;
    }
  g_signal_emit_by_name (self, "scene-changed");
  clew_discard (old, (GDestroyNotify) clew_scene_unref);
  if (same_tree)
    return;
  if (is_node)
    clew_document_select (self, self->selection);
  /* Another match numbers the steps in another way. */
  else if (self->selection.kind == CLEW_SELECTED_STEPS && !same_match)
    clew_document_select_node (self, CLEW_NONE);
  else
    {
      g_signal_emit_by_name (self, "selection-changed");
      clew_document_carry_selection (self);
    }
}

/* For a job's work, since a report may read all of a tree. Returns: (transfer full) */
static char *
report_on (ClewDocument *self, const ClewResult *result)
{
  g_autofree char *plain = clew_result_report (result);
  GString *report = g_string_new (plain);

  /* A model may well fit a run that hung, and that must not read as good news. */
  if (result->kind == CLEW_RESULT_MATCH && !self->totals.complete)
    g_string_replace (report, _ ("Match succeeded.\n"),
                      _ ("The model fits, but the run did not finish.\n"), 1);
  return g_string_free (report, FALSE);
}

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
  replace_script (self, clew_script_new (self->trace), NULL);
  g_ptr_array_set_size (self->reports, 0);
  set_scene (self, NULL);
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

/* Running the model or a statement */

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
    return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("Open a trace to run this on."));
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

  /* The results before a mistake in the text are kept: the last tree is more use than none. */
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
    g_ptr_array_add (run->reports, report_on (job->document, run->results->pdata[i]));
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
    replace_script (self, g_steal_pointer (&job->fresh), run->text);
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

/* With no @model_name, @text is a statement. With no @text, the model is inferred. */
static void
queue_running (ClewDocument *self, const char *model_name, const char *text, GCancellable *batch)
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

/* Making the scene. It ends every batch, even one that failed or was cancelled. */

typedef struct
{
  ClewDocument *document;
  ClewSceneParts hide;
  ClewState *state; /* nullable: what is being restored */
  gboolean made;
  ClewScene *scene;
  GPtrArray *reports;
  ClewVocabulary vocabulary;
} SceneJob;

static gboolean
is_restoring (const SceneJob *job)
{
  return job->state != NULL && job->document->trace != NULL
         && g_strcmp0 (job->state->trace_path, job->document->trace_path) == 0;
}

static ClewMatch *
find_match (GPtrArray *results, const char *name)
{
  for (guint i = results->len; i-- > 0;)
    {
      ClewResult *result = results->pdata[i];

      if (result->kind == CLEW_RESULT_MATCH && g_strcmp0 (result->match->name, name) == 0)
        return result->match;
    }
  return NULL;
}

static GPtrArray *
list_reports (ClewDocument *self, const ClewScene *scene)
{
  GPtrArray *reports = g_ptr_array_new_with_free_func (g_free);

  if (scene == NULL)
    return reports;
  g_ptr_array_add (reports, report_on (self, scene->verdict));
  for (guint i = 0; i < scene->assertions->len; i++)
    g_ptr_array_add (reports, report_on (self, scene->assertions->pdata[i]));
  return reports;
}

static gboolean
make_scene (gpointer data, GCancellable *cancellable, GError **error)
{
  SceneJob *job = data;
  ClewDocument *self = job->document;
  ClewScene *scene = self->scene;

  job->made = self->script != NULL && (self->next.differs || job->hide != 0);
  if (job->made)
    {
      GPtrArray *results = clew_script_get_results (self->script);
      ClewMatch *match =
          is_restoring (job) ? find_match (results, job->state->match) : self->next.match;

      scene = job->scene = clew_scene_new (results, match, self->next.parts & ~job->hide);
      job->reports = list_reports (self, scene);
    }
  clew_vocabulary_init (&job->vocabulary, self->script, scene != NULL ? scene->match : NULL);
  return TRUE;
}

static void
take_selection (ClewDocument *self, const ClewResult *select)
{
  gboolean is_in_view = self->scene != NULL && self->scene->match == select->match;

  if (is_in_view && select->node != self->selection.node)
    clew_document_select_node (self, select->node);
  self->selection_recorded = is_in_view;
}

static void
restore_view (ClewDocument *self, ClewState *state)
{
  if (self->scene == NULL || self->scene->tree->n_nodes != state->n_nodes)
    g_array_set_size (state->folds, 0);
  else if (state->selection < self->scene->match->tree->n_nodes || state->selection == CLEW_NONE)
    clew_document_select_node (self, state->selection);
  if (state->n_events == self->trace->n_events)
    {
      clew_document_set_period (self, state->period);
      /* It is noted at once, so that saving keeps it even while it is being worked out. */
      clew_choice_clear (&self->choice);
      self->choice = clew_choice_copy (&state->choice);
      if (state->choice.kind != CLEW_SELECTED_NODE)
        clew_document_select_choice (self, clew_choice_copy (&state->choice));
    }
  g_signal_emit_by_name (self, "restored", state);
}

static void
take_scene (gpointer data, const GError *error)
{
  SceneJob *job = data;
  ClewDocument *self = job->document;
  ClewResult *select = g_steal_pointer (&self->next.select);

  clew_vocabulary_clear (&self->vocabulary);
  self->vocabulary = job->vocabulary;
  job->vocabulary = (ClewVocabulary){ NULL };
  if (job->made)
    {
      self->next.differs = FALSE;
      self->next.match = job->scene != NULL ? job->scene->match : NULL;
      self->next.parts &= ~job->hide;
      g_ptr_array_unref (self->reports);
      self->reports = g_steal_pointer (&job->reports);
      set_scene (self, g_steal_pointer (&job->scene));
    }
  if (select != NULL)
    take_selection (self, select);
  if (is_restoring (job))
    restore_view (self, job->state);
  /* Last, so that views which show either the selection or the stop end on the stop. */
  if (self->next.stop_differs)
    g_signal_emit_by_name (self, "stop-changed");
  self->next.stop_differs = FALSE;
}

static void
free_scene_job (gpointer data)
{
  SceneJob *job = data;

  g_object_unref (job->document);
  g_clear_pointer (&job->state, clew_state_free);
  g_clear_pointer (&job->scene, clew_scene_unref);
  g_clear_pointer (&job->reports, g_ptr_array_unref);
  clew_vocabulary_clear (&job->vocabulary);
  g_free (job);
}

/* Takes @state (nullable), which is being restored. */
static void
queue_scene (ClewDocument *self, ClewSceneParts hide, ClewState *state)
{
  static const ClewJobType type = { make_scene, take_scene, free_scene_job };
  SceneJob *job = g_new0 (SceneJob, 1);

  job->document = g_object_ref (self);
  job->hide = hide;
  job->state = state;
  clew_document_add_job (self, &type, job, _ ("Laying out the tree…"), NULL);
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
    queue_running (self, model_name, model, batch);
  queue_scene (self, 0, NULL);
}

void
clew_document_load_and_infer (ClewDocument *self, const char *trace_path)
{
  g_autoptr (GCancellable) batch = g_cancellable_new ();

  queue_opening (self, trace_path, batch);
  queue_running (self, _ ("inferred"), NULL, batch);
  queue_scene (self, 0, NULL);
}

void
clew_document_run (ClewDocument *self, const char *text)
{
  g_autoptr (GCancellable) batch = g_cancellable_new ();
  g_auto (GStrv) statements = clew_split_statements (text);

  /* A saved script must get the same results, so a clicked selection becomes a statement. */
  if (clew_needs_selection (text))
    clew_document_record_selection (self);
  for (char **statement = statements; *statement != NULL; statement++)
    queue_running (self, NULL, *statement, batch);
  queue_scene (self, 0, NULL);
}

void
clew_document_hide (ClewDocument *self, ClewSceneParts parts)
{
  queue_scene (self, parts, NULL);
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
    queue_running (self, name, state->model, batch);
  for (guint i = 0; i < state->statements->len; i++)
    queue_running (self, NULL, state->statements->pdata[i], batch);
  queue_scene (self, CLEW_SCENE_ALL & ~state->parts, state);
}

void
clew_document_record_selection (ClewDocument *self)
{
  g_autofree char *place = NULL;
  g_autofree char *statement = NULL;

  if (self->selection_recorded || self->selection.node == CLEW_NONE)
    return;
  place = clew_tree_place (self->scene->match->tree, self->selection.node);
  statement = g_strdup_printf ("select %s;", place);
  self->selection_recorded = TRUE;
  clew_document_run (self, statement);
}

void
clew_document_cancel (ClewDocument *self)
{
  if (self->queue != NULL)
    clew_queue_cancel (self->queue);
  if (clew_document_is_searching_long (self))
    clew_document_select_node (self, CLEW_NONE);
}
