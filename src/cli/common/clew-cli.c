#include "clew-cli.h"

#include "clew-recording.h"
#include "clew-trace-io.h"

void
clew_cli_write (FILE *stream, const char *text)
{
  g_autofree char *printable = clew_printable (text);

  fputs (printable, stream);
}

int
clew_cli_fail (const GError *error)
{
  clew_ticker_wipe ();
  clew_cli_write (stderr, error->message);
  fputc ('\n', stderr);
  return CLEW_EXIT_BAD_INPUT;
}

static G_GNUC_PRINTF (1, 0) void say (const char *format, va_list arguments)
{
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  g_autofree char *line = g_strconcat ("clew: ", message, "\n", NULL);

  clew_cli_write (stderr, line);
}

int
clew_cli_refuse (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  say (format, arguments);
  va_end (arguments);
  return CLEW_EXIT_BAD_INPUT;
}

void
clew_cli_say (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  say (format, arguments);
  va_end (arguments);
}

void
clew_cli_warn (const char *path, const char *text)
{
  g_autofree char *line = g_strdup_printf (_ ("%s: warning: %s\n"), path, text);

  clew_cli_write (stderr, line);
}

void
clew_cli_warn_of_notes (const char *path, const ClewTrace *trace)
{
  g_autofree char *folder = clew_trace_locate (path);
  g_autofree char *other_jobs = clew_recording_describe_jobs (folder);

  /* An answer for one job must not pass for that of the whole command. */
  if (other_jobs != NULL)
    clew_cli_warn (path, other_jobs);
  for (guint i = 0; i < trace->notes->len; i++)
    {
      const ClewNote *note = &g_array_index (trace->notes, ClewNote, i);

      if (note->kind != CLEW_NOTE_REMARK)
        clew_cli_warn (path, note->text);
    }
}

ClewTrace *
clew_cli_open_trace (const char *path, GError **error)
{
  ClewTrace *trace = clew_trace_open (path, clew_ticker (), error);

  clew_ticker_wipe ();
  if (trace != NULL)
    clew_cli_warn_of_notes (path, trace);
  return trace;
}
