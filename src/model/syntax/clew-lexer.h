/* Splits a script into tokens. */
#pragma once

#include "clew-diagnostic.h"

typedef enum
{
  CLEW_TOKEN_END,
  CLEW_TOKEN_NAME,
  CLEW_TOKEN_KEYWORD,
  CLEW_TOKEN_SYMBOL,
  CLEW_TOKEN_LITERAL,
} ClewTokenKind;

typedef struct
{
  ClewTokenKind kind;
  ClewTextSpan span;
  const char *text; /* interned; NULL for a literal and the end */
  ClewScalar value; /* of a literal */
} ClewToken;

/* The reserved words, ended by NULL. No word is ever added. */
extern const char *const clew_keywords[];

/* Returns: (transfer full) (element-type ClewToken) (nullable): the last is CLEW_TOKEN_END. */
GArray *clew_tokenize (const ClewSource *source, ClewFault *fault);

/* Returns: whether @text is one word, as a name must be. */
gboolean clew_is_word (const char *text);

/* Returns: (transfer full) (nullable): a model's @bytes as valid UTF-8. Other bytes become U+FFFD
 * in a comment. Anywhere else they would change the model's meaning, and are an error. */
char *clew_model_to_utf8 (const char *name, const char *bytes, GError **error);

/* The same for a file, or for standard input if @path is "-". */
char *clew_model_load (const char *path, GError **error);
