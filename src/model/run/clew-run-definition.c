/* tag, let, set, ch, pch, ptch and match. */

#include "clew-script-private.h"
#include "clew-search.h"

#define MOST_TAGS (1 << 22)

typedef struct
{
  gint64 first;
  gint64 last;
  gint64 step;
} Bounds;

static gboolean
evaluate_bound (ClewScope *scope, ClewExpr *expr, gint64 *bound, ClewFault *fault)
{
  return expr == NULL
         || (clew_resolve_expr (scope, CLEW_IN_CONSTANT, NULL, expr, NULL, fault)
             && clew_evaluate_integer (scope->evaluator, expr, 0, bound, fault));
}

/* Leaves .last on the range's last member, if it has any. */
static gboolean
evaluate_range (ClewScope *scope, const ClewRange *range, Bounds *bounds, ClewFault *fault)
{
  if (!evaluate_bound (scope, range->first, &bounds->first, fault))
    return FALSE;
  bounds->last = bounds->first;
  bounds->step = 1;
  if (!evaluate_bound (scope, range->last, &bounds->last, fault)
      || !evaluate_bound (scope, range->step, &bounds->step, fault))
    return FALSE;
  if (bounds->step < 1)
    return clew_fail (fault, range->step->span, _ ("a step must be at least 1"));
  if (bounds->first <= bounds->last)
    bounds->last -= ((guint64) bounds->last - (guint64) bounds->first) % bounds->step;
  return TRUE;
}

/* Adds the ranges of @set that are not empty to @ranges, and their sizes to @n_tags. */
static gboolean
evaluate_tags (ClewScope *scope, const ClewSetSyntax *set, GArray *ranges, guint64 *n_tags,
               ClewFault *fault)
{
  for (const ClewRange *range = set->ranges; range != NULL; range = range->next)
    {
      Bounds bounds = { 0 };

      if (!evaluate_range (scope, range, &bounds, fault))
        return FALSE;
      if (bounds.first > bounds.last)
        continue;
      if (bounds.first < 0 || bounds.last > G_MAXINT32)
        return clew_fail (fault, range->first->span, _ ("a tag is a number from 0 to %d"),
                          G_MAXINT32);
      *n_tags += (bounds.last - bounds.first) / bounds.step + 1;
      if (*n_tags > MOST_TAGS)
        return clew_fail (fault, range->first->span, _ ("a script may name at most %d tags"),
                          MOST_TAGS);
      g_array_append_val (ranges, bounds);
    }
  return TRUE;
}

gboolean
clew_run_tag (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  ClewScope *scope = &script->scope;
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (Bounds));
  guint64 n_tags = script->n_tags;

  if (scope->subjects->len > 0)
    return clew_fail (fault, statement->name.span,
                      _ ("tags must be named before the first match, as they can renumber events"));
  if (!evaluate_tags (scope, &statement->set, ranges, &n_tags, fault))
    return FALSE;

  script->n_tags = n_tags;
  if (script->tags == NULL)
    script->tags = clew_tags_copy (scope->trace->tags);
  CLEW_FOREACH (const Bounds, bounds, ranges)
    for (guint64 tag = bounds->first; tag <= (guint64) bounds->last; tag += bounds->step)
      clew_tags_set (script->tags, tag, statement->name.text, statement->multicast);
  return TRUE;
}

static gboolean
define_value (ClewScript *script, const ClewStatement *statement, ClewDefinition *definition,
              ClewFault *fault)
{
  const ClewScalar *override = g_hash_table_lookup (script->overrides, definition->name);
  ClewValue value = { override, 1 };

  if (!clew_resolve_expr (&script->scope, CLEW_IN_CONSTANT, NULL, statement->expr, NULL, fault))
    return FALSE;
  if (override != NULL)
    g_hash_table_add (script->overridden, (gpointer) definition->name);
  else if (!clew_evaluate (script->scope.evaluator, statement->expr, 0, &value, fault))
    return FALSE;
  /* With no attributes to make a list of, every function gives one value. */
  g_assert (value.length == 1);
  definition->value = value.items[0];
  return TRUE;
}

