#include "clew-quiet-thread.h"

#include <pthread.h>
#include <signal.h>

__thread bool clew_quiet_thread_is_starting;

int
clew_start_quiet_thread (void *(*run) (void *unused))
{
  pthread_t thread;
  sigset_t all;
  sigset_t old;
  int error;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &old);
  clew_quiet_thread_is_starting = true;
  error = pthread_create (&thread, NULL, run, NULL);
  clew_quiet_thread_is_starting = false;
  pthread_sigmask (SIG_SETMASK, &old, NULL);
  return error != 0 ? error : pthread_detach (thread);
}
