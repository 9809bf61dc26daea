/* compute, print, show, assert, create partition and view. */

#include "clew-meter.h"
#include "clew-script-private.h"

#define MOST_EVIDENCE 10
#define MOST_ITEMS_IN_EVIDENCE 8

static ClewSubject *
find_subject (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  const ClewDefinition *definition =
      clew_scope_expect (&script->scope, statement->tree, CLEW_STATEMENT_MATCH, fault);

  return definition != NULL ? definition->subject : NULL;
}

/* Adds the value at @node to @column. An error says at which node it arose. */
static gboolean
add_value (ClewEvaluator *evaluator, const ClewTree *tree, const ClewExpr *expr, guint32 node,
           ClewColumn *column, ClewFault *fault)
{
  g_auto (ClewFault) own = { 0 };
  g_autofree char *place = NULL;
  ClewValue value;

  if (clew_evaluate (evaluator, expr, node, &value, &own))
    {
      clew_column_add (column, node, value);
      return TRUE;
    }
  place = clew_tree_place (tree, node);
  return clew_fail (fault, own.span, _ ("%s, at %s"), own.cause, place);
}

ClewColumn *
clew_query_values (ClewScript *script, ClewSubject *subject, ClewName nodes, ClewExpr *expr,
                   ClewFault *fault)
{
  const ClewTree *tree = subject->match->tree;
  g_autoptr (ClewEvaluator) evaluator = clew_evaluator_new (subject->attributes);
  g_autoptr (ClewColumn) column = clew_column_new ();
  ClewNodeName name;

  if (!clew_resolve_node_name (&script->scope, subject, nodes, &name, fault)
      || !clew_resolve_expr (&script->scope, CLEW_IN_QUERY, subject, expr, NULL, fault))
    return NULL;
  clew_meter_begin (script->cancellable, _ ("Evaluating"), tree->n_nodes);
  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (clew_node_name_fits (&name, tree, node)
        && (!clew_meter_reach (script->cancellable, node)
            || !add_value (evaluator, tree, expr, node, column, fault)))
      return NULL;
  return g_steal_pointer (&column);
}

gboolean
clew_run_compute (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  ClewSubject *subject = find_subject (script, statement, fault);
  g_autoptr (ClewColumn) values = NULL;

  if (subject == NULL
      || (values = clew_query_values (script, subject, statement->nodes, statement->expr, fault))
             == NULL)
    return FALSE;
  clew_attributes_set (subject->attributes, statement->name.text, values);
  return TRUE;
}

/* Appends the values that a test compared: the operands, below any `and`, `or` and `not`. */
static void
append_evidence (GString *out, ClewEvaluator *evaluator, const ClewExpr *expr, guint32 node,
                 gboolean is_test)
{
  g_auto (ClewFault) fault = { 0 };
  g_autofree char *text = NULL;
  ClewValue value;

  if (is_test && expr->kind == CLEW_EXPR_FUNCTION)
    {
      gboolean is_logic =
          g_strv_contains ((const char *[]){ "and", "or", "not", NULL }, expr->name.text);

      for (guint i = 0; i < expr->n_operands; i++)
        append_evidence (out, evaluator, expr->operands[i], node, is_logic);
      return;
    }
  /* A literal that has a name is a `let`, whose value is worth saying. */
  if ((expr->kind == CLEW_EXPR_LITERAL && expr->name.text == NULL)
      || !clew_evaluate (evaluator, expr, node, &value, &fault))
    return;
  text = clew_span_text (expr->span);
  g_string_append_printf (out, "%s%s = ", out->len > 0 ? "; " : "", text);
  clew_value_append (out, value, MOST_ITEMS_IN_EVIDENCE);
}

static void
judge_assertion (ClewResult *result, ClewSubject *subject, const ClewExpr *expr)
{
  g_autoptr (ClewEvaluator) evaluator = clew_evaluator_new (subject->attributes);
  const ClewColumn *values = result->values;

  result->failed_at = clew_indices_new ();
  result->evidence = g_ptr_array_new_with_free_func (g_free);
  for (guint32 row = 0; row < values->nodes->len; row++)
    if (clew_value_has_zero (clew_column_value (values, row)))
      clew_indices_add (result->failed_at, row);
  result->holds = result->failed_at->len == 0 && values->scalars->len > 0;

  for (guint i = 0; i < MIN (result->failed_at->len, MOST_EVIDENCE); i++)
    {
      GString *evidence = g_string_new (NULL);

      append_evidence (evidence, evaluator, expr,
                       CLEW_INDEX (values->nodes, CLEW_INDEX (result->failed_at, i)), TRUE);
      g_ptr_array_add (result->evidence, g_string_free (evidence, FALSE));
    }
}

