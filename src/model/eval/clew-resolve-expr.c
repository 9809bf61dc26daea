/* Gives the names in an expression their meaning. */

#include "clew-functions.h"
#include "clew-scope.h"

typedef struct
{
  ClewScope *scope;
  ClewSetting setting;
  const ClewSubject *subject;
  gboolean varies;
  ClewFault *fault;
} Resolver;

static gboolean
find_node_name (const ClewScope *scope, const char *text, ClewNodeName *resolved)
{
  static const char *const brackets[] = { "precedes", "parallel", "group", NULL };
  const ClewDefinition *definition = clew_scope_lookup (scope, text);

  *resolved = (ClewNodeName){ CLEW_NAMES_INNER_NODES, text };
  if ((definition != NULL && definition->pattern != NULL) || g_strv_contains (brackets, text))
    return TRUE;
  /* A tree keeps its nodes' names when a `let` or `set` takes one of them later. */
  for (guint type = 0; definition != NULL && type < scope->types->len; type++)
    if (g_array_index (scope->types, ClewNodeType, type).name == text)
      return TRUE;
  resolved->sort = g_str_equal (text, "proc") ? CLEW_NAMES_BEHAVIOURS : CLEW_NAMES_EVENTS;
  return resolved->sort == CLEW_NAMES_BEHAVIOURS || clew_event_name_parse (text, &resolved->event);
}

gboolean
clew_resolve_node_name (ClewScope *scope, const ClewSubject *subject, ClewName name,
                        ClewNodeName *resolved, ClewFault *fault)
{
  if (!find_node_name (scope, name.text, resolved))
    {
      clew_scope_reject (scope, name, _ ("the name of a node"), 0, CLEW_WORDS_NODES, subject,
                         fault);
      return FALSE;
    }
  if (resolved->sort == CLEW_NAMES_EVENTS && subject != NULL)
    clew_scope_check_tag (scope, &resolved->event, name.span);
  return TRUE;
}

static gboolean
check_operands (const Resolver *resolver, const ClewExpr *expr, guint n_operands)
{
  if (expr->n_operands == n_operands)
    return TRUE;
  return clew_fail (resolver->fault, expr->span,
                    ngettext ("\"%s\" takes %u argument in parentheses",
                              "\"%s\" takes %u arguments in parentheses", n_operands),
                    expr->name.text, n_operands);
}

static gboolean resolve_nodes (Resolver *resolver, ClewExpr *expr);

static gboolean
resolve_node_function (Resolver *resolver, ClewExpr *expr, const ClewNodeFunction *function)
{
  expr->kind = function->kind;
  expr->relation = function->relation;
  resolver->varies = TRUE;
  return check_operands (resolver, expr, function->n_operands)
         && resolve_nodes (resolver, expr->operands[0])
         && (expr->n_operands == 1 || resolve_nodes (resolver, expr->operands[1]));
}

/* Returns: the `parent`, `left` or `right` that @expr calls, or NULL. */
static const ClewNodeFunction *
find_relative (const ClewExpr *expr)
{
  const ClewNodeFunction *function =
      expr->kind == CLEW_EXPR_NAME ? clew_node_function_find (expr->name.text) : NULL;

  return function != NULL && function->kind >= CLEW_EXPR_NODES ? function : NULL;
}

static gboolean
resolve_nodes (Resolver *resolver, ClewExpr *expr)
{
  if (find_relative (expr) != NULL)
    return resolve_node_function (resolver, expr, find_relative (expr));
  if (expr->kind != CLEW_EXPR_NAME || expr->n_operands > 0)
    return clew_fail (resolver->fault, expr->span,
                      _ ("nodes must stand here: a name, parent(...), left(...) or right(...)"));
  expr->kind = CLEW_EXPR_NODES;
  return clew_resolve_node_name (resolver->scope, resolver->subject, expr->name, &expr->nodes,
                                 resolver->fault);
}

static gboolean
is_computed (const Resolver *resolver, const char *name)
{
  return resolver->subject != NULL
         && clew_attributes_is_computed (resolver->subject->attributes, name);
}

/* An attribute of the script or the trace hides a function, where it can be what is meant. */
static gboolean
hides_function (const Resolver *resolver, const ClewExpr *expr)
{
  const char *name = expr->name.text;
  const ClewExpr *operand = expr->operands[0];
  ClewNodeName nodes;

  if (expr->n_operands != 1 || operand->kind != CLEW_EXPR_NAME
      || !(is_computed (resolver, name)
           || (g_hash_table_contains (resolver->scope->fields, name)
               && clew_node_function_find (name) == NULL)))
    return FALSE;
  return find_relative (operand) != NULL
         || (operand->n_operands == 0
             && find_node_name (resolver->scope, operand->name.text, &nodes));
}

