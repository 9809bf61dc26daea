#include "clew-evaluator.h"

#include "clew-functions.h"
#include "clew-relation.h"
#include "clew-tree.h"

struct _ClewEvaluator
{
  ClewAttributes *attributes;
  const ClewTree *tree;
  ClewTree *lone_event; /* with no tree, one of a single leaf stands in */
  ClewRelater *relater; /* made on first use */

  guint32 subject;
  guint32 node;
  ClewFault *fault;

  GArray *stack;   /* ClewScalar: each expression leaves its value on top */
  GArray *scratch; /* ClewScalar */
  GArray *nodes;
  GArray *events[2];
};

ClewEvaluator *
clew_evaluator_new (ClewAttributes *attributes)
{
  ClewEvaluator *evaluator = g_new0 (ClewEvaluator, 1);

  evaluator->attributes = attributes;
  evaluator->tree = clew_attributes_get_tree (attributes);
  evaluator->stack = g_array_sized_new (FALSE, FALSE, sizeof (ClewScalar), 16);
  evaluator->scratch = g_array_sized_new (FALSE, FALSE, sizeof (ClewScalar), 16);
  evaluator->nodes = clew_indices_new ();
  evaluator->events[0] = clew_indices_new ();
  evaluator->events[1] = clew_indices_new ();
  return evaluator;
}

ClewEvaluator *
clew_evaluator_new_for_events (ClewTrace *trace)
{
  g_autoptr (GArray) types = g_array_new (FALSE, TRUE, sizeof (ClewNodeType));
  ClewNode leaf = { .parent = CLEW_NONE, .end = 1 };
  ClewTree *tree =
      clew_tree_new (trace, g_array_set_size (types, 1), g_memdup2 (&leaf, sizeof leaf), 1);
  ClewEvaluator *evaluator = clew_evaluator_new (clew_attributes_new (tree));

  evaluator->lone_event = tree;
  return evaluator;
}

void
clew_evaluator_free (ClewEvaluator *evaluator)
{
  if (evaluator->lone_event != NULL)
    {
      clew_attributes_free (evaluator->attributes);
      clew_tree_unref (evaluator->lone_event);
    }
  g_clear_pointer (&evaluator->relater, clew_relater_free);
  g_array_unref (evaluator->stack);
  g_array_unref (evaluator->scratch);
  g_array_unref (evaluator->nodes);
  g_array_unref (evaluator->events[0]);
  g_array_unref (evaluator->events[1]);
  g_free (evaluator);
}

static void
find_named (const ClewTree *tree, const ClewNodeName *name, guint32 node, GArray *found)
{
  guint32 above = node;

  if (!clew_node_name_fits (name, tree, node))
    for (guint32 below = node + 1; below < tree->nodes[node].end; below++)
      if (clew_node_name_fits (name, tree, below))
        clew_indices_add (found, below);
  if (found->len > 0)
    return;
  while (above != CLEW_NONE && !clew_node_name_fits (name, tree, above))
    above = tree->nodes[above].parent;
  if (above != CLEW_NONE)
    clew_indices_add (found, above);
}

/* Returns: (transfer none): the nodes, until the next call. */
static const GArray *
find_nodes (ClewEvaluator *evaluator, const ClewExpr *expr)
{
  GArray *nodes = evaluator->nodes;
  guint kept = 0;

  if (expr->kind == CLEW_EXPR_NODES)
    {
      find_named (evaluator->tree, &expr->nodes, evaluator->node, g_array_set_size (nodes, 0));
      return nodes;
    }
  find_nodes (evaluator, expr->operands[0]);
  for (guint i = 0; i < nodes->len; i++)
    {
      guint32 node = CLEW_INDEX (nodes, i);

      if (expr->kind == CLEW_EXPR_PARENT)
        node = evaluator->tree->nodes[node].parent;
      else if (evaluator->lone_event != NULL)
        node = CLEW_NONE;
      else if (expr->kind == CLEW_EXPR_LEFT)
        node = clew_attributes_get_left (evaluator->attributes, node);
      else
        node = clew_attributes_get_right (evaluator->attributes, node);
      if (node != CLEW_NONE)
        CLEW_INDEX (nodes, kept++) = node;
    }
  return g_array_set_size (nodes, kept);
}

