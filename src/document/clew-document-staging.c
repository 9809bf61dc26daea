/* Making the scene, as a job in the queue. It ends every batch, also one that failed or was
 * cancelled half way. */
#include "clew-document-private.h"

#include "clew-background-task.h"

void
clew_document_set_scene (ClewDocument *self, ClewScene *scene)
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

typedef struct
{
  ClewDocument *document;
  ClewSceneParts hide;
  ClewState *state; /* nullable: what is being restored */
  gboolean made;
  ClewScene *scene;
  GPtrArray *reports;
  ClewVocabulary vocabulary;
} Staging;

static gboolean
is_restoring (const Staging *job)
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
  g_ptr_array_add (reports, clew_document_report_on (self, scene->verdict));
  for (guint i = 0; i < scene->assertions->len; i++)
    g_ptr_array_add (reports, clew_document_report_on (self, scene->assertions->pdata[i]));
  return reports;
}

static gboolean
make_scene (gpointer data, GCancellable *cancellable, GError **error)
{
  Staging *job = data;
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
  Staging *job = data;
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
      clew_document_set_scene (self, g_steal_pointer (&job->scene));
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
free_staging (gpointer data)
{
  Staging *job = data;

  g_object_unref (job->document);
  g_clear_pointer (&job->state, clew_state_free);
  g_clear_pointer (&job->scene, clew_scene_unref);
  g_clear_pointer (&job->reports, g_ptr_array_unref);
  clew_vocabulary_clear (&job->vocabulary);
  g_free (job);
}

void
clew_document_queue_staging (ClewDocument *self, ClewSceneParts hide, ClewState *state)
{
  static const ClewJobType type = { make_scene, take_scene, free_staging };
  Staging *job = g_new0 (Staging, 1);

  job->document = g_object_ref (self);
  job->hide = hide;
  job->state = state;
  clew_document_add_job (self, &type, job, _ ("Laying out the tree…"), NULL);
}
