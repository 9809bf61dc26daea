#include "clew-snapshot.h"

#include "clew-process.h"
#include "clew-registers.h"
#include "clew-thread-id.h"
#include "clew-unwind.h"

#include <sys/syscall.h>
#include <unistd.h>

/* In milliseconds: how long the others get to answer, and how long threads stand still for an end
 * that does not come. */
#define ANSWER_TIME 1000
#define STANDING_TIME 3000

/* A program that handles a signal may get it any number of times. */
#define MOST_HANDLED 16

static struct
{
  bool is_on; /* threads stand still meanwhile */
  int n_places;
  pid_t asked[CLEW_MAX_THREADS]; /* 0 once it has answered */
  bool is_blocked[CLEW_MAX_THREADS];
} snapshot;

static bool
is_on (void)
{
  return __atomic_load_n (&snapshot.is_on, __ATOMIC_ACQUIRE);
}

static void
write_thread (pid_t thread, bool is_blocked, const ClewStack *stack)
{
  clew_ending_write (&(ClewDeath){ CLEW_END_THREAD, .flags = is_blocked ? CLEW_END_BLOCKED : 0 },
                     thread, stack);
}

static void
write_this_thread (bool is_blocked, const ucontext_t *context)
{
  ClewStack stack;

  clew_ending_check_handler ();
  clew_unwind_from (clew_registers_frame (context), &stack);
  write_thread (clew_thread_id (), is_blocked, &stack);
}

static void
stand_still (void)
{
  for (int waited = 0; waited < STANDING_TIME && is_on (); waited += 10)
    usleep (10000);
  __atomic_store_n (&snapshot.is_on, false, __ATOMIC_RELEASE);
}

/* Twice, since one thread may wake another that has already been looked at. */
static void
find_blocked_threads (void)
{
  snapshot.n_places = clew_process_n_places ();
  for (int place = 0; place < snapshot.n_places; place++)
    {
      pid_t thread = clew_process_thread (place);

      snapshot.asked[place] = thread > 0 && thread != clew_thread_id () ? thread : 0;
      snapshot.is_blocked[place] = snapshot.asked[place] != 0;
    }
  for (int pass = 0; pass < 2; pass++)
    for (int place = 0; place < snapshot.n_places; place++)
      if (snapshot.is_blocked[place])
        snapshot.is_blocked[place] = clew_thread_is_blocked (getpid (), snapshot.asked[place]);
}

static bool
have_all_answered (void)
{
  for (int place = 0; place < snapshot.n_places; place++)
    if (__atomic_load_n (&snapshot.asked[place], __ATOMIC_ACQUIRE) != 0)
      return false;
  return true;
}

static void
ask_other_threads (void)
{
  siginfo_t request = { .si_signo = CLEW_STACKS_SIGNAL, .si_code = SI_QUEUE };

  request.si_pid = getpid ();
  request.si_value.sival_int = clew_ending_stacks_request ();
  for (int place = 0; place < snapshot.n_places; place++)
    if (snapshot.asked[place] != 0
        && syscall (SYS_rt_tgsigqueueinfo, getpid (), snapshot.asked[place], CLEW_STACKS_SIGNAL,
                    &request)
               != 0)
      snapshot.asked[place] = 0;
  for (int waited = 0; waited < ANSWER_TIME && !have_all_answered (); waited++)
    usleep (1000);
  /* These block the signal. */
  for (int place = 0; place < snapshot.n_places; place++)
    if (snapshot.asked[place] != 0)
      write_thread (snapshot.asked[place], snapshot.is_blocked[place], NULL);
}

void
clew_snapshot_take (const ClewDeath *termination, const ucontext_t *context)
{
  if (!clew_ending_is_rank ())
    return;
  if (!__atomic_exchange_n (&snapshot.is_on, true, __ATOMIC_ACQ_REL))
    {
      find_blocked_threads ();
      if (clew_process_has_thread (clew_thread_id ()))
        write_this_thread (clew_registers_is_blocked (context), context);
      ask_other_threads ();
    }
  clew_ending_write (termination, clew_thread_id (), NULL);
}

void
clew_snapshot_note_handled (const ClewDeath *termination)
{
  static int n_handled;
  ClewDeath handled = *termination;

  handled.flags |= CLEW_END_HANDLED;
  if (clew_ending_is_rank () && __atomic_fetch_add (&n_handled, 1, __ATOMIC_RELAXED) < MOST_HANDLED)
    clew_ending_write (&handled, clew_thread_id (), NULL);
  __atomic_store_n (&snapshot.is_on, false, __ATOMIC_RELEASE);
}

bool
clew_snapshot_answer (const siginfo_t *info, const ucontext_t *context)
{
  if (!clew_ending_is_rank () || info->si_code != SI_QUEUE
      || info->si_value.sival_int != clew_ending_stacks_request ())
    return false;
  if (info->si_pid != getpid ())
    clew_snapshot_take (&(ClewDeath){ CLEW_END_TERMINATED, .flags = CLEW_END_BY_LAUNCHER },
                        context);
  else
    for (int place = 0; place < snapshot.n_places; place++)
      if (snapshot.asked[place] == clew_thread_id ())
        {
          write_this_thread (snapshot.is_blocked[place], context);
          __atomic_store_n (&snapshot.asked[place], 0, __ATOMIC_RELEASE);
        }
  stand_still ();
  return true;
}
