#include "clew-cli.h"

#include "clew-code-owner.h"
#include "clew-source-copies.h"
#include "clew-source-files.h"
#include "clew-trace-io.h"

/* So many are named, and the rest counted. */
#define MAX_UNFIT_SOURCES 3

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
clew_cli_warn_of_sources (const char *path, const GArray *source_files)
{
  g_autofree char *folder = clew_trace_locate (path);
  guint n_unfit = 0;

  CLEW_FOREACH (const ClewSourceFile, source, source_files)
    {
      ClewSourceFit fit = clew_source_file_compare (source, source->file);
      g_autofree char *copy = NULL;
      g_autoptr (GString) text = NULL;
      g_autofree char *sentence = NULL;

      if (fit == CLEW_SOURCE_FITS || ++n_unfit > MAX_UNFIT_SOURCES)
        continue;
      sentence = clew_source_fit_describe (fit, source->file);
      text = g_string_new (sentence);
      if (!source->is_newer && (copy = clew_source_copies_find (folder, source)) != NULL)
        g_string_append_printf (text, _ (" They fit its copy, %s."), copy);
      clew_cli_warn (path, text->str);
    }
  if (n_unfit > MAX_UNFIT_SOURCES)
    {
      guint n_more = n_unfit - MAX_UNFIT_SOURCES;
      g_autofree char *text =
          g_strdup_printf (ngettext ("%u more source file has changed.",
                                     "%u more source files have changed.", n_more),
                           n_more);

      clew_cli_warn (path, text);
    }
}

void
clew_cli_warn_of_notes (const char *path, const ClewTrace *trace)
{
  g_autofree char *folder = clew_trace_locate (path);
  g_autofree char *other_jobs = clew_recording_describe_jobs (folder);
  g_autoptr (GPtrArray) unused = clew_library_options_list_unused (trace);

  for (guint i = 0; i < unused->len; i++)
    {
      g_autofree char *text =
          g_strdup_printf (_ ("no file, function or shared library matches \"%s\""),
                           (const char *) unused->pdata[i]);

      clew_cli_warn (path, text);
    }
  /* An answer for one job must not pass for that of the whole command. */
  if (other_jobs != NULL)
    clew_cli_warn (path, other_jobs);
  CLEW_FOREACH (const ClewNote, note, trace->notes)
    if (note->kind != CLEW_NOTE_REMARK)
      clew_cli_warn (path, note->text);
  clew_cli_warn_of_sources (path, trace->source_files);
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
