/* Writes down how this rank ends. All but the start is safe in a signal handler, and needs no lock.
 *
 * What ends a process is often not what went wrong: a handler catches SIGSEGV or an MPI error, and
 * calls MPI_Abort. So a fault that goes to a handler is only remembered. If the process then ends
 * while that handler is still on the stack, the fault is the end. Otherwise the program survived.
 */
#pragma once

#include "clew-ends.h"
#include "clew-sites.h"

typedef struct
{
  ClewEndKind kind;
  int number;
  const void *address; /* the innermost frame, as clew_unwind_from names it */
  unsigned flags;      /* ClewEndFlags */
  uint64_t detail;
  const char *name;      /* nullable */
  const char *arguments; /* nullable */
} ClewDeath;

/* Makes this process the rank. */
void clew_ending_start (void);

/* The rank's file is at @path, and has @header, which must last. Without it nothing is written. */
void clew_ending_use_file (const char *path, const ClewFileHeader *header);

/* Returns: whether this process is the rank, and not a child of it. */
bool clew_ending_is_rank (void);

/* Returns: the value of Clew's request for the stacks. */
int clew_ending_stacks_request (void);

/* Writes an entry for @thread, with its @stack (nullable). */
void clew_ending_write (const ClewDeath *entry, pid_t thread, const ClewStack *stack);

/* Says that this thread is about to end the process. Only the first such call counts. */
void clew_ending_die (const ClewDeath *death);

/* Around a handler of the program's or of MPI's for @fault, whose texts must last. */
void clew_ending_enter_handler (const ClewDeath *fault);
void clew_ending_leave_handler (void);

/* Writes down the fault whose handler this thread has been stuck in, if there is one. */
void clew_ending_check_handler (void);

/* Returns: whether this thread is inside such a handler. */
bool clew_ending_is_in_handler (void);

/* The process is exiting, by a call that returns to @caller. Returns: whether that is the rank's
 * orderly end; otherwise it does as clew_ending_die. */
bool clew_ending_exit (int status, const void *caller, bool has_finalized);

/* An exit handler is calling MPI_Finalize after all, so a later end counts again. */
void clew_ending_revive (void);
