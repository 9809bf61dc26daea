#include "clew-output.h"

#include "clew-clock.h"
#include "clew-ending.h"
#include "clew-heartbeat.h"
#include "clew-job-folder.h"
#include "clew-job.h"
#include "clew-readings-file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Not an errno: the reason when --max-size stops the recording. */
#define AT_LIMIT (-1)

/* A smaller block is not worth starting. */
#define MIN_BLOCK_SIZE 256

/* The readings of clocks get one part in so many of --max-size. */
#define READINGS_SHARE 16

ClewOutput clew_output;
uint64_t clew_output_n_completed;

static struct
{
  ClewFileHeader header;
  char path[PATH_MAX];
  int fd;
  struct stat identity;
  bool is_waiting;         /* for MPI_Init to give the rank */
  uint64_t limit;          /* this rank's share of --max-size */
  uint64_t readings_limit; /* which was taken from that */
  uint64_t number;         /* of the current block; any thread may load it */
  bool is_created;
  bool is_local; /* on a file system of this host's own */
  uint8_t *mapping;
} file = { .fd = -1 };

/* Stands in for the file before it opens and after it closes. */
static _Alignas(ClewBlock) uint8_t spare[CLEW_BLOCK_SIZE - sizeof (ClewFileHeader)];

static void
write_to (uint8_t *start, uint8_t *end)
{
  ClewBlock *block = (ClewBlock *) start;

  clew_output = (ClewOutput){ block, block->frames + block->used, end, clew_output.serial + 1 };
}

static void
write_to_spare (void)
{
  memset (spare, 0, sizeof (ClewBlock));
  write_to (spare, spare + sizeof spare);
}

/* Returns: how much of block @number's stretch of the file the limit allows. */
static size_t
allowed_size (uint64_t number)
{
  uint64_t start = number * CLEW_BLOCK_SIZE;
  uint64_t left = file.limit > start ? file.limit - start : 0;

  return left < CLEW_BLOCK_SIZE ? left : CLEW_BLOCK_SIZE;
}

/* The program may have closed the descriptor, and opened a file of its own under that number. */
static bool
owns_descriptor (void)
{
  struct stat now;

  return fstat (file.fd, &now) == 0 && now.st_dev == file.identity.st_dev
         && now.st_ino == file.identity.st_ino;
}

