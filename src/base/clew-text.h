/* Reading small text files. They are in UTF-8, which whatever parses them checks. */
#pragma once

#include "clew-base.h"

/* Returns: (transfer full) (nullable): @bytes as a string, with no byte order mark. A zero byte is
 * an error, which names @name. */
char *clew_text_from_bytes (const char *name, const GString *bytes, GError **error);

/* The same for a file, or for standard input if @path is "-". */
char *clew_text_load (const char *path, GError **error);
