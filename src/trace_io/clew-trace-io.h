/* Opening and saving traces of any format. */
#pragma once

#include "clew-trace.h"

/* Reads the file or folder at @path, whose format is told by its content. Any thread may call it.
 * Returns: (transfer full): the trace, or NULL with an @error that names the file. */
ClewTrace *clew_trace_open (const char *path, GCancellable *cancellable, GError **error);

/* Returns: whether @path is, by its name, one of the files in a recording's folder. */
gboolean clew_is_part_of_recording (const char *path);

/* Writes @trace in the format that @path's suffix gives, .xml or .otf2. What was there is replaced
 * only once all is written. */
gboolean clew_trace_save (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                          GError **error);

/* Finds, before any long work, what clew_trace_save would have against the name @path. */
gboolean clew_trace_can_save (const char *path, GError **error);
