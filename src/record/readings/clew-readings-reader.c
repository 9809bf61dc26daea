#include "clew-readings-reader.h"

#include "clew-format.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each source goes through the file by itself, so that one more reading of one moves no other. */
typedef struct
{
  const uint8_t *next;
  uint64_t n_calls;
  bool is_cut;     /* since the latest call */
  bool is_latest;  /* the entry before .next is this source's */
  uint64_t n_left; /* of this reading: */
  uint64_t value;  /* or the size of the .bytes */
  const uint8_t *bytes;
} Cursor;

static Cursor cursors[CLEW_N_SOURCES];
static const uint8_t *end;

const ClewReadingsHeader *
clew_readings_reader_open (const char *path)
{
  const ClewReadingsHeader *header = MAP_FAILED;
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  struct stat file;

  memset (cursors, 0, sizeof cursors);
  end = NULL;
  if (fd < 0)
    return NULL;
  if (fstat (fd, &file) == 0 && file.st_size >= (off_t) sizeof *header)
    header = mmap (NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close (fd);
  if (header == MAP_FAILED || memcmp (header->magic, CLEW_READINGS_MAGIC, sizeof header->magic) != 0
      || header->version != CLEW_READINGS_VERSION)
    return NULL;
  end = (const uint8_t *) header + file.st_size;
  for (size_t i = 0; i < CLEW_N_SOURCES; i++)
    cursors[i].next = (const uint8_t *) (header + 1);
  return header;
}

static bool
read_varint (Cursor *cursor, uint64_t *value)
{
  *value = 0;
  for (int shift = 0; shift < 64 && cursor->next != end; shift += 7)
    {
      *value |= (uint64_t) (*cursor->next & 0x7f) << shift;
      if (*cursor->next++ < 0x80)
        return true;
    }
  return false;
}

/* Returns: false at the end of the file, or of its sound part. */
static bool
read_entry (Cursor *cursor, ClewReadingSource source)
{
  int entry = *cursor->next++;
  bool was_latest = cursor->is_latest;
  uint64_t number;

  cursor->is_latest = entry == (int) (CLEW_ENTRY_READING + source);
  if (entry == CLEW_ENTRY_CUT)
    return cursor->is_cut = true;
  if (entry == CLEW_ENTRY_REPEAT && end - cursor->next >= (ptrdiff_t) sizeof number)
    {
      memcpy (&number, cursor->next, sizeof number);
      cursor->next += sizeof number;
      cursor->is_latest = was_latest && source != CLEW_SOURCE_RANDOM;
      cursor->n_left = cursor->is_latest ? number : 0;
      return true;
    }
  if ((entry != CLEW_ENTRY_CALLS && entry < CLEW_ENTRY_READING)
      || entry >= CLEW_ENTRY_READING + CLEW_N_SOURCES || !read_varint (cursor, &number))
    return false;
  cursor->n_left = cursor->is_latest;
  if (entry == CLEW_ENTRY_CALLS)
    {
      cursor->n_calls += number;
      cursor->is_cut = false;
    }
  else if (entry == CLEW_ENTRY_READING + CLEW_SOURCE_RANDOM)
    {
      if (number > (uint64_t) (end - cursor->next))
        return false;
      cursor->bytes = cursor->next;
      cursor->next += number;
      cursor->value = cursor->is_latest ? number : cursor->value;
    }
  else if (cursor->is_latest)
    cursor->value += clew_unzigzag (number);
  return true;
}

/* Returns: (nullable): @source's cursor, if that stands at a reading after so many calls. */
static Cursor *
seek (uint64_t n_calls, ClewReadingSource source)
{
  Cursor *cursor = &cursors[source];

  while (cursor->n_calls < n_calls || (cursor->n_calls == n_calls && cursor->n_left == 0))
    {
      /* It stays before the next call's readings, where it still knows of a cut. */
      if (cursor->next == end || (cursor->n_calls == n_calls && *cursor->next == CLEW_ENTRY_CALLS))
        return NULL;
      if (!read_entry (cursor, source))
        *cursor = (Cursor){ end, cursor->n_calls, cursor->is_cut };
    }
  return cursor->n_calls == n_calls ? cursor : NULL;
}

bool
clew_readings_take_clock (uint64_t n_calls, ClewReadingSource source, int64_t *value)
{
  Cursor *cursor = seek (n_calls, source);

  if (cursor == NULL)
    return false;
  cursor->n_left--;
  *value = (int64_t) cursor->value;
  return true;
}

bool
clew_readings_take_random (uint64_t n_calls, void *bytes, size_t size)
{
  Cursor *cursor = seek (n_calls, CLEW_SOURCE_RANDOM);

  if (cursor == NULL || cursor->value != size)
    return false;
  cursor->n_left--;
  memcpy (bytes, cursor->bytes, size);
  return true;
}

bool
clew_readings_were_cut (uint64_t n_calls, ClewReadingSource source)
{
  return cursors[source].n_calls == n_calls && cursors[source].is_cut;
}
