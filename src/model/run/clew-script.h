/* Runs statements of the model language against a trace, and remembers their definitions.
 * One thread at a time may use a script; its results may go anywhere. */
#pragma once

#include "clew-diagnostic.h"
#include "clew-result.h"

typedef struct _ClewScript ClewScript;

ClewScript *clew_script_new (ClewTrace *trace);
void clew_script_free (ClewScript *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewScript, clew_script_free)

/* Makes every `let` of that name take another value. @assignment is "NAME=VALUE". */
gboolean clew_script_override (ClewScript *script, const char *assignment, GError **error);

/* Fails if an override has met no `let`. */
gboolean clew_script_check_overrides (ClewScript *script, GError **error);

/* Runs @text, which is UTF-8, after all that was run before. A syntax error runs nothing; after
 * any other error, the earlier statements stand. A failed match or assertion is no error. On
 * CLEW_ERROR_MODEL, @error has the text of the last diagnostic. */
gboolean clew_script_run (ClewScript *script, const char *source_name, const char *text,
                          GCancellable *cancellable, GError **error);

/* Returns: (transfer none): the trace, whose tags take their names at the first `match`. */
ClewTrace *clew_script_get_trace (ClewScript *script);

/* Returns: (transfer none) (element-type ClewResult): all results so far, in order. */
GPtrArray *clew_script_get_results (ClewScript *script);

/* Returns: (transfer none) (element-type ClewDiagnostic): all warnings and errors so far. */
GPtrArray *clew_script_get_diagnostics (ClewScript *script);

/* Selects by mouse: `select` then means this node of @match, which is one of the script's. */
void clew_script_select (ClewScript *script, ClewMatch *match, guint32 node);

/* Returns: (transfer full): the values that `print @expression` would give on the nodes of @match
 * named @node_name. It leaves no result and no diagnostic. */
ClewColumn *clew_script_evaluate (ClewScript *script, ClewMatch *match, const char *node_name,
                                  const char *expression, GError **error);

typedef enum
{
  CLEW_WORDS_KEYWORDS = 1 << 0,
  CLEW_WORDS_FUNCTIONS = 1 << 1,
  CLEW_WORDS_DEFINED = 1 << 2,
  CLEW_WORDS_EVENTS = 1 << 3,         /* "W_pivot" and the like, for all events in the trace */
  CLEW_WORDS_SITE_FUNCTIONS = 1 << 4, /* the program's own, as `function` gives them */
  CLEW_WORDS_ATTRIBUTES = 1 << 5,     /* built in, fields of user events, and computed */
  CLEW_WORDS_PARTITIONS = 1 << 6,
  CLEW_WORDS_NODES = 1 << 7, /* the names of the nodes in a tree */
} ClewWords;

/* With a @match (nullable), attributes, partitions and nodes are those of its tree alone.
 * Returns: (transfer container) (element-type utf8): interned words, sorted, for completion and
 * menus. */
GPtrArray *clew_script_list_words (ClewScript *script, ClewMatch *match, ClewWords kinds);