/* Fills @events. Returns: the first of the nodes, or CLEW_NONE. */
static guint32
find_events (ClewEvaluator *evaluator, const ClewExpr *expr, GArray *events)
{
  GArray *nodes = (GArray *) find_nodes (evaluator, expr);

  clew_indices_sort_unique (nodes);
  g_array_set_size (events, 0);
  for (guint i = 0; i < nodes->len; i++)
    clew_tree_collect_events (evaluator->tree, CLEW_INDEX (nodes, i), events);
  return nodes->len > 0 ? CLEW_INDEX (nodes, 0) : CLEW_NONE;
}

static void
push (ClewEvaluator *evaluator, ClewScalar scalar)
{
  g_array_append_val (evaluator->stack, scalar);
}

static void
push_attribute (ClewEvaluator *evaluator, const ClewExpr *expr)
{
  const GArray *nodes = expr->n_operands > 0 ? find_nodes (evaluator, expr->operands[0]) : NULL;

  for (guint i = 0; i < (nodes != NULL ? nodes->len : 1); i++)
    clew_attributes_get (evaluator->attributes, expr->name.text, expr->built_in,
                         nodes != NULL ? CLEW_INDEX (nodes, i) : evaluator->node, evaluator->stack);
}

static void
push_owners (ClewEvaluator *evaluator, const ClewExpr *expr)
{
  GArray *owners = evaluator->events[0];

  find_events (evaluator, expr->operands[0], owners);
  for (guint i = 0; i < owners->len; i++)
    CLEW_INDEX (owners, i) = clew_trace_rank_of (evaluator->tree->trace, CLEW_INDEX (owners, i));
  clew_indices_sort_unique (owners);
  for (guint i = 0; i < owners->len; i++)
    push (evaluator, CLEW_INTEGER (CLEW_INDEX (owners, i)));
}

static void
push_relation (ClewEvaluator *evaluator, const ClewExpr *expr)
{
  static const ClewRelation mirror[] = { CLEW_PARALLEL, CLEW_FOLLOWS, CLEW_PRECEDES,
                                         CLEW_OVERLAPS };
  GArray *a = evaluator->events[0];
  GArray *b = evaluator->events[1];
  guint32 first_of_a = find_events (evaluator, expr->operands[0], a);
  guint32 first_of_b = find_events (evaluator, expr->operands[1], b);
  ClewRelation relation;

  if (a->len == 0 || b->len == 0)
    return;
  if (evaluator->relater == NULL)
    evaluator->relater = clew_relater_new (evaluator->tree->trace);
  /* What is earlier in the tree is mostly earlier in the run, and the relater wants that first. */
  if (first_of_a <= first_of_b)
    relation = clew_relater_relate (evaluator->relater, a, b);
  else
    relation = mirror[clew_relater_relate (evaluator->relater, b, a)];
  push (evaluator, CLEW_INTEGER (relation == expr->relation));
}

static ClewValue
stack_slice (const ClewEvaluator *evaluator, guint first, guint end)
{
  return (ClewValue){ &g_array_index (evaluator->stack, ClewScalar, first), end - first };
}

static gboolean
check_domain (ClewEvaluator *evaluator, const ClewExpr *expr, ClewValue operands)
{
  ClewDomain domain = expr->function->domain;

  for (guint32 i = 0; domain != CLEW_TAKES_ANYTHING && i < operands.length; i++)
    if (operands.items[i].type == CLEW_SCALAR_STRING)
      return clew_fail (evaluator->fault, expr->name.span,
                        _ ("\"%s\" works on numbers, not on the string \"%s\""), expr->name.text,
                        operands.items[i].string);
    else if (operands.items[i].type == CLEW_SCALAR_REAL && domain == CLEW_TAKES_INTEGERS)
      return clew_fail (evaluator->fault, expr->name.span,
                        _ ("\"%s\" works on integers, not on %g"), expr->name.text,
                        operands.items[i].real);
  return TRUE;
}

static const char *
apply_to_each (const ClewFunction *function, ClewValue a, ClewValue b, GArray *result)
{
  const char *cause = NULL;

  g_array_set_size (result, MAX (a.length, b.length));
  for (guint32 i = 0; i < result->len && cause == NULL; i++)
    cause = function->each (a.items[a.length > 1 ? i : 0], b.items[b.length > 1 ? i : 0],
                            &g_array_index (result, ClewScalar, i));
  return cause;
}

