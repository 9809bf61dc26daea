/* Every way in which a rank can end a job, or hold it up. Each line that a report must name has a
 * comment that the tests look for. */
#include "ways.h"

#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int *volatile nowhere;
static volatile int zero;
static volatile int is_forever = 1;

static void *
write_nowhere (void *unused)
{
  *nowhere = 1; /* segfault */
  return unused;
}

static void
segfault (void)
{
  write_nowhere (NULL); /* its caller */
}

/* clang-format off */
static int recurse (int depth) { volatile char frame[512] = { 0 }; return is_forever ? recurse (depth + 1) + frame[0] : 0; } /* overflow */
/* clang-format on */

static void *
overflow_here (void *unused)
{
  recurse (0);
  return unused;
}

static void
overflow (void)
{
  overflow_here (NULL);
}

static void
on_thread (void *(*run) (void *unused))
{
  pthread_t thread;

  pthread_create (&thread, NULL, run, NULL);
  pthread_join (thread, NULL);
}

static void
segfault_on_thread (void)
{
  on_thread (write_nowhere);
}

static void
overflow_on_thread (void)
{
  on_thread (overflow_here);
}

static void
call_nowhere (void)
{
  void (*volatile function) (void) = (void (*) (void)) nowhere;

  function (); /* null call */
}

static void
crash_in_library (void)
{
  zero = (int) strlen ((const char *) nowhere); /* in libc */
}

static void
divide (void)
{
  raise (SIGFPE); /* arithmetic */
}

static void
fail_assertion (void)
{
  assert (zero); /* assertion */
}

static void
give_up (int number)
{
  MPI_Abort (WORLD, 59);
}

static void
return_at_once (int number)
{
}

/* As PETSc does. */
static void
segfault_into_handler (void)
{
  signal (SIGSEGV, give_up);
  write_nowhere (NULL);
}

static void
abort_past_handler (void)
{
  signal (SIGABRT, return_at_once);
  abort (); /* abort past a handler */
}

static void
call_abort (void)
{
  MPI_Abort (WORLD, 11); /* MPI_Abort */
}

static void
call_exit (void)
{
  exit (3); /* exit */
}

static void
call_exit_now (void)
{
  _exit (4); /* _exit */
}

static void
be_killed (void)
{
  MPI_Barrier (MPI_COMM_SELF); /* the last call */
  raise (SIGKILL);
}

static void
send_badly (void)
{
  MPI_Send (nowhere, 0, MPI_INT, 99, 5, WORLD); /* bad rank */
}

static void
commit_badly (void)
{
  MPI_Datatype type;

  MPI_Type_contiguous (-1, MPI_INT, &type); /* unrecorded call */
}

static void
abort_on_error (MPI_Comm *comm, int *code, ...)
{
  MPI_Abort (*comm, 7);
}

static void
send_badly_into_handler (void)
{
  MPI_Errhandler handler;

  MPI_Comm_create_errhandler (abort_on_error, &handler);
  MPI_Comm_set_errhandler (WORLD, handler);
  send_badly ();
}

static void
receive_too_much (void)
{
  int sent[8] = { 0 };
  int received[2];
  MPI_Request pair[2];
  MPI_Comm own;

  MPI_Comm_dup (MPI_COMM_SELF, &own);
  MPI_Isend (sent, 8, MPI_INT, 0, 0, own, &pair[0]);
  MPI_Irecv (received, 2, MPI_INT, 0, 0, own, &pair[1]); /* short receive */
  MPI_Waitall (2, pair, MPI_STATUSES_IGNORE);
}

static void
open_nothing (void)
{
  MPI_File file;

  MPI_File_set_errhandler (MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open (MPI_COMM_SELF, "/no/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file); /* no file */
}

static void
loop (void)
{
  /* clang-format off */
  while (is_forever) continue; /* endless loop */
  /* clang-format on */
}

static void *
sleep_here (void *unused)
{
  sleep (1000); /* long sleep */
  return unused;
}

static void
sleep_long (void)
{
  sleep_here (NULL);
}

static void
sleep_on_thread (void)
{
  on_thread (sleep_here);
}

void
take_way (const char *name)
{
#define WAY(function)                                                                              \
  {                                                                                                \
#function, function                                                                            \
  }
  static const struct
  {
    const char *name;
    void (*take) (void);
  } ways[] = {
    WAY (segfault),
    WAY (segfault_on_thread),
    WAY (overflow),
    WAY (overflow_on_thread),
    WAY (call_nowhere),
    WAY (crash_in_library),
    WAY (divide),
    WAY (fail_assertion),
    WAY (segfault_into_handler),
    WAY (abort_past_handler),
    WAY (call_abort),
    WAY (call_exit),
    WAY (call_exit_now),
    WAY (be_killed),
    WAY (send_badly),
    WAY (commit_badly),
    WAY (send_badly_into_handler),
    WAY (receive_too_much),
    WAY (open_nothing),
    WAY (loop),
    WAY (sleep_long),
    WAY (sleep_on_thread),
  };

  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
    if (strcmp (name, ways[i].name) == 0)
      ways[i].take ();
}
