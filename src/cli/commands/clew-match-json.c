#include "clew-match-json.h"

#include "clew-json.h"
#include "clew-tree-text.h"

static void
write_indices (ClewJson *json, const char *key, const GArray *indices)
{
  clew_json_indices (json, key, CLEW_INDICES (indices), indices->len);
}

static void
write_value (ClewJson *json, const char *key, ClewValue value)
{
  clew_json_begin_array (json, key);
  for (guint32 i = 0; i < value.length; i++)
    clew_json_scalar (json, NULL, value.items[i]);
  clew_json_end_array (json);
}

/* Opens the node's object, with what whole and compressed trees both say of it. */
static void
begin_node (ClewJson *json, const char *key, const ClewTree *tree, guint32 node)
{
  guint32 datum = tree->nodes[node].datum;

  clew_json_begin_object (json, key);
  clew_json_string (json, "name", clew_tree_name (tree, node));
  if (clew_tree_kind (tree, node) == CLEW_NODE_GROUP)
    write_value (json, "value", clew_column_value (tree->groups, datum));
  if (clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
    {
      clew_json_integer (json, "rank", clew_trace_rank_of (tree->trace, datum));
      clew_json_integer (json, "index", clew_trace_index_of (tree->trace, datum));
    }
}

static void
write_classes (ClewJson *json, const ClewTree *shown, guint32 instance)
{
  const ClewTree *tree = shown->original != NULL ? shown->original : shown;
  g_autoptr (GPtrArray) classes =
      clew_tree_classes (tree, shown != tree ? shown->origins[instance] : instance);

  clew_json_begin_array (json, "classes");
  CLEW_FOREACH_POINTER (GArray, members, classes)
    {
      for (guint member = 0; member < members->len; member++)
        CLEW_INDEX (members, member) = tree->nodes[CLEW_INDEX (members, member)].datum;
      write_indices (json, NULL, members);
    }
  clew_json_end_array (json);
}

static void
write_whole (ClewJson *json, const char *key, const ClewTree *tree, guint32 node)
{
  begin_node (json, key, tree, node);
  if (clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE)
    write_classes (json, tree, node);
  if (clew_tree_kind (tree, node) != CLEW_NODE_EVENT)
    {
      clew_json_begin_array (json, "children");
      CLEW_FOREACH_CHILD (child, tree, node)
        write_whole (json, NULL, tree, child);
      clew_json_end_array (json);
    }
  clew_json_end_object (json);
}

static void
write_hidden (ClewJson *json, guint32 count)
{
  clew_json_begin_object (json, NULL);
  clew_json_integer (json, "hidden", count);
  clew_json_end_object (json);
}

static void
write_item (ClewJson *json, const char *key, const ClewTree *tree, const GArray *items,
            guint32 index)
{
  const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, index);
  ClewNodeKind kind = clew_tree_kind (tree, item->node);
  gboolean folded = item->end == index + 1;

  begin_node (json, key, tree, item->node);
  if (index > 0 && kind != CLEW_NODE_GROUP)
    clew_json_integer (json, "ordinal", item->ordinal != CLEW_NONE ? item->ordinal : 0);
  if (item->count > 1)
    clew_json_integer (json, "count", item->count);
  if (kind == CLEW_NODE_INSTANCE)
    clew_json_indices (json, "label", (const guint32[]){ item->n, item->k }, 2);
  /* An instance never has "children". What a view shows inside it has a key of its own. */
  if (kind != CLEW_NODE_EVENT
      && (kind != CLEW_NODE_INSTANCE || (tree->original != NULL && !folded)))
    {
      clew_json_begin_array (json, kind == CLEW_NODE_INSTANCE ? "inside" : "children");
      if (folded && item->n > 0)
        write_hidden (json, item->n);
      CLEW_FOREACH_ITEM (child, items, index)
        if (CLEW_OUTLINE_ITEM (items, child)->kind == CLEW_OUTLINE_ITEM_HIDDEN)
          write_hidden (json, CLEW_OUTLINE_ITEM (items, child)->count);
        else
          write_item (json, NULL, tree, items, child);
      clew_json_end_array (json);
    }
  clew_json_end_object (json);
}

