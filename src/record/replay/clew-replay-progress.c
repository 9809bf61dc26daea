#include "clew-replay-progress.h"

#include "clew-python-stack.h"
#include "clew-readings.h"
#include "clew-sites.h"
#include "clew-substitutes.h"
#include "clew-unwind.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAP_MICROSECONDS 2000

static ClewReplayProgress *progress;
static size_t progress_size;
static pid_t owner;

void
clew_progress_give_up (const char *what, int error)
{
  dprintf (STDERR_FILENO, "clew: a replayed rank cannot %s: %s\n", what, strerror (error));
  _exit (CLEW_STATUS_DEPARTED);
}

void *
clew_progress_resize (void *memory, size_t n_items, size_t item_size)
{
  memory = reallocarray (memory, n_items > 0 ? n_items : 1, item_size);
  if (memory == NULL)
    clew_progress_give_up ("go on", ENOMEM);
  return memory;
}

char *
clew_progress_name_file (char *path, const char *name, uint32_t rank)
{
  snprintf (path, PATH_MAX, "%s/" CLEW_REPLAY_FILE, getenv (CLEW_SETTING_PLANS), name, rank);
  return path;
}

/* Returns: whether there is a plan for @rank. */
static bool
map_plan (ClewPlan *plan, uint32_t rank)
{
  char path[PATH_MAX];
  struct stat file;
  void *bytes;
  int fd;

  fd = open (clew_progress_name_file (path, CLEW_PLAN_FILE, rank), O_RDONLY | O_CLOEXEC);
  if (fd < 0 || fstat (fd, &file) != 0)
    return false;
  bytes = mmap (NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
  if (bytes == MAP_FAILED)
    clew_progress_give_up ("map its plan", errno);
  if (!clew_plan_init (plan, bytes, file.st_size))
    clew_progress_give_up ("read a plan from another Clew", EPROTO);
  close (fd);
  return true;
}

/* Returns: false if an earlier job of the same command has taken the plan. */
static bool
map_progress (const ClewPlan *plan, uint32_t rank)
{
  char path[PATH_MAX];
  void *mapping;
  int error;
  int fd;

  clew_progress_name_file (path, CLEW_REPLAY_PROGRESS_FILE, rank);
  fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0 && errno == EEXIST)
    return false;
  progress_size = sizeof *progress + plan->header->n_threads * sizeof *progress->threads;
  error = fd < 0 ? errno : posix_fallocate (fd, 0, progress_size);
  if (error != 0)
    clew_progress_give_up ("report its progress", error);
  flock (fd, LOCK_EX);
  mapping = mmap (NULL, progress_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (mapping == MAP_FAILED)
    clew_progress_give_up ("report its progress", errno);
  /* The mapping keeps the lock, which must not outlive the rank in a child. */
  madvise (mapping, progress_size, MADV_DONTFORK);
  close (fd);
  progress = mapping;
  owner = getpid ();
  return true;
}

ClewReplayProgress *
clew_progress_open (ClewPlan *plan, uint32_t rank, uint32_t n_ranks)
{
  if (!map_plan (plan, rank))
    {
      if (!map_plan (plan, 0))
        clew_progress_give_up ("find its plan, in a folder that all hosts must share", errno);
      /* There are too many ranks, and the first one says so. */
      clew_progress_hold (false);
    }
  if (!map_progress (plan, rank))
    return NULL;
  gethostname (progress->host, sizeof progress->host - 1);
  for (uint64_t i = 0; i < plan->header->n_threads; i++)
    {
      progress->threads[i].step = plan->threads[i].first_step;
      progress->threads[i].is_spent = plan->threads[i].first_step == plan->threads[i].end_step;
    }
  progress->departure.n_ranks = n_ranks;
  __atomic_store_n (&progress->is_ready, true, __ATOMIC_RELEASE);
  if (n_ranks != plan->header->n_ranks)
    clew_progress_depart (CLEW_DEPARTURE_SIZE, plan, NULL, &(ClewWord){ 0 }, NULL);
  return progress;
}

void
clew_progress_show_stop (uint32_t number)
{
  __atomic_store_n (&progress->stop, number, __ATOMIC_RELEASE);
  /* For a reader on another host. */
  msync (progress, progress_size, MS_SYNC);
}

void
clew_progress_count_gated (int change)
{
  __atomic_add_fetch (&progress->n_gated, change, __ATOMIC_RELAXED);
}

void
clew_progress_count_dying (int change)
{
  __atomic_add_fetch (&progress->n_dying, change, __ATOMIC_RELEASE);
  /* For a reader on another host. */
  msync (progress, progress_size, MS_SYNC);
}

void
clew_progress_flush_output (void)
{
  /* Another thread may have stopped in the middle of a printf. */
  if (ftrylockfile (stdout) != 0)
    return;
  fflush (stdout);
  funlockfile (stdout);
}

void
clew_progress_hold (bool has_mpi)
{
  /* For a reader on another host. */
  if (progress != NULL)
    msync (progress, progress_size, MS_SYNC);
  for (;; usleep (NAP_MICROSECONDS))
    if (has_mpi)
      clew_substitutes_drive_progress ();
}

static void
add_native_frame (ClewDeparture *departure, const void *address)
{
  char *end = strchr (departure->frames, '\0');
  int room = departure->frames + sizeof departure->frames - end;
  char identity[CLEW_IDENTITY_SIZE] = "";
  char path[PATH_MAX] = "";
  unsigned long long offset = clew_sites_locate (address, path, identity);

  if (snprintf (end, room, "%llu\t%s\t%s\n", offset, identity, path) >= room)
    *end = '\0';
}

static bool
add_python_frame (const ClewPythonPlace *place, void *data)
{
  ClewDeparture *departure = data;
  char *end = strchr (departure->python_frames, '\0');
  int room = departure->python_frames + sizeof departure->python_frames - end;

  if (snprintf (end, room, "%d %s\n", place->line, place->file) < room)
    return true;
  *end = '\0';
  return false;
}

static void
find_suspects (ClewSuspect *suspects, const void *caller)
{
  clew_readings_list_suspects (caller, suspects);
  for (ClewSuspect *each = suspects; each < suspects + CLEW_MAX_SUSPECTS; each++)
    each->address = clew_sites_locate ((const void *) each->address, each->module, each->identity);
}

void
clew_progress_depart (ClewDepartureKind kind, const ClewPlan *plan, const ClewPlanStep *step,
                      const ClewWord *found, const void *caller)
{
  static pthread_mutex_t first_thread = PTHREAD_MUTEX_INITIALIZER;
  static ClewPythonRoom room;
  static ClewStack stack;
  ClewDeparture *departure = &progress->departure;
  ClewWord length = found[0] < CLEW_MAX_FOUND ? found[0] : CLEW_MAX_FOUND - 1;

  pthread_mutex_lock (&first_thread);
  clew_progress_flush_output ();
  departure->step = step != NULL ? (uint64_t) (step - plan->steps) : CLEW_NO_STEP;
  departure->repeats = step != NULL ? step->repeats : 0;
  departure->found[0] = length;
  memcpy (departure->found + 1, found + 1, length * sizeof *found);
  clew_unwind_from (caller, &stack);
  for (size_t i = 0; i < stack.depth; i++)
    add_native_frame (departure, stack.frames[i]);
  clew_python_visit_stack (clew_python_this_thread (), &room, add_python_frame, departure);
  if (kind != CLEW_DEPARTURE_SIZE)
    find_suspects (departure->suspects, caller);
  __atomic_store_n (&departure->kind, kind, __ATOMIC_RELEASE);
  clew_progress_hold (false);
}

static __attribute__ ((destructor)) void
note_exit (void)
{
  if (progress != NULL && getpid () == owner)
    progress->has_exited = true;
}
