#include "clew-text.h"

#include <errno.h>
#include <stdio.h>

#define LONGEST_MIB 64
#define BOM "\uFEFF"

char *
clew_text_from_bytes (const char *name, const GString *bytes, GError **error)
{
  if (strlen (bytes->str) == bytes->len)
    return g_strdup (bytes->str + (g_str_has_prefix (bytes->str, BOM) ? strlen (BOM) : 0));
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_MODEL,
               _ ("%s: this is UTF-16 or binary, not text in UTF-8; save it as UTF-8"), name);
  return NULL;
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
    return clew_text_from_bytes (name, bytes, error);
  if (failure == EFBIG)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_MODEL, _ ("%s: the file must be under %d MiB"), name,
                 LONGEST_MIB);
  else
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_MODEL, _ ("%s: cannot read it: %s"), name,
                 g_strerror (failure));
  return NULL;
}
