/* Text files, however people saved them. */
#pragma once

#include "clew-base.h"

/* Returns: (nullable): the encoding, if @text begins as UTF-16 does, with or without a byte order
 * mark. */
const char *clew_text_wide_encoding (const char *text, gsize length);

/* Returns: (transfer full): a file's bytes as UTF-8 with plain newlines. It takes a byte order
 * mark, UTF-16, CRLF and Latin-1, and refuses what is not text, naming @name. */
char *clew_text_decode (const char *name, const char *bytes, gsize length, GError **error);

/* Returns: (transfer full): the decoded text of the file, or of standard input for "-". */
char *clew_text_load (const char *path, GError **error);
