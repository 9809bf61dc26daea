/* A job for the agent to look into: patient SCENARIO. Tests find its lines by their comments. */
#include <clew.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef enum
{
  RED = -1,
  GREEN = 5,
} Colour;

typedef struct _Cell Cell;
struct _Cell
{
  short id;
  double weight[2];
  Colour colour;
  Cell *next;
};

int rank;
int parity;
int shadowed = 1;
volatile int is_released;
unsigned char small = 200;
float ratio = 0.1f;
bool is_on = true;
int grid[2][3] = { { 1, 2, 3 }, { 4, 5, -6 } };
int zeros[1000] = { [999] = 7 };
char title[16] = "a \"b\"\033";
const char *motto = "onward";
const int constant = 3;
Cell tail = { 2, { 0.25, 1e100 }, RED };
Cell head = { 1, { 0.5, -2 }, GREEN, &tail };
struct
{
  unsigned low : 3;
  unsigned high : 5;
} bits = { 5, 17 };

/* Whom Yama was told to admit, which can be seen also where the kernel has no Yama. */
long admitted;

double mix (int a, float b, const char *text, double c);
float halve (float value);
void set_parity (int value);
Cell copy_head (void);
int meet (void);
int wait_for_release (void);

int
prctl (int option, ...)
{
  unsigned long words[4];
  va_list arguments;

  va_start (arguments, option);
  for (int i = 0; i < 4; i++)
    words[i] = va_arg (arguments, unsigned long);
  va_end (arguments);
  if (option == PR_SET_PTRACER)
    admitted = words[0];
  return syscall (SYS_prctl, option, words[0], words[1], words[2], words[3]);
}

double
mix (int a, float b, const char *text, double c)
{
  return a * b + strlen (text) * c;
}

float
halve (float value)
{
  return value / 2;
}

void
set_parity (int value)
{
  parity = value;
}

Cell
copy_head (void)
{
  return head;
}

int
meet (void)
{
  return MPI_Barrier (MPI_COMM_SELF); /* meet */
}

int
wait_for_release (void)
{
  while (!is_released)
    usleep (1000);
  return is_released;
}

static void
pass_token (int size, int round)
{
  int shadowed_before = shadowed;
  int token[4] = { 100 * round + rank, 7 };
  int got[8] = { 0 };
  MPI_Request request;

  {
#pragma GCC diagnostic ignored "-Wshadow"
    int shadowed = 40 + shadowed_before;

    MPI_Isend (token, 2, MPI_INT, (rank + 1) % size, round, MPI_COMM_WORLD, &request); /* send */
    MPI_Recv (got, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait (&request, MPI_STATUS_IGNORE);
    if (rank == 1)
      printf ("round %d: got %d, parity %d, shadowed %d\n", round, got[0], parity, shadowed);
  }
}

static void
synchronize (void)
{
  MPI_Barrier (MPI_COMM_WORLD); /* barrier */
}

/* MPI calls it from within MPI_Comm_free. */
static int
forget (MPI_Comm comm, int key, void *value, void *state)
{
  clew_event ("nested", clew_int ("key", key));
  return MPI_Barrier (MPI_COMM_SELF);
}

static MPI_Comm
new_comm_with_callback (MPI_Comm_delete_attr_function *callback)
{
  MPI_Comm comm;
  int key;

  MPI_Comm_dup (MPI_COMM_WORLD, &comm);
  MPI_Comm_create_keyval (MPI_COMM_NULL_COPY_FN, callback, &key, NULL);
  MPI_Comm_set_attr (comm, key, NULL);
  return comm;
}

static void
free_with_callback (void)
{
  MPI_Comm comm = new_comm_with_callback (forget);

  MPI_Comm_free (&comm);
}

static void
work (int size)
{
  double total[3] = { 0 };

  for (int round = 0; round < 3; round++)
    pass_token (size, round);
  synchronize (); /* first */
  synchronize (); /* second */
  free_with_callback ();
  free_with_callback ();
  MPI_Bcast (total, 3, MPI_DOUBLE, size - 1, MPI_COMM_WORLD);
  clew_event ("done", clew_int ("rank", rank)); /* done */
}

static void *
meet_twice (void *unused)
{
  meet ();
  meet ();
  return NULL;
}

static void
work_in_threads (int size)
{
  pthread_t thread;

  pthread_create (&thread, NULL, meet_twice, NULL);
  pthread_join (thread, NULL);
  meet ();
}

/* Rank 0 is busy, and the others wait for it. */
static void
hang (int size)
{
  int patience = 10 * rank;

  if (rank == 0)
    wait_for_release ();
  MPI_Bcast (&patience, 1, MPI_INT, 0, MPI_COMM_WORLD); /* hang */
}

static int
meet_and_linger (MPI_Comm comm, int key, void *value, void *state)
{
  meet ();
  parity = -1;
  wait_for_release ();
  return MPI_SUCCESS;
}

/* It hangs inside a call, after one that a callback has made. */
static void
hang_in_callback (int size)
{
  MPI_Comm comm = new_comm_with_callback (meet_and_linger);

  MPI_Comm_free (&comm); /* linger */
}

/* The child outlives its parent, until the named pipe "leash" is closed. */
static void
fork_and_hang (int size)
{
  if (fork () == 0)
    {
      close (STDOUT_FILENO);
      close (STDERR_FILENO);
      _exit (fgetc (fopen ("leash", "r")));
    }
  if (fork () == 0)
    exit (0);
  puts ("forked");
  fflush (stdout);
  wait_for_release ();
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (int size);
  } scenarios[] = {
    { "work", work },          { "threads", work_in_threads },
    { "hang", hang },          { "linger", hang_in_callback },
    { "fork", fork_and_hang },
  };
  int provided;
  int size;

  MPI_Init_thread (&argc, &argv, MPI_THREAD_SERIALIZED, &provided); /* init */
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &size);
  parity = rank % 2;
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
    if (strcmp (argv[1], scenarios[i].name) == 0)
      scenarios[i].run (size);
  MPI_Finalize ();
  /* The process must end with its last thread, though the agent has one too. */
  if (argc > 2)
    pthread_exit (NULL);
  return 0;
}
