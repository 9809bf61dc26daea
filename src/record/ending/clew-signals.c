#include "clew-signals.h"

#include "clew-ending.h"
#include "clew-poll-loop.h"
#include "clew-registers.h"
#include "clew-snapshot.h"
#include "clew-thread-id.h"
#include "clew-unwind.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

/* A fault this near to the stack pointer is taken for an overflow. */
#define STACK_MARGIN 65536

/* `abort` is at most this many frames above the signal that it raises. */
#define ABORT_DEPTH 6

/* The first rank to die makes some launchers kill the rest, so it gives them this many microseconds
 * to write their stacks. */
#define LINGER 100000

typedef enum
{
  UNWATCHED,
  FAULT,       /* the program's own doing, as a rule */
  TERMINATION, /* a request to end */
  DEADLY,      /* of interest only while it has no handler */
  SNAPSHOT,
} Role;

#define WATCH(number, role) [number] = { #number, role }

static const struct
{
  const char *name;
  Role role;
} signals[NSIG] = {
  WATCH (SIGSEGV, FAULT),       WATCH (SIGBUS, FAULT),
  WATCH (SIGFPE, FAULT),        WATCH (SIGILL, FAULT),
  WATCH (SIGABRT, FAULT),       WATCH (SIGTRAP, FAULT),
  WATCH (SIGSYS, FAULT),        WATCH (SIGTERM, TERMINATION),
  WATCH (SIGINT, TERMINATION),  WATCH (SIGHUP, TERMINATION),
  WATCH (SIGQUIT, TERMINATION), WATCH (SIGPIPE, FAULT),
  WATCH (SIGALRM, DEADLY),      WATCH (SIGUSR1, DEADLY),
  WATCH (SIGUSR2, DEADLY),      WATCH (SIGXCPU, DEADLY),
  WATCH (SIGXFSZ, DEADLY),      WATCH (SIGVTALRM, DEADLY),
  WATCH (SIGPROF, DEADLY),      WATCH (CLEW_STACKS_SIGNAL, SNAPSHOT),
};

/* libc's own, past the shim's entry. */
extern int __sigaction (int number, const struct sigaction *action, struct sigaction *old);

static struct sigaction actions[NSIG]; /* the program's */
static bool is_started;

static void on_signal (int number, siginfo_t *info, void *context);

