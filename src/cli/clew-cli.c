#include "clew-cli.h"

void
clew_cli_write (FILE *stream, const char *text)
{
  g_autofree char *printable = clew_printable (text);

  fputs (printable, stream);
}

int
clew_cli_fail (const GError *error)
{
  clew_cli_write (stderr, error->message);
  fputc ('\n', stderr);
  return CLEW_EXIT_BAD_INPUT;
}

int
clew_cli_refuse (const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  error = g_error_new_valist (CLEW_ERROR, CLEW_ERROR_USAGE, format, arguments);
  va_end (arguments);
  g_prefix_error (&error, "clew: ");
  return clew_cli_fail (error);
}
