/* The copies of source files that `clew record --sources` keeps in a recording. */
#pragma once

#include "clew-recording.h"

/* Copies each source file of the recording at @path that has no copy yet, and still has its
 * checksum. @outline has the files. Only the owner may read the copies.
 * Returns: FALSE with an @error on the first file that is left without one. */
gboolean clew_source_copies_make (const char *path, const ClewTrace *outline, GError **error);

/* Removes the copies that @outline has no use for, or with NULL all of them. */
void clew_source_copies_prune (const char *path, const ClewTrace *outline);

/* Returns: (transfer full) (nullable): the path of the copy of @source, if one can be read. */
char *clew_source_copies_find (const char *path, const ClewSourceFile *source);
