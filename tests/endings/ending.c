/* ending NAME [ARGUMENT]: rank 1 takes a way of ways.c while the others wait for it, or else all
 * run one of the programs below. */
#include "ways.h"

#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank;
static int word;
static sigjmp_buf recovery;
static char *page;
static volatile sig_atomic_t is_told;

static void
require (int holds)
{
  if (!holds)
    MPI_Abort (WORLD, 99);
}

static void
jump_back (int number)
{
  siglongjmp (recovery, 1);
}

static void
allow_page (int number, siginfo_t *info, void *context)
{
  require (info->si_addr == page);
  mprotect (page, 1, PROT_READ | PROT_WRITE);
}

static void
survive_signals (void)
{
  struct sigaction mending = { .sa_sigaction = allow_page, .sa_flags = SA_SIGINFO | SA_RESETHAND };
  struct sigaction found;
  int status;

  page = mmap (NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal (SIGSEGV, jump_back);
  if (sigsetjmp (recovery, 1) == 0)
    *(volatile char *) page = 1;
  sigaction (SIGSEGV, &mending, &found);
  require (found.sa_handler == jump_back);
  *(volatile char *) page = 1;
  require (signal (SIGSEGV, SIG_DFL) == SIG_DFL && signal (SIGTERM, SIG_DFL) == SIG_DFL);

  if (fork () == 0)
    raise (SIGSEGV);
  require (wait (&status) > 0 && WIFSIGNALED (status) && WTERMSIG (status) == SIGSEGV);
}

static void
survive_and_exit (void)
{
  survive_signals ();
  MPI_Barrier (WORLD);
  if (rank == 1)
    exit (0); /* exit after a signal */
}

static void
finalize (void)
{
  MPI_Finalize ();
}

static void
finalize_at_exit (void)
{
  exit (0);
}

static void
return_early (void)
{
  MPI_Barrier (WORLD); /* the last call before returning */
}

static void
crash_after_finalize (void)
{
  MPI_Finalize ();
  take_way (rank == 1 ? "segfault" : "");
  exit (0);
}

static void
call_after_finalize (void)
{
  MPI_Finalize ();
  if (rank == 1)
    MPI_Comm_rank (WORLD, &word); /* too late */
  exit (0);
}

static void
crash_again (int number)
{
  take_way ("crash_in_library");
}

static void
crash_in_handler (void)
{
  signal (SIGSEGV, crash_again);
  take_way (rank == 1 ? "segfault" : "");
}

static void
poll_until_deadline (void)
{
  if (rank == 0)
    MPI_Recv (&word, 1, MPI_INT, 1, 0, WORLD, IGNORE);
  for (double start = MPI_Wtime (); MPI_Wtime () < start + 1000; usleep (1000))
    MPI_Iprobe (1 - rank, 0, WORLD, &word, IGNORE);
}

static void
loop_before_finalize (void)
{
  take_way (rank == 1 ? "loop" : "");
}

static void
handle_errors (void)
{
  MPI_Errhandler before;

  MPI_Comm_get_errhandler (WORLD, &before);
  require (before == MPI_ERRORS_ARE_FATAL);
  MPI_Comm_set_errhandler (WORLD, MPI_ERRORS_RETURN);
  require (MPI_Send (&word, 1, MPI_INT, 0, -5, WORLD) != MPI_SUCCESS); /* handled error */
  MPI_Comm_set_errhandler (WORLD, before);
  MPI_Errhandler_free (&before);
}

static void
jump_on_error (MPI_Comm *comm, int *code, ...)
{
  jump_back (0);
}

/* More often than calls may nest. */
static void
jump_out_of_errors (void)
{
  MPI_Errhandler handler;

  MPI_Comm_create_errhandler (jump_on_error, &handler);
  MPI_Comm_set_errhandler (WORLD, handler);
  for (volatile int i = 0; i < 1100; i++)
    if (sigsetjmp (recovery, 0) == 0)
      MPI_Send (&word, 1, MPI_INT, 99, 0, WORLD); /* left call */
  MPI_Sendrecv_replace (&word, 1, MPI_INT, rank, 0, rank, 0, WORLD, IGNORE);
}

static void *
send_late (void *unused)
{
  sleep (1000);
  MPI_Send (&word, 1, MPI_INT, 1 - rank, 0, WORLD);
  return unused;
}

static void *
wait_for_work (void *unused)
{
  sem_t work;

  sem_init (&work, 0, 0);
  while (sem_wait (&work) != 0)
    continue;
  return unused;
}

static void *
receive (void *unused)
{
  MPI_Recv (&word, 1, MPI_INT, 1 - rank, 0, WORLD, IGNORE); /* receive beside a thread */
  return unused;
}

static void
receive_beside (void *(*run) (void *unused))
{
  pthread_t thread;

  pthread_create (&thread, NULL, run, NULL);
  receive (NULL);
}

static void
thread_will_send (void)
{
  receive_beside (send_late);
}

static void
thread_has_no_work (void)
{
  receive_beside (wait_for_work);
}

static void
thread_is_joined (void)
{
  pthread_t thread;

  pthread_create (&thread, NULL, receive, NULL);
  pthread_join (thread, NULL);
}

static int
work_in_callback (MPI_Comm comm, int key, void *value, void *unused)
{
  take_way ("sleep_long");
  return MPI_Send (&word, 1, MPI_INT, 0, 0, WORLD);
}

static void
callback_will_send (void)
{
  int key;

  MPI_Comm_create_keyval (MPI_COMM_NULL_COPY_FN, work_in_callback, &key, NULL);
  if (rank == 1)
    MPI_Comm_set_attr (MPI_COMM_SELF, key, NULL);
  else
    receive (NULL);
}

static void
disconnect_alone (void)
{
  MPI_Comm copy;

  MPI_Comm_dup (WORLD, &copy);
  MPI_Comm_set_name (copy, "pair");
  if (rank == 0)
    receive (NULL);
  MPI_Comm_disconnect (&copy); /* disconnect */
}

static void
detach_first (void)
{
  static char message[1 << 20];
  static char buffer[sizeof message + MPI_BSEND_OVERHEAD];
  void *detached;

  MPI_Buffer_attach (buffer, sizeof buffer);
  MPI_Bsend (message, sizeof message, MPI_CHAR, 1 - rank, 0, WORLD); /* buffered send */
  MPI_Buffer_detach (&detached, &word);
}

static void
lead_with_other_tags (void)
{
  MPI_Comm both;

  MPI_Intercomm_create (MPI_COMM_SELF, 0, WORLD, 1 - rank, rank, &both); /* leaders */
}

static void
receive_from_finished (void)
{
  if (rank == 0)
    receive (NULL);
}

static void
note_signal (int number)
{
  is_told = 1;
}

/* Rank 1 saves its work and leaves when it is told to end. */
static void
shut_down (void)
{
  if (rank == 0)
    receive (NULL);
  signal (SIGTERM, note_signal);
  MPI_Barrier (MPI_COMM_SELF);
  while (!is_told)
    usleep (1000);
  puts ("saved");
  fflush (stdout);
  exit (1);
}

int
main (int argc, char **argv)
{
#define PROGRAM(function)                                                                          \
  {                                                                                                \
#function, function                                                                            \
  }
  static const struct
  {
    const char *name;
    void (*run) (void);
  } programs[] = {
    PROGRAM (survive_signals),
    PROGRAM (survive_and_exit),
    PROGRAM (finalize_at_exit),
    PROGRAM (return_early),
    PROGRAM (crash_after_finalize),
    PROGRAM (loop_before_finalize),
    PROGRAM (handle_errors),
    PROGRAM (jump_out_of_errors),
    PROGRAM (thread_will_send),
    PROGRAM (thread_has_no_work),
    PROGRAM (thread_is_joined),
    PROGRAM (callback_will_send),
    PROGRAM (disconnect_alone),
    PROGRAM (detach_first),
    PROGRAM (lead_with_other_tags),
    PROGRAM (receive_from_finished),
    PROGRAM (shut_down),
    PROGRAM (call_after_finalize),
    PROGRAM (crash_in_handler),
    PROGRAM (poll_until_deadline),
  };
  void (*run) (void) = NULL;
  int level =
      strstr (argv[1], "thread") != NULL || argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;

  for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
    if (strcmp (argv[1], programs[i].name) == 0)
      run = programs[i].run;
  if (run == finalize_at_exit)
    atexit (finalize);
  MPI_Init_thread (&argc, &argv, level, &level);
  MPI_Comm_rank (WORLD, &rank);
  MPI_Barrier (WORLD);
  if (run != NULL)
    run ();
  else
    {
      take_way (rank == 1 ? argv[1] : "");
      MPI_Barrier (WORLD); /* the others wait */
    }
  return run == return_early ? 0 : MPI_Finalize (); /* finalize */
}
