#include "clew-attributes.h"

#include "clew-tree.h"

struct _ClewAttributes
{
  const ClewTree *tree;
  GHashTable *computed; /* name to a GPtrArray of ClewColumn, of which the later ones win */

  /* For each node, made on first use. */
  guint32 *lefts;
  guint32 *rights;
  guint32 *classes;
};

ClewAttributes *
clew_attributes_new (const ClewTree *tree)
{
  ClewAttributes *attributes = g_new0 (ClewAttributes, 1);

  attributes->tree = tree;
  attributes->computed =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  return attributes;
}

void
clew_attributes_free (ClewAttributes *attributes)
{
  g_hash_table_unref (attributes->computed);
  g_free (attributes->lefts);
  g_free (attributes->rights);
  g_free (attributes->classes);
  g_free (attributes);
}

const ClewTree *
clew_attributes_get_tree (const ClewAttributes *attributes)
{
  return attributes->tree;
}

void
clew_attributes_set (ClewAttributes *attributes, const char *name, ClewColumn *values)
{
  if (!clew_attributes_is_computed (attributes, name))
    g_hash_table_insert (attributes->computed, (gpointer) name,
                         g_ptr_array_new_with_free_func ((GDestroyNotify) clew_column_unref));
  g_ptr_array_add (g_hash_table_lookup (attributes->computed, name), clew_column_ref (values));
}

gboolean
clew_attributes_is_computed (const ClewAttributes *attributes, const char *name)
{
  return g_hash_table_contains (attributes->computed, name);
}

void
clew_attributes_list_computed (const ClewAttributes *attributes, GPtrArray *names)
{
  g_autoptr (GList) keys = g_hash_table_get_keys (attributes->computed);

  for (const GList *key = keys; key != NULL; key = key->next)
    g_ptr_array_add (names, key->data);
}

static gboolean
get_computed (const GPtrArray *columns, guint32 node, GArray *values)
{
  for (guint i = columns != NULL ? columns->len : 0; i-- > 0;)
    {
      const ClewColumn *column = g_ptr_array_index (columns, i);
      guint32 row = clew_column_find (column, node);

      if (row != CLEW_NONE)
        {
          ClewValue value = clew_column_value (column, row);

          g_array_append_vals (values, value.items, value.length);
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
get_field (const ClewTrace *trace, guint32 event, const char *name, GArray *values)
{
  const GArray *fields = clew_trace_fields (trace, clew_trace_shape (trace, event));

  for (guint i = fields->len; i-- > 0;)
    if (g_array_index (fields, ClewField, i).name == name)
      {
        g_array_append_val (values, g_array_index (fields, ClewField, i).value);
        return TRUE;
      }
  return FALSE;
}

/* A field hides a built-in attribute, so that a new built-in one changes no result. */
static gboolean
get_own (ClewAttributes *attributes, const char *name, const ClewBuiltIn *built_in, guint32 node,
         GArray *values)
{
  const ClewTree *tree = attributes->tree;
  gboolean is_event = tree->nodes[node].type == 0;

  if (is_event && get_field (tree->trace, tree->nodes[node].datum, name, values))
    return TRUE;
  if (built_in == NULL)
    return FALSE;
  if (is_event && built_in->of_event != NULL)
    return built_in->of_event (tree->trace, tree->nodes[node].datum, values);
  return built_in->of_node != NULL && built_in->of_node (attributes, node, values);
}

void
clew_attributes_get (ClewAttributes *attributes, const char *name, const ClewBuiltIn *built_in,
                     guint32 node, GArray *values)
{
  const GPtrArray *columns = g_hash_table_lookup (attributes->computed, name);
  const ClewNode *nodes = attributes->tree->nodes;

  for (guint32 at = node; at < nodes[node].end;)
    if (get_computed (columns, at, values) || get_own (attributes, name, built_in, at, values))
      at = nodes[at].end;
    else
      at++;
}

guint32
clew_attributes_get_left (ClewAttributes *attributes, guint32 node)
{
  if (attributes->lefts == NULL)
    attributes->lefts = clew_tree_find_namesakes (attributes->tree);
  return attributes->lefts[node];
}

guint32
clew_attributes_get_right (ClewAttributes *attributes, guint32 node)
{
  if (attributes->rights == NULL)
    {
      attributes->rights = g_new (guint32, attributes->tree->n_nodes);
      for (guint32 each = 0; each < attributes->tree->n_nodes; each++)
        {
          guint32 left = clew_attributes_get_left (attributes, each);

          attributes->rights[each] = CLEW_NONE;
          if (left != CLEW_NONE)
            attributes->rights[left] = each;
        }
    }
  return attributes->rights[node];
}

static guint32 *
find_classes (const ClewTree *tree)
{
  guint32 *numbers = g_new0 (guint32, tree->n_nodes);

  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE)
      {
        g_autoptr (GPtrArray) classes = clew_tree_classes (tree, node);

        numbers[node] = classes->len;
        for (guint number = 0; number < classes->len; number++)
          {
            const GArray *members = g_ptr_array_index (classes, number);

            for (guint i = 0; i < members->len; i++)
              numbers[CLEW_INDEX (members, i)] = number;
          }
      }
  return numbers;
}

guint32
clew_attributes_get_class (ClewAttributes *attributes, guint32 node)
{
  if (attributes->classes == NULL)
    attributes->classes = find_classes (attributes->tree);
  return attributes->classes[node];
}
