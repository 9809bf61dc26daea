#include "clew-shape-census.h"

/* A shape with more nodes than this is a habit of the program: one example is enough. */
#define FEW_NODES 16

/* The nodes that bear one name. */
typedef struct
{
  guint32 count;
  guint32 commonest;       /* the count of their commonest shape */
  guint32 commonest_child; /* and of the commonest shape directly below them */
} Namesakes;

static void
free_tally (gpointer data)
{
  ClewRarity *tally = data;

  if (tally != NULL)
    g_clear_pointer (&tally->others, g_array_unref);
  g_free (tally);
}

static void
count_node (ClewShapeCensus *rarities, guint32 node)
{
  guint32 shape = rarities->shapes[node];
  ClewRarity *tally;

  if (shape >= rarities->tallies->len)
    g_ptr_array_set_size (rarities->tallies, shape + 1);
  if (rarities->tallies->pdata[shape] == NULL)
    rarities->tallies->pdata[shape] = g_new0 (ClewRarity, 1);
  tally = rarities->tallies->pdata[shape];

  if (++tally->count == 1)
    tally->first = node;
  else if (tally->count > FEW_NODES)
    g_clear_pointer (&tally->others, g_array_unref);
  else
    {
      if (tally->others == NULL)
        tally->others = clew_indices_new ();
      clew_indices_add (tally->others, node);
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
count_names (GHashTable *names, const ClewTree *tree, const ClewRarity *tally)
{
  Namesakes *own = namesakes_of (names, tree, tally->first);
  Namesakes *above = namesakes_of (names, tree, tree->nodes[tally->first].parent);

  own->count += tally->count;
  own->commonest = MAX (own->commonest, tally->count);
  above->commonest_child = MAX (above->commonest_child, tally->count);
}

/* Returns: whether the shape is odd. */
static gboolean
judge (GHashTable *names, const ClewTree *tree, ClewRarity *tally)
{
  const Namesakes *own = namesakes_of (names, tree, tally->first);
  const Namesakes *above = namesakes_of (names, tree, tree->nodes[tally->first].parent);
  guint32 usual = MAX (own->commonest, above->commonest_child);

  tally->n_namesakes = own->count;
  tally->rare = clew_is_odd (tally->count, own->commonest);
  tally->share = (double) tally->count / usual;
  return clew_is_odd (tally->count, usual);
}

static int
compare_tallies (gconstpointer a, gconstpointer b)
{
  const ClewRarity *tally_a = *(const ClewRarity *const *) a;
  const ClewRarity *tally_b = *(const ClewRarity *const *) b;

  if (tally_a->share != tally_b->share)
    return tally_a->share < tally_b->share ? -1 : 1;
  if (tally_a->rare != tally_b->rare)
    return tally_a->rare ? -1 : 1;
  return clew_compare_indices (&tally_a->first, &tally_b->first);
}

ClewShapeCensus *
clew_shape_census_new (const ClewTree *tree)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  ClewShapeCensus *rarities = g_new (ClewShapeCensus, 1);
  GPtrArray *tallies = g_ptr_array_new_with_free_func (free_tally);

  *rarities = (ClewShapeCensus){ g_ptr_array_new (), NULL, clew_tree_get_shapes (tree), tallies };
  for (guint32 node = 1; node < tree->n_nodes;)
    {
      count_node (rarities, node);
      node = clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE ? tree->nodes[node].end : node + 1;
    }

  for (guint shape = 0; shape < tallies->len; shape++)
    if (tallies->pdata[shape] != NULL)
      count_names (names, tree, tallies->pdata[shape]);
  for (guint shape = 0; shape < tallies->len; shape++)
    if (tallies->pdata[shape] != NULL && judge (names, tree, tallies->pdata[shape]))
      g_ptr_array_add (rarities->odd, tallies->pdata[shape]);
  g_ptr_array_sort (rarities->odd, compare_tallies);
  for (guint i = 0; i < rarities->odd->len && rarities->rarest == NULL; i++)
    if (((const ClewRarity *) rarities->odd->pdata[i])->rare)
      rarities->rarest = rarities->odd->pdata[i];
  return rarities;
}

void
clew_shape_census_free (ClewShapeCensus *rarities)
{
  g_ptr_array_unref (rarities->odd);
  g_ptr_array_unref (rarities->tallies);
  g_free (rarities);
}

const ClewRarity *
clew_shape_census_find (const ClewShapeCensus *rarities, guint32 node)
{
  guint32 shape = rarities->shapes[node];
  const ClewRarity *tally = shape < rarities->tallies->len ? rarities->tallies->pdata[shape] : NULL;

  return tally != NULL && tally->rare ? tally : NULL;
}
