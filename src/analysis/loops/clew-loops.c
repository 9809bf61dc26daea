/* The items of a summary, and how those of different ranks merge. */
#include "clew-loops.h"

#include "clew-align.h"
#include "clew-source-files.h"

static void
free_item (gpointer data)
{
  ClewLoopItem *item = data;

  if (item == NULL)
    return;
  g_array_unref (item->ranks);
  g_clear_pointer (&item->items, g_ptr_array_unref);
  g_clear_pointer (&item->events, g_array_unref);
  g_free (item);
}

ClewLoopItem *
clew_loop_items_add (GPtrArray *items, guint32 repeat)
{
  ClewLoopItem *item = g_new0 (ClewLoopItem, 1);

  item->ranks = clew_strides_new ();
  item->repeat = repeat;
  if (repeat > 0)
    item->items = g_ptr_array_new_with_free_func (free_item);
  else
    item->events = g_array_new (FALSE, FALSE, sizeof (ClewCallEvent));
  g_ptr_array_add (items, item);
  return item;
}

ClewLoops *
clew_loops_new_empty (guint32 n_ranks)
{
  ClewLoops *loops = g_new (ClewLoops, 1);

  *loops = (ClewLoops){ n_ranks, g_ptr_array_new_with_free_func (free_item),
                        g_array_new (FALSE, FALSE, sizeof (ClewSourceFile)) };
  return loops;
}

void
clew_loops_free (ClewLoops *loops)
{
  g_ptr_array_unref (loops->items);
  g_array_unref (loops->source_files);
  g_free (loops);
}

static int
compare_source_files (gconstpointer a, gconstpointer b)
{
  return strcmp (((const ClewSourceFile *) a)->file, ((const ClewSourceFile *) b)->file);
}

void
clew_loops_add_source_files (ClewLoops *loops, const GArray *source_files)
{
  CLEW_FOREACH (const ClewSourceFile, source, source_files)
    if (clew_source_files_find (loops->source_files, source->file) == NULL)
      g_array_append_vals (loops->source_files, source, 1);
  g_array_sort (loops->source_files, compare_source_files);
}

guint64
clew_loop_items_count (const GPtrArray *items)
{
  guint64 count = 0;

  CLEW_FOREACH_POINTER (const ClewLoopItem, item, items)
    count += item->repeat > 0 ? clew_loop_items_count (item->items) : item->totals.count;
  return count;
}

static void
join_spread (ClewSpread *into, const ClewSpread *from)
{
  if (into->n == 0)
    *into = *from;
  else if (from->n > 0)
    *into = (ClewSpread){
      .n = into->n + from->n,
      .min = MIN (into->min, from->min),
      .max = MAX (into->max, from->max),
      .sum = into->sum + from->sum,
      .least = MIN (into->least, from->least),
      .most = MAX (into->most, from->most),
      .most_rank = from->most > into->most ? from->most_rank : into->most_rank,
    };
}

void
clew_call_totals_join (ClewCallTotals *into, const ClewCallTotals *from)
{
  into->count += from->count;
  join_spread (&into->duration, &from->duration);
  join_spread (&into->gap, &from->gap);
  join_spread (&into->size, &from->size);
}

static ClewPeerForm
common_forms (const ClewCallEvent *a, const ClewCallEvent *b)
{
  return a->forms & b->forms
         & ((a->peer == b->peer ? CLEW_PEER_FIXED : 0)
            | (a->offset == b->offset ? CLEW_PEER_RELATIVE : 0));
}

static gboolean
have_alike_events (const ClewLoopItem *left, const ClewLoopItem *right)
{
  if (left->events->len != right->events->len)
    return FALSE;
  for (guint i = 0; i < left->events->len; i++)
    {
      const ClewCallEvent *a = &g_array_index (left->events, ClewCallEvent, i);
      const ClewCallEvent *b = &g_array_index (right->events, ClewCallEvent, i);

      if (a->kind != b->kind || a->tag != b->tag || a->word != b->word
          || ((a->forms | b->forms) != 0 && common_forms (a, b) == 0))
        return FALSE;
    }
  return TRUE;
}

/* Loops need only the same count: what their bodies do not share keeps its own ranks. */
static gboolean
are_alike (guint32 left, guint32 right, gconstpointer data)
{
  GPtrArray *const *sides = data;
  const ClewLoopItem *a = sides[0]->pdata[left];
  const ClewLoopItem *b = sides[1]->pdata[right];

  if (a->repeat > 0 || b->repeat > 0)
    return a->repeat == b->repeat;
  return a->call == b->call && a->site.line == b->site.line && a->site.file == b->site.file
         && a->site.function == b->site.function && a->site.module == b->site.module
         && a->site.entry == b->site.entry && a->thread == b->thread && a->flags == b->flags
         && have_alike_events (a, b);
}

static void merge_items (GPtrArray **items, GPtrArray *higher);

static void
merge_item (ClewLoopItem *item, ClewLoopItem *higher)
{
  for (guint i = 0; i < higher->ranks->len; i++)
    clew_strides_add (item->ranks, g_array_index (higher->ranks, ClewStride, i));
  if (item->repeat > 0)
    {
      merge_items (&item->items, higher->items);
      return;
    }
  for (guint i = 0; i < item->events->len; i++)
    {
      ClewCallEvent *event = &g_array_index (item->events, ClewCallEvent, i);

      event->forms = common_forms (event, &g_array_index (higher->events, ClewCallEvent, i));
    }
  clew_call_totals_join (&item->totals, &higher->totals);
}

/* Leaves NULL in @higher for the items that it takes. */
static void
merge_items (GPtrArray **items, GPtrArray *higher)
{
  g_autoptr (GPtrArray) lower = *items;
  g_autoptr (GArray) pairs =
      clew_align (lower->len, higher->len, are_alike, (GPtrArray *[]){ lower, higher });

  *items = g_ptr_array_new_full (pairs->len, free_item);
  for (guint i = 0; i < pairs->len; i++)
    {
      ClewPair pair = g_array_index (pairs, ClewPair, i);
      gpointer *kept = pair.a != CLEW_NONE ? &lower->pdata[pair.a] : &higher->pdata[pair.b];

      if (pair.a != CLEW_NONE && pair.b != CLEW_NONE)
        merge_item (*kept, higher->pdata[pair.b]);
      g_ptr_array_add (*items, g_steal_pointer (kept));
    }
}

void
clew_loops_merge (ClewLoops *loops, ClewLoops *higher)
{
  merge_items (&loops->items, higher->items);
  clew_loops_add_source_files (loops, higher->source_files);
  clew_loops_free (higher);
}
