/* Opening and saving traces of any format. */
#pragma once

#include "clew-trace.h"

/* Reads the file or folder @given, whose format is told by its content. Any thread may call it.
 * Returns: (transfer full): the trace, or NULL with an @error that names the file. */
ClewTrace *clew_trace_open (const char *given, GCancellable *cancellable, GError **error);

/* Any file of a recording stands for the whole, since file managers and shells pick files.
 * Returns: (transfer full): the recording's folder if @path is such a file, and else @path. */
char *clew_trace_locate (const char *path);

/* Writes @trace in the format that @path's suffix gives, .xml or .otf2. What was there is replaced
 * only once all is written. */
gboolean clew_trace_save (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                          GError **error);

/* Finds, before any long work, what clew_trace_save would have against the name @path. */
gboolean clew_trace_can_save (const char *path, GError **error);
