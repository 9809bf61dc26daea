/* A loop on a clock can make forty million readings a second. Equal ones only raise a count, and
 * the others draw on an allowance. When that is spent, the readings are left out until the next MPI
 * call, which brings a little more. So the file grows with the calls, and not with the time. */
#include "clew-readings-writer.h"

#include "clew-format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* In bytes. Clocks and random sources each have an allowance. */
#define FIRST_ALLOWANCE (4 << 20)
#define ALLOWANCE_PER_CALL 256

/* The mapped part of the file. It starts at a page, which may have up to 64 KiB. */
#define WINDOW_SIZE CLEW_READINGS_LEAST_ROOM
#define LONGEST_RANDOM (1 << 15)

#define LONGEST_HEAD (1 + CLEW_VARINT_MAX)

static uint8_t waiting[WINDOW_SIZE];

static struct
{
  uint8_t *window;     /* NULL while readings are dropped */
  off_t offset;        /* of the window in the file */
  size_t used;         /* of the window */
  char path[PATH_MAX]; /* empty until MPI_Init */
  uint64_t limit;
  ino_t inode;

  uint64_t n_calls;
  size_t allowances[2];
  bool is_cut[2];
  int64_t values[CLEW_N_SOURCES];
  ClewReadingSource latest; /* whose reading ends the file, or CLEW_N_SOURCES */
  uint8_t *repeats;         /* its count, or NULL */
} writer;

void
clew_readings_writer_start (const ClewReadingsHeader *header)
{
  writer.window = memcpy (waiting, header, sizeof *header);
  writer.used = sizeof *header;
  writer.allowances[0] = writer.allowances[1] = FIRST_ALLOWANCE;
  writer.latest = CLEW_N_SOURCES;
}

void
clew_readings_writer_disown (void)
{
  if (writer.window != NULL && writer.window != waiting)
    munmap (writer.window, WINDOW_SIZE);
  writer.window = NULL;
}

/* The program may close any descriptor, so none is kept. Returns: one, or -1. */
static int
open_file (void)
{
  bool is_new = writer.window == waiting;
  int fd =
      open (writer.path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (is_new ? O_CREAT | O_EXCL : 0), 0600);
  struct stat file;

  if (fd >= 0 && fstat (fd, &file) == 0 && (is_new || file.st_ino == writer.inode))
    {
      writer.inode = file.st_ino;
      return fd;
    }
  if (fd >= 0)
    close (fd);
  return -1;
}

void
clew_readings_writer_close (void)
{
  int fd = writer.window != NULL && writer.window != waiting ? open_file () : -1;

  clew_readings_writer_disown ();
  if (fd < 0)
    return;
  while (ftruncate (fd, writer.offset + (off_t) writer.used) != 0 && errno == EINTR)
    continue;
  close (fd);
}

