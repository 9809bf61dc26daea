/* A priority queue of indices, each with a key. The lowest key comes first, then the lowest index.
 */
#pragma once

#include "clew-stack.h"

/* All zero is an empty one. Its owner frees .items with g_free. */
typedef CLEW_STACK (guint64) ClewHeap;

/* Returns: the lowest key, or CLEW_NONE, which is above all keys, if the heap is empty. */
static inline guint32
clew_heap_lowest_key (const ClewHeap *heap)
{
  return heap->length > 0 ? (guint32) (heap->items[0] >> 32) : CLEW_NONE;
}

static inline void
clew_heap_push (ClewHeap *heap, guint32 key, guint32 index)
{
  guint64 item = (guint64) key << 32 | index;
  guint32 at;

  CLEW_RESERVE (*heap, 1);
  for (at = heap->length++; at > 0 && heap->items[(at - 1) / 2] > item; at = (at - 1) / 2)
    heap->items[at] = heap->items[(at - 1) / 2];
  heap->items[at] = item;
}

/* @heap must not be empty. Returns: the index that had the lowest key. */
static inline guint32
clew_heap_pop (ClewHeap *heap)
{
  guint32 index = (guint32) heap->items[0];
  guint64 last = heap->items[--heap->length];
  gsize at = 0;

  for (gsize child = 1; child < heap->length; at = child, child = 2 * child + 1)
    {
      child += child + 1 < heap->length && heap->items[child + 1] < heap->items[child];
      if (heap->items[child] >= last)
        break;
      heap->items[at] = heap->items[child];
    }
  heap->items[at] = last;
  return index;
}
