// stacks SEED ROUNDS PLUGIN PLUGIN: reaches MPI by random paths. For each call it prints the
// callers that glibc's backtrace finds, as MODULE:OFFSET.
#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#define FRAME __attribute__ ((noinline)) static void
#define INLINED __attribute__ ((always_inline)) static inline void

// Keeps a variable in its frame, and the call before it from becoming a jump.
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static char **plugins;
static volatile int handed_on;

FRAME descend (int depth);

static int
choose (int n)
{
  return (int) (random () % n);
}

FRAME
call_mpi ()
{
  static void *frames[4096];
  int n_frames = backtrace (frames, 4096);

  for (int i = 1; i < n_frames; i++)
    {
      link_map *module;
      Dl_info info;

      if (dladdr1 (frames[i], &info, (void **) &module, RTLD_DL_LINKMAP) != 0)
        printf ("%s:%lx ", info.dli_fname, (ElfW (Addr)) frames[i] - module->l_addr);
    }
  printf ("\n");
  MPI_Barrier (MPI_COMM_SELF);
  KEEP (0);
}

template <int size>
FRAME
fixed (int depth)
{
  char room[size];

  descend (depth);
  KEEP (room);
}

// The room is never written, so the return addresses of earlier calls stay in it.
FRAME
allocating (int depth)
{
  void *room = alloca (16 * choose (24));

  KEEP (room);
  descend (depth);
  KEEP (room);
}

FRAME
realigned (int depth)
{
  alignas (64) char aligned[64];
  char varying[1 + 16 * choose (8)];

  KEEP (varying);
  descend (depth);
  KEEP (aligned);
}

INLINED
inlined (int depth)
{
  if (choose (2))
    fixed<8> (depth);
  else
    allocating (depth);
  KEEP (0);
}

struct Guard
{
  int depth;
  ~Guard () { descend (depth); }
};

FRAME
throwing (int depth)
{
  Guard guard = { depth / 2 };

  throw depth / 2;
}

FRAME
catching (int depth)
{
  try
    {
      throwing (depth);
    }
  catch (int rest)
    {
      descend (rest);
    }
}

static int
compare (const void *, const void *)
{
  descend (handed_on);
  return 0;
}

static void
resume (int)
{
  descend (handed_on);
  KEEP (0);
}

static void *
run_thread (void *)
{
  descend (handed_on);
  return NULL;
}

FRAME
in_thread ()
{
  pthread_t thread;

  pthread_create (&thread, NULL, run_thread, NULL);
  pthread_join (thread, NULL);
}

// Nothing above its stack can be read.
FRAME
in_coroutine ()
{
  const size_t size = 1 << 20;
  char *stack = (char *) mmap (NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t here, there;

  mprotect (stack, size, PROT_READ | PROT_WRITE);
  getcontext (&there);
  there.uc_stack = { stack, 0, size };
  there.uc_link = &here;
  makecontext (&there, (void (*) ()) resume, 1, 0);
  swapcontext (&here, &there);
  munmap (stack, 2 * size);
}

// The two plugins take each other's place, with the same return address in frames of two sizes.
FRAME
in_plugin (int depth)
{
  void *plugin = dlopen (plugins[choose (2)], RTLD_NOW);

  ((void (*) (void (*) (int), int)) dlsym (plugin, "call_back")) (descend, depth);
  dlclose (plugin);
}

FRAME
unusual (int depth)
{
  char pair[2];

  handed_on = depth;
  switch (choose (5))
    {
    case 0:
      qsort (pair, 2, 1, compare);
      break;
    case 1:
      raise (SIGRTMIN);
      break;
    case 2:
      in_thread ();
      break;
    case 3:
      in_coroutine ();
      break;
    default:
      in_plugin (depth);
    }
  KEEP (0);
}

FRAME
descend (int depth)
{
  static void (*const steps[]) (int) = { fixed<24>, fixed<5000>, allocating, allocating,
                                         realigned, catching,    unusual };

  if (depth == 0)
    call_mpi ();
  else if (choose (8) == 0)
    inlined (depth - 1);
  else
    steps[choose (7)](depth - 1);
  KEEP (0);
}

FRAME
recurse (int depth)
{
  if (depth == 0)
    call_mpi ();
  else if (choose (2))
    recurse (depth - 1);
  else
    {
      recurse (depth - 1);
      KEEP (depth);
    }
  KEEP (0);
}

// Both ways to call_mpi end with the same stack pointer, and the direct one leaves all the return
// addresses of the other where they were. Only the frame pointer tells them apart.
FRAME
down_to (char *bottom)
{
  void *room = alloca ((char *) __builtin_frame_address (0) - bottom);

  KEEP (room);
  call_mpi ();
  KEEP (room);
}

FRAME
indirectly_down_to (char *bottom)
{
  char room[512];

  down_to (bottom);
  KEEP (room);
}

// As a buffer overflow would, but it mends the damage before it returns.
FRAME
overwrite_frame_pointer (long garbage)
{
  long *volatile saved = (long *) __builtin_frame_address (0);
  long sound = *saved;

  *saved = garbage;
  MPI_Bcast (NULL, 0, MPI_INT, 0, MPI_COMM_SELF);
  *saved = sound;
  KEEP (0);
}

FRAME
overwritten (long garbage)
{
  void *room = alloca (choose (64));

  overwrite_frame_pointer (garbage);
  KEEP (room);
}

int
main (int argc, char **argv)
{
  unsigned order = atoi (argv[1]);
  struct sigaction action = {};
  int level;

  MPI_Init_thread (&argc, &argv, MPI_THREAD_SERIALIZED, &level);
  action.sa_handler = resume;
  action.sa_flags = SA_NODEFER;
  sigaction (SIGRTMIN, &action, NULL);
  plugins = argv + 3;
  for (int round = atoi (argv[2]); round > 0; round--)
    {
      // Paths come again in a changing order, so that Clew has right and wrong guesses.
      srandom (atoi (argv[1]) * 1000 + (round % 4 == 0 ? round : rand_r (&order) % 9));
      descend (choose (7));
    }
  for (int round = 0; round < 40; round++)
    {
      void (*volatile way) (char *) = choose (2) ? down_to : indirectly_down_to;

      way ((char *) &level - 2048);
    }
  for (int round = 0; round < 12; round++)
    recurse (round < 10 ? 50 + choose (900) : 2000);
  for (int shift = 0; shift < 64; shift += 9)
    overwritten (-1L << shift ^ 1L << 63);
  MPI_Finalize ();
  return 0;
}
