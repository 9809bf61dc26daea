/* The shim's entries for the calls of libc that start threads, catch signals, unload libraries
 * and end a process. */
#include "clew-process.h"

#include "clew-thread-id.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program's own handlers run on it too. Pages that are never touched cost nothing. */
#define SIGNAL_STACK_SIZE (1 << 20)
#define GUARD_SIZE (1 << 16)

typedef struct
{
  void *(*run) (void *argument);
  void *argument;
  pid_t *place;
  char *signal_stack; /* nullable */
} Thread;

ClewProcess clew_process;

static pthread_key_t thread_key;

static const ClewProcessHooks *
get_hooks (void)
{
  return __atomic_load_n (&clew_process.hooks, __ATOMIC_ACQUIRE);
}

/* Returns: libc's definition of @symbol, which it keeps in @cache. */
static void *
find_next (void **cache, const char *symbol)
{
  if (__atomic_load_n (cache, __ATOMIC_RELAXED) == NULL)
    __atomic_store_n (cache, dlsym (RTLD_NEXT, symbol), __ATOMIC_RELAXED);
  return __atomic_load_n (cache, __ATOMIC_RELAXED);
}

/* A thread whose stack has overflowed needs another one to handle the signal on.
 * Returns: (nullable): the mapping, unless the thread has such a stack already. */
static char *
add_signal_stack (void)
{
  stack_t stack;
  char *mapping;

  if (sigaltstack (NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
    return NULL;
  mapping = mmap (NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED)
    return NULL;
  mprotect (mapping, GUARD_SIZE, PROT_NONE);
  stack = (stack_t){ .ss_sp = mapping + GUARD_SIZE, .ss_size = SIGNAL_STACK_SIZE - GUARD_SIZE };
  sigaltstack (&stack, NULL);
  return mapping;
}

static void
remove_signal_stack (char *mapping)
{
  stack_t stack;

  sigaltstack (NULL, &stack);
  if (stack.ss_sp != mapping + GUARD_SIZE
      || sigaltstack (&(stack_t){ .ss_flags = SS_DISABLE }, NULL) == 0)
    munmap (mapping, SIGNAL_STACK_SIZE);
}

/* Returns: a free place in the list. If it is full, its last place stands for all further threads
 * from then on, and the result is NULL. */
static pid_t *
take_place (void)
{
  for (int place = 0; place < CLEW_MAX_THREADS; place++)
    if (__atomic_compare_exchange_n (&clew_process.threads[place], &(pid_t){ 0 },
                                     CLEW_THREAD_STARTING, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_RELAXED))
      {
        for (int known = clew_process_n_places (); known <= place;)
          __atomic_compare_exchange_n (&clew_process.n_places, &known, place + 1, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        return place < CLEW_MAX_THREADS - 1 ? &clew_process.threads[place] : NULL;
      }
  return NULL;
}

static void
fill_place (pid_t *place, pid_t id)
{
  const ClewProcessHooks *hooks = get_hooks ();

  if (place != NULL)
    __atomic_store_n (place, id, __ATOMIC_RELEASE);
  if (hooks != NULL)
    hooks->threads_changed ();
}

static void
end_thread (void *data)
{
  Thread *thread = data;

  fill_place (thread->place, 0);
  if (thread->signal_stack != NULL)
    remove_signal_stack (thread->signal_stack);
  free (thread);
}

static void *
start_thread (void *data)
{
  Thread *thread = data;

  thread->signal_stack = add_signal_stack ();
  pthread_setspecific (thread_key, thread);
  fill_place (thread->place, clew_thread_id ());
  return thread->run (thread->argument);
}

/* Other libraries' constructors run before this one's, and may start threads. */
static void
add_main_thread (void)
{
  Thread *thread = calloc (1, sizeof *thread);
  pid_t *place = take_place ();

  pthread_key_create (&thread_key, end_thread);
  /* It too may end before the process, by pthread_exit. */
  if (thread != NULL)
    thread->place = place;
  pthread_setspecific (thread_key, thread);
  fill_place (place, getpid ());
  add_signal_stack ();
}

static __attribute__ ((constructor)) void
start (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, add_main_thread);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */

CLEW_EXPORT int
pthread_create (pthread_t *handle, const pthread_attr_t *attributes, void *(*run) (void *argument),
                void *argument)
{
  static void *cache;
  __typeof__ (pthread_create) *create = find_next (&cache, "pthread_create");
  const ClewProcessHooks *hooks = get_hooks ();
  Thread *thread;
  int error;

  start ();
  if (hooks != NULL && (hooks->is_in_library () || !clew_process_has_thread (clew_thread_id ())))
    return create (handle, attributes, run, argument);
  thread = malloc (sizeof *thread);
  if (thread == NULL)
    return EAGAIN;
  *thread = (Thread){ run, argument, take_place () };
  if (thread->place != NULL)
    clew_process.origins[thread->place - clew_process.threads] =
        (ClewThreadOrigin){ run, clew_thread_id () };
  fill_place (thread->place, CLEW_THREAD_STARTING);
  error = create (handle, attributes, start_thread, thread);
  if (error != 0)
    end_thread (thread);
  return error;
}

CLEW_EXPORT int
sigaction (int number, const struct sigaction *action, struct sigaction *old)
{
  static void *cache;
  const ClewProcessHooks *hooks = get_hooks ();

  if (hooks != NULL && hooks->set_action (number, action, old))
    return 0;
  return ((__typeof__ (sigaction) *) find_next (&cache, "sigaction")) (number, action, old);
}

/* libc's forms of `signal` do not come through the entry above. They differ in their @flags. */
static sighandler_t
set_handler (int number, sighandler_t handler, int flags, void **cache, const char *symbol)
{
  const ClewProcessHooks *hooks = get_hooks ();
  struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
  struct sigaction old;

  if (hooks != NULL && handler != SIG_ERR && hooks->set_action (number, &action, &old))
    return old.sa_handler;
  return ((__typeof__ (signal) *) find_next (cache, symbol)) (number, handler);
}

CLEW_EXPORT sighandler_t
signal (int number, sighandler_t handler)
{
  static void *cache;

  return set_handler (number, handler, SA_RESTART, &cache, "signal");
}

/* What `signal` means in a program that is compiled as strict ISO C. */
CLEW_EXPORT sighandler_t
__sysv_signal (int number, sighandler_t handler)
{
  static void *cache;

  return set_handler (number, handler, SA_RESETHAND | SA_NODEFER, &cache, "__sysv_signal");
}

CLEW_EXPORT int
dlclose (void *handle)
{
  static void *cache;
  __typeof__ (dlclose) *close_library = find_next (&cache, "dlclose");
  int result;

  __atomic_fetch_add (&clew_process.n_closes_begun, 1, __ATOMIC_ACQ_REL);
  result = close_library (handle);
  __atomic_fetch_add (&clew_process.n_closes_ended, 1, __ATOMIC_ACQ_REL);
  return result;
}

/* It asks the loader for nothing: a child of vfork, or a signal handler, may be calling. */
static __attribute__ ((noreturn)) void
exit_now (int status, const void *caller)
{
  const ClewProcessHooks *hooks = get_hooks ();

  if (hooks != NULL)
    hooks->exit_now (status, caller);
  for (;;)
    syscall (SYS_exit_group, status);
}

CLEW_EXPORT void
_exit (int status)
{
  exit_now (status, __builtin_return_address (0));
}

CLEW_EXPORT void
_Exit (int status)
{
  exit_now (status, __builtin_return_address (0));
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
