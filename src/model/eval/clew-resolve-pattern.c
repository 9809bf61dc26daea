/* Gives the names in chains and phases their meaning, and warns of what cannot be meant. */

#include "clew-scope.h"

/* With its names written out. Each definition can double the last, and one try may visit all. */
#define MOST_PARTS 10000000

typedef struct
{
  ClewScope *scope;
  gboolean in_phases;
  guint deepest;
  guint64 n_parts;
  ClewFault *fault;
} Resolver;

static gboolean
resolve_event (Resolver *resolver, ClewPattern *pattern)
{
  pattern->kind = CLEW_PATTERN_EVENT;
  g_ptr_array_add (resolver->scope->tagged, pattern);
  return pattern->expr == NULL
         || clew_resolve_expr (resolver->scope, CLEW_IN_CONDITION, NULL, pattern->expr,
                               &pattern->varies, resolver->fault);
}

static gboolean
reject_name (const Resolver *resolver, const ClewPattern *pattern, guint kinds)
{
  ClewEventName event;

  if (resolver->in_phases && clew_scope_lookup (resolver->scope, pattern->name.text) == NULL
      && clew_event_name_parse (pattern->name.text, &event))
    return clew_fail (resolver->fault, pattern->span,
                      _ ("an event is no phase; say first on which ranks it happens, as in "
                         "\"pch step = %s onall PROCS;\""),
                      pattern->name.text);
  clew_scope_reject (
      resolver->scope, pattern->name,
      resolver->in_phases ? _ ("a phase (pch or ptch)") : _ ("an event or a chain (ch)"), kinds,
      resolver->in_phases ? CLEW_WORDS_KEYWORDS : CLEW_WORDS_EVENTS, NULL, resolver->fault);
  return FALSE;
}

static gboolean
resolve_name (Resolver *resolver, ClewPattern *pattern, guint depth)
{
  const ClewDefinition *definition = clew_scope_lookup (resolver->scope, pattern->name.text);
  guint kinds = resolver->in_phases ? 1u << CLEW_STATEMENT_P_CHAIN | 1u << CLEW_STATEMENT_PT_CHAIN
                                    : 1u << CLEW_STATEMENT_CHAIN;

  if (definition == NULL && !resolver->in_phases
      && clew_event_name_parse (pattern->name.text, &pattern->event))
    return resolve_event (resolver, pattern);
  if (definition == NULL || !(kinds & 1u << definition->kind))
    return reject_name (resolver, pattern, kinds);
  if (pattern->expr != NULL)
    return clew_fail (resolver->fault, pattern->span,
                      _ ("\"%s\" is a chain, and only an event can have a condition"),
                      pattern->name.text);
  pattern->kind = CLEW_PATTERN_USE;
  pattern->definition = definition;
  resolver->deepest = MAX (resolver->deepest, depth + definition->depth);
  resolver->n_parts += definition->n_parts;
  return TRUE;
}

/* A count that does not depend on the head is worked out here, once. */
static gboolean
resolve_count (Resolver *resolver, ClewPattern *pattern)
{
  ClewScope *scope = resolver->scope;

  return clew_resolve_expr (scope, resolver->in_phases ? CLEW_IN_CONSTANT : CLEW_IN_CHAIN_COUNT,
                            NULL, pattern->expr, &pattern->varies, resolver->fault)
         && (pattern->varies
             || clew_evaluate_count (scope->evaluator, pattern->expr, 0, &pattern->count,
                                     resolver->fault));
}

static gboolean
is_greedy (const ClewPattern *pattern)
{
  return pattern->kind == CLEW_PATTERN_STAR || pattern->kind == CLEW_PATTERN_PLUS;
}

static void
warn_of_greedy_repetition (const Resolver *resolver, const ClewPattern *sequence)
{
  for (guint i = 1; i < sequence->n_parts; i++)
    if (is_greedy (sequence->parts[i - 1]))
      {
        const ClewPattern *next = sequence->parts[i];
        g_autofree char *repeated = clew_span_text (sequence->parts[i - 1]->parts[0]->span);
        g_autofree char *wanted =
            clew_span_text ((next->kind == CLEW_PATTERN_PLUS ? next->parts[0] : next)->span);

        if (g_str_equal (repeated, wanted) || g_str_equal (repeated, "any"))
          clew_diagnostics_warn (resolver->scope->diagnostics, next->span,
                                 _ ("the repetition before this never gives back, so it leaves "
                                    "nothing for \"%s\""),
                                 wanted);
      }
}

static void
warn_of_flat_parallel (const Resolver *resolver, const ClewPattern *bracket)
{
  const ClewPattern *inner = bracket->parts[0];
  guint n_repeated = 0;

  for (guint i = 0; inner->kind == CLEW_PATTERN_SEQUENCE && i < inner->n_parts; i++)
    n_repeated += is_greedy (inner->parts[i]);
  if (n_repeated > 1)
    clew_diagnostics_warn (
        resolver->scope->diagnostics, bracket->span,
        _ ("this asks each round to be parallel to its own other rounds too; for "
           "series side by side, write |[ <a> <b> ]|"));
}