/* Allocates before it maps, or a full disk would be a SIGBUS. Returns: 0, an errno or AT_LIMIT. */
static int
map_block (uint64_t number, uint8_t **mapping)
{
  off_t start = number * CLEW_BLOCK_SIZE;
  size_t size = allowed_size (number);
  struct rlimit limit;
  int error;

  if (size < MIN_BLOCK_SIZE)
    return AT_LIMIT;
  if (!owns_descriptor ())
    return EBADF;
  /* Going past `ulimit -f` would kill the program with SIGXFSZ. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && start + size > limit.rlim_cur)
    return EFBIG;
  do
    error = posix_fallocate (file.fd, start, size);
  while (error == EINTR);
  if (error != 0)
    return error;
  *mapping = mmap (NULL, CLEW_BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, start);
  return *mapping == MAP_FAILED ? errno : 0;
}

/* A reader that sees the new state must see the checksum too, so the state is stored last. */
static void
seal_block (ClewBlockState state, int error)
{
  ClewBlock *block = clew_output.block;
  ClewBlock head = { .used = block->used, .state = state, .error = error };

  head.instant = block->instant = clew_clock_instant ();
  block->error = error;
  block->checksum = clew_block_checksum (&file.header, file.number, &head, block->frames);
  __atomic_store_n (&block->state, state, __ATOMIC_RELEASE);
}

static void
finish (ClewBlockState state, int error)
{
  if (file.mapping != NULL)
    {
      off_t length = file.number * CLEW_BLOCK_SIZE + (clew_output.cursor - file.mapping);

      seal_block (state, error);
      while (owns_descriptor () && ftruncate (file.fd, length) != 0 && errno == EINTR)
        continue;
    }
  clew_output_disown ();
}

static void
report (int error)
{
  if (error == AT_LIMIT)
    clew_job_notify ("the recording stops at the limit of --max-size; the program goes on");
  else if (error == EEXIST)
    clew_job_notify ("%s is from another job, so this one runs unrecorded", file.path);
  else
    clew_job_notify ("the recording stops, and the program goes on: cannot write %s: %s", file.path,
                     strerror (error));
}

static bool
is_on_local_file_system (int fd)
{
  static const unsigned kinds[] = { EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                    F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC };
  struct statfs system = { 0 };

  fstatfs (fd, &system);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    if ((unsigned) system.f_type == kinds[i])
      return true;
  return false;
}

/* Returns: 0, an errno or AT_LIMIT. */
static int
create_file (void)
{
  size_t waiting = clew_output.cursor - spare;
  uint8_t *mapping = NULL;
  int error;

  file.fd = open (file.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file.fd < 0)
    return errno;
  fstat (file.fd, &file.identity);
  /* The lock tells readers that the rank is alive. */
  flock (file.fd, LOCK_EX);
  error = sizeof file.header + waiting > allowed_size (0) ? AT_LIMIT : map_block (0, &mapping);
  if (error != 0)
    {
      unlink (file.path);
      return error;
    }
  file.mapping = mapping;
  file.is_created = true;
  file.is_local = is_on_local_file_system (file.fd);
  clew_output.block->instant = clew_clock_instant ();
  memcpy (mapping + sizeof file.header, spare, waiting);
  memcpy (mapping, &file.header, sizeof file.header);
  write_to (mapping + sizeof file.header, mapping + allowed_size (0));
  clew_ending_use_file (file.path, &file.header);
  return 0;
}

uint64_t
clew_output_start (void)
{
  clew_clock_start (&file.header);
  file.header.job = clew_job_identity ();
  file.is_waiting = true;
  write_to_spare ();
  return file.header.start.ticks;
}

/* The first task of a Slurm step may be a shell, in which a program is run alone on purpose. */
static bool
is_one_of_several (const ClewPlacement *place)
{
  return place->rank > 0
         || (place->launcher != CLEW_LAUNCHER_SLURM
             && (place->n_ranks > 1 || place->n_local_ranks > 1));
}

void
clew_output_open (uint32_t rank, uint32_t n_ranks)
{
  uint64_t max_size = clew_job_setting (CLEW_SETTING_MAX_SIZE);
  ClewPlacement place = clew_job_placement ();
  int error;

  memcpy (file.header.magic, CLEW_FORMAT_MAGIC, sizeof file.header.magic);
  file.header.version = CLEW_FORMAT_VERSION;
  file.header.rank = rank;
  file.header.pid = getpid ();
  file.header.is_under_hydra = place.launcher == CLEW_LAUNCHER_HYDRA;
  file.header.is_singleton = n_ranks == 1 && is_one_of_several (&place);
  file.header.n_local_ranks = place.n_local_ranks;
  file.header.n_ranks = n_ranks;
  file.header.run = clew_job_setting (CLEW_SETTING_RUN);
  file.header.checksum = clew_header_checksum (&file.header);
  file.limit = max_size != 0 ? max_size / n_ranks : UINT64_MAX;
  file.readings_limit =
      file.limit / READINGS_SHARE >= CLEW_READINGS_LEAST_ROOM ? file.limit / READINGS_SHARE : 0;
  file.limit -= file.readings_limit;
  clew_job_folder_claim (&file.header);
  snprintf (file.path, sizeof file.path, "%s/" CLEW_RANK_FILE, clew_job_get_folder (), rank);
  clew_heartbeat_create (rank, n_ranks);

  error = file.is_waiting ? create_file () : ENOBUFS;
  file.is_waiting = false;
  if (error != 0)
    {
      report (error);
      clew_output_disown ();
    }
  clew_heartbeat_start ();
}

/* The kernel writes only the pages that have changed. While the rank stands still, those are the
 * counts of its polls, which are not worth waiting for. */
static bool
send_changes (int fd, bool has_grown)
{
  /* Hosts that mount this one's disk read its memory, once a new time tells them to. */
  if (file.is_local)
    futimens (fd, NULL);
  else if (has_grown)
    return fdatasync (fd) == 0;
  else
    sync_file_range (fd, 0, 0, SYNC_FILE_RANGE_WRITE);
  return true;
}

/* It has a descriptor of its own, since the rank may close the file at any time. */
uint64_t
clew_output_flush (uint64_t flushed)
{
  uint64_t start = clew_block_offset (__atomic_load_n (&file.number, __ATOMIC_ACQUIRE));
  int fd = file.is_created ? open (file.path, O_RDONLY | O_CLOEXEC) : -1;
  ClewBlock head;

  if (fd < 0)
    return flushed;
  if (pread (fd, &head, sizeof head, start) == sizeof head)
    {
      uint64_t end = start + sizeof head + head.used;

      if (send_changes (fd, end > flushed))
        flushed = end;
    }
  close (fd);
  return flushed;
}

void
clew_output_close (void)
{
  finish (CLEW_BLOCK_LAST, 0);
}

void
clew_output_fail (int error)
{
  if (file.mapping != NULL)
    report (error);
  if (error == AT_LIMIT)
    finish (CLEW_BLOCK_LIMIT, 0);
  else
    finish (CLEW_BLOCK_FAILED, error);
}

void
clew_output_disown (void)
{
  if (file.mapping != NULL)
    munmap (file.mapping, CLEW_BLOCK_SIZE);
  if (owns_descriptor ())
    close (file.fd);
  file.mapping = NULL;
  file.fd = -1;
  file.is_waiting = false;
  write_to_spare ();
}

uint64_t
clew_output_get_readings_limit (void)
{
  return file.mapping != NULL ? file.readings_limit : 0;
}

bool
clew_output_is_crowded (void)
{
  return file.is_waiting && clew_output.block->used > sizeof spare / 2;
}

CLEW_COLD void
clew_output_next_block (void)
{
  uint8_t *next = NULL;
  int error = file.mapping != NULL ? map_block (file.number + 1, &next) : ENOBUFS;

  if (error != 0 || next == NULL)
    {
      clew_output_fail (error);
      return;
    }
  ((ClewBlock *) next)->n_completed = clew_output_n_completed;
  ((ClewBlock *) next)->instant = clew_clock_instant ();
  seal_block (CLEW_BLOCK_FULL, 0);
  munmap (file.mapping, CLEW_BLOCK_SIZE);
  file.mapping = next;
  __atomic_store_n (&file.number, file.number + 1, __ATOMIC_RELEASE);
  write_to (next, next + allowed_size (file.number));
}

CLEW_COLD bool
clew_grow (void *items, size_t *capacity, size_t needed, size_t item_size)
{
  size_t larger = *capacity != 0 ? *capacity : 64;
  void **pointer = items;
  char *moved;

  if (needed <= *capacity)
    return true;
  while (larger < needed)
    larger *= 2;
  moved = reallocarray (*pointer, larger, item_size);
  if (moved == NULL)
    {
      clew_output_fail (ENOMEM);
      return false;
    }
  memset (moved + *capacity * item_size, 0, (larger - *capacity) * item_size);
  *pointer = moved;
  *capacity = larger;
  return true;
}
