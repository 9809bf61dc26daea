#include "clew-label.h"

#include "clew-ranks.h"
#include "clew-series.h"
#include "clew-shape-census.h"

#define BRIEF_ITEMS 3
#define BRIEF_RANKS 3

/* Appends a value in few characters: reals are rounded, and long lists are counted. */
static void
append_brief_value (GString *out, ClewValue value)
{
  guint32 n_items = value.length > BRIEF_ITEMS + 1 ? BRIEF_ITEMS : value.length;

  if (value.length != 1)
    g_string_append_c (out, '[');
  for (guint32 i = 0; i < n_items; i++)
    {
      char real[G_ASCII_DTOSTR_BUF_SIZE];

      g_string_append (out, i > 0 ? ", " : "");
      if (value.items[i].type == CLEW_SCALAR_REAL)
        g_string_append (out, g_ascii_formatd (real, sizeof real, "%.4g", value.items[i].real));
      else
        clew_scalar_append (out, value.items[i]);
    }
  if (n_items < value.length)
    g_string_append_printf (out, ", +%u", value.length - n_items);
  if (value.length != 1)
    g_string_append_c (out, ']');
}

void
clew_append_node_name (GString *out, const ClewTree *tree, guint32 node)
{
  g_string_append (out, clew_tree_name (tree, node));
  if (clew_tree_kind (tree, node) == CLEW_NODE_GROUP)
    {
      g_string_append (out, " = ");
      append_brief_value (out, clew_column_value (tree->groups, tree->nodes[node].datum));
    }
}

GArray *
clew_ranks_of_nodes (const ClewTree *tree, const GArray *nodes)
{
  g_autoptr (GArray) ranks = clew_indices_new ();

  for (guint i = 0; i < nodes->len; i++)
    {
      guint32 datum = tree->nodes[CLEW_INDEX (nodes, i)].datum;
      ClewNodeKind kind = clew_tree_kind (tree, CLEW_INDEX (nodes, i));

      if (kind != CLEW_NODE_EVENT && kind != CLEW_NODE_CHAIN && kind != CLEW_NODE_BEHAVIOUR)
        return NULL;
      clew_indices_add (ranks,
                        kind == CLEW_NODE_EVENT ? clew_trace_rank_of (tree->trace, datum) : datum);
    }
  clew_indices_sort_unique (ranks);
  return g_steal_pointer (&ranks);
}

static char *
caption_for_class (const ClewTree *tree, const GArray *members, gboolean unicode)
{
  g_autoptr (GArray) ranks = clew_ranks_of_nodes (tree, members);
  g_autofree char *list = ranks != NULL ? clew_ranks_to_text (ranks, BRIEF_RANKS) : NULL;
  const char *times = unicode ? "×" : "x";

  if (list == NULL)
    return g_strdup_printf (_ ("%u%s alike"), members->len, times);
  return g_strdup_printf (_ ("%u%s on %s"), members->len, times, list);
}

static char *
caption_for_event (const ClewTrace *trace, guint32 event, gboolean unicode)
{
  const ClewShape *shape = clew_trace_shape (trace, event);
  const char *to = unicode ? "→" : "->";
  g_autofree char *list = NULL;

  switch (shape->kind)
    {
    case CLEW_KIND_SEND:
      return g_strdup_printf ("%u %s %d", shape->rank, to, shape->peer);
    case CLEW_KIND_RECEIVE:
      return g_strdup_printf ("%u %s %d", shape->rank, unicode ? "←" : "<-", shape->peer);
    case CLEW_KIND_MULTICAST:
      list = clew_ranks_to_text (clew_trace_list (trace, shape->list), BRIEF_RANKS);
      return g_strdup_printf ("%u %s %s", shape->rank, to, list);
    default:
      return g_strdup_printf (_ ("rank %u"), shape->rank);
    }
}

static char *
make_caption (const ClewTree *tree, const ClewOutlineItem *item, gboolean unicode)
{
  static const char *const relations[] = { NULL, "precedes", "parallel" };
  const ClewNodeType *type = clew_tree_type (tree, item->node);
  const char *relation = relations[type->asserts];

  if (item->alike != NULL && item->alike->len > 1)
    return caption_for_class (tree, item->alike, unicode);
  if (type->kind == CLEW_NODE_EVENT)
    return caption_for_event (tree->trace, tree->nodes[item->node].datum, unicode);
  if (type->kind == CLEW_NODE_BEHAVIOUR)
    return g_strdup_printf (_ ("rank %u"), tree->nodes[item->node].datum);
  if (item->fold == CLEW_FOLD_CLOSED || g_strcmp0 (relation, type->name) == 0)
    return NULL;
  return g_strdup (relation);
}

static char *
make_note (const ClewScene *scene, const ClewOutlineItem *item)
{
  const ClewShapeCount *entry = clew_shape_census_find (scene->census, item->node);
  guint32 hidden = item->hidden_failures;

  if (item->marks & CLEW_MARK_STOPPED)
    return g_strdup (_ ("search stopped"));
  if (item->marks & CLEW_MARK_BROKEN)
    return g_strdup (scene->match->broken == CLEW_ASSERTS_PRECEDES ? _ ("precedes failed")
                                                                   : _ ("parallel failed"));
  if (item->marks & CLEW_MARK_ASSERTION)
    return g_strdup (_ ("assert failed"));
  if (hidden > 0)
    return g_strdup_printf (ngettext ("hides %u failure", "hides %u failures", hidden), hidden);
  if (!(item->marks & CLEW_MARK_RARE))
    return NULL;
  if (entry == NULL)
    return g_strdup (_ ("odd one out"));
  return g_strdup_printf (_ ("rare: %u of %u"), entry->count, entry->n_namesakes);
}

static char *
make_number (const ClewSeries *numbers, guint32 node)
{
  guint32 point = numbers != NULL ? clew_series_find (numbers, node) : CLEW_NONE;
  GString *text;

  if (point == CLEW_NONE)
    return NULL;
  text = g_string_new (NULL);
  append_brief_value (text, clew_series_value (numbers, point));
  return g_string_free (text, FALSE);
}

void
clew_label_init (ClewLabel *label, const ClewScene *scene, const ClewOutlineItem *item,
                 gboolean unicode)
{
  GString *name = g_string_new (NULL);
  ClewNodeKind kind = clew_tree_kind (scene->tree, item->node);
  gboolean numbered = item->ordinal != CLEW_NONE && kind != CLEW_NODE_EVENT
                      && kind != CLEW_NODE_BEHAVIOUR; /* these are told apart by their ranks */

  *label = (ClewLabel){
    .ordinal = numbered ? g_strdup_printf ("[%u]", item->ordinal) : g_strdup (""),
    .box = item->boxed ? g_strdup_printf ("%u,%u", item->n, item->k) : NULL,
    .note = make_note (scene, item),
  };
  if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    g_string_printf (name, ngettext ("%u more", "%u more", item->count), item->count);
  else
    {
      clew_append_node_name (name, scene->tree, item->node);
      label->caption = make_caption (scene->tree, item, unicode);
      label->number = make_number (scene->numbers, item->node);
    }
  label->name = g_string_free (name, FALSE);
}

void
clew_label_clear (ClewLabel *label)
{
  g_free (label->name);
  g_free (label->ordinal);
  g_free (label->caption);
  g_free (label->number);
  g_free (label->box);
  g_free (label->note);
}
