/* No clock can tell the first of these loops, which waits for good, from the second:
 *
 *   while (!done) { MPI_Test (...); n++; }        for (i = 0; i < n; i++) MPI_Test (...);
 *
 * What differs is whether anything that changes decides a branch. So the thread sets the
 * processor's trap flag as a poll returns, and gets a signal after each instruction until the next
 * poll. It sums up each round of the loop in a hash of the path, and of the flags that each branch
 * saw. The flags include the parity of the comparison's result, so `i < n` gives other flags
 * within a few rounds, however far i is from n. A loop whose rounds all have one hash is endless.
 *
 * Floating-point comparisons set no such parity, so their registers are hashed too. What comes
 * from outside, by a clock, a system call, an alarm or another thread, may end the loop whatever
 * the hash is.
 *
 * Only x86-64 lets a thread step itself. Elsewhere no loop is ever found to be endless. */
#include "clew-poll-loop.h"

#include "clew-clock.h"
#include "clew-recorder.h"
#include "clew-signals.h"
#include "clew-threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

/* Parity shows any stride below 256 in about this many rounds. A loop in which no number changes at
 * all needs only two. */
#define N_ROUNDS 12

#define MOST_STEPS (1 << 18)

/* Even Python needs far fewer instructions to get from one poll to the next. */
#define LONGEST_GAP 16384

/* A loop computes if enough of a round's steps give new numbers. A counter takes a few. */
#define JUDGING_INTERVAL 512
#define FEWEST_RESULTS 24
#define MOST_STEPS_PER_RESULT 8

#define N_INTEGER_REGISTERS 15 /* all but the stack pointer */
#define N_VECTOR_REGISTERS 16

typedef struct
{
  uint64_t hash;
  uint64_t integers; /* a hash of all that went into those registers */
  bool counts_in_memory;
  uint32_t n_steps;
  uint32_t n_results;
} Round;

/* A reading of the clock since the last poll. */
typedef struct
{
  uintptr_t frame; /* the highest stack pointer from then until a sleep; 0 if there was none */
  bool has_slept;
  uint64_t hash; /* of the round until then */
} ClockReading;

struct _ClewPollLoop
{
  const void *first_poll; /* each round starts with it */
  ClewPollLoopKind kind;
  uintptr_t vdso;
  uint64_t n_steps;
  uint32_t n_gap_steps;
  uint64_t stopped;

  uint32_t n_rounds;
  Round last;
  Round round;
  ClockReading clock;

  uint64_t integers[N_INTEGER_REGISTERS];
  uint64_t vectors[N_VECTOR_REGISTERS];
  uint16_t results[LONGEST_GAP]; /* a hash of what each step of the latest round gave */
};

static bool
computes (const Round *round)
{
  return round->n_results >= FEWEST_RESULTS
         && round->n_results * MOST_STEPS_PER_RESULT >= round->n_steps;
}

/* Returns: @text, with the start of the file at @path, or empty if that cannot be read. */
static const char *
read_start (const char *path, char *text, size_t size)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  ssize_t length = fd >= 0 ? read (fd, text, size - 1) : 0;

  if (fd >= 0)
    close (fd);
  text[length > 0 ? length : 0] = '\0';
  return text;
}

#ifdef __x86_64__

#define TRAP_FLAG 0x100
#define STATUS_FLAGS 0x8d5
#define VDSO_SIZE 16384

static CLEW_THREAD_LOCAL ClewPollLoop *stepped;
static bool has_ever_stepped;

static __attribute__ ((noinline)) void
set_trap_flag (uint64_t flag)
{
  __builtin_ia32_writeeflags_u64 ((__builtin_ia32_readeflags_u64 () & ~TRAP_FLAG) | flag);
}

static uint64_t
mix (uint64_t hash, uint64_t value)
{
  hash = (hash ^ value) * CLEW_GOLDEN_RATIO;
  return hash ^ hash >> 32;
}

/* Returns: whether the instruction at @code is a conditional jump, move or set. */
static bool
reads_flags (const uint8_t *code)
{
  code += code[0] == 0x66;
  code += (code[0] & 0xf0) == 0x40;
  if (code[0] != 0x0f)
    return (code[0] & 0xf0) == 0x70;
  return (code[1] & 0xe0) == 0x80 || (code[1] & 0xf0) == 0x40;
}

/* Returns: whether the instruction at @code may add to or subtract from a number in memory. */
static bool
counts_in_memory (const uint8_t *code)
{
  static const uint8_t opcodes[] = { 0x00, 0x01, 0x28, 0x29, 0x80, 0x81, 0x83, 0xfe, 0xff };
  unsigned operation;

  code += code[0] == 0x66 || code[0] == 0xf0;
  code += (code[0] & 0xf0) == 0x40;
  if (memchr (opcodes, code[0], sizeof opcodes) == NULL || code[1] >= 0xc0)
    return false;
  operation = code[1] >> 3 & 7;
  return code[0] < 0x80 || operation == 0 || operation == (code[0] < 0xfe ? 5 : 1);
}

