#include "clew-memory.h"

#include <malloc.h>

void
clew_init_memory (int least_bytes)
{
#ifdef M_MMAP_THRESHOLD
  /* Left alone, glibc raises both with each large array that is freed, and keeps the next ones. */
  mallopt (M_MMAP_THRESHOLD, least_bytes);
  mallopt (M_TRIM_THRESHOLD, 2 * least_bytes);
#endif
}
