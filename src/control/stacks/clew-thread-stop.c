/* A stop must do no harm even if Clew is killed in the middle of it. So:
 *
 * - PTRACE_SEIZE and PTRACE_INTERRUPT send no signal, which could outlive the tracer. When that
 *   ends, the kernel lets the thread go.
 * - A signal that comes first stops the thread too. Waiting with WNOWAIT leaves it with the kernel,
 *   which then delivers it if Clew does not.
 * - Only a stopped thread can be detached, and one in uninterruptible sleep does not stop. So each
 *   stop has a tracer of its own, a thread that can give up and end. */
#include "clew-thread-stop.h"

#include "clew-proc.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/procfs.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

/* A thread that is ready to run stops once it gets a processor, which a full host may delay. */
#define PATIENCE_IF_ASLEEP (100 * G_TIME_SPAN_MILLISECOND)
#define TIME_LIMIT (5 * G_TIME_SPAN_SECOND)

/* The kernel's own error for "make the call again, unless a signal's handler has run". */
#define ERESTARTNOHAND 514

typedef struct
{
  pid_t thread;
  ClewStoppedFunc func;
  gpointer data;
} Stop;

gboolean
clew_thread_peek (pid_t thread, ClewThreadPeek *peek)
{
  g_autofree char *status = clew_proc_read (thread, "status");
  const char *state = status != NULL ? strstr (status, "\nState:\t") : NULL;
  g_autofree char *call = NULL;
  g_auto (GStrv) words = NULL;
  guint n_words;

  if (state == NULL)
    return FALSE;
  *peek = (ClewThreadPeek){
    .state = state[strlen ("\nState:\t")],
    .tracer = clew_proc_status_get (status, "TracerPid"),
    .n_switches = clew_proc_status_get (status, "voluntary_ctxt_switches")
                  + clew_proc_status_get (status, "nonvoluntary_ctxt_switches"),
  };
  if (peek->state == 'Z' || peek->state == 'X')
    return FALSE;
  /* "running", or the call's number and arguments, the stack pointer and the program counter. */
  call = peek->state != 'R' ? clew_proc_read (thread, "syscall") : NULL;
  words = g_strsplit (call != NULL ? call : "", " ", -1);
  n_words = g_strv_length (words);
  if (n_words >= 3)
    {
      peek->is_asleep = TRUE;
      peek->call = g_ascii_strtoll (words[0], NULL, 10);
      peek->registers.argument = n_words > 3 ? g_ascii_strtoull (words[1], NULL, 16) : 0;
      peek->registers.sp = g_ascii_strtoull (words[n_words - 2], NULL, 16);
      peek->registers.pc = g_ascii_strtoull (words[n_words - 1], NULL, 16);
    }
  return TRUE;
}

gboolean
clew_thread_has_slept_on (pid_t thread, const ClewThreadPeek *peek)
{
  ClewThreadPeek now;

  return clew_thread_peek (thread, &now) && now.is_asleep && now.n_switches == peek->n_switches
         && now.registers.sp == peek->registers.sp && now.registers.pc == peek->registers.pc;
}

/* The kernel takes these up where they were. Others would fail with EINTR, as epoll_wait does, or
 * return early with part of their work done, as write does. */
static gboolean
is_resumed (long call)
{
  static const long calls[] = {
    SYS_futex,    SYS_nanosleep, SYS_clock_nanosleep, SYS_restart_syscall, SYS_ppoll,
    SYS_pselect6, SYS_wait4,     SYS_waitid,          SYS_rt_sigsuspend,   SYS_read,
    SYS_readv,    SYS_flock,     SYS_fcntl,           SYS_sched_yield,
#ifdef SYS_poll
    SYS_poll,     SYS_select,    SYS_pause,
#endif
  };

  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++)
    if (calls[i] == call)
      return TRUE;
  return FALSE;
}

