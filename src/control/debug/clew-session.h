/* Debugging one running job: what the prompt and the window share.
 *
 * One thread at a time may use a session, and every function may block. Sets of ranks are arrays
 * of guint32, ascending; NULL stands for all that are alive. */
#pragma once

#include "clew-jobs.h"
#include "clew-trace.h"
#include "clew-value-groups.h"

typedef struct _ClewSession ClewSession;

/* Ranks that are held count as stopped, at the event HOLD.
 * Returns: (transfer full) (nullable): see clew_jobs_attach. */
ClewSession *clew_session_attach (const ClewAttachOptions *options, GCancellable *cancellable,
                                  GError **error);

/* Detaches: the handlers go, and stopped threads run on. */
void clew_session_free (ClewSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewSession, clew_session_free)

/* Returns: (transfer none) */
clew_client *clew_session_get_client (ClewSession *session);

/* Returns: (transfer full): the ranks that were reached, and have not been seen to end. */
GArray *clew_session_list_ranks (ClewSession *session);

/* See clew_client_install. */
typedef struct
{
  const char *event;
  const char *line; /* nullable */
  gboolean has_thread;
  guint32 thread;
  gboolean ignores_nested;
} ClewHandlerOptions;

/* It is installed in all of @ranks or in none. Returns: the handler's number, from 1; or 0. */
guint clew_session_install (ClewSession *session, const GArray *ranks,
                            const ClewHandlerOptions *options, GCancellable *cancellable,
                            GError **error);
gboolean clew_session_uninstall (ClewSession *session, guint handler, GCancellable *cancellable,
                                 GError **error);

/* Installs a handler for a replay's breakpoints, which cannot be uninstalled. */
gboolean clew_session_hear_breakpoints (ClewSession *session, GCancellable *cancellable,
                                        GError **error);

/* Stops the threads of a replay wherever they are, and waits for that. A thread that blocks every
 * signal runs on. */
gboolean clew_session_pause (ClewSession *session, GCancellable *cancellable, GError **error);

/* Lets go of the threads whose stops clew_session_wait or clew_session_where has told of. */
gboolean clew_session_continue (ClewSession *session, GCancellable *cancellable, GError **error);

typedef enum
{
  CLEW_SESSION_RUNNING, /* nothing new has stopped in that time, or the wait was cancelled */
  CLEW_SESSION_STOPPED,
  CLEW_SESSION_ENDED,
} ClewSessionState;

/* Waits for a new stop for @seconds, or without limit if that is negative. It then gives the other
 * ranks with the same handler a moment to stop too; at a BREAKPOINT, it waits for them all. */
ClewSessionState clew_session_wait (ClewSession *session, double seconds,
                                    GCancellable *cancellable);

/* Kills the ranks, and waits until they are gone. */
gboolean clew_session_terminate (ClewSession *session, GCancellable *cancellable, GError **error);

typedef enum
{
  CLEW_POSITION_STOPPED,
  CLEW_POSITION_DYING,
  CLEW_POSITION_PAUSED, /* inside the call that it names, if any */
  CLEW_POSITION_INSIDE, /* MPI */
  CLEW_POSITION_COMPUTING,
  CLEW_POSITION_SILENT, /* its agent does not answer, or was never reached */
  CLEW_POSITION_ENDED,
} ClewPositionKind;

/* Where a thread is. */
typedef struct
{
  ClewPositionKind kind;
  guint32 rank;
  guint32 thread;
  const char *name; /* interned, nullable; of the event or the MPI call */
  ClewSite site;    /* in the user's own code, as far as that is known */
  guint handler;    /* this and the rest are as in clew_stop, and only for a stop */
  int peer;
  int tag;
  guint64 buffer;
  guint64 length;
  guint64 number;
  const char *cause; /* interned, nullable; of a death: "SIGSEGV", "MPI_ERR_TAG" */
} ClewPosition;

/* Both return: (transfer full) (element-type ClewPosition), by rank and thread: the stops that have
 * been told of; and every thread of every rank. */
GArray *clew_session_list_stops (ClewSession *session);
GArray *clew_session_where (ClewSession *session, GCancellable *cancellable);

/* The functions below work in each rank's dying or first stopped thread, or else in its first, and
 * there in the user's own frame. All return: (transfer full) (element-type ClewValueGroup): the
 * answers, by their lowest ranks. After a cancellation, the ranks that were left have an error. */

GPtrArray *clew_session_read (ClewSession *session, const GArray *ranks, const char *expression,
                              GCancellable *cancellable);

/* Its answers are the variable's new values. */
GPtrArray *clew_session_write (ClewSession *session, const GArray *ranks, const char *variable,
                               const char *value, GCancellable *cancellable);

/* @call is "FUNCTION(ARGUMENTS)". The ranks must be stopped. */
GPtrArray *clew_session_call (ClewSession *session, const GArray *ranks, const char *call,
                              GCancellable *cancellable);

/* Its answers have a line for each frame. */
GPtrArray *clew_session_backtrace (ClewSession *session, const GArray *ranks,
                                   GCancellable *cancellable);

/* Every argument and local variable. The groups of one variable stand together. */
GPtrArray *clew_session_read_locals (ClewSession *session, const GArray *ranks,
                                     GCancellable *cancellable);

/* Hands @rank to a gdb on this process's own terminal, and returns when that ends. */
gboolean clew_session_run_gdb (ClewSession *session, guint32 rank, GError **error);
