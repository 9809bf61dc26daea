#include "clew-memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/* Two huge pages, and more than a frame of the window. */
#define LARGE (4 << 20)

void
clew_init_memory (void)
{
#ifdef M_MMAP_THRESHOLD
  /* Left alone, glibc raises both with each large array that is freed, and keeps the next ones. */
  mallopt (M_MMAP_THRESHOLD, LARGE);
  mallopt (M_TRIM_THRESHOLD, 2 * LARGE);
#endif
}

gpointer
clew_use_huge_pages (gpointer memory)
{
  gsize size = malloc_usable_size (memory);

  if (size >= LARGE)
    {
      /* Advice for only a part would split the mapping, which realloc could then only copy. */
      gsize lead = GPOINTER_TO_SIZE (memory) % sysconf (_SC_PAGESIZE);

      madvise ((char *) memory - lead, lead + size, MADV_HUGEPAGE);
    }
  return memory;
}
