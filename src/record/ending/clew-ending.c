#include "clew-ending.h"

#include "clew-agent.h"
#include "clew-clock.h"
#include "clew-process.h"
#include "clew-python-stack.h"
#include "clew-record.h"
#include "clew-thread-id.h"
#include "clew-unwind.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The most that one frame adds, with its module. */
#define FRAME_WORDS ((CLEW_MAX_TEXT + CLEW_IDENTITY_SIZE) / sizeof (ClewWord) + 8)

/* Above the descriptors that a launcher hands down. */
#define WITNESS_DESCRIPTOR 200

/* How long a thread waits for another to write, in milliseconds. */
#define TIME_LIMIT 2000

/* A handler that has run for this long is stuck, in nanoseconds. */
#define LONGEST_HANDLER 1000000000

#define MOST_HANDLED 16

typedef struct
{
  ClewDeath fault; /* its .address is NULL if there is none */
  int64_t entered; /* or 0 once the handler has returned */
  bool is_written; /* so an entry with no number must take it back */
} Handling;

static struct
{
  pid_t pid;
  const ClewFileHeader *header; /* NULL if nothing is recorded */
  char path[PATH_MAX];
  int witness;
  int n_handled;
  bool is_dying;
  bool has_died;
  pid_t writer; /* the thread that is using the buffers */
} ending = { .witness = -1 };

static CLEW_THREAD_LOCAL Handling handling;
static CLEW_THREAD_LOCAL bool is_dying_here;

bool
clew_ending_is_rank (void)
{
  return getpid () == ending.pid;
}

int
clew_ending_stacks_request (void)
{
  return ending.header != NULL ? clew_stacks_request (ending.header) : 0;
}

/* The buffers are static, since a signal's stack may be small and the heap broken. */
static void
add_native_frames (ClewRecord *record, const ClewStack *stack, bool has_python)
{
  static char path[PATH_MAX];
  static char identity[CLEW_IDENTITY_SIZE];
  uintptr_t latest_base = UINTPTR_MAX;

  for (size_t i = 0; i < stack->depth && record->length + FRAME_WORDS <= CLEW_MAX_END_WORDS; i++)
    {
      uint64_t offset;

      if (has_python && clew_python_is_evaluator (stack->frames[i]))
        break;
      if (has_python && clew_python_is_interpreter (stack->frames[i]))
        continue;
      path[0] = '\0';
      offset = clew_sites_locate (stack->frames[i], path, identity);
      if (path[0] == '\0' || strstr (path, "/libclew-") != NULL)
        continue;
      if ((uintptr_t) stack->frames[i] - offset != latest_base)
        {
          latest_base = (uintptr_t) stack->frames[i] - offset;
          clew_record_open_item (record, CLEW_ITEM_MODULE);
          clew_record_append_text (record, path);
          clew_record_append_text (record, identity);
        }
      CLEW_RECORD_ADD (record, CLEW_ITEM_FRAME, offset);
    }
}

static bool
note_python_frame (const ClewPythonPlace *place, void *has_python)
{
  *(bool *) has_python = true;
  return false;
}

static bool
add_python_frame (const ClewPythonPlace *place, void *data)
{
  ClewRecord *record = data;

  if (record->length + CLEW_PYTHON_PLACE_WORDS > CLEW_MAX_END_WORDS)
    return false;
  clew_python_place_add (place, 0, record);
  return true;
}

/* @stack is the calling thread's. Its Python frames take the place of the interpreter's. */
static void
add_frames (ClewRecord *record, const ClewStack *stack)
{
  static ClewPythonRoom room;
  bool has_python = false;

  clew_python_visit_stack (clew_python_this_thread (), &room, note_python_frame, &has_python);
  add_native_frames (record, stack, has_python);
  clew_python_visit_stack (clew_python_this_thread (), &room, add_python_frame, record);
}

/* A thread that was interrupted while it had the buffers takes them again. */
static bool
take_buffers (void)
{
  for (int waited = 0; waited < TIME_LIMIT; waited++)
    {
      pid_t writer = 0;

      if (__atomic_compare_exchange_n (&ending.writer, &writer, clew_thread_id (), false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)
          || writer == clew_thread_id ())
        return true;
      usleep (1000);
    }
  return false;
}

void
clew_ending_write (const ClewDeath *entry, pid_t thread, const ClewStack *stack)
{
  static ClewWord words[CLEW_MAX_END_WORDS];
  ClewRecord record = { words, .capacity = CLEW_MAX_END_WORDS };
  uint64_t ticks = clew_clock_ticks ();

  if (ending.header == NULL || !take_buffers ())
    return;
  ticks -= ending.header->start.ticks;
  CLEW_RECORD_ADD (&record, CLEW_ITEM_END, entry->kind, entry->flags, thread, ticks, entry->number,
                   entry->detail);
  clew_record_append_text (&record, entry->name);
  clew_record_append_text (&record, entry->arguments);
  if (stack != NULL)
    add_frames (&record, stack);
  clew_ends_append (ending.path, ending.header, words, record.length);
  __atomic_store_n (&ending.writer, 0, __ATOMIC_RELEASE);
}

