/* The document's state. clew-document-private.h says which files change it. */
#include "clew-document-private.h"

#include "clew-background-task.h"
#include "clew-places.h"
#include "clew-source-copies.h"
#include "clew-trace-io.h"
#include "clew-typing.h"

/* With fewer events, a search is over before anyone could see it or cancel it. */
#define LONG_SEARCH_EVENTS 100000

G_DEFINE_FINAL_TYPE (ClewDocument, clew_document, G_TYPE_OBJECT)

/* A name that was matched twice means the later match. */
static GPtrArray *
list_matches (ClewScript *script)
{
  GPtrArray *names = g_ptr_array_new ();
  GPtrArray *results = script != NULL ? clew_script_get_results (script) : names;

  CLEW_FOREACH_POINTER (const ClewResult, result, results)
    if (result->kind == CLEW_RESULT_MATCH && !g_ptr_array_find (names, result->match->name, NULL))
      g_ptr_array_add (names, (gpointer) result->match->name);
  return names;
}

static GPtrArray *
list_words (ClewScript *script, ClewMatch *match, ClewWords kinds)
{
  return script != NULL ? clew_script_list_words (script, match, kinds) : g_ptr_array_new ();
}

void
clew_vocabulary_init (ClewVocabulary *vocabulary, ClewScript *script, ClewMatch *match)
{
  ClewScript *matched = match != NULL ? script : NULL;

  vocabulary->all = list_words (script, NULL,
                                CLEW_WORDS_KEYWORDS | CLEW_WORDS_FUNCTIONS | CLEW_WORDS_DEFINED
                                    | CLEW_WORDS_EVENTS | CLEW_WORDS_SITE_FUNCTIONS
                                    | CLEW_WORDS_ATTRIBUTES | CLEW_WORDS_PARTITIONS);
  vocabulary->matches = list_matches (script);
  vocabulary->nodes = list_words (matched, match, CLEW_WORDS_NODES);
  if (matched != NULL)
    g_ptr_array_add (vocabulary->nodes, (gpointer) g_intern_static_string ("any"));
  vocabulary->attributes = list_words (matched, match, CLEW_WORDS_ATTRIBUTES);
  vocabulary->partitions = list_words (matched, match, CLEW_WORDS_PARTITIONS);
}

void
clew_vocabulary_clear (ClewVocabulary *vocabulary)
{
  g_clear_pointer (&vocabulary->all, g_ptr_array_unref);
  g_clear_pointer (&vocabulary->matches, g_ptr_array_unref);
  g_clear_pointer (&vocabulary->nodes, g_ptr_array_unref);
  g_clear_pointer (&vocabulary->attributes, g_ptr_array_unref);
  g_clear_pointer (&vocabulary->partitions, g_ptr_array_unref);
}

static void
announce_activity (gpointer self)
{
  g_signal_emit_by_name (self, "activity-changed");
}

static void
clew_document_init (ClewDocument *self)
{
  self->queue = clew_queue_new (announce_activity, self);
  self->statements = g_ptr_array_new_with_free_func (g_free);
  self->reports = g_ptr_array_new ();
  self->source_folders = g_ptr_array_new_with_free_func (g_free);
  self->selection = (ClewSelection){ CLEW_NONE, CLEW_NONE };
  self->period = CLEW_WHOLE_RUN;
  clew_vocabulary_init (&self->vocabulary, NULL, NULL);
}

static void
clew_document_finalize (GObject *object)
{
  ClewDocument *self = CLEW_DOCUMENT (object);

  clew_document_close (self);
  g_free (self->trace_path);
  g_free (self->model);
  g_free (self->fault);
  clew_choice_clear (&self->choice);
  g_free (self->selection_title);
  g_clear_pointer (&self->subset, clew_subset_unref);
  g_clear_pointer (&self->scene, clew_scene_unref);
  g_clear_pointer (&self->breakpoint, clew_stop_report_unref);
  g_clear_pointer (&self->end, clew_stop_report_unref);
  g_clear_pointer (&self->script, clew_script_free);
  g_clear_pointer (&self->trace, clew_trace_unref);
  g_ptr_array_unref (self->reports);
  g_ptr_array_unref (self->statements);
  g_ptr_array_unref (self->source_folders);
  clew_vocabulary_clear (&self->vocabulary);
  G_OBJECT_CLASS (clew_document_parent_class)->finalize (object);
}