static gboolean
check_attribute (const Resolver *resolver, const ClewExpr *expr)
{
  ClewScope *scope = resolver->scope;
  const char *name = expr->name.text;
  ClewWords words = CLEW_WORDS_ATTRIBUTES | (expr->n_operands > 0 ? CLEW_WORDS_FUNCTIONS : 0);
  g_autoptr (GPtrArray) anywhere = NULL;
  g_auto (ClewFault) unknown = { 0 };

  if (expr->built_in != NULL || g_hash_table_contains (scope->fields, name)
      || is_computed (resolver, name))
    return TRUE;
  anywhere = clew_scope_list_words (scope, NULL, CLEW_WORDS_ATTRIBUTES);
  if (g_ptr_array_find (anywhere, name, NULL))
    {
      clew_diagnostics_warn (scope->diagnostics, expr->name.span,
                             _ ("\"%s\" was computed on another tree, and is empty here"), name);
      return TRUE;
    }
  clew_scope_reject (scope, expr->name, _ ("a value or an attribute"), 1u << CLEW_STATEMENT_LET,
                     words, resolver->subject,
                     resolver->setting == CLEW_IN_CONDITION ? &unknown : resolver->fault);
  if (unknown.cause != NULL)
    clew_diagnostics_warn (scope->diagnostics, unknown.span, _ ("this condition cannot hold: %s"),
                           unknown.cause);
  return resolver->setting == CLEW_IN_CONDITION;
}

static gboolean
resolve_attribute (Resolver *resolver, ClewExpr *expr)
{
  expr->kind = CLEW_EXPR_ATTRIBUTE;
  expr->built_in = clew_built_in_find (expr->name.text);
  resolver->varies |= expr->built_in != NULL && expr->built_in->scope == CLEW_OF_EVENT;
  return check_attribute (resolver, expr)
         && (expr->n_operands == 0
             || (check_operands (resolver, expr, 1)
                 && resolve_nodes (resolver, expr->operands[0])));
}

static gboolean
resolve_constant (const Resolver *resolver, ClewExpr *expr)
{
  const ClewDefinition *definition = clew_scope_lookup (resolver->scope, expr->name.text);

  if (definition != NULL && definition->kind == CLEW_STATEMENT_LET)
    expr->literal = definition->value;
  else if (g_str_equal (expr->name.text, "nprocs") && !is_computed (resolver, expr->name.text))
    expr->literal = CLEW_INTEGER (resolver->scope->trace->n_ranks);
  else
    return FALSE;
  expr->kind = CLEW_EXPR_LITERAL;
  return TRUE;
}

/* In a constant or a count, the only attribute is the head's `pid`. */
static gboolean
resolve_without_nodes (Resolver *resolver, ClewExpr *expr)
{
  const char *name = expr->name.text;

  if (resolver->setting == CLEW_IN_CHAIN_COUNT && expr->n_operands == 0
      && g_str_equal (name, "pid"))
    {
      expr->kind = CLEW_EXPR_HEAD_RANK;
      resolver->varies = TRUE;
      return TRUE;
    }
  if (clew_built_in_find (name) != NULL || clew_node_function_find (name) != NULL)
    return clew_fail (resolver->fault, expr->name.span,
                      _ ("\"%s\" needs a node, and there is none here; only a count in a chain may "
                         "use \"pid\""),
                      name);
  clew_scope_reject (resolver->scope, expr->name, _ ("a value"), 1u << CLEW_STATEMENT_LET,
                     expr->n_operands > 0 ? CLEW_WORDS_FUNCTIONS : CLEW_WORDS_KEYWORDS, NULL,
                     resolver->fault);
  return FALSE;
}

static gboolean resolve_value (Resolver *resolver, ClewExpr *expr);

static gboolean
resolve_operands (Resolver *resolver, ClewExpr *expr)
{
  for (guint i = 0; i < expr->n_operands; i++)
    if (!resolve_value (resolver, expr->operands[i]))
      return FALSE;
  return TRUE;
}

static gboolean
resolve_value (Resolver *resolver, ClewExpr *expr)
{
  const ClewFunction *function;
  const ClewNodeFunction *node_function;
  gboolean calls;

  if (expr->kind != CLEW_EXPR_NAME)
    return resolve_operands (resolver, expr);
  if (expr->n_operands == 0 && resolve_constant (resolver, expr))
    return TRUE;

  calls = expr->n_operands > 0 && !hides_function (resolver, expr);
  if (calls && (function = clew_function_find (expr->name.text)) != NULL)
    {
      expr->kind = CLEW_EXPR_FUNCTION;
      expr->function = function;
      return check_operands (resolver, expr, function->n_operands)
             && resolve_operands (resolver, expr);
    }
  if (resolver->setting == CLEW_IN_CONSTANT || resolver->setting == CLEW_IN_CHAIN_COUNT)
    return resolve_without_nodes (resolver, expr);
  if (calls && find_relative (expr) != NULL)
    return clew_fail (resolver->fault, expr->span,
                      _ ("this gives nodes, not a value; ask for an attribute, as in size(%s(W))"),
                      expr->name.text);
  if (calls && (node_function = clew_node_function_find (expr->name.text)) != NULL)
    return resolve_node_function (resolver, expr, node_function);
  return resolve_attribute (resolver, expr);
}

gboolean
clew_resolve_expr (ClewScope *scope, ClewSetting setting, const ClewSubject *subject,
                   ClewExpr *expr, gboolean *varies, ClewFault *fault)
{
  Resolver resolver = { scope, setting, subject, FALSE, fault };

  if (!resolve_value (&resolver, expr))
    return FALSE;
  if (varies != NULL)
    *varies = resolver.varies;
  return TRUE;
}
