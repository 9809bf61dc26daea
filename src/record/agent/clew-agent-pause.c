/* Stops a replayed rank wherever its threads are: just before it dies, or when a client asks.
 *
 * A signal interrupts each thread, which then sleeps in the handler. It may hold any lock there,
 * such as malloc's, so all that needs memory is left to the agent's thread. */
#include "clew-agent-private.h"
#include "clew-breakpoints.h"
#include "clew-comms.h"
#include "clew-python-stack.h"
#include "clew-registers.h"
#include "clew-replay-progress.h"
#include "clew-replayer.h"
#include "clew-unwind.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

/* Its handler is set only once the run is over, so the program may use it until then. */
#define PAUSE_SIGNAL (SIGRTMAX - 1)

bool clew_agent_is_paused;

/* An exit that is early only if no exit handler calls MPI_Finalize. */
static ClewDeath doubtful_exit;
static ClewStack doubtful_stack;

static void
stop_at (ClewOccurrence occurrence, const ClewStack *stack)
{
  size_t depth = stack->depth < CLEW_MAX_FRAMES ? stack->depth : CLEW_MAX_FRAMES;

  occurrence.peer = occurrence.tag = CLEW_STOP_NONE;
  occurrence.python = clew_python_this_thread ();
  clew_agent_interrupt (&occurrence,
                        &(ClewBuffer){ (uint8_t *) stack->frames, depth * sizeof *stack->frames });
}

static void
on_pause (int number, siginfo_t *info, void *context)
{
  int program_errno = errno;
  ClewStack stack;

  clew_unwind_from (clew_registers_frame (context), &stack);
  stop_at ((ClewOccurrence){ { CLEW_TRIGGER_PAUSE } }, &stack);
  errno = program_errno;
}

void
clew_agent_pause_threads (void)
{
  const struct sigaction action = { .sa_sigaction = on_pause, .sa_flags = SA_SIGINFO | SA_RESTART };
  const struct dirent *task;
  DIR *tasks;

  if (clew_agent_is_paused)
    return;
  clew_progress_flush_output ();
  sigaction (PAUSE_SIGNAL, &action, NULL);
  __atomic_store_n (&clew_agent_is_paused, true, __ATOMIC_RELEASE);
  tasks = opendir ("/proc/self/task");
  /* Clew's own threads block every signal. */
  while (tasks != NULL && (task = readdir (tasks)) != NULL)
    if (task->d_name[0] != '.')
      syscall (SYS_tgkill, getpid (), (pid_t) strtol (task->d_name, NULL, 10), PAUSE_SIGNAL);
  if (tasks != NULL)
    closedir (tasks);
}

void
clew_agent_join_pause (void)
{
  if (__atomic_load_n (&clew_agent_is_paused, __ATOMIC_ACQUIRE))
    raise (PAUSE_SIGNAL);
}

clew_client_status
clew_agent_pause (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  /* The signal cuts sleeps short, which a run that is to go on would notice. */
  if (!clew_breakpoints_are_on)
    return CLEW_CLIENT_UNSUPPORTED;
  clew_agent_pause_threads ();
  return CLEW_CLIENT_OK;
}

static void
hold (const ClewDeath *death, const ClewStack *stack)
{
  static const char *const ways[] = {
    [CLEW_END_SIGNAL] = "SIGNAL", [CLEW_END_ABORT] = "ABORT",         [CLEW_END_EXIT] = "EXIT",
    [CLEW_END_ERROR] = "ERROR",   [CLEW_END_EXCEPTION] = "EXCEPTION",
  };

  clew_progress_count_dying (1);
  stop_at ((ClewOccurrence){ { CLEW_TRIGGER_DEATH, .name = ways[death->kind] },
                             .buffer = death->name,
                             .length = death->name != NULL ? strlen (death->name) : 0,
                             .number = death->number },
           stack);
  clew_progress_count_dying (-1);
}

/* Unlike `_exit`, `exit` has handlers to run. */
static bool
is_inside_exit (const ClewStack *stack)
{
  for (size_t i = 0; i < stack->depth; i++)
    if (_Unwind_FindEnclosingFunction ((void *) stack->frames[i]) == (void *) exit)
      return true;
  return false;
}

void
clew_agent_hold_dying (const ClewDeath *death, const ClewStack *stack)
{
  /* A rank that another process kills must not be held. */
  if (!clew_breakpoints_are_on || death->kind == CLEW_END_TERMINATED)
    return;
  if (death->kind == CLEW_END_EXIT && clew_replayer_is_to_finalize () && is_inside_exit (stack))
    {
      doubtful_exit = *death;
      doubtful_stack = *stack;
      return;
    }
  hold (death, stack);
}

/* The exit handlers have run by now, but another library's destructor may not have. */
static __attribute__ ((destructor)) void
settle_exit (void)
{
  if (doubtful_stack.depth > 0 && clew_breakpoints_are_on && clew_comms_are_live
      && !clew_replayer_is_at_finalize ())
    hold (&doubtful_exit, &doubtful_stack);
}