static void
resolve_bracket (const Resolver *resolver, ClewPattern *bracket)
{
  static const char *const names[] = {
    [CLEW_ASSERTS_NOTHING] = "group",
    [CLEW_ASSERTS_PRECEDES] = "precedes",
    [CLEW_ASSERTS_PARALLEL] = "parallel",
  };

  bracket->node_type = clew_scope_add_type (resolver->scope, names[bracket->asserts],
                                            CLEW_NODE_PHASE, bracket->asserts);
  if (bracket->asserts == CLEW_ASSERTS_PARALLEL)
    warn_of_flat_parallel (resolver, bracket);
}

static gboolean
resolve_pattern (Resolver *resolver, ClewPattern *pattern, guint depth)
{
  resolver->deepest = MAX (resolver->deepest, depth);
  resolver->n_parts++;
  for (guint i = 0; i < pattern->n_parts; i++)
    if (!resolve_pattern (resolver, pattern->parts[i], depth + 1))
      return FALSE;

  if (pattern->kind == CLEW_PATTERN_NAME)
    return resolve_name (resolver, pattern, depth);
  if (pattern->kind == CLEW_PATTERN_COUNT)
    return resolve_count (resolver, pattern);
  if (pattern->kind == CLEW_PATTERN_SEQUENCE)
    warn_of_greedy_repetition (resolver, pattern);
  if (pattern->kind == CLEW_PATTERN_BRACKET)
    resolve_bracket (resolver, pattern);
  return TRUE;
}

static gboolean
resolve_filter (Resolver *resolver, ClewPattern *filter)
{
  for (guint i = 0; filter != NULL && i < filter->n_parts; i++)
    {
      ClewPattern *event = filter->parts[i];

      if (!clew_event_name_parse (event->name.text, &event->event))
        {
          clew_scope_reject (resolver->scope, event->name, _ ("an event"), 0, CLEW_WORDS_EVENTS,
                             NULL, resolver->fault);
          return FALSE;
        }
      if (!resolve_event (resolver, event))
        return FALSE;
    }
  return TRUE;
}

/* A bracket that is the whole of a definition makes no node of its own.
 * Returns: what the definition's node asserts in its place. */
static ClewAssertion
take_over_bracket (ClewPattern *pattern)
{
  if (pattern->kind == CLEW_PATTERN_SEQUENCE && !pattern->parenthesized && pattern->n_parts == 2
      && pattern->parts[1]->kind == CLEW_PATTERN_END && !pattern->parts[1]->parenthesized)
    pattern = pattern->parts[0];
  if (pattern->kind != CLEW_PATTERN_BRACKET || pattern->parenthesized)
    return CLEW_ASSERTS_NOTHING;
  pattern->node_type = CLEW_NONE;
  return pattern->asserts;
}

/* Where a p-chain is just one chain's name, that chain's node is the behaviour. */
static void
name_behaviours (ClewScope *scope, ClewDefinition *definition)
{
  const ClewPattern *pattern = definition->pattern;
  const char *name = "proc";

  if (pattern->kind == CLEW_PATTERN_USE && !pattern->parenthesized)
    {
      name = pattern->definition->name;
      definition->pattern = pattern->definition->pattern;
      if (pattern->definition->filter != NULL)
        definition->filter = pattern->definition->filter;
    }
  definition->behaviour_type =
      clew_scope_add_type (scope, name, CLEW_NODE_BEHAVIOUR, CLEW_ASSERTS_NOTHING);
}

gboolean
clew_resolve_definition (ClewScope *scope, const ClewStatement *statement,
                         ClewDefinition *definition, ClewFault *fault)
{
  ClewNodeKind kind = statement->kind == CLEW_STATEMENT_CHAIN     ? CLEW_NODE_CHAIN
                      : statement->kind == CLEW_STATEMENT_P_CHAIN ? CLEW_NODE_INSTANCE
                                                                  : CLEW_NODE_PHASE;
  Resolver resolver = { scope, kind == CLEW_NODE_PHASE, .fault = fault };

  if (!resolve_pattern (&resolver, statement->pattern, 1)
      || !resolve_filter (&resolver, statement->filter))
    return FALSE;
  if (resolver.deepest > CLEW_MAX_DEPTH)
    return clew_fail (fault, statement->name.span, _ ("this is nested more than %d deep"),
                      CLEW_MAX_DEPTH);
  if (resolver.n_parts > MOST_PARTS)
    return clew_fail (fault, statement->name.span,
                      _ ("written out, this has more than %d parts; repeat with \"^\" or \"*\""),
                      MOST_PARTS);

  definition->pattern = statement->pattern;
  definition->filter = statement->filter;
  definition->depth = resolver.deepest;
  definition->n_parts = resolver.n_parts;
  definition->on_all = statement->on_all;
  definition->node_type =
      clew_scope_add_type (scope, definition->name, kind, take_over_bracket (statement->pattern));
  if (kind == CLEW_NODE_INSTANCE)
    name_behaviours (scope, definition);
  return TRUE;
}
