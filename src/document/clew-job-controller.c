#include "clew-job-controller.h"

#define DOCUMENT_KEY "clew-job-controller"

struct _ClewJobController
{
  ClewDocument *document;
  ClewJobThread *thread; /* NULL while no job runs */
  ClewJobThreadState state;
  char *status;
  char *recording; /* that is being made; NULL in a replay */
  GPtrArray *variables;

  /* All are results of `break`, and the last two nullable. */
  GPtrArray *breaks;
  guint next_break;
  ClewResult *target;
  ClewResult *reached;
  char *ending;         /* nullable; the hang or death that the ranks stand at instead */
  gboolean is_moved;    /* the ranks stand at the nearest exact cut to .reached */
  gboolean is_stepping; /* the statement that is being run is a step */
  gboolean has_stepped; /* the ranks were stepped on from the last of .breaks that they reached */
};

static void
free_variable (gpointer data)
{
  ClewVariable *variable = data;

  g_clear_pointer (&variable->values, g_ptr_array_unref);
  g_free (variable->expression);
  g_free (variable);
}

/* Takes @status. */
static void
set_state (ClewJobController *self, ClewJobThreadState state, char *status)
{
  self->state = state;
  g_free (self->status);
  self->status = status;
  g_signal_emit_by_name (self->document, "job-changed");
}

static void
forget_values (ClewJobController *self)
{
  for (guint i = 0; i < self->variables->len; i++)
    g_clear_pointer (&((ClewVariable *) self->variables->pdata[i])->values, g_ptr_array_unref);
}

/* Returns: (transfer full) */
static char *
name_break (const ClewResult *result, gboolean has_arrived)
{
  static const char *const sentences[][2] = {
    [CLEW_BREAK_BEFORE] = { N_ ("Replaying to just before %s…"), N_ ("Stopped before %s") },
    [CLEW_BREAK_AFTER] = { N_ ("Replaying to just after %s…"), N_ ("Stopped after %s") },
    [CLEW_BREAK_THROUGH] = { N_ ("Replaying through %s…"), N_ ("Stopped with %s done") },
  };
  g_autofree char *place = clew_tree_place (result->match->tree, result->node);
  GString *sentence = g_string_new (_ (sentences[result->break_kind][has_arrived]));

  g_string_replace (sentence, "%s", place, 1);
  return g_string_free (sentence, FALSE);
}

/* Events from the job */

static void
take_values (ClewJobController *self, const ClewJobEvent *event)
{
  for (guint i = 0; i < self->variables->len && self->state == CLEW_JOB_THREAD_STOPPED; i++)
    {
      ClewVariable *variable = self->variables->pdata[i];

      if (variable->values == NULL && g_str_equal (variable->expression, event->expression))
        variable->values = g_ptr_array_ref (event->values);
    }
  g_signal_emit_by_name (self->document, "job-changed");
}

/* Returns: (transfer full) */
static char *
name_reached (const ClewJobController *self)
{
  g_autofree char *place = clew_tree_place (self->reached->match->tree, self->reached->node);

  if (self->is_moved)
    return g_strdup_printf (_ ("Stopped at the nearest exact cut to %s"), place);
  return name_break (self->reached, TRUE);
}

/* With no stop in @event, the ranks stand where they stood. */
static void
take_stop (ClewJobController *self, const ClewJobEvent *event)
{
  if (event->ending != NULL)
    {
      g_free (self->ending);
      self->ending = g_strdup (event->ending);
      g_clear_pointer (&self->reached, clew_result_unref);
      clew_document_show_stop (
          self->document, event->is_as_recorded ? clew_document_get_end (self->document) : NULL);
    }
  if (event->stop != NULL)
    {
      g_clear_pointer (&self->ending, g_free);
      self->is_moved = event->is_moved;
      g_clear_pointer (&self->reached, clew_result_unref);
      self->reached = g_steal_pointer (&self->target);
      if (self->next_break < self->breaks->len
          && self->breaks->pdata[self->next_break] == self->reached)
        self->next_break++;
      clew_document_show_stop (self->document, event->stop);
    }
  if (self->reached == NULL && self->ending == NULL)
    return;
  for (guint i = 0; i < self->variables->len; i++)
    clew_job_thread_read (self->thread, ((ClewVariable *) self->variables->pdata[i])->expression);
  set_state (self, CLEW_JOB_THREAD_STOPPED,
             self->ending != NULL ? g_strdup (self->ending) : name_reached (self));
}

