#include "clew-quiet-thread.h"

#include <pthread.h>
#include <signal.h>

int
clew_start_quiet_thread (void *(*run) (void *unused))
{
  pthread_t thread;
  sigset_t all;
  sigset_t old;
  int error;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &old);
  error = pthread_create (&thread, NULL, run, NULL);
  pthread_sigmask (SIG_SETMASK, &old, NULL);
  return error != 0 ? error : pthread_detach (thread);
}