static bool
has_handler (const struct sigaction *action)
{
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* A signal that is ignored must really be so, for the sake of children and of sleeping calls. */
static void
install (int number)
{
  struct sigaction action = actions[number];

  if (action.sa_handler == SIG_DFL)
    {
      sigemptyset (&action.sa_mask);
      action.sa_flags = SA_RESTART;
    }
  if (action.sa_handler == SIG_DFL || (has_handler (&action) && signals[number].role != DEADLY))
    {
      action.sa_sigaction = on_signal;
      action.sa_flags = (action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
      action.sa_flags |= number == SIGSEGV || number == SIGBUS ? SA_ONSTACK : 0;
    }
  __sigaction (number, &action, NULL);
}

/* Returns: the parent of @process, or 0. */
static pid_t
find_parent (pid_t process)
{
  char text[256];
  const char *name_end;
  ssize_t length;
  int fd;

  snprintf (text, sizeof text, "/proc/%d/stat", process);
  fd = open (text, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return 0;
  length = read (fd, text, sizeof text - 1);
  close (fd);
  text[length > 0 ? length : 0] = '\0';
  name_end = strrchr (text, ')');
  return name_end != NULL ? (pid_t) strtol (name_end + strlen (") S"), NULL, 10) : 0;
}

/* A script may stand between the launcher and the rank. */
static bool
is_launcher (pid_t process)
{
  return process == getppid () || process == find_parent (getppid ());
}

static bool
has_overflowed (uintptr_t address, const ucontext_t *context)
{
  uintptr_t pointer = clew_registers_stack (context);
  uintptr_t page = pointer & -(uintptr_t) getpagesize ();

  if (address - (pointer - STACK_MARGIN) < 2 * STACK_MARGIN)
    return true;
  /* A large frame takes the pointer far past the stack's end. */
  return address > pointer && mincore ((void *) page, 1, &(unsigned char){ 0 }) != 0;
}

static ClewDeath
describe (int number, const siginfo_t *info, const ucontext_t *context)
{
  ClewDeath death = { CLEW_END_SIGNAL, number, clew_registers_frame (context),
                      .name = signals[number].name };
  bool is_sent = info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL;

  if (is_sent && info->si_pid != getpid ())
    {
      death.kind = CLEW_END_TERMINATED;
      death.detail = info->si_pid;
      death.flags = is_launcher (info->si_pid) ? CLEW_END_BY_LAUNCHER : 0;
    }
  else if (!is_sent && signals[number].role == TERMINATION)
    {
      death.kind = CLEW_END_TERMINATED;
      death.flags = CLEW_END_BY_LAUNCHER;
    }
  else if ((number == SIGSEGV || number == SIGBUS) && info->si_code > 0
           && info->si_code != SI_KERNEL)
    {
      death.detail = (uintptr_t) info->si_addr;
      death.flags = CLEW_END_HAS_ADDRESS;
      death.flags |= has_overflowed (death.detail, context) ? CLEW_END_OVERFLOW : 0;
    }
  return death;
}

/* Raises the signal again, as it came, to be delivered when this handler returns. */
static void
die (const ClewDeath *death, siginfo_t *info, ucontext_t *context)
{
  if (death->flags & CLEW_END_BY_LAUNCHER)
    {
      clew_snapshot_take (death, context);
      usleep (clew_ending_is_rank () ? LINGER : 0);
    }
  else
    {
      mcontext_t registers = context->uc_mcontext;
      ClewDeath placed = *death;

      /* A call through a bad pointer leaves nothing to unwind from, but its caller is known. */
      if (!clew_sites_is_code (death->address) && clew_registers_undo_call (context))
        placed.address = clew_registers_frame (context);
      clew_ending_die (&placed);
      context->uc_mcontext = registers;
    }
  __sigaction (death->number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
  sigdelset (&context->uc_sigmask, death->number);
  syscall (SYS_rt_tgsigqueueinfo, getpid (), clew_thread_id (), death->number, info);
}

/* `abort` ends the process even if a handler returns, and then libc goes past Clew. */
static bool
is_from_abort (const ClewDeath *death)
{
  ClewStack stack;

  if (death->number != SIGABRT || !clew_unwind_from (death->address, &stack))
    return false;
  for (size_t i = 0; i < stack.depth && i < ABORT_DEPTH; i++)
    if (_Unwind_FindEnclosingFunction ((void *) stack.frames[i]) == (void *) abort)
      return true;
  return false;
}

static void
run_handler (int number, siginfo_t *info, void *context, int program_errno)
{
  struct sigaction action = actions[number];

  if (action.sa_flags & SA_RESETHAND)
    clew_signals_set_action (number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
  errno = program_errno;
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction (number, info, context);
  else
    action.sa_handler (number);
}

static void
on_signal (int number, siginfo_t *info, void *context)
{
  int program_errno = errno;
  const struct sigaction *action = &actions[number];
  ClewDeath death;

  if (number == SIGTRAP && clew_poll_loop_take_trap (info, context))
    return;
  if (signals[number].role == SNAPSHOT)
    {
      if (!clew_snapshot_answer (info, context) && has_handler (action))
        run_handler (number, info, context, program_errno);
      errno = program_errno;
      return;
    }
  if (number == SIGSEGV || number == SIGBUS)
    clew_unwind_recover ();

  death = describe (number, info, context);
  /* Without Clew, a handler that needs the overflowed stack would never have run. */
  if (!has_handler (action)
      || ((death.flags & CLEW_END_OVERFLOW) && !(action->sa_flags & SA_ONSTACK)))
    die (&death, info, context);
  else if (death.kind == CLEW_END_TERMINATED && signals[number].role == TERMINATION)
    {
      clew_snapshot_note_handled (&death);
      run_handler (number, info, context, program_errno);
    }
  else
    {
      if (is_from_abort (&death))
        clew_ending_die (&death);
      clew_ending_enter_handler (&death);
      run_handler (number, info, context, program_errno);
      clew_ending_leave_handler ();
    }
}

void
clew_signals_start (void)
{
  for (int number = 1; number < NSIG; number++)
    if (signals[number].role != UNWATCHED && __sigaction (number, NULL, &actions[number]) == 0)
      install (number);
  __atomic_store_n (&is_started, true, __ATOMIC_RELEASE);
}

bool
clew_signals_set_action (int number, const struct sigaction *action, struct sigaction *old)
{
  struct sigaction before;

  if (!__atomic_load_n (&is_started, __ATOMIC_ACQUIRE) || number <= 0 || number >= NSIG
      || signals[number].role == UNWATCHED)
    return false;
  /* Where the program's action is the real one, it may have reset itself. */
  __sigaction (number, NULL, &before);
  if (before.sa_sigaction == on_signal)
    before = actions[number];
  if (action != NULL)
    {
      actions[number] = *action;
      install (number);
    }
  if (old != NULL)
    *old = before;
  return true;
}

bool
clew_signals_would_see (int number)
{
  struct sigaction action;
  sigset_t blocked;

  return __sigaction (number, NULL, &action) == 0 && action.sa_sigaction == on_signal
         && pthread_sigmask (SIG_BLOCK, NULL, &blocked) == 0 && !sigismember (&blocked, number);
}