gboolean
clew_thread_may_be_stopped (const ClewThreadPeek *peek)
{
  if (peek->state == 'S')
    return !peek->is_asleep || is_resumed (peek->call);
  return peek->state == 'R' || peek->state == 'T';
}

static ClewRegisters
number_registers (const elf_greg_t *saved)
{
  ClewRegisters registers = { .n_general = 32 };

#if defined(__x86_64__)
  const struct user_regs_struct *r = (const void *) saved;

  registers = (ClewRegisters){ r->rip, .n_general = 16,
                               .general = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp,
                                            r->rsp, r->r8, r->r9, r->r10, r->r11, r->r12, r->r13,
                                            r->r14, r->r15 } };
#else
  memcpy (registers.general, saved, sizeof registers.general);
#if defined(__riscv)
  registers.pc = saved[0];
#else
  registers.pc = saved[32];
#endif
#ifdef CLEW_DWARF_LINK
  registers.link = saved[36];
#endif
#endif
  registers.sp = registers.general[CLEW_DWARF_SP];
  return registers;
}

/* The thread may have entered such a call as epoll_wait after it was seen to run. */
static void
resume_interrupted_call (pid_t thread, const elf_greg_t *saved)
{
#ifdef __x86_64__
  const struct user_regs_struct *r = (const void *) saved;

  if ((gint64) r->rax == -EINTR && (gint64) r->orig_rax >= 0 && r->orig_rax != SYS_close)
    ptrace (PTRACE_POKEUSER, thread, offsetof (struct user, regs.rax), (long) -ERESTARTNOHAND);
#endif
}

static gboolean
is_worth_waiting (pid_t thread, GTimeSpan waited)
{
  ClewThreadPeek peek;

  return waited < PATIENCE_IF_ASLEEP
         || (waited < TIME_LIMIT && clew_thread_peek (thread, &peek) && peek.state != 'D');
}

/* Returns: 0, or an errno. */
static int
await_stop (pid_t thread, siginfo_t *stop)
{
  gint64 start = g_get_monotonic_time ();
  gboolean is_last_look = FALSE;

  for (;;)
    {
      GTimeSpan waited = g_get_monotonic_time () - start;

      stop->si_pid = 0;
      if (waitid (P_PID, thread, stop, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
        return ESRCH;
      if (stop->si_pid != 0)
        return stop->si_code == CLD_TRAPPED ? 0 : ESRCH;
      if (is_last_look)
        return ETIMEDOUT;
      is_last_look = !is_worth_waiting (thread, waited);
      g_usleep (CLAMP (waited / 8, 10, 2000));
    }
}

static gpointer
trace (gpointer data)
{
  const Stop *stop = data;
  elf_gregset_t saved;
  ClewRegisters registers;
  siginfo_t why;
  long signal_number;
  int code;

  if (ptrace (PTRACE_SEIZE, stop->thread, NULL, NULL) != 0
      || ptrace (PTRACE_INTERRUPT, stop->thread, NULL, NULL) != 0)
    return GINT_TO_POINTER (errno);
  code = await_stop (stop->thread, &why);
  if (code != 0)
    return GINT_TO_POINTER (code);
  signal_number = why.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : why.si_status;
  if (ptrace (PTRACE_GETREGSET, stop->thread, NT_PRSTATUS, &(struct iovec){ saved, sizeof saved })
      != 0)
    return GINT_TO_POINTER (errno);
  resume_interrupted_call (stop->thread, saved);
  registers = number_registers (saved);
  stop->func (&registers, stop->data);
  ptrace (PTRACE_DETACH, stop->thread, NULL, signal_number);
  return NULL;
}

int
clew_thread_stop (pid_t thread, ClewStoppedFunc func, gpointer data)
{
  Stop stop = { thread, func, data };
  GThread *tracer = g_thread_try_new ("clew-tracer", trace, &stop, NULL);

  return tracer != NULL ? GPOINTER_TO_INT (g_thread_join (tracer)) : EAGAIN;
}
