#include "clew-job-controller.h"

#include "clew-document-private.h"

struct _ClewJobController
{
  ClewDocument *document; /* which owns this */
  ClewJobThread *runner;  /* NULL while no job runs */
  ClewJobThreadState state;
  char *status;
  char *recording; /* that is being made; NULL in a replay */
  GPtrArray *variables;

  /* All are results of `break`, and the last two nullable. */
  GPtrArray *breaks;
  guint next_break;
  ClewResult *aim;
  ClewResult *standing;
  char *ending;         /* nullable; the hang or death that the ranks stand at instead */
  gboolean is_moved;    /* the ranks stand at the nearest exact cut to .standing */
  gboolean is_stepping; /* the statement that is being run is a step */
  gboolean has_stepped; /* off the way between two of .breaks */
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
set_state (ClewJobController *pilot, ClewJobThreadState state, char *status)
{
  pilot->state = state;
  g_free (pilot->status);
  pilot->status = status;
  g_signal_emit_by_name (pilot->document, "job-changed");
}

static void
forget_values (ClewJobController *pilot)
{
  for (guint i = 0; i < pilot->variables->len; i++)
    g_clear_pointer (&((ClewVariable *) pilot->variables->pdata[i])->values, g_ptr_array_unref);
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

/* News from the job */

static void
take_values (ClewJobController *pilot, const ClewJobNews *news)
{
  for (guint i = 0; i < pilot->variables->len && pilot->state == CLEW_JOB_THREAD_STOPPED; i++)
    {
      ClewVariable *variable = pilot->variables->pdata[i];

      if (variable->values == NULL && g_str_equal (variable->expression, news->expression))
        variable->values = g_ptr_array_ref (news->values);
    }
  g_signal_emit_by_name (pilot->document, "job-changed");
}

/* Returns: (transfer full) */
static char *
name_standing (const ClewJobController *pilot)
{
  g_autofree char *place = clew_tree_place (pilot->standing->match->tree, pilot->standing->node);

  if (pilot->is_moved)
    return g_strdup_printf (_ ("Stopped at the nearest exact cut to %s"), place);
  return name_break (pilot->standing, TRUE);
}

/* With no stop in @news, the ranks stand where they stood. */
static void
take_stop (ClewJobController *pilot, const ClewJobNews *news)
{
  if (news->ending != NULL)
    {
      g_free (pilot->ending);
      pilot->ending = g_strdup (news->ending);
      g_clear_pointer (&pilot->standing, clew_result_unref);
      clew_document_show_stop (
          pilot->document, news->is_as_recorded ? clew_document_get_end (pilot->document) : NULL);
    }
  if (news->stop != NULL)
    {
      g_clear_pointer (&pilot->ending, g_free);
      pilot->is_moved = news->is_moved;
      g_clear_pointer (&pilot->standing, clew_result_unref);
      pilot->standing = g_steal_pointer (&pilot->aim);
      if (pilot->next_break < pilot->breaks->len
          && pilot->breaks->pdata[pilot->next_break] == pilot->standing)
        pilot->next_break++;
      clew_document_show_stop (pilot->document, news->stop);
    }
  if (pilot->standing == NULL && pilot->ending == NULL)
    return;
  for (guint i = 0; i < pilot->variables->len; i++)
    clew_job_thread_read (pilot->runner, ((ClewVariable *) pilot->variables->pdata[i])->expression);
  set_state (pilot, CLEW_JOB_THREAD_STOPPED,
             pilot->ending != NULL ? g_strdup (pilot->ending) : name_standing (pilot));
}

static void
take_end (ClewJobController *pilot, int status, gboolean has_problem)
{
  g_autofree char *recording = g_steal_pointer (&pilot->recording);

  g_clear_pointer (&pilot->runner, clew_job_thread_free);
  g_clear_pointer (&pilot->standing, clew_result_unref);
  g_clear_pointer (&pilot->ending, g_free);
  forget_values (pilot);
  set_state (pilot, CLEW_JOB_THREAD_ENDED,
             pilot->state == CLEW_JOB_THREAD_ENDING ? g_strdup (_ ("The job was terminated"))
             : status < 0                           ? g_strdup (_ ("The job could not be run"))
                          : g_strdup_printf (_ ("The job ended with status %d"), status));
  if (recording != NULL && !has_problem)
    g_signal_emit_by_name (pilot->document, "recorded", recording);
}

static void
on_told (gpointer data, const ClewJobNews *news)
{
  ClewJobController *pilot = data;

  if (news->state == CLEW_JOB_THREAD_ENDED)
    take_end (pilot, news->status, news->problem != NULL);
  else if (news->expression != NULL)
    take_values (pilot, news);
  else if (news->state == CLEW_JOB_THREAD_STOPPED && pilot->state != CLEW_JOB_THREAD_ENDING)
    take_stop (pilot, news);
  if (news->problem != NULL)
    g_signal_emit_by_name (pilot->document, "failed", news->problem);
}

static void
on_printed (gpointer pilot, const char *text)
{
  g_signal_emit_by_name (((ClewJobController *) pilot)->document, "printed", text);
}

/* Orders */

static gboolean
start (ClewJobController *pilot, ClewJobRequest *request, ClewTrace *trace, ClewStopReport *stop)
{
  g_autoptr (GError) error = NULL;

  clew_document_dismiss_failure (pilot->document);
  pilot->runner = clew_job_thread_new (request, trace, stop,
                                       &(ClewJobListener){ on_told, on_printed, pilot }, &error);
  g_signal_emit_by_name (pilot->document, "printed", NULL);
  return !clew_document_report (pilot->document, error);
}

/* Returns: (transfer none) (nullable) */
static ClewResult *
get_next_break (const ClewJobController *pilot)
{
  return pilot->next_break < pilot->breaks->len ? pilot->breaks->pdata[pilot->next_break] : NULL;
}

/* Returns: (transfer none) (nullable): the stop of @aim, which is nullable too. */
static ClewStopReport *
take_aim (ClewJobController *pilot, ClewResult *aim)
{
  g_clear_pointer (&pilot->aim, clew_result_unref);
  pilot->aim = aim != NULL ? clew_result_ref (aim) : NULL;
  return aim != NULL ? aim->stop : NULL;
}

static void
announce_departure (ClewJobController *pilot)
{
  forget_values (pilot);
  set_state (pilot, CLEW_JOB_THREAD_REPLAYING,
             pilot->aim != NULL ? name_break (pilot->aim, FALSE)
                                : g_strdup (_ ("Replaying to the end…")));
}

static void
go (ClewJobController *pilot, ClewResult *aim, ClewReplayControllerRestart restart)
{
  clew_document_dismiss_failure (pilot->document);
  clew_job_thread_go (pilot->runner, take_aim (pilot, aim), restart);
  announce_departure (pilot);
}

void
clew_job_controller_record (ClewJobController *pilot, ClewJobRequest *request)
{
  g_autofree char *recording = g_canonicalize_filename (request->recording, request->directory);

  if (!start (pilot, request, NULL, NULL))
    return;
  pilot->recording = g_steal_pointer (&recording);
  set_state (pilot, CLEW_JOB_THREAD_RECORDING, g_strdup (_ ("Recording…")));
}

void
clew_job_controller_replay (ClewJobController *pilot, ClewJobRequest *request)
{
  pilot->next_break = 0;
  if (start (pilot, request, clew_document_get_trace (pilot->document),
             take_aim (pilot, get_next_break (pilot))))
    announce_departure (pilot);
}

void
clew_job_controller_restart (ClewJobController *pilot)
{
  pilot->next_break = 0;
  go (pilot, get_next_break (pilot), CLEW_RESTART_ALWAYS);
}

void
clew_job_controller_continue (ClewJobController *pilot)
{
  /* A breakpoint that the crash has kept the ranks from would only lead to it again. */
  gboolean ends = pilot->ending != NULL && get_next_break (pilot) == pilot->aim;

  go (pilot, ends ? NULL : get_next_break (pilot),
      pilot->has_stepped ? CLEW_RESTART_IF_NEEDED : CLEW_RESTART_IF_EARLIER);
}

void
clew_job_controller_step (ClewJobController *pilot)
{
  g_autofree char *statements =
      pilot->standing != NULL ? clew_result_write_step (pilot->standing) : NULL;

  pilot->is_stepping = statements != NULL;
  if (statements != NULL)
    clew_document_run (pilot->document, statements);
  else
    g_signal_emit_by_name (pilot->document, "failed", _ ("There is no node after this one."));
}

void
clew_job_controller_terminate (ClewJobController *pilot)
{
  clew_job_thread_terminate (pilot->runner);
  set_state (pilot, CLEW_JOB_THREAD_ENDING, g_strdup (_ ("Terminating…")));
}

void
clew_job_controller_add_variable (ClewJobController *pilot, const char *expression)
{
  ClewVariable *variable = g_new0 (ClewVariable, 1);

  variable->expression = g_strdup (expression);
  g_ptr_array_add (pilot->variables, variable);
  if (pilot->state == CLEW_JOB_THREAD_STOPPED)
    clew_job_thread_read (pilot->runner, expression);
  g_signal_emit_by_name (pilot->document, "job-changed");
}

void
clew_job_controller_remove_variable (ClewJobController *pilot, guint index)
{
  g_ptr_array_remove_index (pilot->variables, index);
  g_signal_emit_by_name (pilot->document, "job-changed");
}

/* The document's signals */

/* A model may have several breakpoints. Someone who clicks through the tree means the latest. */
static void
on_ran (ClewJobController *pilot, const ClewRun *run)
{
  g_autoptr (GPtrArray) breaks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  gboolean steps = pilot->is_stepping && pilot->state == CLEW_JOB_THREAD_STOPPED;

  for (guint i = 0; run->stands && i < run->results->len; i++)
    if (((ClewResult *) run->results->pdata[i])->kind == CLEW_RESULT_BREAK)
      g_ptr_array_add (breaks, clew_result_ref (run->results->pdata[i]));
  pilot->is_stepping &= run->stands && breaks->len == 0 && !run->is_model;
  if (!run->stands || (breaks->len == 0 && !run->is_model))
    return;
  pilot->has_stepped = steps && !run->is_model;
  if (pilot->has_stepped)
    {
      go (pilot, breaks->pdata[0], CLEW_RESTART_IF_NEEDED);
      return;
    }
  g_ptr_array_unref (pilot->breaks);
  pilot->breaks = g_steal_pointer (&breaks);
  pilot->next_break = 0;
}

static void
on_trace_changed (ClewJobController *pilot)
{
  g_ptr_array_set_size (pilot->breaks, 0);
  if (pilot->state == CLEW_JOB_THREAD_REPLAYING || pilot->state == CLEW_JOB_THREAD_STOPPED)
    clew_job_controller_terminate (pilot);
}

/* A step that is cancelled never runs, and the next `break` must not pass for it. */
static void
on_activity_changed (ClewJobController *pilot)
{
  if (clew_document_get_activity (pilot->document) == NULL)
    pilot->is_stepping = FALSE;
}

ClewJobController *
clew_job_controller_new (ClewDocument *document)
{
  ClewJobController *pilot = g_new0 (ClewJobController, 1);

  pilot->document = document;
  pilot->variables = g_ptr_array_new_with_free_func (free_variable);
  pilot->breaks = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  g_signal_connect_swapped (document, "ran", G_CALLBACK (on_ran), pilot);
  g_signal_connect_swapped (document, "trace-changed", G_CALLBACK (on_trace_changed), pilot);
  g_signal_connect_swapped (document, "activity-changed", G_CALLBACK (on_activity_changed), pilot);
  return pilot;
}

void
clew_job_controller_free (ClewJobController *pilot)
{
  g_signal_handlers_disconnect_by_data (pilot->document, pilot);
  g_clear_pointer (&pilot->runner, clew_job_thread_free);
  g_clear_pointer (&pilot->aim, clew_result_unref);
  g_clear_pointer (&pilot->standing, clew_result_unref);
  g_ptr_array_unref (pilot->breaks);
  g_ptr_array_unref (pilot->variables);
  g_free (pilot->recording);
  g_free (pilot->ending);
  g_free (pilot->status);
  g_free (pilot);
}

ClewJobThreadState
clew_job_controller_get_state (const ClewJobController *pilot)
{
  return pilot->state;
}

const char *
clew_job_controller_get_status (const ClewJobController *pilot)
{
  return pilot->status != NULL ? pilot->status : "";
}

const GPtrArray *
clew_job_controller_get_variables (const ClewJobController *pilot)
{
  return pilot->variables;
}
