/* From _PyRuntime, pointers lead to the interpreter, its threads, their frames, and each frame's
 * code. That has the names, and a table from the frame's instruction to its line.
 *
 * Where those pointers lie is fixed for each minor version. From 3.13 on, _PyRuntime starts with a
 * table that tells, and what is fixed is the layout of that table. */
#include "clew-interpreter.h"

#include <stdlib.h>
#include <unistd.h>

#define FIRST_VERSION 9
#define FIRST_WITH_TABLE 13
#define TABLE_COOKIE "xdebugpy"
#define TABLE_FREE_THREADED 16

#define MAX_LINKS 4096
#define MAX_TEXT 4096
#define MAX_LINE_TABLE (16 << 20)

/* The same in all versions. */
#define OBJECT_LENGTH 16
#define BYTES_DATA 32
#define STRING_STATE 32
#define LAST_SCRIPT_OWNER 2 /* other frames are the interpreter's own */
#define POINTER_TAG 3

/* Offsets. */
typedef enum
{
  INTERPRETERS, /* the main one is in the next word */
  THREADS,
  THREAD_NEXT,
  THREAD_ID,
  THREAD_FRAME,
  FRAME_CALLER,
  FRAME_CODE,
  FRAME_INSTRUCTION,
  FRAME_OWNER,
  CODE_FILE,
  CODE_NAME,
  CODE_FIRST_LINE,
  CODE_LINES,
  CODE_INSTRUCTIONS,
  ASCII_DATA,
  N_FIELDS,
} Field;

static const guint16 layouts[][N_FIELDS] = {
  { 32, 8, 8, 176, 24, 24, 32, 104, 0, 104, 112, 40, 120, 0, 48 },             /* 3.9 */
  { 32, 8, 8, 176, 24, 24, 32, 96, 0, 104, 112, 40, 120, 0, 48 },              /* 3.10 */
  { 40, 16, 8, 152, 56, 48, 32, 56, 69, 112, 120, 72, 136, 184, 48 },          /* 3.11 */
  { 40, 72, 8, 136, 56, 8, 0, 56, 70, 112, 120, 68, 136, 192, 40 },            /* 3.12 */
  { 40, 72, 168, 192, 184, 232, 240, 248, 264, 280, 288, 312, 304, 344, 560 }, /* 3.13 */
  { 40, 72, 192, 216, 208, 256, 264, 272, 288, 320, 328, 352, 344, 384, 640 }, /* 3.14 */
  { 40, 72, 192, 240, 208, 320, 328, 336, 352, 384, 392, 416, 408, 448, 736 }, /* 3.15 */
};

struct _ClewInterpreter
{
  int memory;
  guint64 runtime;
  guint version;
  guint64 offsets[N_FIELDS];
};

static gboolean
read_bytes (const ClewInterpreter *self, guint64 address, void *bytes, gsize size)
{
  return pread (self->memory, bytes, size, (off_t) address) == (gssize) size;
}

/* Returns: 0 where nothing can be read. */
static guint64
read_word (const ClewInterpreter *self, guint64 address)
{
  guint64 word;

  return read_bytes (self, address, &word, sizeof word) ? word : 0;
}

static guint64
read_field (const ClewInterpreter *self, guint64 object, Field field)
{
  return read_word (self, object + self->offsets[field]);
}

guint
clew_interpreter_get_version (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  const char *start = name + (g_str_has_prefix (name, "lib") ? strlen ("lib") : 0);

  return g_str_has_prefix (start, "python3.") ? atoi (start + strlen ("python3.")) : 0;
}

ClewInterpreter *
clew_interpreter_new (int memory, guint64 runtime, guint version)
{
  ClewInterpreter self = { memory, runtime, version };
  gboolean has_table = version >= FIRST_WITH_TABLE;
  guint64 cookie = read_word (&self, runtime);

  if (version < FIRST_VERSION || version - FIRST_VERSION >= G_N_ELEMENTS (layouts)
      || G_BYTE_ORDER != G_LITTLE_ENDIAN)
    return NULL;
  if (has_table
      && (memcmp (&cookie, TABLE_COOKIE, sizeof cookie) != 0
          || read_word (&self, runtime + TABLE_FREE_THREADED) != 0))
    return NULL;
  for (Field field = 0; field < N_FIELDS; field++)
    {
      guint64 offset = layouts[version - FIRST_VERSION][field];

      self.offsets[field] = has_table ? read_word (&self, runtime + offset) : offset;
    }
  return g_memdup2 (&self, sizeof self);
}

/* Returns: (nullable): the text of the str at @object, interned. */
static const char *
read_string (const ClewInterpreter *self, guint64 object)
{
  guint64 length = read_word (self, object + OBJECT_LENGTH);
  guint64 state = read_word (self, object + STRING_STATE);
  guint width = state >> 2 & 7;
  gboolean is_compact = (state >> 5 & 1) != 0;
  gboolean is_ascii = (state >> 6 & 1) != 0;
  guint64 start = self->offsets[ASCII_DATA] + (is_ascii ? 0 : self->version < 12 ? 24 : 16);
  g_autoptr (GString) text = g_string_new (NULL);
  guint8 units[MAX_TEXT * sizeof (gunichar)];

  if (!is_compact || length > MAX_TEXT || width == 0 || width > sizeof (gunichar)
      || !read_bytes (self, object + start, units, length * width))
    return NULL;
  for (guint64 i = 0; i < length; i++)
    {
      gunichar character = 0;

      memcpy (&character, units + i * width, width);
      g_string_append_unichar (text, character);
    }
  return clew_intern (text->str);
}

