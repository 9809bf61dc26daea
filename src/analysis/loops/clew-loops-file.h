/* Summary files: loops, stored. docs/loops.md gives the format. */
#pragma once

#include "clew-loops.h"

/* Returns: whether the file at @path is meant to be a summary, sound or not. */
gboolean clew_loops_sniff (const char *path);

/* Returns: (transfer full): the summary at @path, or NULL with an @error that names the file. */
ClewLoops *clew_loops_load (const char *path, GError **error);

/* What was at @path is replaced only once all is written. */
gboolean clew_loops_save (const ClewLoops *loops, const char *path, GError **error);

/* Returns: (transfer full): the bytes of the file. */
GBytes *clew_loops_encode (const ClewLoops *loops);

/* Returns: (transfer full): the summary, or NULL with an @error that names @name. */
ClewLoops *clew_loops_decode (GBytes *bytes, const char *name, GError **error);
