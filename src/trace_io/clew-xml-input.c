#include "clew-xml-input.h"

#include "clew-meter.h"

#define CHUNK_SIZE 65536
#define MAX_CHARACTER_SIZE 4

struct _ClewXmlInput
{
  GInputStream *stream; /* meant to be UTF-8 */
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
open_as_utf8 (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) bytes = g_file_read (file, NULL, error);
  g_autoptr (GCharsetConverter) converter = NULL;
  g_autofree char *encoding = NULL;
  char head[128];
  gsize size;

  if (bytes == NULL
      || !g_input_stream_read_all (G_INPUT_STREAM (bytes), head, sizeof head, &size, NULL, error)
      || !g_seekable_seek (G_SEEKABLE (bytes), 0, G_SEEK_SET, NULL, error))
    return NULL;
  encoding = find_encoding (head, size);
  if (encoding == NULL)
    return G_INPUT_STREAM (g_steal_pointer (&bytes));
  converter = g_charset_converter_new ("UTF-8", encoding, error);
  if (converter == NULL)
    return NULL;
  return g_converter_input_stream_new (G_INPUT_STREAM (bytes), G_CONVERTER (converter));
}

ClewXmlInput *
clew_xml_input_open (const char *path, GError **error)
{
  GInputStream *stream = open_as_utf8 (path, error);
  ClewXmlInput *input;

  if (stream == NULL)
    return NULL;
  input = g_new0 (ClewXmlInput, 1);
  input->stream = stream;
  input->text = g_string_new (NULL);
  return input;
}

void
clew_xml_input_free (ClewXmlInput *input)
{
  g_object_unref (input->stream);
  g_string_free (input->text, TRUE);
  g_free (input);
}

/* Turns the raw bytes into text, taking any that are not UTF-8 for Latin-1. */
static void
decode (ClewXmlInput *input, gboolean is_last)
{
  const char *at = input->raw;
  const char *end = at + input->n_raw;

  while (at < end)
    {
      const char *stray;

      g_utf8_validate_len (at, end - at, &stray);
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

gssize
clew_xml_input_read (ClewXmlInput *input, char *buffer, gsize size, GCancellable *cancellable,
                     GError **error)
{
  if (input->n_given == input->text->len)
    {
      gsize n_read;

      if (!g_input_stream_read_all (input->stream, input->raw + input->n_raw,
                                    CHUNK_SIZE - input->n_raw, &n_read, cancellable, error))
        return -1;
      clew_meter_reach (cancellable, tell (input));
      input->n_raw += n_read;
      input->n_given = 0;
      g_string_truncate (input->text, 0);
      decode (input, input->n_raw < CHUNK_SIZE);
    }
  size = MIN (size, input->text->len - input->n_given);
  memcpy (buffer, input->text->str + input->n_given, size);
  input->n_given += size;
  return (gssize) size;
}
