#include "clew-live.h"

#include "clew-document-private.h"

struct _ClewLive
{
  ClewDocument *document; /* which owns this */
  ClewRunner *runner;     /* NULL while no job runs */
  ClewJobState state;
  char *status;
  char *recording; /* that is being made; NULL in a replay */
  GPtrArray *variables;

  /* All are results of `break`, and the last two nullable. */
  GPtrArray *breaks;
  guint next_break;
  ClewResult *aim;
  ClewResult *standing;
  gboolean is_stepping; /* the statement that is being run is a step */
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
set_state (ClewLive *live, ClewJobState state, char *status)
{
  live->state = state;
  g_free (live->status);
  live->status = status;
  g_signal_emit_by_name (live->document, "job-changed");
}

static void
forget_values (ClewLive *live)
{
  for (guint i = 0; i < live->variables->len; i++)
    g_clear_pointer (&((ClewVariable *) live->variables->pdata[i])->values, g_ptr_array_unref);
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
take_values (ClewLive *live, const ClewJobNews *news)
{
  for (guint i = 0; i < live->variables->len && live->state == CLEW_JOB_STOPPED; i++)
    {
      ClewVariable *variable = live->variables->pdata[i];

      if (variable->values == NULL && g_str_equal (variable->expression, news->expression))
        variable->values = g_ptr_array_ref (news->values);
    }
  g_signal_emit_by_name (live->document, "job-changed");
}

/* With no @stop, the ranks stand where they stood. */
static void
take_stop (ClewLive *live, ClewStop *stop)
{
  if (stop != NULL)
    {
      g_clear_pointer (&live->standing, clew_result_unref);
      live->standing = g_steal_pointer (&live->aim);
      if (live->next_break < live->breaks->len
          && live->breaks->pdata[live->next_break] == live->standing)
        live->next_break++;
      clew_document_show_stop (live->document, stop);
    }
  if (live->standing == NULL)
    return;
  for (guint i = 0; i < live->variables->len; i++)
    clew_runner_read (live->runner, ((ClewVariable *) live->variables->pdata[i])->expression);
  set_state (live, CLEW_JOB_STOPPED, name_break (live->standing, TRUE));
}

static void
take_end (ClewLive *live, int status, gboolean has_problem)
{
  g_autofree char *recording = g_steal_pointer (&live->recording);

  g_clear_pointer (&live->runner, clew_runner_free);
  g_clear_pointer (&live->standing, clew_result_unref);
  forget_values (live);
  set_state (live, CLEW_JOB_ENDED,
             live->state == CLEW_JOB_ENDING ? g_strdup (_ ("The job was terminated"))
             : status < 0                   ? g_strdup (_ ("The job did not start"))
                          : g_strdup_printf (_ ("The job ended with status %d"), status));
  if (recording != NULL && !has_problem)
    g_signal_emit_by_name (live->document, "recorded", recording);
}

static void
on_told (gpointer data, const ClewJobNews *news)
{
  ClewLive *live = data;

  if (news->state == CLEW_JOB_ENDED)
    take_end (live, news->status, news->problem != NULL);
  else if (news->expression != NULL)
    take_values (live, news);
  else if (live->state != CLEW_JOB_ENDING)
    take_stop (live, news->stop);
  if (news->problem != NULL)
    g_signal_emit_by_name (live->document, "failed", news->problem);
}

static void
on_printed (gpointer live, const char *text)
{
  g_signal_emit_by_name (((ClewLive *) live)->document, "printed", text);
}

/* Orders */

static gboolean
start (ClewLive *live, ClewJobRequest *request, ClewTrace *trace, ClewStop *stop)
{
  g_autoptr (GError) error = NULL;

  clew_document_dismiss_failure (live->document);
  live->runner = clew_runner_new (request, trace, stop,
                                  &(ClewJobListener){ on_told, on_printed, live }, &error);
  g_signal_emit_by_name (live->document, "printed", NULL);
  return !clew_document_report (live->document, error);
}

/* Returns: (transfer none) (nullable): the next breakpoint. */
static ClewStop *
take_aim (ClewLive *live)
{
  g_clear_pointer (&live->aim, clew_result_unref);
  if (live->next_break < live->breaks->len)
    live->aim = clew_result_ref (live->breaks->pdata[live->next_break]);
  return live->aim != NULL ? live->aim->stop : NULL;
}

static void
announce_departure (ClewLive *live)
{
  forget_values (live);
  set_state (live, CLEW_JOB_REPLAYING,
             live->aim != NULL ? name_break (live->aim, FALSE)
                               : g_strdup (_ ("Replaying to the end…")));
}

static void
go (ClewLive *live, ClewTourRestart restart)
{
  clew_document_dismiss_failure (live->document);
  clew_runner_go (live->runner, take_aim (live), restart);
  announce_departure (live);
}

void
clew_live_record (ClewLive *live, ClewJobRequest *request)
{
  g_autofree char *recording = g_canonicalize_filename (request->recording, request->directory);

  if (!start (live, request, NULL, NULL))
    return;
  live->recording = g_steal_pointer (&recording);
  set_state (live, CLEW_JOB_RECORDING, g_strdup (_ ("Recording…")));
}

void
clew_live_replay (ClewLive *live, ClewJobRequest *request)
{
  live->next_break = 0;
  if (start (live, request, clew_document_get_trace (live->document), take_aim (live)))
    announce_departure (live);
}

void
clew_live_restart (ClewLive *live)
{
  live->next_break = 0;
  go (live, CLEW_RESTART_ALWAYS);
}

void
clew_live_continue (ClewLive *live)
{
  go (live, CLEW_RESTART_IF_EARLIER);
}

void
clew_live_step (ClewLive *live)
{
  g_autofree char *statements = clew_result_write_step (live->standing);

  live->is_stepping = statements != NULL;
  if (statements != NULL)
    clew_document_run (live->document, statements);
  else
    g_signal_emit_by_name (live->document, "failed", _ ("There is no node after this one."));
}

void
clew_live_terminate (ClewLive *live)
{
  clew_runner_terminate (live->runner);
  set_state (live, CLEW_JOB_ENDING, g_strdup (_ ("Terminating…")));
}

void
clew_live_add_variable (ClewLive *live, const char *expression)
{
  ClewVariable *variable = g_new0 (ClewVariable, 1);

  variable->expression = g_strdup (expression);
  g_ptr_array_add (live->variables, variable);
  if (live->state == CLEW_JOB_STOPPED)
    clew_runner_read (live->runner, expression);
  g_signal_emit_by_name (live->document, "job-changed");
}

void
clew_live_remove_variable (ClewLive *live, guint index)
{
  g_ptr_array_remove_index (live->variables, index);
  g_signal_emit_by_name (live->document, "job-changed");
}

/* The document's signals */

/* A model may have several breakpoints. Someone who clicks through the tree means the latest. */
static void
on_ran (ClewLive *live, const ClewRun *run)
{
  g_autoptr (GPtrArray) breaks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  gboolean steps = live->is_stepping && live->state == CLEW_JOB_STOPPED;

  for (guint i = 0; run->stands && i < run->results->len; i++)
    if (((ClewResult *) run->results->pdata[i])->kind == CLEW_RESULT_BREAK)
      g_ptr_array_add (breaks, clew_result_ref (run->results->pdata[i]));
  live->is_stepping &= run->stands && breaks->len == 0 && !run->is_model;
  if (!run->stands || (breaks->len == 0 && !run->is_model))
    return;
  g_ptr_array_unref (live->breaks);
  live->breaks = g_steal_pointer (&breaks);
  live->next_break = 0;
  if (steps && !run->is_model)
    go (live, CLEW_RESTART_IF_NEEDED);
}

static void
on_trace_changed (ClewLive *live)
{
  g_ptr_array_set_size (live->breaks, 0);
  if (live->state == CLEW_JOB_REPLAYING || live->state == CLEW_JOB_STOPPED)
    clew_live_terminate (live);
}

ClewLive *
clew_live_new (ClewDocument *document)
{
  ClewLive *live = g_new0 (ClewLive, 1);

  live->document = document;
  live->variables = g_ptr_array_new_with_free_func (free_variable);
  live->breaks = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  g_signal_connect_swapped (document, "ran", G_CALLBACK (on_ran), live);
  g_signal_connect_swapped (document, "trace-changed", G_CALLBACK (on_trace_changed), live);
  return live;
}

void
clew_live_free (ClewLive *live)
{
  g_signal_handlers_disconnect_by_data (live->document, live);
  g_clear_pointer (&live->runner, clew_runner_free);
  g_clear_pointer (&live->aim, clew_result_unref);
  g_clear_pointer (&live->standing, clew_result_unref);
  g_ptr_array_unref (live->breaks);
  g_ptr_array_unref (live->variables);
  g_free (live->recording);
  g_free (live->status);
  g_free (live);
}

ClewJobState
clew_live_get_state (const ClewLive *live)
{
  return live->state;
}

const char *
clew_live_get_status (const ClewLive *live)
{
  return live->status != NULL ? live->status : "";
}

const GPtrArray *
clew_live_get_variables (const ClewLive *live)
{
  return live->variables;
}
