#include "clew-recording-file.h"

#include "clew-readings-file.h"
#include "clew-recording.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct _ClewBlocks
{
  int fd;
  ClewRankFile seen; /* as far as this pass has come */
  gsize limit;       /* of .seen.length */
  guint64 flushed;   /* the offset beyond which the file may not have come from its host */
  guint64 number;    /* of the next block */
  gboolean has_more;
  guint8 frames[CLEW_BLOCK_SIZE];
};

char *
clew_recording_rank_path (const char *path, guint32 rank)
{
  return g_strdup_printf ("%s/" CLEW_RANK_FILE, path, rank);
}

char *
clew_recording_readings_path (const char *path, guint32 rank)
{
  return g_strdup_printf ("%s/" CLEW_RANK_FILE_PREFIX "%u" CLEW_READINGS_FILE_SUFFIX, path, rank);
}

char *
clew_recording_end_path (const char *path, guint32 rank)
{
  return g_strdup_printf ("%s/" CLEW_RANK_FILE_PREFIX "%u" CLEW_END_FILE_SUFFIX, path, rank);
}

GArray *
clew_recording_list_ranks (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GArray *ranks = clew_indices_new ();
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (g_str_has_prefix (name, CLEW_RANK_FILE_PREFIX))
      {
        guint32 rank = g_ascii_strtoull (name + strlen (CLEW_RANK_FILE_PREFIX), NULL, 10);
        g_autofree char *expected = g_strdup_printf (CLEW_RANK_FILE, rank);

        if (g_str_equal (name, expected))
          clew_indices_add (ranks, rank);
      }
  clew_indices_sort_unique (ranks);
  return ranks;
}

/* Without blocking, in case someone has put a pipe there. */
static int
open_file (const char *name, int mode)
{
  return open (name, mode | O_CLOEXEC | O_NONBLOCK);
}

static int
open_rank (const char *path, guint32 rank, int mode)
{
  g_autofree char *name = clew_recording_rank_path (path, rank);

  return open_file (name, mode);
}

/* Returns: how many bytes there were. */
static gsize
read_at (int fd, void *buffer, gsize size, off_t offset)
{
  gsize done = 0;

  while (done < size)
    {
      gssize count = pread (fd, (char *) buffer + done, size - done, offset + done);

      if (count == 0 || (count < 0 && errno != EINTR))
        break;
      done += MAX (count, 0);
    }
  return done;
}

static ClewEnding
read_header (int fd, guint32 rank, ClewFileHeader *header)
{
  gsize size = read_at (fd, header, sizeof *header, 0);

  if (size < offsetof (ClewFileHeader, rank)
      || memcmp (header->magic, CLEW_FORMAT_MAGIC, sizeof header->magic) != 0)
    return CLEW_ENDING_UNREADABLE;
  if (header->version > CLEW_FORMAT_VERSION)
    return CLEW_ENDING_LATER;
  if (size < sizeof *header || header->checksum != clew_header_checksum (header)
      || header->rank != rank || rank >= header->n_ranks || header->n_ranks > CLEW_MAX_RANKS
      || header->host[sizeof header->host - 1] != '\0')
    return CLEW_ENDING_UNREADABLE;
  return CLEW_ENDING_WHOLE;
}

static gboolean
is_blank (int fd)
{
  static const ClewFileHeader zeros;
  ClewFileHeader header = { 0 };

  read_at (fd, &header, sizeof header, 0);
  return memcmp (&header, &zeros, sizeof header) == 0;
}

