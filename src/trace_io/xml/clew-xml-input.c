#include "clew-xml-input.h"

#include "clew-meter.h"
#include "clew-parallel.h"

#include <fcntl.h>
#include <unistd.h>

#define CHUNK_SIZE 65536
#define MAX_CHARACTER_SIZE 4

struct _ClewXmlInput
{
  GInputStream *stream; /* meant to be UTF-8 */
  goffset n_told;       /* how far in the file the meter has been told of */
  goffset n_left;
  const char *closing;
  char raw[CHUNK_SIZE];
  gsize n_raw;   /* bytes that may be the start of a character */
  GString *text; /* valid */
  gsize n_given;
};

/* Returns: (transfer full) (nullable): the file's encoding, unless it is UTF-8. The bytes come
 * before the declaration, which editors leave as it was when they save in another encoding. */
static char *
find_encoding (const char *head, gsize size)
{
  g_autoptr (GRegex) declaration = g_regex_new (
      "^<\\?xml[^>]*encoding\\s*=\\s*[\"'](?!(?i)utf|(us-)?ascii)([\\w.-]+)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (size < 2)
    return NULL;
  if (memcmp (head, "\xFF\xFE", 2) == 0 || head[1] == '\0')
    return g_strdup ("UTF-16LE");
  if (memcmp (head, "\xFE\xFF", 2) == 0 || head[0] == '\0')
    return g_strdup ("UTF-16BE");
  if (g_regex_match_full (declaration, head, size, 0, 0, &match, NULL))
    return g_match_info_fetch (match, 2);
  return NULL;
}

static GInputStream *
open_at (const char *path, goffset offset, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) bytes = g_file_read (file, NULL, error);

  if (bytes == NULL || !g_seekable_seek (G_SEEKABLE (bytes), offset, G_SEEK_SET, NULL, error))
    return NULL;
  return G_INPUT_STREAM (g_steal_pointer (&bytes));
}

static GInputStream *
open_as_utf8 (const char *path, GError **error)
{
  g_autoptr (GInputStream) bytes = open_at (path, 0, error);
  g_autoptr (GCharsetConverter) converter = NULL;
  g_autofree char *encoding = NULL;
  char head[128];
  gsize size;

  if (bytes == NULL || !g_input_stream_read_all (bytes, head, sizeof head, &size, NULL, error)
      || !g_seekable_seek (G_SEEKABLE (bytes), 0, G_SEEK_SET, NULL, error))
    return NULL;
  encoding = find_encoding (head, size);
  if (encoding == NULL)
    return g_steal_pointer (&bytes);
  converter = g_charset_converter_new ("UTF-8", encoding, error);
  if (converter == NULL)
    return NULL;
  return g_converter_input_stream_new (bytes, G_CONVERTER (converter));
}

ClewXmlInput *
clew_xml_input_open (const char *path, const ClewXmlPiece *piece, GError **error)
{
  static const ClewXmlPiece whole = { "", 0, G_MAXINT64, "" };
  GInputStream *stream =
      piece != NULL ? open_at (path, piece->start, error) : open_as_utf8 (path, error);
  ClewXmlInput *input;

  if (stream == NULL)
    return NULL;
  piece = piece != NULL ? piece : &whole;
  input = g_new0 (ClewXmlInput, 1);
  input->stream = stream;
  input->n_told = piece->start;
  input->n_left = piece->end - piece->start;
  input->closing = piece->closing;
  input->text = g_string_new (piece->opening);
  return input;
}

void
clew_xml_input_free (ClewXmlInput *input)
{
  g_object_unref (input->stream);
  g_string_free (input->text, TRUE);
  g_free (input);
}

/* Several times as fast as GLib's validation. Returns: how far from @at all is surely ASCII. */
static const char *
skip_ascii (const char *at, const char *end)
{
  for (guint64 word; end - at >= (gssize) sizeof word; at += sizeof word)
    {
      memcpy (&word, at, sizeof word);
      if (word & G_GUINT64_CONSTANT (0x8080808080808080))
        break;
    }
  return at;
}

