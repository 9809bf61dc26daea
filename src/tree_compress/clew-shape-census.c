#include "clew-shape-census.h"

/* A shape with more nodes than this is a regular part of the run, so one example is enough. */
#define FEW_NODES 16

/* The nodes that bear one name. */
typedef struct
{
  guint32 count;
  guint32 commonest;       /* the count of their commonest shape */
  guint32 commonest_child; /* and of the commonest shape directly below them */
} Namesakes;

static void
free_entry (gpointer data)
{
  ClewShapeCount *entry = data;

  if (entry != NULL)
    g_clear_pointer (&entry->others, g_array_unref);
  g_free (entry);
}

static void
count_node (ClewShapeCensus *census, guint32 node)
{
  guint32 shape = census->shapes[node];
  ClewShapeCount *entry;

  if (shape >= census->entries->len)
    g_ptr_array_set_size (census->entries, shape + 1);
  if (census->entries->pdata[shape] == NULL)
    census->entries->pdata[shape] = g_new0 (ClewShapeCount, 1);
  entry = census->entries->pdata[shape];

  if (++entry->count == 1)
    entry->first = node;
  else if (entry->count > FEW_NODES)
    g_clear_pointer (&entry->others, g_array_unref);
  else
    {
      if (entry->others == NULL)
        entry->others = clew_indices_new ();
      clew_indices_add (entry->others, node);
    }
}

static Namesakes *
namesakes_of (GHashTable *names, const ClewTree *tree, guint32 node)
{
  const char *name = clew_tree_name (tree, node);
  Namesakes *namesakes = g_hash_table_lookup (names, name);

  if (namesakes == NULL)
    {
      namesakes = g_new0 (Namesakes, 1);
      g_hash_table_insert (names, (gpointer) name, namesakes);
    }
  return namesakes;
}

static void
count_names (GHashTable *names, const ClewTree *tree, const ClewShapeCount *entry)
{
  Namesakes *own = namesakes_of (names, tree, entry->first);
  Namesakes *above = namesakes_of (names, tree, tree->nodes[entry->first].parent);

  own->count += entry->count;
  own->commonest = MAX (own->commonest, entry->count);
  above->commonest_child = MAX (above->commonest_child, entry->count);
}

/* Returns: whether the shape is odd. */
static gboolean
judge (GHashTable *names, const ClewTree *tree, ClewShapeCount *entry)
{
  const Namesakes *own = namesakes_of (names, tree, entry->first);
  const Namesakes *above = namesakes_of (names, tree, tree->nodes[entry->first].parent);
  guint32 usual = MAX (own->commonest, above->commonest_child);

  entry->n_namesakes = own->count;
  entry->rare = clew_is_odd (entry->count, own->commonest);
  entry->share = (double) entry->count / usual;
  return clew_is_odd (entry->count, usual);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const ClewShapeCount *entry_a = *(const ClewShapeCount *const *) a;
  const ClewShapeCount *entry_b = *(const ClewShapeCount *const *) b;

  if (entry_a->share != entry_b->share)
    return entry_a->share < entry_b->share ? -1 : 1;
  if (entry_a->rare != entry_b->rare)
    return entry_a->rare ? -1 : 1;
  return clew_compare_indices (&entry_a->first, &entry_b->first);
}

ClewShapeCensus *
clew_shape_census_new (const ClewTree *tree)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  ClewShapeCensus *census = g_new (ClewShapeCensus, 1);
  GPtrArray *entries = g_ptr_array_new_with_free_func (free_entry);

  *census = (ClewShapeCensus){ g_ptr_array_new (), NULL, clew_tree_get_shapes (tree), entries };
  for (guint32 node = 1; node < tree->n_nodes;)
    {
      count_node (census, node);
      node = clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE ? tree->nodes[node].end : node + 1;
    }

  for (guint shape = 0; shape < entries->len; shape++)
    if (entries->pdata[shape] != NULL)
      count_names (names, tree, entries->pdata[shape]);
  for (guint shape = 0; shape < entries->len; shape++)
    if (entries->pdata[shape] != NULL && judge (names, tree, entries->pdata[shape]))
      g_ptr_array_add (census->odd, entries->pdata[shape]);
  g_ptr_array_sort (census->odd, compare_entries);
  for (guint i = 0; i < census->odd->len && census->rarest == NULL; i++)
    if (((const ClewShapeCount *) census->odd->pdata[i])->rare)
      census->rarest = census->odd->pdata[i];
  return census;
}

void
clew_shape_census_free (ClewShapeCensus *census)
{
  g_ptr_array_unref (census->odd);
  g_ptr_array_unref (census->entries);
  g_free (census);
}

const ClewShapeCount *
clew_shape_census_find (const ClewShapeCensus *census, guint32 node)
{
  guint32 shape = census->shapes[node];
  const ClewShapeCount *entry = shape < census->entries->len ? census->entries->pdata[shape] : NULL;

  return entry != NULL && entry->rare ? entry : NULL;
}
