#include "clew-family.h"

static guint32
class_size (const ClewFamily *family, guint32 number)
{
  return ((const GArray *) family->classes->pdata[number])->len;
}

static int
compare_sizes (gconstpointer a, gconstpointer b, gpointer family)
{
  guint32 size_a = class_size (family, *(const guint32 *) a);
  guint32 size_b = class_size (family, *(const guint32 *) b);

  return clew_compare_indices (&size_a, &size_b);
}

static void
set_label (ClewFamily *family, const ClewTree *tree, guint32 node)
{
  g_autoptr (ClewFamily) original = NULL;

  if (tree->original != NULL && clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE)
    original = clew_family_new (tree->original, tree->origins[node]);
  family->n = original != NULL ? original->n : family->children->len;
  family->k = original != NULL ? original->k : family->classes->len;
}

ClewFamily *
clew_family_new (const ClewTree *tree, guint32 node)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  ClewFamily *family = g_new (ClewFamily, 1);

  *family = (ClewFamily){
    .children = clew_indices_new (),
    .classes = clew_tree_classes (tree, node),
    .representatives = clew_indices_new (),
    .by_size = clew_indices_new (),
    .totals = clew_indices_new (),
    .repeated = g_hash_table_new (NULL, NULL),
  };
  CLEW_FOREACH_CHILD (child, tree, node)
    clew_indices_add (family->children, child);

  clew_indices_add (family->totals, 0);
  for (guint i = 0; i < family->classes->len; i++)
    {
      const GArray *members = family->classes->pdata[i];
      gpointer name = (gpointer) clew_tree_name (tree, CLEW_INDEX (members, 0));

      clew_indices_add (family->representatives, CLEW_INDEX (members, 0));
      clew_indices_add (family->by_size, i);
      clew_indices_add (family->totals, CLEW_INDEX (family->totals, i) + members->len);
      family->largest = MAX (family->largest, members->len);
      if (!g_hash_table_add (seen, name) || members->len > 1)
        g_hash_table_add (family->repeated, name);
    }
  g_array_sort_with_data (family->by_size, compare_sizes, family);
  set_label (family, tree, node);
  return family;
}

void
clew_family_free (ClewFamily *family)
{
  g_array_unref (family->children);
  g_ptr_array_unref (family->classes);
  g_array_unref (family->representatives);
  g_array_unref (family->by_size);
  g_array_unref (family->totals);
  g_hash_table_unref (family->repeated);
  g_free (family);
}

guint32
clew_family_position (const ClewFamily *family, ClewFold fold, guint32 child)
{
  const GArray *candidates = clew_family_candidates (family, fold);
  guint32 position = clew_count_below (CLEW_INDICES (candidates), candidates->len, child);

  return position < candidates->len && CLEW_INDEX (candidates, position) == child ? position
                                                                                  : CLEW_NONE;
}

guint32
clew_family_count (const ClewFamily *family, ClewFold fold, guint32 first, guint32 end)
{
  if (fold != CLEW_FOLD_CLASSES)
    return end - first;
  return CLEW_INDEX (family->totals, end) - CLEW_INDEX (family->totals, first);
}