/* Returns: whether the instruction at @code is rdtsc or rdtscp, outside the system's own clocks. */
static bool
reads_cycles (const ClewPollLoop *loop, const uint8_t *code)
{
  return code[0] == 0x0f && (code[1] == 0x31 || (code[1] == 0x01 && code[2] == 0xf9))
         && (uintptr_t) code - loop->vdso >= VDSO_SIZE;
}

/* Returns: a hash of those of @now that differ from @before, or 0. */
static uint64_t
take_changes (uint64_t *before, const uint64_t *now, size_t count)
{
  uint64_t hash = 0;

  for (size_t i = 0; i < count; i++)
    if (now[i] != before[i])
      hash = mix (hash + 1, before[i] = now[i]);
  return hash;
}

static void
note_results (ClewPollLoop *loop, const mcontext_t *machine)
{
  Round *round = &loop->round;
  uint64_t vectors[N_VECTOR_REGISTERS];
  uint64_t integer;
  uint64_t vector;

  for (size_t i = 0; i < N_VECTOR_REGISTERS; i++)
    memcpy (&vectors[i], &machine->fpregs->_xmm[i], sizeof vectors[i]);
  integer = take_changes (loop->integers, (const uint64_t *) machine->gregs, N_INTEGER_REGISTERS);
  vector = take_changes (loop->vectors, vectors, N_VECTOR_REGISTERS);
  /* What the poll has left in the registers is none of the loop's doing. */
  if (loop->n_gap_steps == 0)
    integer = vector = 0;
  round->integers = mix (round->integers, integer);
  if (vector != 0)
    round->hash = mix (round->hash, vector);
  if (round->n_steps < LONGEST_GAP)
    {
      uint16_t *result = &loop->results[round->n_steps];
      bool differs = loop->n_rounds > 0 && loop->clock.frame == 0 && *result != (uint16_t) integer;

      round->n_results += vector != 0 || differs;
      *result = (uint16_t) integer;
    }
}

/* Python's time.sleep reads the clock to know when to wake. A function that does so, sleeps and
 * returns has not brought the time into the loop. */
static void
note_clock (ClewPollLoop *loop, uintptr_t code, uintptr_t stack)
{
  ClockReading *clock = &loop->clock;

  if (clock->frame == 0 && code - loop->vdso < VDSO_SIZE)
    *clock = (ClockReading){ stack, .hash = loop->round.hash };
  else if (clock->frame != 0 && stack > clock->frame && !clock->has_slept)
    clock->frame = stack;
  else if (clock->frame != 0 && stack > clock->frame)
    {
      loop->round.hash = clock->hash;
      clock->frame = 0;
    }
}

/* Returns: whether the system call that the thread is about to make can only pass time. Any other
 * ends the stepping first, since it might block the signal or copy the trap flag to a child. */
static bool
note_system_call (ClewPollLoop *loop, const greg_t *registers)
{
  switch (registers[REG_RAX])
    {
    case SYS_sched_yield:
    case SYS_nanosleep:
      return true;
    case SYS_clock_gettime:
      return loop->clock.frame != 0; /* the vDSO asks the kernel for some clocks */
    case SYS_clock_nanosleep:
      loop->clock.has_slept |= registers[REG_RSI] == TIMER_ABSTIME;
      return true;
    case SYS_select:
    case SYS_pselect6:
      loop->clock.has_slept = true;
      return registers[REG_RDI] == 0;
    case SYS_poll:
    case SYS_ppoll:
      return registers[REG_RSI] == 0;
    default:
      return false;
    }
}

static void
take_step (ClewPollLoop *loop, const mcontext_t *machine)
{
  const greg_t *registers = machine->gregs;
  const uint8_t *code = (const uint8_t *) registers[REG_RIP];
  Round *round = &loop->round;

  note_results (loop, machine);
  round->hash = mix (round->hash, (uintptr_t) code);
  if (reads_flags (code))
    round->hash = mix (round->hash, registers[REG_EFL] & STATUS_FLAGS);
  round->counts_in_memory |= counts_in_memory (code);
  note_clock (loop, (uintptr_t) code, registers[REG_RSP]);

  loop->n_steps++;
  round->n_steps++;
  if (++loop->n_gap_steps == LONGEST_GAP
      || (round->n_steps % JUDGING_INTERVAL == 0 && computes (round)))
    loop->kind = CLEW_POLL_LOOP_COMPUTES;
  else if (loop->n_steps >= MOST_STEPS || reads_cycles (loop, code)
           || (code[0] == 0x0f && code[1] == 0x05 && !note_system_call (loop, registers)))
    loop->kind = CLEW_POLL_LOOP_MAY_END;
}

