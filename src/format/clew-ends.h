/* How a rank ends, as its file of ends tells it.
 *
 * A rank may die inside the recorder, with its lock held, so ends are not part of the stream of
 * calls. They go into a second file, which only a rank that has something to tell creates. */
#pragma once

#include "clew-format.h"

#include <signal.h>
#include <sys/types.h>

/* Recordings store these numbers. */
typedef enum
{
  CLEW_END_SIGNAL,      /* number: a fatal signal of the rank's own making */
  CLEW_END_ABORT,       /* number: the code of MPI_Abort */
  CLEW_END_EXIT,        /* number: the status of an exit before MPI_Finalize */
  CLEW_END_ERROR,       /* number: the class of an MPI error that ended the rank */
  CLEW_END_TERMINATED,  /* number: a signal from another process; detail: that process */
  CLEW_END_VANISHED,    /* it was the first to go, and left no word; number: its signal, or 0 */
  CLEW_END_THREAD,      /* where one thread stood when the job was ended, or was read */
  CLEW_END_THREAD_EXIT, /* a thread that had called MPI is gone */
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
} ClewEndFlags;

/* The file is a row of entries, each appended by one write. An entry is this head and then the
 * words of an END item, and of the MODULE and FRAME items of its stack. */
typedef struct
{
  uint64_t n_words;
  uint64_t checksum;
} ClewEndHead;

/* Before it ends a job, Clew sends each rank this signal, with clew_stacks_request as its value.
 * The rank adds a TERMINATED entry after the stacks of all its threads. A process that is no rank
 * ignores the signal. */
#define CLEW_STACKS_SIGNAL SIGURG

static inline int
clew_stacks_request (const ClewFileHeader *header)
{
  return (int) (header->checksum >> 33) | 1;
}

/* The functions below are safe in a signal handler. */

/* Turns the path of a rank's file into that of its file of ends, which is as long. */
void clew_ends_make_path (char *path);

/* The checksum starts from that of the rank's @header, so no entry passes for another run's. */
uint64_t clew_ends_checksum (const ClewFileHeader *header, const ClewWord *words, size_t n_words);

void clew_ends_append (const char *path, const ClewFileHeader *header, const ClewWord *words,
                       size_t n_words);

/* Returns: whether @thread of @process is known to sleep on a lock, a condition, a barrier or a
 * join, with no time limit. */
bool clew_thread_is_blocked (pid_t process, pid_t thread);

/* Returns: whether a system call with these arguments is such a sleep. */
bool clew_syscall_blocks (long number, uint64_t second, uint64_t fourth);