/* A rank holds its file locked for as long as it writes. */
static gboolean
is_in_use (int fd)
{
  return flock (fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static gsize
block_capacity (guint64 number)
{
  return (number + 1) * CLEW_BLOCK_SIZE - clew_block_offset (number) - sizeof (ClewBlock);
}

/* Reads the next block, if it is sound, and sets the file's ending if it is the last. The head is
 * read first, so a living rank has written all that it counts. Returns: its frames' size. */
static gsize
read_block (ClewBlocks *blocks)
{
  static const ClewEnding endings[] = {
    [CLEW_BLOCK_LIMIT] = CLEW_ENDING_LIMIT,
    [CLEW_BLOCK_FAILED] = CLEW_ENDING_FAILED,
  };
  ClewRankFile *file = &blocks->seen;
  guint64 number = blocks->number++;
  guint64 start = clew_block_offset (number) + sizeof (ClewBlock);
  ClewBlock head;
  gsize size;

  blocks->has_more = FALSE;
  file->ending = CLEW_ENDING_CUT;
  if (blocks->flushed < start
      || read_at (blocks->fd, &head, sizeof head, clew_block_offset (number)) < sizeof head)
    return 0;
  /* This head may have come from its host ahead of the bytes that it counts. */
  if (blocks->flushed - start <= block_capacity (number))
    head = (ClewBlock){ .used = blocks->flushed - start, .instant = head.instant };
  file->ending = CLEW_ENDING_DAMAGED;
  if (head.state > CLEW_BLOCK_FAILED || head.used > block_capacity (number))
    return 0;
  size = read_at (blocks->fd, blocks->frames, head.used, start);
  if (size == head.used && head.state != CLEW_BLOCK_OPEN
      && head.checksum != clew_block_checksum (&file->header, number, &head, blocks->frames))
    return 0;
  /* Zeros look like an open block, but a real one has its time from the start. */
  if (head.instant.ticks == 0)
    return 0;

  file->ending = size < head.used ? CLEW_ENDING_CUT : endings[head.state];
  file->error = head.error;
  if (head.instant.ticks > file->latest.ticks)
    file->latest = head.instant;
  blocks->has_more = size == head.used && head.state == CLEW_BLOCK_FULL;
  return size;
}

/* Takes @fd. */
static ClewBlocks *
start_blocks (int fd, const ClewRankFile *file, gsize limit)
{
  ClewBlocks *blocks = g_new (ClewBlocks, 1);

  blocks->fd = fd;
  blocks->seen = (ClewRankFile){
    .header = file->header, .latest = file->header.start, .lags = file->lags, .beat = file->beat
  };
  blocks->flushed = file->lags ? file->beat.flushed : G_MAXUINT64;
  blocks->limit = limit;
  blocks->number = 0;
  blocks->has_more = fd >= 0;
  return blocks;
}

ClewBlocks *
clew_blocks_new (const ClewRankFile *file)
{
  return start_blocks (file->length > 0 ? open_file (file->path, O_RDONLY) : -1, file,
                       file->length);
}

void
clew_blocks_free (ClewBlocks *blocks)
{
  if (blocks->fd >= 0)
    close (blocks->fd);
  g_free (blocks);
}

const guint8 *
clew_blocks_next (ClewBlocks *blocks, gsize *size)
{
  gsize left = blocks->limit - blocks->seen.length;

  for (*size = 0; *size == 0 && left > 0 && blocks->has_more;)
    *size = read_block (blocks);
  *size = MIN (*size, left);
  blocks->seen.length += *size;
  return *size > 0 ? blocks->frames : NULL;
}

/* Takes @fd. */
static void
check_blocks (ClewRankFile *file, int fd)
{
  g_autoptr (ClewBlocks) blocks = start_blocks (fd, file, G_MAXSIZE);
  gboolean is_running = file->lags || is_in_use (fd);
  ClewBlock head;

  while (clew_blocks_next (blocks, &(gsize){ 0 }) != NULL)
    continue;
  *file = blocks->seen;
  if (!is_running && file->ending == CLEW_ENDING_WHOLE
      && read_at (fd, &head, sizeof head, clew_block_offset (blocks->number)) == sizeof head
      && head.used != 0)
    file->ending = CLEW_ENDING_DAMAGED;
  if (is_running && (file->ending == CLEW_ENDING_WHOLE || file->ending == CLEW_ENDING_CUT))
    file->ending = CLEW_ENDING_RUNNING;
}

static void
read_last_block (ClewRankStatus *status, int fd)
{
  ClewBlock head = { 0 };
  struct stat file;
  guint64 last;

  /* A busy rank may go on to its next block between the two readings. */
  for (int tries = 0; tries < 8 && fstat (fd, &file) == 0; tries++)
    {
      status->size = file.st_size;
      last = (file.st_size - 1) / CLEW_BLOCK_SIZE;
      read_at (fd, &head, sizeof head, clew_block_offset (last));
      /* It allocates a block before it starts that. */
      if (head.instant.ticks == 0 && last > 0)
        read_at (fd, &head, sizeof head, clew_block_offset (last - 1));
      if (head.state != CLEW_BLOCK_FULL)
        break;
    }
  status->state = head.state;
  status->n_completed = head.n_completed;
}

/* Takes @fd. The file is opened anew, for only then does a network file system drop what it has
 * cached from before the heartbeat. */
static void
check_remote_blocks (ClewRankFile *file, int fd, const char *path)
{
  ClewRankStatus status = { 0 };

  read_last_block (&status, fd);
  close (fd);
  /* The last block of a rank that is just ending may be sealed, and yet have come only in part. */
  if (status.state > CLEW_BLOCK_FULL)
    {
      check_blocks (file, open_rank (path, file->header.rank, O_RDONLY));
      if (file->ending != CLEW_ENDING_CUT && file->ending != CLEW_ENDING_DAMAGED)
        return;
    }
  file->lags = TRUE;
  check_blocks (file, open_rank (path, file->header.rank, O_RDONLY));
}

void
clew_rank_file_load (ClewRankFile *file, const char *path, guint32 rank)
{
  int fd = open_rank (path, rank, O_RDONLY);

  *file = (ClewRankFile){ .ending = CLEW_ENDING_UNREADABLE, .error = fd < 0 ? errno : 0 };
  if (fd < 0)
    return;
  file->ending = read_header (fd, rank, &file->header);
  file->is_blank = file->ending == CLEW_ENDING_UNREADABLE && is_blank (fd);
  if (file->ending != CLEW_ENDING_WHOLE)
    close (fd);
  else if (clew_heartbeat_find_remote (&file->beat, path, &file->header, is_in_use (fd)))
    check_remote_blocks (file, fd, path);
  else
    check_blocks (file, fd);
  file->path = clew_recording_rank_path (path, rank);
}

void
clew_rank_file_clear (ClewRankFile *file)
{
  g_clear_pointer (&file->path, g_free);
  file->length = 0;
}

guint64
clew_recording_rank_run (const char *path, guint32 rank)
{
  int fd = open_rank (path, rank, O_RDONLY);
  ClewFileHeader header;
  gboolean is_sound = fd >= 0 && read_header (fd, rank, &header) == CLEW_ENDING_WHOLE;

  if (fd >= 0)
    close (fd);
  return is_sound ? header.run : 0;
}

gboolean
clew_rank_status_read (ClewRankStatus *status, const char *path, guint32 rank)
{
  int fd = open_rank (path, rank, O_RDONLY);
  gboolean is_sound;

  *status = (ClewRankStatus){ .is_in_use = fd >= 0 && is_in_use (fd) };
  if (fd < 0)
    return FALSE;
  is_sound = read_header (fd, rank, &status->header) == CLEW_ENDING_WHOLE;
  if (is_sound)
    read_last_block (status, fd);
  close (fd);
  status->is_beating =
      is_sound && status->state <= CLEW_BLOCK_FULL
      && clew_heartbeat_find_remote (&status->beat, path, &status->header, status->is_in_use);
  if (status->is_beating)
    status->n_completed = status->beat.n_completed;
  return is_sound;
}

/* Returns: whether block @number was open, and now ends the file. */
static gboolean
seal_block (int fd, const ClewFileHeader *header, guint64 number)
{
  g_autofree guint8 *frames = g_malloc (CLEW_BLOCK_SIZE);
  off_t offset = clew_block_offset (number);
  ClewBlock head;

  if (read_at (fd, &head, sizeof head, offset) < sizeof head || head.state != CLEW_BLOCK_OPEN
      || head.instant.ticks == 0 || head.used > block_capacity (number)
      || read_at (fd, frames, head.used, offset + sizeof head) < head.used)
    return FALSE;
  head.state = CLEW_BLOCK_LAST;
  head.checksum = clew_block_checksum (header, number, &head, frames);
  return pwrite (fd, &head, sizeof head, offset) == sizeof head
         && ftruncate (fd, offset + sizeof head + head.used) == 0;
}

gboolean
clew_recording_seal_rank (const char *path, guint32 rank)
{
  int fd = open_rank (path, rank, O_RDWR);
  ClewFileHeader header;
  struct stat status;
  gboolean is_busy;

  if (fd < 0)
    return TRUE;
  is_busy = is_in_use (fd);
  /* Without a lock nothing shows that the rank is dead, and a live one would get SIGBUS. */
  if (flock (fd, LOCK_SH | LOCK_NB) == 0 && read_header (fd, rank, &header) == CLEW_ENDING_WHOLE
      && fstat (fd, &status) == 0)
    {
      guint64 last = (status.st_size - 1) / CLEW_BLOCK_SIZE;

      if (last == 0 || !seal_block (fd, &header, last - 1))
        seal_block (fd, &header, last);
    }
  close (fd);
  return !is_busy;
}