/* Leaves the result in the scratch array. */
static gboolean
apply (ClewEvaluator *evaluator, const ClewExpr *expr, ClewValue a, ClewValue b)
{
  const ClewFunction *function = expr->function;
  GArray *result = g_array_set_size (evaluator->scratch, 0);
  const char *cause;

  if (function->each != NULL && (a.length == 0 || b.length == 0))
    return TRUE;
  if (function->each != NULL && a.length != b.length && a.length > 1 && b.length > 1)
    return clew_fail (evaluator->fault, expr->name.span,
                      _ ("\"%s\" works element by element, but has lists of %u and %u values"),
                      expr->name.text, a.length, b.length);
  if (!check_domain (evaluator, expr, a) || !check_domain (evaluator, expr, b))
    return FALSE;
  cause = function->each != NULL ? apply_to_each (function, a, b, result)
                                 : function->whole (a, b, result);
  return cause == NULL || clew_fail (evaluator->fault, expr->name.span, "%s", cause);
}

static gboolean push_value (ClewEvaluator *evaluator, const ClewExpr *expr);

static gboolean
push_function (ClewEvaluator *evaluator, const ClewExpr *expr)
{
  GArray *stack = evaluator->stack;
  guint first = stack->len;
  guint middle;
  ClewValue a;

  if (!push_value (evaluator, expr->operands[0]))
    return FALSE;
  middle = stack->len;
  if (expr->n_operands == 2 && !push_value (evaluator, expr->operands[1]))
    return FALSE;
  a = stack_slice (evaluator, first, middle);
  if (!apply (evaluator, expr, a,
              expr->n_operands == 2 ? stack_slice (evaluator, middle, stack->len) : a))
    return FALSE;
  g_array_append_vals (g_array_set_size (stack, first), evaluator->scratch->data,
                       evaluator->scratch->len);
  return TRUE;
}

static gboolean
push_value (ClewEvaluator *evaluator, const ClewExpr *expr)
{
  switch (expr->kind)
    {
    case CLEW_EXPR_FUNCTION:
      return push_function (evaluator, expr);
    case CLEW_EXPR_LITERAL:
      push (evaluator, expr->literal);
      break;
    case CLEW_EXPR_HEAD_RANK:
      push (evaluator, CLEW_INTEGER (evaluator->subject));
      break;
    case CLEW_EXPR_ATTRIBUTE:
      push_attribute (evaluator, expr);
      break;
    case CLEW_EXPR_COUNT:
      push (evaluator, CLEW_INTEGER (find_nodes (evaluator, expr->operands[0])->len));
      break;
    case CLEW_EXPR_OWNER:
      push_owners (evaluator, expr);
      break;
    case CLEW_EXPR_RELATION:
      push_relation (evaluator, expr);
      break;
    default:
      g_assert_not_reached ();
    }
  return TRUE;
}

gboolean
clew_evaluate (ClewEvaluator *evaluator, const ClewExpr *expr, guint32 subject, ClewValue *value,
               ClewFault *fault)
{
  evaluator->subject = subject;
  evaluator->node = evaluator->lone_event != NULL ? 0 : subject;
  evaluator->fault = fault;
  if (evaluator->lone_event != NULL)
    evaluator->lone_event->nodes[0].datum = subject;
  g_array_set_size (evaluator->stack, 0);
  if (!push_value (evaluator, expr))
    return FALSE;
  *value = stack_slice (evaluator, 0, evaluator->stack->len);
  return TRUE;
}

gboolean
clew_evaluate_integer (ClewEvaluator *evaluator, const ClewExpr *expr, guint32 subject,
                       gint64 *integer, ClewFault *fault)
{
  g_autoptr (GString) found = NULL;
  ClewValue value;

  if (!clew_evaluate (evaluator, expr, subject, &value, fault))
    return FALSE;
  if (value.length == 1 && value.items[0].type == CLEW_SCALAR_INTEGER)
    {
      *integer = value.items[0].integer;
      return TRUE;
    }
  clew_value_append (found = g_string_new (NULL), value, 4);
  return clew_fail (fault, expr->span, _ ("this must be one integer, but is %s"), found->str);
}

gboolean
clew_evaluate_count (ClewEvaluator *evaluator, const ClewExpr *expr, guint32 rank, gint64 *count,
                     ClewFault *fault)
{
  if (!clew_evaluate_integer (evaluator, expr, rank, count, fault))
    return FALSE;
  return *count >= 0
         || clew_fail (fault, expr->span, _ ("a count must not be negative, but this one is %lld"),
                       (long long) *count);
}

gboolean
clew_value_has_zero (ClewValue value)
{
  for (guint32 i = 0; i < value.length; i++)
    if (clew_scalar_is_zero (value.items[i]))
      return TRUE;
  return FALSE;
}
