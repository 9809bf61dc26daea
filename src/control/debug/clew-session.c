/* A session's life, its handlers and its stops. */
#include "clew-client-internal.h"
#include "clew-session-private.h"

/* Milliseconds to wait for more ranks to stop after the first: at an ordinary event, and at a
 * breakpoint, where all must stop. */
#define SETTLING 500
#define GATHERING 60000

/* Milliseconds after which a thread that has not paused is taken to block the signal. */
#define PAUSING 5000

static void
clear_stop (gpointer stop)
{
  g_array_unref (((ClewSessionStop *) stop)->frames);
}

static void
free_ranks (gpointer ranks)
{
  if (ranks != NULL)
    g_array_unref (ranks);
}

void
clew_session_free (ClewSession *session)
{
  g_clear_pointer (&session->debuggers, g_hash_table_unref);
  clew_client_free (session->client);
  g_ptr_array_unref (session->handlers);
  g_array_unref (session->stops);
  g_hash_table_unref (session->programs);
  clew_builds_free (session->builds);
  g_free (session);
}

clew_client *
clew_session_get_client (ClewSession *session)
{
  return session->client;
}

GArray *
clew_session_list_ranks (ClewSession *session)
{
  GArray *ranks = clew_indices_new ();

  for (int rank = 0; rank < clew_client_count_ranks (session->client); rank++)
    if (clew_client_is_alive (session->client, rank))
      clew_indices_add (ranks, rank);
  return ranks;
}

GArray *
clew_session_choose_ranks (ClewSession *session, const GArray *ranks)
{
  return ranks != NULL ? g_array_copy ((GArray *) ranks) : clew_session_list_ranks (session);
}

static ClewSessionStop *
stop_at (const ClewSession *session, guint index)
{
  return &g_array_index (session->stops, ClewSessionStop, index);
}

/* Returns: the index of the first stop that is not before that of @thread in @rank. */
static guint
place_of (const ClewSession *session, guint32 rank, guint32 thread)
{
  guint low = 0;

  for (guint high = session->stops->len; low < high;)
    {
      guint middle = (low + high) / 2;
      const ClewPosition *there = &stop_at (session, middle)->position;

      if (there->rank < rank || (there->rank == rank && there->thread < thread))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

ClewSessionStop *
clew_session_find_stop (const ClewSession *session, guint32 rank, int thread)
{
  guint index = place_of (session, rank, MAX (thread, 0));
  ClewSessionStop *stop = index < session->stops->len ? stop_at (session, index) : NULL;

  return stop != NULL && stop->position.rank == rank
                 && (thread == CLEW_ANY_THREAD || stop->position.thread == (guint32) thread)
             ? stop
             : NULL;
}

ClewSessionStop *
clew_session_choose_stop (const ClewSession *session, guint32 rank)
{
  for (guint i = place_of (session, rank, 0);
       i < session->stops->len && stop_at (session, i)->position.rank == rank; i++)
    if (stop_at (session, i)->position.kind == CLEW_POSITION_DYING)
      return stop_at (session, i);
  return clew_session_find_stop (session, rank, CLEW_ANY_THREAD);
}

static ClewPositionKind
find_kind (const char *event)
{
  if (g_str_has_prefix (event, "DEATH"))
    return CLEW_POSITION_DYING;
  return g_str_equal (event, "PAUSE") ? CLEW_POSITION_PAUSED : CLEW_POSITION_STOPPED;
}

/* If several handlers catch one event, the stop is reported for the first. */
static void
keep_stop (ClewSession *session, const clew_stop *news)
{
  ClewSessionStop stop = { {
      find_kind (news->event),
      news->rank,
      news->thread,
      clew_intern (news->event),
      .handler = news->id,
      .peer = news->peer,
      .tag = news->tag,
      .buffer = news->buffer,
      .length = news->length,
      .number = news->number,
  } };

  if (clew_session_find_stop (session, news->rank, news->thread) != NULL)
    return;
  stop.frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_array_append_vals (stop.frames, news->frames, news->n_frames);
  g_array_insert_val (session->stops, place_of (session, news->rank, news->thread), stop);
  g_hash_table_remove (session->programs, GUINT_TO_POINTER (news->rank));
}

static clew_client_status
take_stop (ClewSession *session, int timeout)
{
  const clew_stop *news;
  clew_client_status status = clew_client_wait (session->client, timeout, &news);

  if (status == CLEW_CLIENT_OK)
    keep_stop (session, news);
  return status;
}

void
clew_session_catch_up (ClewSession *session)
{
  while (take_stop (session, 0) == CLEW_CLIENT_OK)
    continue;
  for (guint i = session->stops->len; i-- > 0;)
    if (!clew_client_is_alive (session->client, stop_at (session, i)->position.rank))
      g_array_remove_index (session->stops, i);
}

static void
remove_handler (ClewSession *session, const GArray *ranks, guint handler)
{
  for (guint i = 0; i < ranks->len; i++)
    clew_client_uninstall (session->client, CLEW_INDEX (ranks, i), handler);
}

guint
clew_session_install (ClewSession *session, const GArray *ranks, const ClewHandlerOptions *options,
                      GCancellable *cancellable, GError **error)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);
  g_autoptr (GArray) chosen = clew_session_choose_ranks (session, ranks);
  guint handler = session->handlers->len;

  for (guint i = 0; i < chosen->len; i++)
    {
      clew_client_status status = clew_client_install (
          session->client, CLEW_INDEX (chosen, i),
          options->has_thread ? (int) options->thread : CLEW_ANY_THREAD, options->event, handler,
          options->line, options->ignores_nested ? CLEW_IGNORE_NESTED : 0);

      if (status != CLEW_CLIENT_ENDED && !clew_status_check (status, error))
        {
          g_prefix_error (error, _ ("rank %u: "), CLEW_INDEX (chosen, i));
          remove_handler (session, g_array_set_size (chosen, i + 1), handler);
          return 0;
        }
    }
  g_ptr_array_add (session->handlers, g_steal_pointer (&chosen));
  return handler;
}