static void
clew_document_class_init (ClewDocumentClass *class)
{
  static const struct
  {
    const char *name;
    guint n_pointers;
  } signals[] = {
    { "trace-changed" },  { "scene-changed" },   { "selection-changed" },
    { "stop-changed" },   { "folders-changed" }, { "activity-changed" },
    { "ran", 1 },         { "failed", 1 },       { "saving", 1 },
    { "restored", 1 },    { "line-picked", 1 },  { "subset-changed" },
    { "period-changed" }, { "fault-changed" },   { "job-changed" },
    { "printed", 1 },     { "recorded", 1 },
  };

  G_OBJECT_CLASS (class)->finalize = clew_document_finalize;
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i].name, CLEW_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, signals[i].n_pointers, G_TYPE_POINTER);
}

gboolean
clew_document_is_searching_long (ClewDocument *self)
{
  return self->search != NULL && self->trace->n_events >= LONG_SEARCH_EVENTS;
}

void
clew_document_stop_search (ClewDocument *self)
{
  gboolean was_shown = clew_document_is_searching_long (self);

  clew_task_stop (&self->search);
  if (was_shown && self->queue != NULL)
    g_signal_emit_by_name (self, "activity-changed");
}

void
clew_document_close (ClewDocument *self)
{
  g_clear_pointer (&self->queue, clew_queue_close);
  clew_document_stop_search (self);
}

void
clew_document_add_job (ClewDocument *self, const ClewJobType *type, gpointer data,
                       const char *label, GCancellable *cancellable)
{
  if (self->queue != NULL)
    clew_queue_add (self->queue, type, data, label, cancellable);
  else
    type->free (data);
}

ClewScript *
clew_document_borrow_script (ClewDocument *self, const ClewMatch *match)
{
  return self->scene != NULL && self->scene->match == match ? self->script : NULL;
}

const char *
clew_document_get_activity (ClewDocument *self)
{
  const char *label = self->queue != NULL ? clew_queue_get_label (self->queue) : NULL;

  return label == NULL && clew_document_is_searching_long (self) ? _ ("Selecting…") : label;
}

ClewMeterReading
clew_document_read_meter (ClewDocument *self)
{
  if (self->queue != NULL && clew_queue_get_label (self->queue) != NULL)
    return clew_queue_read_meter (self->queue);
  return clew_meter_read (self->search);
}

gboolean
clew_document_report (ClewDocument *self, const GError *error)
{
  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_signal_emit_by_name (self, "failed", error->message);
  return error != NULL;
}

void
clew_document_dismiss_failure (ClewDocument *self)
{
  g_signal_emit_by_name (self, "failed", NULL);
}

ClewTrace *
clew_document_get_trace (ClewDocument *self)
{
  return self->trace;
}

const char *
clew_document_get_trace_path (ClewDocument *self)
{
  return self->trace_path;
}

ClewScene *
clew_document_get_scene (ClewDocument *self)
{
  return self->scene;
}

ClewStopReport *
clew_document_get_breakpoint (ClewDocument *self)
{
  return self->breakpoint;
}

void
clew_document_show_stop (ClewDocument *self, ClewStopReport *stop)
{
  g_clear_pointer (&self->breakpoint, clew_stop_report_unref);
  self->breakpoint = stop != NULL ? clew_stop_report_ref (stop) : NULL;
  g_signal_emit_by_name (self, "stop-changed");
}

ClewStopReport *
clew_document_get_end (ClewDocument *self)
{
  return self->end;
}

void
clew_document_set_fault (ClewDocument *self, const ClewFinding *gravest)
{
  g_clear_pointer (&self->fault, g_free);
  if (gravest->is_error || gravest->ended_run)
    self->fault = g_strdup_printf ("%s: %.*s", clew_finding_kind_title (gravest->kind),
                                   (int) strcspn (gravest->text->str, "\n"), gravest->text->str);
  g_signal_emit_by_name (self, "fault-changed");
}

const char *
clew_document_get_fault (ClewDocument *self)
{
  return self->fault;
}

const GPtrArray *
clew_document_get_reports (ClewDocument *self)
{
  return self->reports;
}

const ClewTotals *
clew_document_get_totals (ClewDocument *self)
{
  return &self->totals;
}

const ClewVocabulary *
clew_document_get_vocabulary (ClewDocument *self)
{
  return &self->vocabulary;
}

const ClewSelection *
clew_document_get_selection (ClewDocument *self)
{
  return &self->selection;
}

ClewSubset *
clew_document_get_subset (ClewDocument *self)
{
  return self->subset;
}

const char *
clew_document_get_selection_title (ClewDocument *self)
{
  return self->selection_title;
}

ClewPeriod
clew_document_get_period (ClewDocument *self)
{
  return self->period;
}

