#include "clew-lock.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

ClewLock clew_lock;

void
clew_lock_start (void)
{
  clew_lock.is_shared = syscall (SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) != 0;
}

/* After the barrier, either the first thread sees that the lock is shared, or this one sees that
 * it is held. */
void
clew_lock_share (void)
{
  __atomic_store_n (&clew_lock.is_shared, true, __ATOMIC_SEQ_CST);
  syscall (SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0);
  while (__atomic_load_n (&clew_lock.is_held_alone, __ATOMIC_ACQUIRE))
    sched_yield ();
}
