/* The ways in which a rank or a thread ends. */
#pragma once

#include <stdbool.h>

/* Recordings store these numbers. */
typedef enum
{
  CLEW_END_SIGNAL, /* number: a fatal signal of the rank's own making */
  CLEW_END_ABORT,  /* number: the code of MPI_Abort */
  CLEW_END_EXIT,   /* number: the status of an exit before MPI_Finalize */
  CLEW_END_ERROR,  /* number: the class of an MPI error; with no name, the status of MPI's exit */
  CLEW_END_TERMINATED,    /* number: a signal from another process; detail: that process */
  CLEW_END_VANISHED,      /* it was the first to go, and left no word; number: its signal, or 0 */
  CLEW_END_THREAD,        /* where one thread stood when the job was ended, or was read */
  CLEW_END_THREAD_EXIT,   /* a thread that had called MPI is gone */
  CLEW_END_BOUNDED_POLLS, /* a thread ends in a loop of polls that may end by itself */
  CLEW_END_EXCEPTION,     /* Python's, uncaught. name: its type; arguments: its message */
  CLEW_END_SCRIPT_EXIT,   /* Python's SystemExit. number: its status; arguments: its text */
  CLEW_N_END_KINDS,
} ClewEndKind;

typedef enum
{
  CLEW_END_HAS_ADDRESS = 1 << 0, /* SIGNAL: detail is the address that faulted */
  CLEW_END_OVERFLOW = 1 << 1,    /* SIGNAL: the stack overflowed */
  CLEW_END_BY_LAUNCHER = 1 << 2, /* TERMINATED: by the launcher, Clew or the terminal */
  CLEW_END_UNSURE = 1 << 3,      /* VANISHED: one of the ranks with this flag was the first */
  CLEW_END_BLOCKED = 1 << 4,     /* THREAD: only another thread can wake it */
  CLEW_END_MAY_CALL = 1 << 5,    /* THREAD: it has not called MPI, but the thread level lets it */
  CLEW_END_HANDLED =
      1 << 6, /* SIGNAL, TERMINATED: a handler got it, and the rank may have gone on */
} ClewEndFlags;

/* Returns: whether the class with @name (nullable) means that MPI refused a call's arguments. */
bool clew_error_is_about_arguments (const char *name);
