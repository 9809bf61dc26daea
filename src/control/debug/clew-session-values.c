/* Asking one thing of many ranks. */
#include "clew-inspection.h"

typedef struct
{
  const char *subject;
  const char *value;
  GPtrArray *groups;
} Question;

/* Returns: (transfer full) (nullable): the answer, unless it has added its own to the groups. */
typedef char *(*Asker) (ClewInspection *inspection, const Question *question, GError **error);

static GPtrArray *
ask_ranks (ClewSession *session, const GArray *ranks, Asker ask, Question question,
           GCancellable *cancellable)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);
  g_autoptr (GArray) chosen = clew_session_choose_ranks (session, ranks);

  question.groups = clew_value_groups_new ();
  for (guint i = 0; i < chosen->len; i++)
    {
      g_auto (ClewInspection) inspection = { 0 };
      g_autoptr (GError) error = NULL;
      g_autofree char *answer = NULL;
      guint32 rank = CLEW_INDEX (chosen, i);

      if (!g_cancellable_set_error_if_cancelled (cancellable, &error)
          && clew_inspection_start (&inspection, session, rank, cancellable, &error))
        answer = ask (&inspection, &question, &error);
      if (answer != NULL || error != NULL)
        clew_value_groups_add (question.groups, rank, NULL,
                               answer != NULL ? answer : error->message, answer == NULL);
    }
  return question.groups;
}

static char *
ask_read (ClewInspection *inspection, const Question *question, GError **error)
{
  return clew_inspection_read (inspection, question->subject, error);
}

GPtrArray *
clew_session_read (ClewSession *session, const GArray *ranks, const char *expression,
                   GCancellable *cancellable)
{
  return ask_ranks (session, ranks, ask_read, (Question){ expression }, cancellable);
}

static char *
ask_write (ClewInspection *inspection, const Question *question, GError **error)
{
  return clew_inspection_write (inspection, question->subject, question->value, error);
}

GPtrArray *
clew_session_write (ClewSession *session, const GArray *ranks, const char *variable,
                    const char *value, GCancellable *cancellable)
{
  return ask_ranks (session, ranks, ask_write, (Question){ variable, value }, cancellable);
}

static char *
ask_call (ClewInspection *inspection, const Question *question, GError **error)
{
  return clew_inspection_call (inspection, question->subject, error);
}

GPtrArray *
clew_session_call (ClewSession *session, const GArray *ranks, const char *call,
                   GCancellable *cancellable)
{
  return ask_ranks (session, ranks, ask_call, (Question){ call }, cancellable);
}

static char *
ask_backtrace (ClewInspection *inspection, const Question *question, GError **error)
{
  return clew_inspection_backtrace (inspection, error);
}

GPtrArray *
clew_session_backtrace (ClewSession *session, const GArray *ranks, GCancellable *cancellable)
{
  return ask_ranks (session, ranks, ask_backtrace, (Question){ 0 }, cancellable);
}

static char *
ask_locals (ClewInspection *inspection, const Question *question, GError **error)
{
  g_auto (GStrv) texts = clew_inspection_list_locals (inspection, error);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  /* The innermost of one name hides the others. */
  for (char **pair = texts; texts != NULL && pair[0] != NULL && pair[1] != NULL; pair += 2)
    if (g_hash_table_add (seen, pair[0]))
      clew_value_groups_add (question->groups, inspection->memory.rank, pair[0], pair[1], FALSE);
  return NULL;
}

GPtrArray *
clew_session_read_locals (ClewSession *session, const GArray *ranks, GCancellable *cancellable)
{
  return ask_ranks (session, ranks, ask_locals, (Question){ 0 }, cancellable);
}

gboolean
clew_session_run_gdb (ClewSession *session, guint32 rank, GError **error)
{
  g_auto (ClewInspection) inspection = { 0 };

  return clew_inspection_start (&inspection, session, rank, NULL, error)
         && clew_inspection_run_gdb (&inspection, error);
}
