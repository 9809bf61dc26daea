#include "clew-base.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>

GQuark
clew_error_quark (void)
{
  return g_quark_from_static_string ("clew-error");
}

gboolean
clew_fail_with (GError **error, ClewError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (CLEW_ERROR, code, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
clew_fail_with_errno (int code, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return FALSE;
}

gboolean
clew_fail_to_write (const char *path, int code, GError **error)
{
  clew_fail_with_errno (code, error);
  g_prefix_error (error, _ ("cannot write %s: "), path);
  return FALSE;
}

char *
clew_program_folder (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);

  return g_path_get_dirname (program != NULL ? program : ".");
}

char *
clew_find_folder (ClewOwnFolder folder)
{
  static const struct
  {
    const char *built;
    const char *installed;
  } places[] = {
    [CLEW_FOLDER_RECORDER] = { "src/record", CLEW_RECORDER_FOLDER },
    [CLEW_FOLDER_DATA] = { "data", CLEW_DATA_FOLDER },
    [CLEW_FOLDER_LOCALE] = { "po", CLEW_LOCALE_FOLDER },
  };
  g_autofree char *home = clew_program_folder ();
  g_autofree char *mark = g_build_filename (home, "meson-info", NULL);
  gboolean is_built = g_file_test (mark, G_FILE_TEST_IS_DIR);

  return g_canonicalize_filename (is_built ? places[folder].built : places[folder].installed, home);
}

void
clew_init_locale (void)
{
  g_autofree char *translations = clew_find_folder (CLEW_FOLDER_LOCALE);

  setlocale (LC_ALL, "");
  setlocale (LC_NUMERIC, "C");
  /* Models and names are UTF-8, also under a batch system that sets no locale. */
  if (!g_get_charset (NULL))
    setlocale (LC_CTYPE, "C.UTF-8");
  bindtextdomain (GETTEXT_PACKAGE, translations);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}

guint64
clew_file_size (const char *path)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 ? status.st_size : 0;
}

ClewScalar
clew_scalar_from_real (double real)
{
  return isnan (real) ? CLEW_STRING (clew_intern ("nan")) : CLEW_REAL (real);
}

ClewScalar
clew_scalar_parse (const char *text)
{
  /* The C library would also take spaces, hexadecimal and "nan". */
  if (*text != '\0' && text[strspn (text, "0123456789+-.eE")] == '\0')
    {
      char *end;
      gint64 integer;
      double real;

      errno = 0;
      integer = g_ascii_strtoll (text, &end, 10);
      if (*end == '\0' && errno == 0)
        return CLEW_INTEGER (integer);
      real = g_ascii_strtod (text, &end);
      if (*end == '\0' && isfinite (real))
        return CLEW_REAL (real);
    }
  return CLEW_STRING (clew_intern (text));
}

static void
append_real (GString *out, double real)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], real), NULL) == real)
      break;
  g_string_append (out, text);
  if (strpbrk (text, ".en") == NULL)
    g_string_append (out, ".0");
}

void
clew_scalar_append (GString *out, ClewScalar scalar)
{
  if (scalar.type == CLEW_SCALAR_INTEGER)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, scalar.integer);
  else if (scalar.type == CLEW_SCALAR_REAL)
    append_real (out, scalar.real);
  else
    g_string_append (out, scalar.string);
}

/* Wide enough for both kinds of number, where a double would round a large integer. */
static long double
widen (ClewScalar number)
{
  return number.type == CLEW_SCALAR_REAL ? (long double) number.real : (long double) number.integer;
}

int
clew_scalar_compare (ClewScalar a, ClewScalar b)
{
  if (a.type == CLEW_SCALAR_INTEGER && b.type == CLEW_SCALAR_INTEGER)
    return (a.integer > b.integer) - (a.integer < b.integer);
  if (a.type == CLEW_SCALAR_STRING && b.type == CLEW_SCALAR_STRING)
    return a.string == b.string ? 0 : strcmp (a.string, b.string);
  if (a.type == CLEW_SCALAR_STRING || b.type == CLEW_SCALAR_STRING)
    return a.type == CLEW_SCALAR_STRING ? 1 : -1;
  return (widen (a) > widen (b)) - (widen (a) < widen (b));
}

const char *
clew_intern (const char *text)
{
  g_autofree char *mended = NULL;

  if (text != NULL && !g_utf8_validate (text, -1, NULL))
    text = mended = g_utf8_make_valid (text, -1);
  return g_intern_string (text);
}

char *
clew_printable (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *out = g_string_sized_new (strlen (valid));

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      g_string_append_unichar (out, g_unichar_iscntrl (c) && c != '\n' && c != '\t' ? 0xFFFD : c);
    }
  return g_string_free (out, FALSE);
}

int
clew_compare_indices (gconstpointer a, gconstpointer b)
{
  guint32 left = *(const guint32 *) a;
  guint32 right = *(const guint32 *) b;

  return (left > right) - (left < right);
}

int
clew_compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

guint32
clew_count_below (const guint32 *indices, guint32 n_indices, guint32 limit)
{
  return CLEW_BISECT (i, 0, n_indices, indices[i] < limit);
}
