/* Clew runs on glibc 2.28, which has no gettid. */
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

/* Returns: the kernel's number for this thread. Safe in a signal handler. */
static inline pid_t
clew_thread_id (void)
{
  return (pid_t) syscall (SYS_gettid);
}
