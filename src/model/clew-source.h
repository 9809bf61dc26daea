/* A script's text, and messages that point into it. */
#pragma once

#include "clew-base.h"

/* Returns: (transfer full): a script file's bytes as UTF-8 with plain newlines. It takes a byte
 * order mark, UTF-16, CRLF and Latin-1, and refuses what is not text, naming @name. */
char *clew_source_decode (const char *name, const char *bytes, gsize length, GError **error);

/* Returns: (transfer full): the decoded text of the file, or of standard input for "-". */
char *clew_source_load (const char *path, GError **error);

typedef struct
{
  gboolean is_error; /* or a warning */
  char *source;      /* the script's name */
  guint line;        /* from 1 */
  guint column;      /* from 1, in characters */
  guint length;      /* in characters, within the line; at least 1 */
  char *cause;       /* one sentence, with any suggestion */
  char *text;        /* "source:line:column: cause", then the line with a caret under the place */
} ClewDiagnostic;
