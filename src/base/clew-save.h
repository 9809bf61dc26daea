/* Writing a file so that nobody sees half of it, and a failure leaves the old one. */
#pragma once

#include "clew-base.h"

/* Replaces the file atomically. A link stays a link, and the file keeps its permissions. A device
 * or a pipe, such as /dev/stdout, is written to. @error names the file. */
gboolean clew_save_bytes (const char *path, gconstpointer bytes, gsize size, GError **error);

/* For a writer that renames a draft of its own: finds the file that @path leads to, and fails with
 * the bare cause unless that is absent, or regular and writable.
 * Returns: (transfer full): the path to rename the draft to. */
char *clew_save_find_target (const char *path, GError **error);

/* Gives @draft the permissions of @target, if there is one. */
void clew_save_keep_mode (const char *draft, const char *target);
