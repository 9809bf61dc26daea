/* Between the items of a summary and the calls of its trace. A run of failed polls is one call. */
#include "clew-loops.h"

/* Returns: how many of @rank's calls one pass over the first @n_items of @items stands for. */
static guint32
count_pass (const GPtrArray *items, guint n_items, guint32 rank)
{
  guint32 count = 0;

  for (guint i = 0; i < n_items; i++)
    count += clew_loop_item_count_calls (items->pdata[i], rank);
  return count;
}

guint32
clew_loop_item_count_calls (const ClewLoopItem *item, guint32 rank)
{
  if (!clew_strides_contain (item->ranks, rank))
    return 0;
  return item->repeat > 0 ? item->repeat * count_pass (item->items, item->items->len, rank) : 1;
}

guint32
clew_loops_find_call (const ClewLoops *loops, const int *path, int depth, guint32 rank)
{
  const GPtrArray *items = loops->items;
  guint32 call = 0;

  for (int i = 0; i < depth; i++)
    {
      call += count_pass (items, path[i], rank);
      items = ((const ClewLoopItem *) items->pdata[path[i]])->items;
    }
  return call;
}

GArray *
clew_loops_find_path (const ClewLoops *loops, guint32 rank, guint32 call)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (int));
  const GPtrArray *items = loops->items;

  for (guint i = 0; items != NULL && i < items->len;)
    {
      const ClewLoopItem *item = items->pdata[i];
      guint32 count = clew_loop_item_count_calls (item, rank);

      if (call >= count)
        {
          call -= count;
          i++;
          continue;
        }
      g_array_append_val (path, i);
      call %= count / MAX (item->repeat, 1);
      items = item->items;
      i = 0;
    }
  return path;
}