gboolean
clew_session_hear_breakpoints (ClewSession *session, GCancellable *cancellable, GError **error)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);

  for (int rank = 0; rank < clew_client_count_ranks (session->client); rank++)
    if (!clew_status_check (
            clew_client_install (session->client, rank, CLEW_ANY_THREAD, "BREAKPOINT", 0, NULL, 0),
            error))
      return FALSE;
  return TRUE;
}

static const GArray *
ranks_of (const ClewSession *session, guint handler)
{
  return handler < session->handlers->len ? session->handlers->pdata[handler] : NULL;
}

gboolean
clew_session_uninstall (ClewSession *session, guint handler, GCancellable *cancellable,
                        GError **error)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);

  if (handler == 0 || ranks_of (session, handler) == NULL)
    return clew_status_check (CLEW_CLIENT_NO_HANDLER, error);
  remove_handler (session, ranks_of (session, handler), handler);
  g_clear_pointer (&session->handlers->pdata[handler], free_ranks);
  return TRUE;
}

/* Returns: (nullable): the first stop that the caller has not been told of. */
static const ClewPosition *
find_news (const ClewSession *session)
{
  for (guint i = 0; i < session->stops->len; i++)
    if (!stop_at (session, i)->is_told)
      return &stop_at (session, i)->position;
  return NULL;
}

static gboolean
have_all_stopped (const ClewSession *session, const GArray *ranks)
{
  for (guint i = 0; ranks != NULL && i < ranks->len; i++)
    if (clew_client_is_alive (session->client, CLEW_INDEX (ranks, i))
        && clew_session_find_stop (session, CLEW_INDEX (ranks, i), CLEW_ANY_THREAD) == NULL)
      return FALSE;
  return TRUE;
}

static void
await_followers (ClewSession *session, ClewPosition first)
{
  int time_limit = g_str_equal (first.name, "BREAKPOINT") ? GATHERING : SETTLING;

  for (int waited = 0; waited < time_limit;)
    {
      clew_client_status status;

      if (g_str_equal (first.name, "HOLD")
          || have_all_stopped (session, ranks_of (session, first.handler)))
        return;
      status = take_stop (session, SETTLING);
      if (status != CLEW_CLIENT_OK && status != CLEW_CLIENT_TIMEOUT)
        return;
      waited = status == CLEW_CLIENT_OK ? 0 : waited + SETTLING;
    }
}

