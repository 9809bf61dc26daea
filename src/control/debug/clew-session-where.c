/* Where a session's ranks are. */
#include "clew-client-internal.h"
#include "clew-python-frames.h"
#include "clew-session-private.h"
#include "clew-user-site.h"

const ClewProgram *
clew_session_get_program (ClewSession *session, guint32 rank, GError **error)
{
  ClewProgram *known = g_hash_table_lookup (session->programs, GUINT_TO_POINTER (rank));
  g_autoptr (ClewProgram) program = NULL;

  /* A running rank may load a library at any time, so its modules cannot be cached. */
  if (known != NULL && clew_session_find_stop (session, rank, CLEW_ANY_THREAD) != NULL)
    return known;
  program = clew_program_new (session->builds);
  if (!clew_status_check (
          clew_client_list_modules (session->client, rank, clew_program_add_module, program),
          error))
    return NULL;
  g_hash_table_insert (session->programs, GUINT_TO_POINTER (rank), program);
  return g_steal_pointer (&program);
}

static void
add_thread (const clew_thread_info *thread, void *threads)
{
  clew_thread_info copy = *thread;

  copy.call = clew_intern (thread->call);
  g_array_append_val (threads, copy);
}

static int
compare_threads (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const clew_thread_info *) a)->thread,
                               &((const clew_thread_info *) b)->thread);
}

GArray *
clew_session_list_threads (ClewSession *session, guint32 rank, GError **error)
{
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (clew_thread_info));

  if (!clew_status_check (clew_client_list_threads (session->client, rank, add_thread, threads),
                          error))
    return NULL;
  g_array_sort (threads, compare_threads);
  return g_steal_pointer (&threads);
}

GArray *
clew_session_list_callers (ClewSession *session, guint32 rank, const clew_thread_info *thread)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  ClewMessage list = { 0 };
  ClewMessage item;

  clew_client_ask (
      session->client,
      &(ClewMessage){ CLEW_KIND_CALLERS, rank, .words = { thread->thread, thread->caller } },
      &list);
  g_array_append_val (frames, thread->caller);
  while (clew_message_take_item (&list, &item))
    g_array_append_val (frames, item.words[0]);
  return frames;
}

static ClewSite
find_site (ClewSession *session, const ClewPosition *position, const guint64 *frames,
           guint n_frames)
{
  const ClewProgram *program =
      n_frames > 0 ? clew_session_get_program (session, position->rank, NULL) : NULL;
  g_autoptr (ClewPythonFrames) python =
      clew_python_frames_new (session->client, position->rank, position->thread, program, frames,
                              program != NULL ? n_frames : 0);
  g_autoptr (GArray) sites = NULL;
  guint n_native = 0;

  while (program != NULL && n_native < n_frames
         && !clew_python_frames_replace (python, frames[n_native]))
    n_native++;
  sites = clew_program_look_up_stack (program, frames, n_native);
  g_array_append_vals (sites, python->frames->data, python->frames->len);
  return clew_frames_get_site (sites);
}

/* Returns: (transfer none) (nullable) */
static const char *
read_cause (ClewSession *session, const ClewPosition *death)
{
  char text[256] = "";

  if (death->buffer == 0
      || clew_client_read (session->client, death->rank, death->buffer, text,
                           MIN (death->length, sizeof text - 1))
             != CLEW_CLIENT_OK)
    return NULL;
  return clew_intern (text);
}

static void
add_stop (GArray *positions, ClewSession *session, const ClewSessionStop *stop)
{
  ClewPosition position = stop->position;

  position.site =
      find_site (session, &position, (const void *) stop->frames->data, stop->frames->len);
  if (position.kind == CLEW_POSITION_DYING)
    position.cause = read_cause (session, &position);
  if (position.kind == CLEW_POSITION_PAUSED)
    position.name = NULL;
  g_array_append_val (positions, position);
}

GArray *
clew_session_list_stops (ClewSession *session)
{
  GArray *positions = g_array_new (FALSE, FALSE, sizeof (ClewPosition));

  for (guint i = 0; i < session->stops->len; i++)
    if (g_array_index (session->stops, ClewSessionStop, i).is_told)
      add_stop (positions, session, &g_array_index (session->stops, ClewSessionStop, i));
  return positions;
}

static void
add_position (GArray *positions, ClewSession *session, guint32 rank, const clew_thread_info *thread)
{
  ClewSessionStop *stop = clew_session_find_stop (session, rank, thread->thread);
  ClewPosition position = { CLEW_POSITION_COMPUTING, rank, thread->thread };

  if (stop != NULL)
    {
      stop->is_told = TRUE;
      add_stop (positions, session, stop);
      if (stop->position.kind == CLEW_POSITION_PAUSED && thread->call[0] != '\0')
        g_array_index (positions, ClewPosition, positions->len - 1).name = thread->call;
      return;
    }
  if (thread->call[0] != '\0')
    {
      g_autoptr (GArray) frames = clew_session_list_callers (session, rank, thread);

      position = (ClewPosition){ CLEW_POSITION_INSIDE, rank, thread->thread, thread->call };
      position.site = find_site (session, &position, (const void *) frames->data, frames->len);
    }
  else
    position.site = find_site (session, &position, NULL, 0);
  g_array_append_val (positions, position);
}

GArray *
clew_session_where (ClewSession *session, GCancellable *cancellable)
{
  CLEW_CANCEL_SCOPE (session->client, cancellable);
  GArray *positions = g_array_new (FALSE, FALSE, sizeof (ClewPosition));

  for (int rank = 0; rank < clew_client_count_ranks (session->client); rank++)
    {
      g_autoptr (GArray) threads = clew_session_list_threads (session, rank, NULL);
      ClewPosition position = { threads != NULL ? CLEW_POSITION_COMPUTING : CLEW_POSITION_SILENT,
                                rank };

      clew_session_catch_up (session);
      for (guint i = 0; threads != NULL && i < threads->len; i++)
        add_position (positions, session, rank, &g_array_index (threads, clew_thread_info, i));
      if (clew_client_get_rank (session->client, rank) != NULL
          && !clew_client_is_alive (session->client, rank))
        position.kind = CLEW_POSITION_ENDED;
      if (threads == NULL || threads->len == 0)
        g_array_append_val (positions, position);
    }
  return positions;
}
