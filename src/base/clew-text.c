#include "clew-text.h"

#include <errno.h>
#include <stdio.h>

#define LONGEST_MIB 64

const char *
clew_text_wide_encoding (const char *text, gsize length)
{
  const guchar *bytes = (const guchar *) text;

  if (length < 2)
    return NULL;
  if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] != 0 && bytes[1] == 0))
    return "UTF-16LE";
  if ((bytes[0] == 0xFE && bytes[1] == 0xFF) || (bytes[0] == 0 && bytes[1] != 0))
    return "UTF-16BE";
  return NULL;
}

/* Returns: the character at *@at, and moves past it. A byte that is not UTF-8 is Latin-1. */
static gunichar
take_character (const char **at, const char *end)
{
  gunichar c = g_utf8_get_char_validated (*at, end - *at);

  if (!g_unichar_validate (c))
    return (guchar) * (*at)++;
  *at = g_utf8_next_char (*at);
  return c;
}

char *
clew_text_decode (const char *name, const char *bytes, gsize length, GError **error)
{
  const char *encoding = clew_text_wide_encoding (bytes, length);
  gsize narrow_length;
  g_autofree char *narrow = NULL;
  g_autoptr (GString) text = g_string_sized_new (length);

  if (encoding != NULL)
    narrow = g_convert (bytes, length, "UTF-8", encoding, NULL, &narrow_length, NULL);
  if (narrow != NULL)
    {
      bytes = narrow;
      length = narrow_length;
    }

  for (const char *at = bytes, *end = bytes + length; at < end;)
    {
      gunichar c = take_character (&at, end);

      if (c == '\0')
        {
          g_set_error (error, CLEW_ERROR, CLEW_ERROR_MODEL,
                       _ ("%s: this is a binary file, not text"), name);
          return NULL;
        }
      /* Byte order marks, DOS's end of file, and the CR of a CRLF say nothing. */
      if (c != 0xFEFF && c != 0x1A && !(c == '\r' && at < end && *at == '\n'))
        g_string_append_unichar (text, c == '\r' ? '\n' : c);
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

/* Returns: 0, or the errno of the failure. */
static int
read_stream (FILE *stream, GString *bytes)
{
  char buffer[BUFSIZ];
  gsize n_read;

  while ((n_read = fread (buffer, 1, sizeof buffer, stream)) > 0)
    if (g_string_append_len (bytes, buffer, n_read)->len >> 20 >= LONGEST_MIB)
      return EFBIG;
  return ferror (stream) ? errno : 0;
}

char *
clew_text_load (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GString) bytes = g_string_new (NULL);
  FILE *stream = g_str_equal (path, "-") ? stdin : fopen (path, "rbe");
  int failure = stream != NULL ? read_stream (stream, bytes) : errno;

  if (stream != NULL && stream != stdin)
    fclose (stream);
  if (failure == 0)
    return clew_text_decode (name, bytes->str, bytes->len, error);
  if (failure == EFBIG)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_MODEL, _ ("%s: the file must be under %d MiB"), name,
                 LONGEST_MIB);
  else
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_MODEL, _ ("%s: cannot read it: %s"), name,
                 g_strerror (failure));
  return NULL;
}
