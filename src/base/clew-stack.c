#include "clew-stack.h"

gpointer
clew_stack_grow (gpointer items, gsize item_size, guint32 *capacity, gsize needed)
{
  g_assert (needed <= G_MAXUINT32);
  *capacity = CLAMP (2 * (gsize) *capacity, needed, G_MAXUINT32);
  return g_realloc_n (items, *capacity, item_size);
}