/* Turns the raw bytes into text, taking any that are not UTF-8 for Latin-1. */
static void
decode (ClewXmlInput *input, gboolean is_last)
{
  const char *at = input->raw;
  const char *end = at + input->n_raw;

  while (at < end)
    {
      const char *stray = skip_ascii (at, end);

      g_utf8_validate_len (stray, end - stray, &stray);
      g_string_append_len (input->text, at, stray - at);
      at = stray;
      if (at == end || (!is_last && end - at < MAX_CHARACTER_SIZE))
        break;
      g_string_append_unichar (input->text, (guchar) *at++);
    }
  input->n_raw = end - at;
  memmove (input->raw, at, input->n_raw);
}

/* Returns: how many of the file's own bytes have been read. */
static goffset
tell (const ClewXmlInput *input)
{
  GInputStream *bytes = input->stream;

  if (G_IS_FILTER_INPUT_STREAM (bytes))
    bytes = g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (bytes));
  return g_seekable_tell (G_SEEKABLE (bytes));
}

static gboolean
refill (ClewXmlInput *input, GCancellable *cancellable, GError **error)
{
  gsize n_wanted = MIN ((goffset) (CHUNK_SIZE - input->n_raw), input->n_left);
  gsize n_read;
  gboolean is_last;

  if (!g_input_stream_read_all (input->stream, input->raw + input->n_raw, n_wanted, &n_read,
                                cancellable, error))
    return FALSE;
  clew_meter_advance (cancellable, tell (input) - input->n_told);
  input->n_told = tell (input);
  input->n_left -= (goffset) n_read;
  input->n_raw += n_read;
  is_last = input->n_raw < CHUNK_SIZE;

  input->n_given = 0;
  g_string_truncate (input->text, 0);
  decode (input, is_last);
  if (is_last)
    {
      g_string_append (input->text, input->closing);
      input->closing = "";
    }
  return TRUE;
}

gssize
clew_xml_input_read (ClewXmlInput *input, char *buffer, gsize size, GCancellable *cancellable,
                     GError **error)
{
  if (input->n_given == input->text->len && !refill (input, cancellable, error))
    return -1;
  size = MIN (size, input->text->len - input->n_given);
  memcpy (buffer, input->text->str + input->n_given, size);
  input->n_given += size;
  return (gssize) size;
}

typedef struct
{
  int fd;
  const char *text;
  gsize stride;
  GCancellable *cancellable;
  goffset *found; /* for each stride; 0 for nowhere */
} Search;

static void
search_stride (guint32 number, gpointer data)
{
  const Search *search = data;
  gsize length = strlen (search->text);
  gsize end = (number + 1) * search->stride;
  char bytes[CHUNK_SIZE];

  for (gsize at = end - search->stride, step;
       at < end && !g_cancellable_is_cancelled (search->cancellable); at += step)
    {
      gssize size;
      const char *found;

      step = MIN (sizeof bytes - length, end - at);
      size = pread (search->fd, bytes, step + length - 1, (off_t) at);
      found = memmem (bytes, MAX (size, 0), search->text, length);
      if (found != NULL)
        {
          search->found[number] = (goffset) at + (found - bytes);
          return;
        }
    }
}

GArray *
clew_xml_input_find (const char *path, const char *text, gsize stride, GCancellable *cancellable)
{
  g_autoptr (GInputStream) stream = open_as_utf8 (path, NULL);
  GArray *offsets = g_array_new (FALSE, FALSE, sizeof (goffset));
  guint32 n_strides = clew_file_size (path) / stride + 1;
  g_autofree goffset *found = g_new0 (goffset, n_strides);
  int fd = G_IS_FILE_INPUT_STREAM (stream) ? open (path, O_RDONLY | O_CLOEXEC) : -1;

  if (fd < 0)
    return offsets;
  clew_parallel_for (n_strides, search_stride, &(Search){ fd, text, stride, cancellable, found });
  close (fd);
  for (guint32 i = 0; i < n_strides; i++)
    if (found[i] > 0)
      g_array_append_val (offsets, found[i]);
  return offsets;
}