/* Tables of lines. Each returns what to add to the first line for the instruction at @offset. */

typedef struct
{
  const guint8 *next;
  const guint8 *end;
} Table;

/* Pairs of steps in the offset and in the line. In 3.9 a pair starts a stretch, and in 3.10 it
 * describes one, with -128 for no line. */
static gint64
find_line_in_pairs (Table table, guint version, gint64 offset)
{
  gint64 line = 0;

  for (; table.end - table.next >= 2 && offset >= 0; table.next += 2)
    {
      offset -= table.next[0];
      if (version == 9 ? offset >= 0 : (gint8) table.next[1] != G_MININT8)
        line += (gint8) table.next[1];
    }
  return line;
}

/* Six bits to a byte, the lowest first, and the sign in the lowest of all. */
static gint64
read_line_step (Table table)
{
  guint64 bits = 0;

  for (guint shift = 0; table.next < table.end && shift < 36; shift += 6)
    {
      bits |= (guint64) (*table.next & 63) << shift;
      if ((*table.next++ & 64) == 0)
        break;
    }
  return bits & 1 ? -(gint64) (bits >> 1) : (gint64) (bits >> 1);
}

/* From 3.11 on. Only an entry's first byte has the top bit, then four of a form and three of a
 * length. Forms 10 to 12 hold the step in the line, and 13 and 14 are followed by it. */
static gint64
find_line_in_entries (Table table, gint64 offset)
{
  gint64 line = 0;

  while (table.next < table.end && offset >= 0)
    {
      guint first = *table.next++;
      int form = first >> 3 & 15;

      if ((first & 128) == 0)
        continue;
      offset -= 2 * (gint64) ((first & 7) + 1);
      if (form >= 10 && form <= 12)
        line += form - 10;
      else if (form == 13 || form == 14)
        line += read_line_step (table);
    }
  return line;
}

/* Returns: 0 if it cannot be told. */
static guint32
find_line (const ClewInterpreter *self, guint64 frame, guint64 code)
{
  guint64 instruction = read_field (self, frame, FRAME_INSTRUCTION);
  guint64 lines = read_field (self, code, CODE_LINES);
  guint64 size = read_word (self, lines + OBJECT_LENGTH);
  g_autofree guint8 *bytes = size <= MAX_LINE_TABLE ? g_malloc (size + 1) : NULL;
  gint64 line = (gint32) read_field (self, code, CODE_FIRST_LINE);
  Table table;

  if (bytes == NULL || !read_bytes (self, lines + BYTES_DATA, bytes, size))
    return 0;
  table = (Table){ bytes, bytes + size };
  if (self->version < 11)
    line += find_line_in_pairs (table, self->version,
                                (gint64) (gint32) instruction * (self->version == 9 ? 1 : 2));
  else
    line += find_line_in_entries (table,
                                  (gint64) (instruction - code - self->offsets[CODE_INSTRUCTIONS]));
  return CLAMP (line, 0, G_MAXINT);
}

/* A thread's ID is the address of its pthread, which lies just above its stack. The main thread's
 * does not, but it is the oldest, and so the last. */
static guint64
find_thread (const ClewInterpreter *self, gboolean is_main, guint64 sp)
{
  guint64 interpreter = read_field (self, self->runtime + sizeof (guint64), INTERPRETERS);
  guint64 thread = read_field (self, interpreter, THREADS);
  guint64 nearest = G_MAXUINT64;
  guint64 found = 0;

  for (guint i = 0; thread != 0 && i < MAX_LINKS; i++)
    {
      guint64 id = read_field (self, thread, THREAD_ID);

      if (is_main || (id > sp && id < nearest))
        {
          found = thread;
          nearest = id;
        }
      thread = read_field (self, thread, THREAD_NEXT);
    }
  return found;
}

void
clew_interpreter_read_frames (const ClewInterpreter *self, gboolean is_main_thread, guint64 sp,
                              GArray *frames)
{
  guint64 frame = read_field (self, find_thread (self, is_main_thread, sp), THREAD_FRAME);

  /* These two point at a record on the C stack, which points at the frame. */
  if (self->version == 11 || self->version == 12)
    frame = read_word (self, frame + (self->version == 11 ? sizeof (guint64) : 0));
  for (guint i = 0; frame != 0 && i < MAX_LINKS;
       i++, frame = read_field (self, frame, FRAME_CALLER))
    {
      guint64 code = read_field (self, frame, FRAME_CODE) & ~(guint64) POINTER_TAG;
      ClewSite site = { 0 };

      if (self->version >= 11 && (guint8) read_field (self, frame, FRAME_OWNER) > LAST_SCRIPT_OWNER)
        continue;
      site.file = read_string (self, read_field (self, code, CODE_FILE));
      site.function = read_string (self, read_field (self, code, CODE_NAME));
      site.line = find_line (self, frame, code);
      if (site.file != NULL && site.function != NULL)
        g_array_append_val (frames, site);
    }
}
