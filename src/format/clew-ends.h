/* How a rank ends, as its file of ends tells it.
 *
 * A rank may die inside the recorder, with its lock held, so ends are not part of the stream of
 * calls. They go into a second file, which only a rank that has something to tell creates. */
#pragma once

#include "clew-end-kinds.h"
#include "clew-format.h"

#include <signal.h>
#include <sys/types.h>

/* The file is a row of entries, each appended by one write. An entry is this head and then the
 * words of an END item, and of the MODULE and FRAME items of its stack. */
typedef struct
{
  uint64_t n_words;
  uint64_t checksum;
} ClewEndHead;

#define CLEW_MAX_END_WORDS 8192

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