gboolean
clew_run_values (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  static const ClewResultKind kinds[] = {
    [CLEW_STATEMENT_PRINT] = CLEW_RESULT_PRINT,
    [CLEW_STATEMENT_ASSERT] = CLEW_RESULT_ASSERT,
    [CLEW_STATEMENT_SHOW] = CLEW_RESULT_SHOW,
  };
  ClewSubject *subject = find_subject (script, statement, fault);
  ClewColumn *values;
  ClewResult *result;

  if (subject == NULL
      || (values = clew_query_values (script, subject, statement->nodes, statement->expr, fault))
             == NULL)
    return FALSE;
  result = clew_script_add_result (script, statement, kinds[statement->kind], subject->match);
  result->node_name = statement->nodes.text;
  result->expression = clew_span_text (statement->expr->span);
  result->values = values;
  if (result->kind == CLEW_RESULT_ASSERT)
    judge_assertion (result, subject, statement->expr);
  return TRUE;
}

/* Only looking an attribute up, this cannot fail. */
static void
group_children (ClewPartition *partition, ClewSubject *subject, const ClewExpr *attribute,
                guint32 parent)
{
  g_autoptr (ClewColumn) values = clew_column_new ();

  CLEW_FOREACH_CHILD (child, subject->match->tree, parent)
    {
      if (attribute->kind == CLEW_EXPR_LITERAL)
        g_array_append_val (values->scalars, attribute->literal);
      else
        clew_attributes_get (subject->attributes, attribute->name.text, attribute->built_in, child,
                             values->scalars);
      clew_column_add (values, child, (ClewValue){ 0 });
    }
  clew_partition_add (partition, parent, values);
}

gboolean
clew_run_partition (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  ClewSubject *subject = find_subject (script, statement, fault);
  ClewPartition *partition;
  ClewResult *result;
  ClewNodeName name;

  if (subject == NULL
      || !clew_resolve_node_name (&script->scope, subject, statement->nodes, &name, fault)
      || !clew_resolve_expr (&script->scope, CLEW_IN_QUERY, subject, statement->expr, NULL, fault))
    return FALSE;
  partition = clew_partition_new (statement->name.text);
  for (guint32 node = 0; node < subject->match->tree->n_nodes; node++)
    if (clew_node_name_fits (&name, subject->match->tree, node))
      group_children (partition, subject, statement->expr, node);

  g_hash_table_insert (subject->partitions, (gpointer) partition->name, partition);
  result = clew_script_add_result (script, statement, CLEW_RESULT_PARTITION, subject->match);
  result->node_name = statement->nodes.text;
  result->expression = g_strdup (statement->expr->name.text);
  result->partition = clew_partition_ref (partition);
  return TRUE;
}

static ClewPartition *
partition_by_class (ClewSubject *subject, const char *name)
{
  const ClewTree *tree = subject->match->tree;
  ClewPartition *partition = clew_partition_new (name);
  ClewExpr pattern = { CLEW_EXPR_ATTRIBUTE, .name.text = g_intern_string ("pattern"),
                       .built_in = clew_built_in_find ("pattern") };

  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE)
      group_children (partition, subject, &pattern, node);
  return partition;
}

static ClewPartition *
find_partition (ClewScript *script, ClewSubject *subject, ClewName name, ClewFault *fault)
{
  ClewPartition *partition = g_hash_table_lookup (subject->partitions, name.text);
  g_autoptr (GPtrArray) known = NULL;
  g_autofree char *hint = NULL;

  if (partition != NULL)
    return clew_partition_ref (partition);
  if (g_str_equal (name.text, "default"))
    return partition_by_class (subject, name.text);
  known = clew_scope_list_words (&script->scope, subject, CLEW_WORDS_PARTITIONS);
  hint = clew_suggest (name.text, known);
  clew_fault_set (fault, name.span, _ ("the tree %s has no partition \"%s\"%s"),
                  subject->match->name, name.text, hint);
  return NULL;
}

gboolean
clew_run_view (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  ClewSubject *subject = find_subject (script, statement, fault);
  ClewPartition *partition;
  ClewResult *result;

  if (subject == NULL
      || (partition = find_partition (script, subject, statement->name, fault)) == NULL)
    return FALSE;
  result = clew_script_add_result (script, statement, CLEW_RESULT_VIEW, subject->match);
  result->partition = partition;
  result->view = clew_partition_view (partition, subject->match->tree);
  return TRUE;
}