static void
take_end (ClewJobController *self, int status, gboolean has_problem)
{
  g_autofree char *recording = g_steal_pointer (&self->recording);

  g_clear_pointer (&self->thread, clew_job_thread_free);
  g_clear_pointer (&self->reached, clew_result_unref);
  g_clear_pointer (&self->ending, g_free);
  forget_values (self);
  set_state (self, CLEW_JOB_THREAD_ENDED,
             self->state == CLEW_JOB_THREAD_ENDING ? g_strdup (_ ("The job was terminated"))
             : status < 0                          ? g_strdup (_ ("The job could not be run"))
                          : g_strdup_printf (_ ("The job ended with status %d"), status));
  if (recording != NULL && !has_problem)
    g_signal_emit_by_name (self->document, "recorded", recording);
}

static void
on_event (gpointer data, const ClewJobEvent *event)
{
  ClewJobController *self = data;

  if (event->state == CLEW_JOB_THREAD_ENDED)
    take_end (self, event->status, event->problem != NULL);
  else if (event->expression != NULL)
    take_values (self, event);
  else if (event->state == CLEW_JOB_THREAD_STOPPED && self->state != CLEW_JOB_THREAD_ENDING)
    take_stop (self, event);
  if (event->problem != NULL)
    g_signal_emit_by_name (self->document, "failed", event->problem);
}

static void
on_printed (gpointer self, const char *text)
{
  g_signal_emit_by_name (((ClewJobController *) self)->document, "printed", text);
}

/* Commands */

static gboolean
start (ClewJobController *self, ClewJobRequest *request, ClewTrace *trace, ClewStopReport *stop)
{
  g_autoptr (GError) error = NULL;

  clew_document_dismiss_failure (self->document);
  self->thread = clew_job_thread_new (request, trace, stop,
                                      &(ClewJobListener){ on_event, on_printed, self }, &error);
  g_signal_emit_by_name (self->document, "printed", NULL);
  return !clew_document_report (self->document, error);
}

/* Returns: (transfer none) (nullable) */
static ClewResult *
get_next_break (const ClewJobController *self)
{
  return self->next_break < self->breaks->len ? self->breaks->pdata[self->next_break] : NULL;
}

/* Returns: (transfer none) (nullable): the stop of @target, which is nullable too. */
static ClewStopReport *
set_target (ClewJobController *self, ClewResult *target)
{
  g_clear_pointer (&self->target, clew_result_unref);
  self->target = target != NULL ? clew_result_ref (target) : NULL;
  return target != NULL ? target->stop : NULL;
}

static void
announce_replaying (ClewJobController *self)
{
  forget_values (self);
  set_state (self, CLEW_JOB_THREAD_REPLAYING,
             self->target != NULL ? name_break (self->target, FALSE)
                                  : g_strdup (_ ("Replaying to the end…")));
}

static void
go (ClewJobController *self, ClewResult *target, ClewReplayControllerRestart restart)
{
  clew_document_dismiss_failure (self->document);
  clew_job_thread_go (self->thread, set_target (self, target), restart);
  announce_replaying (self);
}

void
clew_job_controller_record (ClewJobController *self, ClewJobRequest *request)
{
  g_autofree char *recording = g_canonicalize_filename (request->recording, request->directory);

  if (!start (self, request, NULL, NULL))
    return;
  self->recording = g_steal_pointer (&recording);
  set_state (self, CLEW_JOB_THREAD_RECORDING, g_strdup (_ ("Recording…")));
}

void
clew_job_controller_replay (ClewJobController *self, ClewJobRequest *request)
{
  self->next_break = 0;
  if (start (self, request, clew_document_get_trace (self->document),
             set_target (self, get_next_break (self))))
    announce_replaying (self);
}

void
clew_job_controller_restart (ClewJobController *self)
{
  self->next_break = 0;
  go (self, get_next_break (self), CLEW_RESTART_ALWAYS);
}

void
clew_job_controller_continue (ClewJobController *self)
{
  /* A breakpoint that the crash has kept the ranks from would only lead to it again. */
  gboolean ends = self->ending != NULL && get_next_break (self) == self->target;

  go (self, ends ? NULL : get_next_break (self),
      self->has_stepped ? CLEW_RESTART_IF_NEEDED : CLEW_RESTART_IF_EARLIER);
}

