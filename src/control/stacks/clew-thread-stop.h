/* The registers of a thread of another process, taken so that the thread does not notice. */
#pragma once

#include "clew-base.h"

#include <sys/types.h>

#if defined(__x86_64__)
#define CLEW_DWARF_SP 7
#define CLEW_DWARF_FP 6
#define CLEW_DWARF_ARGUMENT 5
#elif defined(__aarch64__)
#define CLEW_DWARF_SP 31
#elif defined(__powerpc64__)
#define CLEW_DWARF_SP 1
#define CLEW_DWARF_LINK 65
#elif defined(__riscv)
#define CLEW_DWARF_SP 2
#else
#error "say how DWARF numbers this processor's registers"
#endif

typedef struct
{
  guint64 pc;
  guint64 sp;
  guint64 fp;          /* 0, unless it was worked out in place of the general ones */
  guint64 argument;    /* a system call's first, in whose register vfork keeps its return address */
  guint n_general;     /* 0 if only those are known */
  guint64 general[32]; /* by their numbers in DWARF */
  guint64 link;        /* where that is no general register */
} ClewRegisters;

/* What /proc says of a thread, which takes no stop. */
typedef struct
{
  char state;   /* as in ps */
  pid_t tracer; /* or 0 */
  gint64 n_switches;
  gboolean is_asleep; /* and so the next two are known */
  long call;          /* the system call that it is in, or -1 */
  ClewRegisters registers;
} ClewThreadPeek;

/* Returns: FALSE if @thread has ended. */
gboolean clew_thread_peek (pid_t thread, ClewThreadPeek *peek);

/* Returns: whether @thread has not run since @peek found it asleep. */
gboolean clew_thread_has_slept_on (pid_t thread, const ClewThreadPeek *peek);

/* Returns: whether a stop would come at once, and leave no mark on a thread that is like @peek. */
gboolean clew_thread_may_be_stopped (const ClewThreadPeek *peek);

typedef void (*ClewStoppedFunc) (const ClewRegisters *registers, gpointer data);

/* Stops @thread, calls @func in a thread of its own, and lets @thread go on.
 * Returns: 0, or an errno, which is ETIMEDOUT if it did not stop. */
int clew_thread_stop (pid_t thread, ClewStoppedFunc func, gpointer data);
