/* Tells whether a source file is still the one that a trace's line numbers refer to. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_SOURCE_FITS,    /* or nothing says that it does not */
  CLEW_SOURCE_CHANGED, /* it differs from the file of the run */
  CLEW_SOURCE_NEWER,   /* it may have been edited after the build, or while the job ran */
} ClewSourceFit;

/* Returns: (transfer full) (nullable): the regular file at @path, if its size suits a source. */
GBytes *clew_source_load (const char *path);

/* Returns: the checksum of @contents, interned. */
const char *clew_source_checksum (GBytes *contents);

/* Returns: whether the file at @path was modified after @module, the binary that has its code. */
gboolean clew_source_is_newer (const char *path, const char *module);

/* Returns: (transfer none) (nullable): the one of @source_files for the interned @file. */
const ClewSourceFile *clew_source_files_find (const GArray *source_files, const char *file);

/* Compares the file at @path with @source. One that cannot be read is not said to differ. */
ClewSourceFit clew_source_file_compare (const ClewSourceFile *source, const char *path);

/* Returns: (transfer full): a sentence on the file at @path, which does not fit. */
char *clew_source_fit_describe (ClewSourceFit fit, const char *path);
