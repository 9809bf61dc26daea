/* Help with statements as they are typed, and so before they can be parsed. */
#pragma once

#include "clew-base.h"

/* Returns: (transfer full): the statements of @text, each ended by its semicolon. */
GStrv clew_split_statements (const char *text);

gboolean clew_lacks_last_semicolon (const char *text);

/* Returns: whether @text has a `break` at the selection. */
gboolean clew_needs_selection (const char *text);

/* Returns: (transfer none): where the name that ends @text begins. It may be empty. */
const char *clew_last_word (const char *text);

/* Completes @prefix from @words (element-type utf8) and the names that @script defines.
 * Returns: (transfer container) (element-type utf8): interned words, sorted, @prefix included if it
 * is one. */
GPtrArray *clew_complete (const char *prefix, const GPtrArray *words, const char *script);

/* Returns: (transfer full): the longest text that all of @words, at least one, begin with. */
char *clew_common_prefix (const GPtrArray *words);
