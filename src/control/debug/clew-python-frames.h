/* The Python frames of a thread in a running rank, and questions to one of them. */
#pragma once

#include "clew-program.h"
#include "clew-protocol.h"

typedef struct
{
  clew_client *client;
  guint32 rank;
  guint32 thread;
  GArray *frames;      /* ClewSite, the innermost first; empty for a thread with no Python */
  const ClewSite *own; /* nullable; the user's own frame, if that is one of these */
  guint64 interpreter_start;
  guint64 interpreter_end;
} ClewPythonFrames;

/* Returns: (transfer full) (element-type ClewSite): the frames that are the items of @list. */
GArray *clew_python_frames_decode (ClewMessage list);

/* @native are the return addresses of the thread's innermost frames in @program, as far as they are
 * known. A frame of the user's among those that Python has called comes before any of Python's.
 * Returns: (transfer full): the frames as they are now. A rank that does not answer has none. */
ClewPythonFrames *clew_python_frames_new (clew_client *client, guint32 rank, guint32 thread,
                                          const ClewProgram *program, const guint64 *native,
                                          guint n_native);
void clew_python_frames_free (ClewPythonFrames *python);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewPythonFrames, clew_python_frames_free)

/* Returns: whether Python's frames take the place of the one at @address, and of all beyond it. */
gboolean clew_python_frames_replace (const ClewPythonFrames *python, guint64 address);

gboolean clew_python_frames_equal (const ClewPythonFrames *a, const ClewPythonFrames *b);

/* Asks in .own, which must be there. @subject and @value are Python expressions, or empty where
 * @operation needs none. Returns: (transfer full) (nullable): the texts of the answer. */
GStrv clew_python_frames_ask (const ClewPythonFrames *python, ClewPythonOperation operation,
                              const char *subject, const char *value, GError **error);
