/* The recorder's lock. It is held for nanoseconds, so it spins; and most programs call MPI from one
 * thread, so until a second one comes it costs no atomic instruction. */
#pragma once

#include <sched.h>
#include <stdbool.h>

typedef struct
{
  bool is_shared;
  bool is_held;
  bool is_held_alone; /* by the first thread, which does not yet know of any other */
} ClewLock;

extern ClewLock clew_lock;

void clew_lock_start (void);

/* Every thread but the first calls this before it takes the lock. */
void clew_lock_share (void);

static inline void
clew_lock_take (void)
{
  if (!__atomic_load_n (&clew_lock.is_shared, __ATOMIC_RELAXED))
    {
      __atomic_store_n (&clew_lock.is_held_alone, true, __ATOMIC_RELAXED);
      /* clew_lock_share turns this into a real fence, at the one moment when it matters. */
      __atomic_signal_fence (__ATOMIC_SEQ_CST);
      if (!__atomic_load_n (&clew_lock.is_shared, __ATOMIC_RELAXED))
        return;
      __atomic_store_n (&clew_lock.is_held_alone, false, __ATOMIC_RELEASE);
    }
  while (__atomic_exchange_n (&clew_lock.is_held, true, __ATOMIC_ACQUIRE))
    sched_yield ();
}

static inline void
clew_lock_release (void)
{
  __atomic_store_n (&clew_lock.is_held, false, __ATOMIC_RELEASE);
  __atomic_store_n (&clew_lock.is_held_alone, false, __ATOMIC_RELEASE);
}