/* Allocates before it maps, or a full disk would be a SIGBUS. If that fails, the readings end. */
static void
move_window (void)
{
  size_t step = writer.window != waiting ? writer.used & -(size_t) getpagesize () : 0;
  off_t offset = writer.offset + (off_t) step;
  uint64_t end = offset + WINDOW_SIZE;
  uint8_t *window = MAP_FAILED;
  struct rlimit limit;
  int fd = -1;

  /* Going past `ulimit -f` would kill the program with SIGXFSZ. */
  if (end <= writer.limit && getrlimit (RLIMIT_FSIZE, &limit) == 0 && end <= limit.rlim_cur)
    fd = open_file ();
  if (fd >= 0 && posix_fallocate (fd, offset, WINDOW_SIZE) == 0)
    window = mmap (NULL, WINDOW_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
  if (fd >= 0)
    close (fd);
  if (window == MAP_FAILED)
    {
      clew_readings_writer_close ();
      return;
    }
  if (writer.window == waiting)
    memcpy (window, waiting, writer.used);
  clew_readings_writer_disown ();
  writer.window = window;
  writer.offset = offset;
  writer.used -= step;
  writer.repeats = NULL;
}

void
clew_readings_writer_open (const char *path, uint64_t limit)
{
  snprintf (writer.path, sizeof writer.path, "%s", path);
  writer.limit = limit;
  if (writer.window != NULL && writer.used > sizeof (ClewReadingsHeader))
    move_window ();
}

/* Returns: whether there is room for an entry of @size bytes, one before it, and a cut. */
static bool
reserve (size_t size)
{
  size_t needed = size + 2 * LONGEST_HEAD;

  if (writer.path[0] != '\0' && (writer.window == waiting || writer.used + needed > WINDOW_SIZE))
    move_window ();
  return writer.window != NULL && writer.used + needed <= WINDOW_SIZE;
}

static uint8_t *
get_body (void)
{
  return writer.window + writer.used + 1;
}

/* An entry counts once it has its first byte, so that is stored last. */
static void
commit (ClewReadingsEntry entry, const uint8_t *end)
{
  __atomic_store_n (&writer.window[writer.used], entry, __ATOMIC_RELEASE);
  writer.used = end - writer.window;
  writer.latest = CLEW_N_SOURCES;
  writer.repeats = NULL;
}

/* Returns: whether a reading of up to @size bytes may be written to get_body(). */
static bool
begin_reading (uint64_t n_calls, bool is_random, size_t size)
{
  bool has_room;

  if (writer.window == NULL || (writer.is_cut[is_random] && n_calls == writer.n_calls))
    return false;
  has_room = reserve (size < LONGEST_RANDOM ? size : LONGEST_RANDOM) && size <= LONGEST_RANDOM;
  if (writer.window == NULL)
    return false;
  if (n_calls != writer.n_calls && (has_room || writer.path[0] != '\0'))
    {
      commit (CLEW_ENTRY_CALLS, clew_varint_put (get_body (), n_calls - writer.n_calls));
      writer.n_calls = n_calls;
      for (int i = 0; i < 2; i++)
        {
          writer.is_cut[i] = false;
          writer.allowances[i] =
              writer.allowances[i] > ALLOWANCE_PER_CALL ? writer.allowances[i] : ALLOWANCE_PER_CALL;
        }
    }
  if (has_room && size <= writer.allowances[is_random])
    return true;
  if (!writer.is_cut[is_random])
    commit (CLEW_ENTRY_CUT, get_body ());
  writer.is_cut[is_random] = true;
  return false;
}

static void
end_reading (ClewReadingSource source, ClewReadingsEntry entry, const uint8_t *end)
{
  writer.allowances[source == CLEW_SOURCE_RANDOM] -= end - (writer.window + writer.used);
  commit (entry, end);
  writer.latest = source;
}

void
clew_readings_write_clock (uint64_t n_calls, ClewReadingSource source, int64_t value)
{
  bool repeats =
      source == writer.latest && value == writer.values[source] && n_calls == writer.n_calls;
  uint64_t count = 1;
  uint8_t *body;

  if (repeats && writer.repeats != NULL && writer.window != NULL)
    {
      memcpy (&count, writer.repeats, sizeof count);
      count++;
      memcpy (writer.repeats, &count, sizeof count);
      return;
    }
  if (!begin_reading (n_calls, false, LONGEST_HEAD))
    return;
  body = get_body ();
  if (repeats)
    {
      end_reading (source, CLEW_ENTRY_REPEAT, mempcpy (body, &count, sizeof count));
      writer.repeats = body;
      return;
    }
  end_reading (source, CLEW_ENTRY_READING + source,
               clew_varint_put (body, clew_zigzag (value - writer.values[source])));
  writer.values[source] = value;
}

void
clew_readings_write_random (uint64_t n_calls, const void *bytes, size_t size)
{
  if (begin_reading (n_calls, true, LONGEST_HEAD + size))
    end_reading (CLEW_SOURCE_RANDOM, CLEW_ENTRY_READING + CLEW_SOURCE_RANDOM,
                 mempcpy (clew_varint_put (get_body (), size), bytes, size));
}
