/* One look into one rank: through its agent where that will do, and else through gdb. */
#pragma once

#include "clew-datum.h"
#include "clew-gdb.h"
#include "clew-python-frames.h"
#include "clew-session-private.h"

typedef struct
{
  ClewSession *session;
  GCancellable *cancellable;
  ClewMemory memory;
  clew_thread_info thread;  /* its .caller is that of its stop, if it has one */
  ClewPythonFrames *python; /* if its .own is there, expressions are Python's */
  gboolean is_stopped;
  gboolean needs_all_frames; /* libc's inlined ones too, to count as the user's own gdb will */

  /* While gdb is attached, which halts the agent too: */
  ClewGdb *gdb;
  ClewMi *stack;
  guint64 gdb_thread;
  guint thread_position; /* what a new gdb would call it */
  guint first_level;     /* the frames before it are MPI's and Clew's */
  guint own_level;
} ClewInspection;

/* Chooses the thread and the frame. Call clew_inspection_clear afterwards. */
gboolean clew_inspection_start (ClewInspection *inspection, ClewSession *session, guint32 rank,
                                GCancellable *cancellable, GError **error);

void clew_inspection_clear (ClewInspection *inspection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewInspection, clew_inspection_clear)

/* All return: (transfer full) (nullable): a value as text. */
char *clew_inspection_read (ClewInspection *inspection, const char *expression, GError **error);
char *clew_inspection_write (ClewInspection *inspection, const char *variable, const char *value,
                             GError **error);
char *clew_inspection_call (ClewInspection *inspection, const char *call, GError **error);
char *clew_inspection_backtrace (ClewInspection *inspection, GError **error);

/* Returns: (transfer full) (nullable): each variable's name and then its value, the innermost
 * first. */
GStrv clew_inspection_list_locals (ClewInspection *inspection, GError **error);

gboolean clew_inspection_run_gdb (ClewInspection *inspection, GError **error);
