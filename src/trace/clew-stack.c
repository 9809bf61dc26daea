#include "clew-stack.h"

#include "clew-memory.h"

gpointer
clew_stack_grow (gpointer items, gsize item_size, guint32 *capacity, gsize needed)
{
  g_assert (needed <= G_MAXUINT32);
  *capacity = CLAMP (2 * (gsize) *capacity, needed, G_MAXUINT32);
  return clew_use_huge_pages (g_realloc_n (items, *capacity, item_size));
}
