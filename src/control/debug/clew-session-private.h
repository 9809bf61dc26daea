/* What the files of a session share. */
#pragma once

#include "clew-program.h"
#include "clew-session.h"

typedef struct
{
  ClewPosition position; /* with no site yet */
  GArray *frames;        /* guint64 */
  gboolean is_told;
} ClewSessionStop;

struct _ClewSession
{
  clew_client *client;
  GPtrArray *handlers; /* by number: the ranks that have it, or NULL. 0 is the session's own */
  GArray *stops;       /* ClewSessionStop, by rank and thread */
  ClewBuilds *builds;
  GHashTable *programs;  /* a rank to its ClewProgram, until it runs again */
  GHashTable *debuggers; /* a route to its ClewGdb */
};

/* Returns: (transfer full): @ranks, or those that are alive if it is NULL. */
GArray *clew_session_choose_ranks (ClewSession *session, const GArray *ranks);

/* Takes in the stops that have come, without waiting. */
void clew_session_catch_up (ClewSession *session);

/* Returns: (transfer none) (nullable): the stop of @thread, which may be CLEW_ANY_THREAD. */
ClewSessionStop *clew_session_find_stop (const ClewSession *session, guint32 rank, int thread);

/* Returns: (transfer none) (nullable): the stop of @rank's dying thread, or else its first. */
ClewSessionStop *clew_session_choose_stop (const ClewSession *session, guint32 rank);

/* Returns: (transfer none) (nullable) */
const ClewProgram *clew_session_get_program (ClewSession *session, guint32 rank, GError **error);

/* Returns: (transfer full) (element-type clew_thread_info) (nullable): by number, with interned
 * calls. */
GArray *clew_session_list_threads (ClewSession *session, guint32 rank, GError **error);

/* Returns: (transfer full) (element-type guint64): the return addresses of the call that @thread is
 * inside: its .caller, and as many beyond that as the rank knows. */
GArray *clew_session_list_callers (ClewSession *session, guint32 rank,
                                   const clew_thread_info *thread);