bool
clew_poll_loop_take_trap (const siginfo_t *info, ucontext_t *context)
{
  ClewPollLoop *loop = stepped;

  if (info->si_code != TRAP_TRACE || !__atomic_load_n (&has_ever_stepped, __ATOMIC_RELAXED))
    return false;
  /* A signal handler that calls MPI pauses the loop, but returns to code with the flag set. */
  if (loop != NULL)
    {
      take_step (loop, &context->uc_mcontext);
      loop->stopped = clew_clock_ticks ();
    }
  if (loop == NULL || loop->kind != CLEW_POLL_LOOP_UNDECIDED)
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
  return true;
}

/* A debugger would stop at each step. */
static bool
is_traced (void)
{
  char status[1024];

  return strstr (read_start ("/proc/thread-self/status", status, sizeof status), "TracerPid:\t0\n")
         == NULL;
}

static bool
can_step (void)
{
  return clew_signals_would_see (SIGTRAP) && !is_traced ();
}

void
clew_poll_loop_step (ClewPollLoop *loop)
{
  loop->n_gap_steps = 0;
  loop->clock = (ClockReading){ 0 };
  __atomic_store_n (&has_ever_stepped, true, __ATOMIC_RELAXED);
  __atomic_store_n (&stepped, loop, __ATOMIC_SEQ_CST);
  set_trap_flag (TRAP_FLAG);
}

uint64_t
clew_poll_loop_pause (ClewPollLoop *loop)
{
  set_trap_flag (0);
  __atomic_store_n (&stepped, NULL, __ATOMIC_SEQ_CST);
  return loop->stopped;
}

#else

static bool
can_step (void)
{
  return false;
}

bool
clew_poll_loop_take_trap (const siginfo_t *info, ucontext_t *context)
{
  return false;
}

void
clew_poll_loop_step (ClewPollLoop *loop)
{
}

uint64_t
clew_poll_loop_pause (ClewPollLoop *loop)
{
  return 0;
}

#endif

ClewPollLoop *
clew_poll_loop_new (const void *poll)
{
  ClewPollLoop *loop = can_step () ? calloc (1, sizeof *loop) : NULL;

  if (loop == NULL)
    return NULL;
  loop->first_poll = poll;
  loop->vdso = getauxval (AT_SYSINFO_EHDR);
  return loop;
}

void
clew_poll_loop_free (ClewPollLoop *loop)
{
  clew_poll_loop_pause (loop);
  free (loop);
}

static bool
has_seen_enough (const ClewPollLoop *loop)
{
  bool counts = loop->round.counts_in_memory || loop->round.integers != loop->last.integers;

  return loop->n_rounds >= (counts ? N_ROUNDS : 2);
}

static bool
awaits_alarm (void)
{
  struct itimerval timer;
  struct sigaction action;
  char timers[8];

  /* Those of timer_create. */
  if (*read_start ("/proc/self/timers", timers, sizeof timers) != '\0')
    return true;
  return getitimer (ITIMER_REAL, &timer) == 0 && timerisset (&timer.it_value)
         && sigaction (SIGALRM, NULL, &action) == 0 && action.sa_handler != SIG_DFL
         && action.sa_handler != SIG_IGN;
}

static ClewPollLoopKind
end_round (ClewPollLoop *loop)
{
  if (loop->n_rounds++ > 0 && loop->round.hash != loop->last.hash)
    return CLEW_POLL_LOOP_MAY_END;
  if (has_seen_enough (loop))
    return awaits_alarm () || clew_threads_has_unlisted_runner () ? CLEW_POLL_LOOP_MAY_END
                                                                  : CLEW_POLL_LOOP_ENDLESS;
  loop->last = loop->round;
  loop->round = (Round){ 0 };
  return CLEW_POLL_LOOP_UNDECIDED;
}

ClewPollLoopKind
clew_poll_loop_judge (ClewPollLoop *loop, const void *poll)
{
  if (loop->kind != CLEW_POLL_LOOP_UNDECIDED)
    return loop->kind;
  if (computes (&loop->round))
    return CLEW_POLL_LOOP_COMPUTES;
  /* Emulators, such as Valgrind, ignore the trap flag. */
  if (loop->clock.frame != 0 || loop->n_gap_steps == 0)
    return CLEW_POLL_LOOP_MAY_END;
  return poll == loop->first_poll ? end_round (loop) : CLEW_POLL_LOOP_UNDECIDED;
}

uint64_t
clew_poll_loop_count_steps (const ClewPollLoop *loop)
{
  return loop->n_steps;
}
