/* Source lines for return addresses, kept in a file so that they outlive the binaries. */
#pragma once

#include "clew-trace.h"

typedef struct _ClewLines ClewLines;
typedef struct _ClewModule ClewModule;

/* Starts from what the file at @path holds, if it is there and sound. */
ClewLines *clew_lines_new (const char *path);
void clew_lines_free (ClewLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewLines, clew_lines_free)

/* Returns: (transfer none): the program or library that was at @path, in the build @identity. */
ClewModule *clew_lines_get_module (ClewLines *lines, const char *path, const char *identity);

/* Returns: (transfer none) (element-type ClewSite): the place of the call that returns to
 * @address, and then of each call that it was inlined through. There is at least one. */
const GArray *clew_module_look_up (ClewModule *module, guint64 address);

/* Returns: whether the checksum of the interned @file has been kept; it then fills @source. */
gboolean clew_lines_get_source_file (const ClewLines *lines, const char *file,
                                     ClewSourceFile *source);
void clew_lines_set_source_file (ClewLines *lines, const ClewSourceFile *source);

/* Replaces the file if there is anything new, and if it can. */
void clew_lines_save (ClewLines *lines);

/* Returns: (transfer container): the paths of modules that were needed, and are gone or rebuilt. */
GPtrArray *clew_lines_list_lost (const ClewLines *lines);