void
clew_ending_enter_handler (const ClewDeath *fault)
{
  handling = (Handling){ *fault, clew_clock_nanoseconds (CLOCK_MONOTONIC) };
  /* In case nothing more is heard. A program that faults all the time gets no more than a few. */
  if (fault->kind == CLEW_END_SIGNAL && fault->number != SIGPIPE && clew_ending_is_rank ()
      && ending.n_handled <= MOST_HANDLED)
    {
      ClewDeath handled = *fault;
      ClewStack stack;

      handling.is_written =
          __atomic_add_fetch (&ending.n_handled, 1, __ATOMIC_RELAXED) <= MOST_HANDLED;
      handled.flags |= CLEW_END_HANDLED;
      handled.number = handling.is_written ? fault->number : 0;
      clew_unwind_from (fault->address, &stack);
      clew_ending_write (&handled, clew_thread_id (), &stack);
    }
}

void
clew_ending_leave_handler (void)
{
  handling.entered = 0;
  if (handling.is_written)
    clew_ending_write (&(ClewDeath){ CLEW_END_SIGNAL, .flags = CLEW_END_HANDLED },
                       clew_thread_id (), NULL);
}

/* Returns: what is really ending the process, and fills @stack with where that happened. */
static const ClewDeath *
find_cause (const ClewDeath *death, ClewStack *stack)
{
  const ClewDeath *fault = &handling.fault;
  /* A handler may raise its signal again and return. That signal no longer has the details. */
  bool is_raised_again = death->kind == fault->kind && death->number == fault->number
                         && death->address == fault->address
                         && !(death->flags & CLEW_END_HAS_ADDRESS);

  if ((handling.entered != 0 || is_raised_again) && clew_unwind_from (fault->address, stack))
    return fault;
  clew_unwind_from (death->address, stack);
  return death;
}

void
clew_ending_die (const ClewDeath *death)
{
  ClewStack stack;

  if (!clew_ending_is_rank () || is_dying_here)
    return;
  /* A second thread that fails must not end the process before the first has written. */
  if (__atomic_exchange_n (&ending.is_dying, true, __ATOMIC_ACQ_REL))
    {
      for (int waited = 0;
           waited < TIME_LIMIT && !__atomic_load_n (&ending.has_died, __ATOMIC_ACQUIRE); waited++)
        usleep (1000);
      return;
    }
  is_dying_here = true;
  death = find_cause (death, &stack);
  clew_ending_write (death, clew_thread_id (), &stack);
  clew_agent_hold_dying (death, &stack);
  __atomic_store_n (&ending.has_died, true, __ATOMIC_RELEASE);
}

void
clew_ending_check_handler (void)
{
  ClewStack stack;

  if (handling.entered != 0
      && clew_clock_nanoseconds (CLOCK_MONOTONIC) - handling.entered > LONGEST_HANDLER
      && clew_unwind_from (handling.fault.address, &stack))
    clew_ending_write (&handling.fault, clew_thread_id (), &stack);
}

bool
clew_ending_is_in_handler (void)
{
  ClewStack stack;

  return handling.entered != 0 && clew_unwind_from (handling.fault.address, &stack);
}

/* Returns: whether it is MPI that has called `exit`, which returns to @caller or is above that. */
static bool
is_exit_by_mpi (const void *caller)
{
  ClewStack stack;
  Dl_info frame;

  clew_unwind_from (caller, &stack);
  for (size_t i = 0; i < stack.depth && dladdr (stack.frames[i], &frame) != 0; i++)
    if (strstr (frame.dli_fname, "/libc.so") == NULL)
      return strstr (frame.dli_fname, "/libmpi") != NULL
             || strstr (frame.dli_fname, "/libopen-") != NULL;
  return false;
}

bool
clew_ending_exit (int status, const void *caller, bool has_finalized)
{
  ClewDeath death = { CLEW_END_EXIT, status, caller };

  if (!clew_ending_is_rank ())
    return false;
  /* A thread of MPI's own ends the rank when it has lost its launcher. */
  if (!clew_process_has_thread (clew_thread_id ()))
    death = (ClewDeath){ CLEW_END_TERMINATED, 0, caller, CLEW_END_BY_LAUNCHER };
  else if (status != 0 && is_exit_by_mpi (caller))
    death.kind = CLEW_END_ERROR;
  if (has_finalized && death.kind != CLEW_END_ERROR && !clew_ending_is_in_handler ())
    return true;
  clew_ending_die (&death);
  return false;
}

void
clew_ending_revive (void)
{
  is_dying_here = false;
  __atomic_store_n (&ending.has_died, false, __ATOMIC_RELEASE);
  __atomic_store_n (&ending.is_dying, false, __ATOMIC_RELEASE);
}

static void
leave_to_parent (void)
{
  close (ending.witness);
  ending.witness = -1;
}

/* A dying process lets go of its highest descriptors first. So this one is closed before the
 * launcher can learn of the death and kill the other ranks, and Clew sees which rank went first. */
static void
open_witness (const char *path)
{
  int fd = open (path, O_WRONLY | O_CLOEXEC);

  ending.witness = fcntl (fd, F_DUPFD_CLOEXEC, WITNESS_DESCRIPTOR);
  if (ending.witness < 0)
    ending.witness = fd;
  else
    close (fd);
  pthread_atfork (NULL, NULL, leave_to_parent);
}

void
clew_ending_use_file (const char *path, const ClewFileHeader *header)
{
  snprintf (ending.path, sizeof ending.path, "%s", path);
  clew_ends_make_path (ending.path);
  ending.header = header;
  open_witness (path);
}

void
clew_ending_start (void)
{
  ending.pid = getpid ();
}
