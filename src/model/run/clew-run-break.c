/* select and break. */

#include "clew-script-private.h"

typedef struct
{
  ClewMatch *match;
  guint32 node;
} PickedNode;

static gboolean
take_step (ClewScript *script, const ClewSubject *subject, const ClewStep *step, guint32 *node,
           ClewFault *fault)
{
  const ClewTree *tree = subject->match->tree;
  g_autoptr (GArray) found = clew_indices_new ();
  g_autofree char *place = NULL;
  ClewNodeName name;
  gint64 index = step->index;

  if (!clew_resolve_node_name (&script->scope, subject, step->name, &name, fault))
    return FALSE;
  for (guint32 below = *node + 1; below < tree->nodes[*node].end; below++)
    if (clew_node_name_fits (&name, tree, below))
      clew_indices_add (found, below);
  index += index < 0 ? found->len : 0;
  if (index >= 0 && index < found->len)
    {
      *node = CLEW_INDEX (found, index);
      return TRUE;
    }

  place = clew_tree_place (tree, *node);
  if (found->len == 0)
    return clew_fail (fault, step->name.span, _ ("there is no %s below %s"), step->name.text,
                      place);
  return clew_fail (fault, step->name.span,
                    _ ("there is no %s[%lld] below %s: they are numbered from 0 to %u"),
                    step->name.text, (long long) step->index, place, found->len - 1);
}

static gboolean
find_place (ClewScript *script, const ClewTarget *target, PickedNode *picked, ClewFault *fault)
{
  const ClewDefinition *definition =
      clew_scope_expect (&script->scope, target->root, CLEW_STATEMENT_MATCH, fault);

  if (definition == NULL)
    return FALSE;
  *picked = (PickedNode){ definition->subject->match, 0 };
  for (const ClewStep *step = target->steps; step != NULL; step = step->next)
    if (!take_step (script, definition->subject, step, &picked->node, fault))
      return FALSE;
  return TRUE;
}

static gboolean
find_target (ClewScript *script, const ClewTarget *target, PickedNode *picked, ClewFault *fault)
{
  const GPtrArray *subjects = script->scope.subjects;
  ClewMatch *latest;

  if (g_str_equal (target->root.text, "select"))
    {
      *picked = (PickedNode){ script->selected_match, script->selected_node };
      return picked->match != NULL
             || clew_fail (fault, target->root.span, _ ("no node has been selected"));
    }
  if (!g_str_equal (target->root.text, "failure"))
    return find_place (script, target, picked, fault);
  if (subjects->len == 0)
    return clew_fail (fault, target->root.span, _ ("there has been no match that could fail"));

  latest = ((ClewSubject *) g_ptr_array_index (subjects, subjects->len - 1))->match;
  *picked = (PickedNode){ latest,
                          latest->earlier != CLEW_NONE ? latest->earlier : latest->last_instance };
  /* With no instance the tree is its bare root, which has no events. */
  if (picked->node == CLEW_NONE)
    picked->node = 0;
  return TRUE;
}

gboolean
clew_run_select (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  PickedNode picked;

  if (!find_place (script, statement->targets, &picked, fault))
    return FALSE;
  clew_script_select (script, picked.match, picked.node);
  clew_script_add_result (script, statement, CLEW_RESULT_SELECT, picked.match)->node = picked.node;
  return TRUE;
}

gboolean
clew_run_break (ClewScript *script, const ClewStatement *statement, ClewFault *fault)
{
  g_autoptr (GArray) events = clew_indices_new ();
  PickedNode picked = { 0 };
  ClewResult *result;

  for (const ClewTarget *target = statement->targets; target != NULL; target = target->next)
    {
      if (!find_target (script, target, &picked, fault))
        return FALSE;
      clew_tree_collect_events (picked.match->tree, picked.node, events);
    }
  if (events->len == 0)
    return clew_fail (fault, statement->span, _ ("there are no events here to break at"));
  result = clew_script_add_result (script, statement, CLEW_RESULT_BREAK, picked.match);
  result->node = picked.node;
  result->break_kind = statement->break_kind;
  result->stop = clew_stop_report_new (script->scope.trace, statement->break_kind, events);
  return TRUE;
}
