/* In a replay, a deadline that the program works out is on its forced clock. These stand-ins move
 * it to the true one, so that the wait is as long as it was meant to be. Every argument fits a
 * word. */
#include "clew-readings.h"
#include "clew-stand-ins.h"

#include <linux/futex.h>
#include <sys/syscall.h>

typedef long Word;
typedef Word (*Function) (Word, Word, Word, Word, Word, Word, Word);

/* A condition variable or a timer has a clock of its own, which the call does not name. */
#define EITHER_CLOCK (-1)

#define PARAMETERS Word a0, Word a1, Word a2, Word a3, Word a4, Word a5, Word a6
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6

/* Returns: the pointer to pass in place of the nullable @deadline. */
static Word
translate (clockid_t clock, Word deadline, struct timespec *copy)
{
  if (deadline == 0)
    return 0;
  *copy = clew_readings_translate (clock, *(const struct timespec *) deadline);
  return (Word) copy;
}

static bool
is_futex_deadline (Word call, int operation)
{
  return call == SYS_futex && (operation & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
}

/* WAIT (name, whether it has a deadline, its clock, the argument that points to it) */
#define WAITS(WAIT)                                                                                \
  WAIT (clock_nanosleep, a1 &TIMER_ABSTIME, a0, a2)                                                \
  WAIT (pthread_cond_timedwait, true, EITHER_CLOCK, a2)                                            \
  WAIT (pthread_cond_clockwait, true, a2, a3)                                                      \
  WAIT (pthread_mutex_timedlock, true, CLOCK_REALTIME, a1)                                         \
  WAIT (pthread_mutex_clocklock, true, a1, a2)                                                     \
  WAIT (pthread_rwlock_timedrdlock, true, CLOCK_REALTIME, a1)                                      \
  WAIT (pthread_rwlock_timedwrlock, true, CLOCK_REALTIME, a1)                                      \
  WAIT (pthread_rwlock_clockrdlock, true, a1, a2)                                                  \
  WAIT (pthread_rwlock_clockwrlock, true, a1, a2)                                                  \
  WAIT (pthread_timedjoin_np, true, CLOCK_REALTIME, a2)                                            \
  WAIT (pthread_clockjoin_np, true, a2, a3)                                                        \
  WAIT (sem_timedwait, true, CLOCK_REALTIME, a1)                                                   \
  WAIT (sem_clockwait, true, a1, a2)                                                               \
  WAIT (cnd_timedwait, true, CLOCK_REALTIME, a2)                                                   \
  WAIT (mtx_timedlock, true, CLOCK_REALTIME, a1)                                                   \
  WAIT (mq_timedsend, true, CLOCK_REALTIME, a4)                                                    \
  WAIT (mq_timedreceive, true, CLOCK_REALTIME, a4)                                                 \
  WAIT (syscall, is_futex_deadline (a0, a2),                                                       \
        a2 &FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC, a4)

#define DEFINE_WAIT(name, has_deadline, clock, deadline)                                           \
  static Function original_##name;                                                                 \
  static Word pass_##name (PARAMETERS)                                                             \
  {                                                                                                \
    struct timespec copy;                                                                          \
    if (has_deadline)                                                                              \
      (deadline) = translate ((clockid_t) (clock), deadline, &copy);                               \
    return original_##name (ARGUMENTS);                                                            \
  }

/* Both take a timer, flags, and the setting. */
#define DEFINE_TIMER(name)                                                                         \
  static Function original_##name;                                                                 \
  static Word pass_##name (PARAMETERS)                                                             \
  {                                                                                                \
    struct itimerspec copy;                                                                        \
    if ((a1 & TIMER_ABSTIME) && a2 != 0)                                                           \
      {                                                                                            \
        copy = *(const struct itimerspec *) a2;                                                    \
        copy.it_value = clew_readings_translate (EITHER_CLOCK, copy.it_value);                     \
        a2 = (Word) &copy;                                                                         \
      }                                                                                            \
    return original_##name (ARGUMENTS);                                                            \
  }

/* What std::future waits in. The last two arguments are seconds and nanoseconds. */
#define DEFINE_FUTURE(name, clock)                                                                 \
  static Function original_##name;                                                                 \
  static Word pass_##name (PARAMETERS)                                                             \
  {                                                                                                \
    struct timespec deadline = clew_readings_translate (clock, (struct timespec){ a4, a5 });       \
    return original_##name (a0, a1, a2, a3, deadline.tv_sec, deadline.tv_nsec, a6);                \
  }

WAITS (DEFINE_WAIT)
DEFINE_TIMER (timer_settime)
DEFINE_TIMER (timerfd_settime)
DEFINE_FUTURE (system_future, CLOCK_REALTIME)
DEFINE_FUTURE (steady_future, CLOCK_MONOTONIC)

#define FUTURE_SYMBOL(method)                                                                      \
  "_ZNSt28__atomic_futex_unsigned_base" method                                                     \
  "EPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE"

#define NAMED(symbol, name) { symbol, pass_##name, (void **) &original_##name },
#define ROW(name, ...) NAMED (#name, name)

/* clang-format off */
static const ClewStandIn waits[] = {
  WAITS (ROW)
  ROW (timer_settime, )
  ROW (timerfd_settime, )
  NAMED (FUTURE_SYMBOL ("19_M_futex_wait_until"), system_future)
  NAMED (FUTURE_SYMBOL ("26_M_futex_wait_until_steady"), steady_future)
  { NULL },
};
/* clang-format on */

void *
clew_stand_ins_find_wait (const char *symbol)
{
  return clew_stand_ins_find (waits, symbol);
}