/* Returns: whether all of the range's members are ranks. */
static gboolean
add_ranks (GArray *ranks, Bounds bounds, guint32 n_ranks)
{
  gint64 first = bounds.first;

  if (first > bounds.last)
    return TRUE;
  if (first < 0)
    first = first % bounds.step != 0 ? first % bounds.step + bounds.step : 0;
  for (guint64 rank = first; bounds.last >= 0 && rank <= (guint64) MIN (bounds.last, n_ranks - 1);
       rank += bounds.step)
    clew_indices_add (ranks, rank);
  return bounds.first >= 0 && bounds.last < n_ranks;
}

static gboolean
define_ranks (ClewScope *scope, const ClewSetSyntax *set, ClewDefinition *definition,
              ClewFault *fault)
{
  guint32 n_ranks = scope->trace->n_ranks;
  g_autoptr (GArray) ranks = clew_indices_new ();
  gboolean all_exist = TRUE;

  if (g_strcmp0 (set->name.text, "PROCS") == 0)
    {
      definition->ranks = CLEW_INDICES (
          clew_trace_list (scope->trace->plain, clew_trace_comm (scope->trace, 0)->members));
      definition->n_ranks = n_ranks;
      return TRUE;
    }
  if (set->name.text != NULL)
    {
      const ClewDefinition *named = clew_scope_expect (scope, set->name, CLEW_STATEMENT_SET, fault);

      if (named == NULL)
        return FALSE;
      definition->ranks = named->ranks;
      definition->n_ranks = named->n_ranks;
      return TRUE;
    }

  for (const ClewRange *range = set->ranges; range != NULL; range = range->next)
    {
      Bounds bounds = { 0 };

      if (!evaluate_range (scope, range, &bounds, fault))
        return FALSE;
      all_exist &= add_ranks (ranks, bounds, n_ranks);
    }
  if (!all_exist)
    clew_diagnostics_warn (scope->diagnostics, set->span,
                           _ ("the trace has only the ranks 0..%u; the others are dropped"),
                           n_ranks - 1);
  clew_indices_sort_unique (ranks);
  definition->n_ranks = ranks->len;
  definition->ranks = (void *) g_array_free (g_steal_pointer (&ranks), FALSE);
  g_ptr_array_add (scope->arena, (gpointer) definition->ranks);
  return TRUE;
}

/* No `tag` can follow a match, so the trace takes its final form just before the first one. */
static void
settle_tags (ClewScript *script)
{
  ClewScope *scope = &script->scope;

  if (script->tags != NULL)
    {
      g_autoptr (ClewTrace) before = scope->trace;

      scope->trace = clew_trace_new_with_tags (before, script->tags);
      g_clear_pointer (&script->tags, clew_tags_free);
    }
  CLEW_FOREACH_POINTER (const ClewPattern, event, scope->tagged)
    clew_scope_check_tag (scope, &event->event, event->name.span);
  g_ptr_array_set_size (scope->tagged, 0);
}

static gboolean
run_match (ClewScript *script, const ClewStatement *statement, ClewDefinition *definition,
           ClewFault *fault)
{
  ClewScope *scope = &script->scope;
  const ClewDefinition *within = NULL;
  ClewMatch *match;

  if (statement->tree.text != NULL
      && (within = clew_scope_expect (scope, statement->tree, CLEW_STATEMENT_MATCH, fault)) == NULL)
    return FALSE;
  settle_tags (script);
  match = clew_match_new (scope, definition, within != NULL ? within->subject->match->tree : NULL,
                          script->cancellable, fault);
  if (match == NULL)
    return FALSE;
  definition->subject = clew_scope_add_subject (scope, match);
  clew_script_add_result (script, statement, CLEW_RESULT_MATCH, match);
  return TRUE;
}

gboolean
clew_run_definition (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  ClewScope *scope = &script->scope;
  ClewDefinition *definition = clew_arena_new (scope->arena, ClewDefinition);
  ClewStatementKind kind = statement->kind;

  definition->kind = kind;
  definition->name = statement->name.text;
  if (kind == CLEW_STATEMENT_LET && !define_value (script, statement, definition, fault))
    return FALSE;
  if (statement->pattern != NULL && !clew_resolve_definition (scope, statement, definition, fault))
    return FALSE;
  if ((kind == CLEW_STATEMENT_SET || kind == CLEW_STATEMENT_P_CHAIN)
      && !define_ranks (scope, &statement->set, definition, fault))
    return FALSE;
  if (kind == CLEW_STATEMENT_MATCH && !run_match (script, statement, definition, fault))
    return FALSE;
  g_hash_table_insert (scope->definitions, (gpointer) definition->name, definition);
  return TRUE;
}