void
clew_document_set_period (ClewDocument *self, ClewPeriod period)
{
  if (period.begin == self->period.begin && period.end == self->period.end)
    return;
  self->period = period;
  g_signal_emit_by_name (self, "period-changed");
}

const char *
clew_document_get_selected_name (ClewDocument *self)
{
  if (self->scene == NULL || self->selection.node == CLEW_NONE)
    return NULL;
  return clew_tree_name (self->scene->match->tree, self->selection.node);
}

const char *
clew_document_get_usual_name (ClewDocument *self)
{
  const ClewMatch *match;

  if (self->scene == NULL || self->selection.node != CLEW_NONE)
    return clew_document_get_selected_name (self);
  match = self->scene->match;
  return clew_tree_name (match->tree, match->last_instance != CLEW_NONE ? match->last_instance : 0);
}

/* Returns: (transfer full): the files that may be @file, best first, with NULL for each miss. */
static GPtrArray *
list_candidates (ClewDocument *self, const char *file, const ClewSourceFile *source)
{
  g_autofree char *beside = g_path_get_dirname (self->trace_path != NULL ? self->trace_path : ".");
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  if (source != NULL && self->trace_path != NULL)
    {
      g_autofree char *folder = clew_trace_locate (self->trace_path);

      g_ptr_array_add (paths, clew_source_copies_find (folder, source));
    }
  for (guint i = self->source_folders->len; i-- > 0;)
    g_ptr_array_add (paths, clew_find_source (file, self->source_folders->pdata[i]));
  g_ptr_array_add (paths, g_file_test (file, G_FILE_TEST_IS_REGULAR) ? g_strdup (file) : NULL);
  g_ptr_array_add (paths, clew_find_source (file, beside));
  return paths;
}

char *
clew_document_find_source (ClewDocument *self, const ClewTrace *trace, const ClewSite *site,
                           ClewSourceFit *fit)
{
  const ClewSourceFile *source = clew_source_files_find (trace->source_files, site->file);
  g_autoptr (GPtrArray) paths = list_candidates (self, site->file, source);
  const char *changed = NULL;

  CLEW_FOREACH_POINTER (const char, path, paths)
    {
      if (path == NULL)
        continue;
      /* A running job and an old trace have no checksums, but their program may still be there. */
      if (source != NULL)
        *fit = clew_source_file_compare (source, path);
      else if (g_str_equal (path, site->file) && clew_source_is_newer (path, site->module))
        *fit = CLEW_SOURCE_NEWER;
      else
        *fit = CLEW_SOURCE_FITS;
      if (*fit != CLEW_SOURCE_CHANGED)
        return g_strdup (path);
      changed = changed != NULL ? changed : path;
    }
  *fit = CLEW_SOURCE_CHANGED;
  return g_strdup (changed);
}

void
clew_document_add_source_folder (ClewDocument *self, const char *folder)
{
  guint index;

  if (g_ptr_array_find_with_equal_func (self->source_folders, folder, g_str_equal, &index))
    g_ptr_array_remove_index (self->source_folders, index);
  g_ptr_array_add (self->source_folders, g_strdup (folder));
  g_signal_emit_by_name (self, "folders-changed");
}

static void
copy_strings (GPtrArray *to, const GPtrArray *from)
{
  for (guint i = 0; i < from->len; i++)
    g_ptr_array_add (to, g_strdup (from->pdata[i]));
}

ClewState *
clew_document_get_state (ClewDocument *self)
{
  ClewState *state = clew_state_new ();

  state->trace_path = g_strdup (self->trace_path);
  state->model = g_strdup (self->model);
  state->n_events = self->trace != NULL ? self->trace->n_events : 0;
  state->choice = clew_choice_copy (&self->choice);
  state->period = self->period;
  copy_strings (state->statements, self->statements);
  copy_strings (state->source_folders, self->source_folders);
  if (self->scene != NULL)
    {
      state->match = g_strdup (self->scene->match->name);
      state->parts = self->next.parts;
      state->n_nodes = self->scene->tree->n_nodes;
      state->selection = self->selection.node;
    }
  g_signal_emit_by_name (self, "saving", state);
  return state;
}

char *
clew_document_to_script (ClewDocument *self)
{
  GString *script = g_string_new (self->model);

  /* A model may leave out its last newline, and its last semicolon. */
  if (script->len > 0 && script->str[script->len - 1] != '\n')
    g_string_append_c (script, '\n');
  if (self->statements->len > 0 && clew_lacks_last_semicolon (script->str))
    g_string_append (script, ";\n");
  for (guint i = 0; i < self->statements->len; i++)
    g_string_append_printf (script, "%s\n", (char *) self->statements->pdata[i]);
  return g_string_free (script, FALSE);
}
