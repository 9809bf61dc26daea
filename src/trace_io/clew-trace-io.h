/* Opening traces of any format. */
#pragma once

#include "clew-trace.h"

/* Reads the file or folder at @path, whose format is told by its content. Any thread may call it.
 * Returns: (transfer full): the trace, or NULL with an @error that names the file. */
ClewTrace *clew_trace_open (const char *path, GCancellable *cancellable, GError **error);
