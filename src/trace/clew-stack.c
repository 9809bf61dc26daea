#include "clew-stack.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/* Two huge pages. Anything smaller may hold no whole one. */
#define LARGE (4 << 20)

/* Touching fresh memory in small pages takes as long as most passes over it. The advice covers
 * the block's whole mapping, since one that is split can no longer grow without a copy. */
gpointer
clew_prefer_huge_pages (gpointer memory)
{
  gsize size = malloc_usable_size (memory);

  if (size >= LARGE)
    {
      gsize lead = GPOINTER_TO_SIZE (memory) % sysconf (_SC_PAGESIZE);

      madvise ((char *) memory - lead, lead + size, MADV_HUGEPAGE);
    }
  return memory;
}

gpointer
clew_stack_grow (gpointer items, gsize item_size, guint32 *capacity, gsize needed)
{
  g_assert (needed <= G_MAXUINT32);
  *capacity = CLAMP (2 * (gsize) *capacity, needed, G_MAXUINT32);
  return clew_prefer_huge_pages (g_realloc_n (items, *capacity, item_size));
}
