#include "clew-lexer.h"
#include "clew-parser.h"
#include "clew-script-private.h"

ClewScript *
clew_script_new (ClewTrace *trace)
{
  ClewScript *script = g_new0 (ClewScript, 1);

  clew_scope_init (&script->scope, trace);
  script->overrides = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  script->overridden = g_hash_table_new (NULL, NULL);
  script->results = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  return script;
}

void
clew_script_free (ClewScript *script)
{
  g_ptr_array_unref (script->results);
  g_hash_table_unref (script->overridden);
  g_hash_table_unref (script->overrides);
  g_clear_pointer (&script->tags, clew_tags_free);
  clew_scope_clear (&script->scope);
  g_free (script);
}

gboolean
clew_script_override (ClewScript *script, const char *assignment, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (assignment, -1);
  g_auto (GStrv) sides = g_strsplit (valid, "=", 2);
  ClewScalar value;
  char *text;
  gsize length;

  if (g_strv_length (sides) != 2 || !clew_is_word (g_strstrip (sides[0])))
    return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("-D %s: expected NAME=VALUE"), valid);
  text = g_strstrip (sides[1]);
  length = strlen (text);
  if (length >= 2 && text[0] == '"' && text[length - 1] == '"')
    {
      text[length - 1] = '\0';
      value = CLEW_STRING (g_intern_string (text + 1));
    }
  else
    value = clew_scalar_parse (text);
  g_hash_table_insert (script->overrides, (gpointer) g_intern_string (sides[0]),
                       g_memdup2 (&value, sizeof value));
  return TRUE;
}

gboolean
clew_script_check_overrides (ClewScript *script, GError **error)
{
  GHashTableIter iter;
  gpointer name;

  g_hash_table_iter_init (&iter, script->overrides);
  while (g_hash_table_iter_next (&iter, &name, NULL))
    if (!g_hash_table_contains (script->overridden, name))
      {
        g_autoptr (GPtrArray) known = clew_script_list_words (script, NULL, CLEW_WORDS_DEFINED);
        g_autofree char *hint = clew_suggest (name, known);

        return clew_fail_with (error, CLEW_ERROR_USAGE,
                               _ ("-D %s: the script has no \"let\" of that name%s"), (char *) name,
                               hint);
      }
  return TRUE;
}

ClewResult *
clew_script_add_result (ClewScript *script, const ClewStatement *statement, ClewResultKind kind,
                        ClewMatch *match)
{
  ClewResult *result = g_atomic_rc_box_new0 (ClewResult);

  result->kind = kind;
  result->statement = clew_span_text (statement->span);
  result->match = clew_match_ref (match);
  g_ptr_array_add (script->results, result);
  return result;
}

static const ClewSource *
keep_source (ClewScript *script, const char *name, const char *text)
{
  GPtrArray *arena = script->scope.arena;
  ClewSource *source = clew_arena_new (arena, ClewSource);

  *source = (ClewSource){ g_utf8_make_valid (name, -1), g_utf8_make_valid (text, -1) };
  g_ptr_array_add (arena, (gpointer) source->name);
  g_ptr_array_add (arena, (gpointer) source->text);
  return source;
}

gboolean
clew_script_run (ClewScript *script, const char *source_name, const char *text,
                 GCancellable *cancellable, GError **error)
{
  static ClewRunFunc *const runners[CLEW_N_STATEMENTS] = {
    [CLEW_STATEMENT_TAG] = clew_run_tag,
    [CLEW_STATEMENT_LET] = clew_run_definition,
    [CLEW_STATEMENT_SET] = clew_run_definition,
    [CLEW_STATEMENT_CHAIN] = clew_run_definition,
    [CLEW_STATEMENT_P_CHAIN] = clew_run_definition,
    [CLEW_STATEMENT_PT_CHAIN] = clew_run_definition,
    [CLEW_STATEMENT_MATCH] = clew_run_definition,
    [CLEW_STATEMENT_COMPUTE] = clew_run_compute,
    [CLEW_STATEMENT_PRINT] = clew_run_values,
    [CLEW_STATEMENT_ASSERT] = clew_run_values,
    [CLEW_STATEMENT_SHOW] = clew_run_values,
    [CLEW_STATEMENT_PARTITION] = clew_run_partition,
    [CLEW_STATEMENT_VIEW] = clew_run_view,
    [CLEW_STATEMENT_SELECT] = clew_run_select,
    [CLEW_STATEMENT_BREAK] = clew_run_break,
  };
  g_auto (ClewFault) fault = { 0 };
  g_autoptr (GPtrArray) statements =
      clew_parse_script (keep_source (script, source_name, text), script->scope.arena, &fault);
  gboolean ran = statements != NULL;

  script->cancellable = cancellable;
  for (guint i = 0; ran && i < statements->len; i++)
    {
      const ClewStatement *statement = g_ptr_array_index (statements, i);

      ran = !g_cancellable_is_cancelled (cancellable)
            && runners[statement->kind](script, statement, &fault);
    }
  script->cancellable = NULL;

  if (fault.cause != NULL)
    clew_diagnostics_add_fault (script->scope.diagnostics, &fault, error);
  else if (!ran)
    g_cancellable_set_error_if_cancelled (cancellable, error);
  return ran;
}

ClewTrace *
clew_script_get_trace (ClewScript *script)
{
  return script->scope.trace;
}

GPtrArray *
clew_script_get_results (ClewScript *script)
{
  return script->results;
}

GPtrArray *
clew_script_get_diagnostics (ClewScript *script)
{
  return script->scope.diagnostics;
}

void
clew_script_select (ClewScript *script, ClewMatch *match, guint32 node)
{
  script->selected_match = match;
  script->selected_node = node;
}

static ClewSubject *
subject_of (const ClewScript *script, const ClewMatch *match)
{
  for (guint i = 0; i < script->scope.subjects->len; i++)
    if (((ClewSubject *) script->scope.subjects->pdata[i])->match == match)
      return script->scope.subjects->pdata[i];
  return NULL;
}

ClewColumn *
clew_script_evaluate (ClewScript *script, ClewMatch *match, const char *node_name,
                      const char *expression, GError **error)
{
  GPtrArray *diagnostics = script->scope.diagnostics;
  guint n_diagnostics = diagnostics->len;
  const ClewSource *name_source = keep_source (script, _ ("nodes"), node_name);
  ClewName nodes = { g_intern_string (name_source->text), { name_source, 0, strlen (node_name) } };
  g_auto (ClewFault) fault = { 0 };
  ClewExpr *expr = clew_parse_lone_expr (keep_source (script, _ ("expression"), expression),
                                         script->scope.arena, &fault);
  ClewColumn *values = NULL;

  if (expr != NULL)
    values = clew_query_values (script, subject_of (script, match), nodes, expr, &fault);
  if (values == NULL)
    clew_diagnostics_add_fault (diagnostics, &fault, error);
  g_ptr_array_set_size (diagnostics, n_diagnostics);
  return values;
}

GPtrArray *
clew_script_list_words (ClewScript *script, ClewMatch *match, ClewWords kinds)
{
  return clew_scope_list_words (&script->scope, subject_of (script, match), kinds);
}