void
clew_job_controller_step (ClewJobController *self)
{
  g_autofree char *statements =
      self->reached != NULL ? clew_result_write_step (self->reached) : NULL;

  self->is_stepping = statements != NULL;
  if (statements != NULL)
    clew_document_run (self->document, statements);
  else
    g_signal_emit_by_name (self->document, "failed", _ ("There is no node after this one."));
}

void
clew_job_controller_terminate (ClewJobController *self)
{
  clew_job_thread_terminate (self->thread);
  set_state (self, CLEW_JOB_THREAD_ENDING, g_strdup (_ ("Terminating…")));
}

void
clew_job_controller_add_variable (ClewJobController *self, const char *expression)
{
  ClewVariable *variable = g_new0 (ClewVariable, 1);

  variable->expression = g_strdup (expression);
  g_ptr_array_add (self->variables, variable);
  if (self->state == CLEW_JOB_THREAD_STOPPED)
    clew_job_thread_read (self->thread, expression);
  g_signal_emit_by_name (self->document, "job-changed");
}

void
clew_job_controller_remove_variable (ClewJobController *self, guint index)
{
  g_ptr_array_remove_index (self->variables, index);
  g_signal_emit_by_name (self->document, "job-changed");
}

/* The document's signals */

/* A model may have several breakpoints. Someone who clicks through the tree means the latest. */
static void
on_ran (ClewJobController *self, const ClewRun *run)
{
  g_autoptr (GPtrArray) breaks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  gboolean steps = self->is_stepping && self->state == CLEW_JOB_THREAD_STOPPED;

  for (guint i = 0; run->stands && i < run->results->len; i++)
    if (((ClewResult *) run->results->pdata[i])->kind == CLEW_RESULT_BREAK)
      g_ptr_array_add (breaks, clew_result_ref (run->results->pdata[i]));
  self->is_stepping &= run->stands && breaks->len == 0 && !run->is_model;
  if (!run->stands || (breaks->len == 0 && !run->is_model))
    return;
  self->has_stepped = steps && !run->is_model;
  if (self->has_stepped)
    {
      go (self, breaks->pdata[0], CLEW_RESTART_IF_NEEDED);
      return;
    }
  g_ptr_array_unref (self->breaks);
  self->breaks = g_steal_pointer (&breaks);
  self->next_break = 0;
}

static void
on_trace_changed (ClewJobController *self)
{
  g_ptr_array_set_size (self->breaks, 0);
  if (self->state == CLEW_JOB_THREAD_REPLAYING || self->state == CLEW_JOB_THREAD_STOPPED)
    clew_job_controller_terminate (self);
}

/* A step that is cancelled never runs, and the next `break` must not pass for it. */
static void
on_activity_changed (ClewJobController *self)
{
  if (clew_document_get_activity (self->document) == NULL)
    self->is_stepping = FALSE;
}

ClewJobController *
clew_job_controller_new (ClewDocument *document)
{
  ClewJobController *self = g_new0 (ClewJobController, 1);

  self->document = document;
  self->variables = g_ptr_array_new_with_free_func (free_variable);
  self->breaks = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  g_object_set_data (G_OBJECT (document), DOCUMENT_KEY, self);
  g_signal_connect_swapped (document, "ran", G_CALLBACK (on_ran), self);
  g_signal_connect_swapped (document, "trace-changed", G_CALLBACK (on_trace_changed), self);
  g_signal_connect_swapped (document, "activity-changed", G_CALLBACK (on_activity_changed), self);
  return self;
}

void
clew_job_controller_free (ClewJobController *self)
{
  g_object_set_data (G_OBJECT (self->document), DOCUMENT_KEY, NULL);
  g_signal_handlers_disconnect_by_data (self->document, self);
  g_clear_pointer (&self->thread, clew_job_thread_free);
  g_clear_pointer (&self->target, clew_result_unref);
  g_clear_pointer (&self->reached, clew_result_unref);
  g_ptr_array_unref (self->breaks);
  g_ptr_array_unref (self->variables);
  g_free (self->recording);
  g_free (self->ending);
  g_free (self->status);
  g_free (self);
}

ClewJobController *
clew_job_controller_of (ClewDocument *document)
{
  return g_object_get_data (G_OBJECT (document), DOCUMENT_KEY);
}

ClewJobThreadState
clew_job_controller_get_state (const ClewJobController *self)
{
  return self->state;
}

const char *
clew_job_controller_get_status (const ClewJobController *self)
{
  return self->status != NULL ? self->status : "";
}

const GPtrArray *
clew_job_controller_get_variables (const ClewJobController *self)
{
  return self->variables;
}