typedef struct
{
  ClewJson json;
  const GPtrArray *results;
  gboolean full;
} Writer;

static void
write_tree (Writer *writer, guint index, const ClewTree *tree)
{
  g_autoptr (ClewScene) scene = NULL;
  g_autoptr (ClewOutline) outline = NULL;
  g_autoptr (GArray) items = NULL;

  if (writer->full)
    {
      write_whole (&writer->json, "tree", tree, 0);
      return;
    }
  scene = clew_scene_new_for_result (writer->results, index);
  outline = clew_outline_new (scene);
  items = clew_outline_compress (outline, CLEW_JSON_COLUMNS);
  write_item (&writer->json, "tree", tree, items, 0);
}

static guint32
child_number (const ClewTree *tree, guint32 node)
{
  guint32 number = 0;

  for (guint32 at = tree->nodes[node].parent + 1; at < node; at = tree->nodes[at].end)
    number++;
  return number;
}

static void
write_path (ClewJson *json, const ClewTree *tree, guint32 node)
{
  g_autoptr (GArray) path = clew_indices_new ();

  for (; node != 0; node = tree->nodes[node].parent)
    g_array_prepend_vals (path, &(guint32){ child_number (tree, node) }, 1);
  write_indices (json, NULL, path);
}

static void
write_stopped (ClewJson *json, const ClewMatch *match)
{
  clew_json_begin_object (json, "stopped");
  clew_json_integer (json, "after", match->stopped_after);
  clew_json_begin_array (json, "attempts");
  CLEW_FOREACH (const ClewAttempt, attempt, match->attempts)
    {
      clew_json_begin_object (json, NULL);
      clew_json_string (json, "looking_for", attempt->looking_for);
      clew_json_begin_array (json, "failed_on");
      for (guint miss = 0; miss < attempt->misses->len; miss++)
        clew_json_integer (json, NULL, g_array_index (attempt->misses, ClewMiss, miss).rank);
      clew_json_end_array (json);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
  clew_json_end_object (json);
}

static void
write_match (ClewJson *json, const ClewResult *result)
{
  static const char *const statuses[] = { "matched", "relation-failed", "search-failed" };
  const ClewMatch *match = result->match;

  clew_json_string (json, "name", match->name);
  clew_json_string (json, "status", statuses[match->status]);
  clew_json_integer (json, "instances", match->instances);
  clew_json_integer (json, "unpaired", match->unpaired);
  if (match->status != CLEW_SEARCH_FAILED)
    {
      clew_json_integer (json, "unmatched", match->unmatched);
      clew_json_integer (json, "skipped", match->skipped);
    }
  if (match->attempts != NULL)
    write_stopped (json, match);
  if (match->broken != CLEW_ASSERTS_NOTHING)
    {
      clew_json_string (json, "relation",
                        match->broken == CLEW_ASSERTS_PRECEDES ? "precedes" : "parallel");
      clew_json_begin_array (json, "between");
      write_path (json, match->tree, match->earlier);
      write_path (json, match->tree, match->later);
      clew_json_end_array (json);
      clew_json_string (json, "found", clew_relation_name (match->found));
    }
}

static void
write_values (ClewJson *json, const ClewResult *result)
{
  clew_json_begin_array (json, "values");
  for (guint32 row = 0; row < result->values->nodes->len; row++)
    write_value (json, NULL, clew_column_value (result->values, row));
  clew_json_end_array (json);
}

static void
write_assertion (ClewJson *json, const ClewResult *result)
{
  clew_json_boolean (json, "holds", result->holds);
  write_indices (json, "failed_at", result->failed_at);
}

static void
write_groups (ClewJson *json, const ClewResult *result, guint32 parent)
{
  const ClewPartition *partition = result->partition;
  g_autoptr (GArray) children = clew_indices_new ();

  CLEW_FOREACH_CHILD (child, result->match->tree, CLEW_INDEX (partition->parents, parent))
    clew_indices_add (children, child);
  for (guint32 group = clew_start_of (partition->ends, parent);
       group < CLEW_INDEX (partition->ends, parent); group++)
    {
      clew_json_begin_object (json, NULL);
      write_value (json, "value", clew_column_value (partition->groups, group));
      clew_json_begin_array (json, "children");
      for (guint32 i = clew_start_of (partition->member_ends, group);
           i < CLEW_INDEX (partition->member_ends, group); i++)
        clew_json_integer (json, NULL,
                           clew_count_below (CLEW_INDICES (children), children->len,
                                             CLEW_INDEX (partition->members, i)));
      clew_json_end_array (json);
      clew_json_end_object (json);
    }
}

static void
write_partition (ClewJson *json, const ClewResult *result)
{
  clew_json_string (json, "name", result->partition->name);
  clew_json_begin_array (json, "groups");
  for (guint32 parent = 0; parent < result->partition->parents->len; parent++)
    {
      clew_json_begin_array (json, NULL);
      write_groups (json, result, parent);
      clew_json_end_array (json);
    }
  clew_json_end_array (json);
}

static void
write_view (ClewJson *json, const ClewResult *result)
{
  clew_json_string (json, "name", result->partition->name);
}

static void
write_break (ClewJson *json, const ClewResult *result)
{
  const ClewStopReport *stop = result->stop;

  clew_json_begin_array (json, "done");
  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    clew_json_integer (json, NULL, stop->cut[rank].done);
  clew_json_end_array (json);
  clew_json_begin_array (json, "lowered");
  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    if (stop->cut[rank].lowered)
      clew_json_integer (json, NULL, rank);
  clew_json_end_array (json);
  clew_json_begin_array (json, "report");
  for (guint i = 0; i < stop->lines->len; i++)
    clew_json_string (json, NULL, g_array_index (stop->lines, ClewStopReportLine, i).text);
  clew_json_end_array (json);
}

static void
write_result (Writer *writer, guint index)
{
  static const struct
  {
    const char *statement;
    void (*write) (ClewJson *json, const ClewResult *result);
  } forms[] = {
    [CLEW_RESULT_MATCH] = { "match", write_match },
    [CLEW_RESULT_PRINT] = { "print", write_values },
    [CLEW_RESULT_SHOW] = { "show", write_values },
    [CLEW_RESULT_ASSERT] = { "assert", write_assertion },
    [CLEW_RESULT_PARTITION] = { "partition", write_partition },
    [CLEW_RESULT_VIEW] = { "view", write_view },
    [CLEW_RESULT_BREAK] = { "break", write_break },
  };
  const ClewResult *result = g_ptr_array_index (writer->results, index);

  if (result->kind == CLEW_RESULT_SELECT)
    return;
  clew_json_begin_object (&writer->json, NULL);
  clew_json_string (&writer->json, "statement", forms[result->kind].statement);
  forms[result->kind].write (&writer->json, result);
  if (result->kind == CLEW_RESULT_MATCH || result->kind == CLEW_RESULT_VIEW)
    write_tree (writer, index, result->view != NULL ? result->view : result->match->tree);
  clew_json_end_object (&writer->json);
}

void
clew_write_results (FILE *stream, const GPtrArray *results, gboolean ok, gboolean full)
{
  Writer writer = { { stream }, results, full };

  clew_json_begin_object (&writer.json, NULL);
  clew_json_boolean (&writer.json, "ok", ok);
  clew_json_begin_array (&writer.json, "results");
  for (guint i = 0; i < results->len; i++)
    write_result (&writer, i);
  clew_json_end_array (&writer.json);
  clew_json_end_object (&writer.json);
}