ClewSessionState
clew_session_wait (ClewSession *session, double seconds, GCancellable *cancellable)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);
  int timeout = seconds >= 0 ? MIN (seconds * 1000, G_MAXINT) : -1;
  clew_client_status status = CLEW_CLIENT_OK;

  clew_session_catch_up (session);
  while (find_news (session) == NULL && status == CLEW_CLIENT_OK)
    status = take_stop (session, timeout);
  if (find_news (session) == NULL)
    {
      clew_session_catch_up (session);
      return status == CLEW_CLIENT_ENDED ? CLEW_SESSION_ENDED : CLEW_SESSION_RUNNING;
    }
  await_followers (session, *find_news (session));
  clew_session_catch_up (session);
  for (guint i = 0; i < session->stops->len; i++)
    stop_at (session, i)->is_told = TRUE;
  return CLEW_SESSION_STOPPED;
}

static clew_client_status
pause_rank (ClewSession *session, guint32 rank)
{
  static const char *const events[] = { "DEATH", "PAUSE" };
  clew_client_status status =
      clew_client_ask (session->client, &(ClewMessage){ CLEW_KIND_PAUSE, rank }, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (events) && status == CLEW_CLIENT_OK; i++)
    status = clew_client_install (session->client, rank, CLEW_ANY_THREAD, events[i], 0, NULL, 0);
  return status;
}

static gboolean
has_rank_paused (ClewSession *session, guint32 rank)
{
  g_autoptr (GArray) threads = clew_session_list_threads (session, rank, NULL);

  clew_session_catch_up (session);
  for (guint i = 0; threads != NULL && i < threads->len; i++)
    if (!clew_session_find_stop (session, rank,
                                 g_array_index (threads, clew_thread_info, i).thread))
      return FALSE;
  return TRUE;
}

gboolean
clew_session_pause (ClewSession *session, GCancellable *cancellable, GError **error)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);
  g_autoptr (GArray) ranks = clew_session_list_ranks (session);
  gint64 deadline;

  for (guint i = 0; i < ranks->len; i++)
    {
      clew_client_status status = pause_rank (session, CLEW_INDEX (ranks, i));

      if (status != CLEW_CLIENT_ENDED && !clew_status_check (status, error))
        return FALSE;
    }
  deadline = clew_deadline_after (PAUSING);
  for (guint i = 0; i < ranks->len; i++)
    while (!has_rank_paused (session, CLEW_INDEX (ranks, i))
           && take_stop (session, (int) MAX (deadline - clew_deadline_after (0), 0))
                  == CLEW_CLIENT_OK)
      continue;
  for (guint i = 0; i < session->stops->len; i++)
    stop_at (session, i)->is_told = TRUE;
  return TRUE;
}

gboolean
clew_session_continue (ClewSession *session, GCancellable *cancellable, GError **error)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);

  clew_session_catch_up (session);
  g_hash_table_remove_all (session->programs);
  for (guint i = session->stops->len; i-- > 0;)
    if (stop_at (session, i)->is_told)
      {
        const ClewPosition *stop = &stop_at (session, i)->position;
        clew_client_status status =
            clew_client_continue (session->client, stop->rank, stop->thread);

        g_array_remove_index (session->stops, i);
        /* Continuing one paused thread continues all of its rank. */
        if (status != CLEW_CLIENT_ENDED && status != CLEW_CLIENT_NOT_STOPPED
            && !clew_status_check (status, error))
          return FALSE;
      }
  return TRUE;
}

gboolean
clew_session_terminate (ClewSession *session, GCancellable *cancellable, GError **error)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);

  g_array_set_size (session->stops, 0);
  return clew_status_check (clew_client_terminate (session->client), error);
}

ClewSession *
clew_session_attach (const ClewAttachOptions *options, GCancellable *cancellable, GError **error)
{
  clew_client *client = clew_jobs_attach (options, cancellable, error);
  g_autoptr (ClewSession) session = NULL;

  if (client == NULL)
    return NULL;
  session = g_new (ClewSession, 1);
  *session = (ClewSession){
    client,
    g_ptr_array_new_with_free_func (free_ranks),
    g_array_new (FALSE, FALSE, sizeof (ClewSessionStop)),
    clew_builds_new (),
    g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) clew_program_free),
  };
  g_array_set_clear_func (session->stops, clear_stop);
  clew_session_install (session, NULL, &(ClewHandlerOptions){ "HOLD" }, cancellable, error);
  if (session->handlers->len == 0)
    return NULL;
  clew_session_wait (session, 0, NULL);
  return g_steal_pointer (&session);
}
