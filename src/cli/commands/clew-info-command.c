#include "clew-amount.h"
#include "clew-commands.h"
#include "clew-last-calls.h"
#include "clew-ranks.h"
#include "clew-trace-io.h"
#include "clew-xml.h"

#define MAX_HOSTS 8
#define LABEL_WIDTH 20

static gboolean as_json;

typedef struct
{
  ClewTotals totals;
  guint64 kinds[CLEW_N_KINDS];
  guint64 n_located; /* events with a source line */
  gint64 duration;   /* or CLEW_NO_TIME */
  GPtrArray *hosts;
  GArray *unfinished;
  ClewStandings *standings;
} Survey;

static void
survey_clear (Survey *survey)
{
  g_ptr_array_unref (survey->hosts);
  g_array_unref (survey->unfinished);
  clew_standings_free (survey->standings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

static gint64
measure_duration (const ClewTrace *trace)
{
  gint64 first = G_MAXINT64;
  gint64 last = G_MININT64;
  gint64 duration;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    for (guint32 i = 0; i < clew_trace_n_calls (trace, rank); i++)
      {
        ClewCall call = clew_trace_call (trace, rank, i);

        if (call.begin == CLEW_NO_TIME)
          continue;
        first = MIN (first, call.begin);
        last = MAX (last, call.begin + MAX (0, call.duration));
      }
  return __builtin_sub_overflow (last, first, &duration) ? CLEW_NO_TIME : duration;
}

static Survey
survey_trace (const ClewTrace *trace)
{
  g_autoptr (GHashTable) hosts = g_hash_table_new (NULL, NULL);
  Survey survey = { clew_trace_totals (trace), .duration = measure_duration (trace),
                    .hosts = g_ptr_array_new (), .unfinished = clew_indices_new (),
                    .standings = clew_standings_new (trace) };

  for (guint32 event = 0; event < trace->n_events; event++)
    {
      guint32 site = clew_trace_event_call (trace, event).signature->site;

      survey.kinds[clew_trace_shape (trace, event)->kind]++;
      survey.n_located += clew_trace_site (trace, site)->line != 0;
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      gpointer host = (gpointer) clew_trace_rank (trace, rank)->host;

      if (host != NULL && g_hash_table_add (hosts, host))
        g_ptr_array_add (survey.hosts, host);
      if (!clew_trace_rank (trace, rank)->finalized)
        clew_indices_add (survey.unfinished, rank);
    }
  return survey;
}

G_GNUC_PRINTF (2, 3)
static void
print_fact (const char *label, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  printf ("%s%*s  ", label, (int) MAX (0, LABEL_WIDTH - g_utf8_strlen (label, -1)), "");
  clew_cli_write (stdout, text);
  putchar ('\n');
}

static void
print_count (const char *label, guint64 count)
{
  print_fact (label, "%" G_GUINT64_FORMAT, count);
}

static void
print_hosts (const GPtrArray *hosts)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < MIN (hosts->len, MAX_HOSTS); i++)
    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", (const char *) hosts->pdata[i]);
  if (hosts->len > MAX_HOSTS)
    g_string_append_printf (text, ", ... (%u)", hosts->len);
  if (hosts->len > 0)
    print_fact (_ ("hosts"), "%s", text->str);
}

static void
print_events (const ClewTrace *trace, const Survey *survey)
{
  g_autoptr (GString) kinds = g_string_new (NULL);

  for (ClewKind kind = 0; kind < CLEW_N_KINDS; kind++)
    if (survey->kinds[kind] > 0)
      g_string_append_printf (kinds, "%s%" G_GUINT64_FORMAT " %c", kinds->len > 0 ? ", " : " (",
                              survey->kinds[kind], CLEW_KIND_LETTERS[kind]);
  print_fact (_ ("events"), "%u%s%s", trace->n_events, kinds->str, kinds->len > 0 ? ")" : "");
  if (survey->n_located == 0 && trace->n_events > 0 && trace->notes->len == 0
      && g_str_equal (trace->format, "recording"))
    print_fact (_ ("with source lines"), "%s", _ ("0 (they need a program built with -g)"));
  else
    print_count (_ ("with source lines"), survey->n_located);
}

static void
print_job_end (ClewJobEnd job)
{
  if (job.state == CLEW_JOB_STOPPED)
    print_fact (_ ("job"), "%s", _ ("ended from outside"));
  else if (job.state == CLEW_JOB_WATCHDOG)
    print_fact (_ ("job"), "%s", _ ("ended by the watchdog"));
  else if (job.state == CLEW_JOB_ENDED && job.status != 0)
    print_fact (_ ("job"), _ ("ended with status %d"), job.status);
}

static void
print_text (const ClewTrace *trace, const Survey *survey, const GArray *all_ranks)
{
  g_autofree char *unfinished = clew_ranks_to_text (survey->unfinished, CLEW_GRID_RANK_PARTS);

  print_fact (_ ("format"), "%s", trace->format);
  if (trace->command != NULL)
    print_fact (_ ("command"), "%s", trace->command);
  print_count (_ ("ranks"), trace->n_ranks);
  print_hosts (survey->hosts);
  if (survey->duration == CLEW_NO_TIME)
    print_fact (_ ("duration"), "%s", _ ("unknown: the trace has no times"));
  else
    print_fact (_ ("duration"), "%s s", clew_amount_seconds (survey->duration).text);
  print_count (_ ("calls"), survey->totals.calls);
  print_events (trace, survey);
  print_count (_ ("communicators"), clew_trace_n_comms (trace));
  print_count (_ ("messages"), survey->totals.messages);
  print_count (_ ("unpaired sends"), survey->totals.unpaired_sends);
  print_count (_ ("unpaired receives"), survey->totals.unpaired_receives);
  if (survey->totals.complete)
    print_fact (_ ("complete"), "%s", _ ("yes"));
  else
    print_fact (_ ("complete"),
                ngettext ("no: rank %s did not reach MPI_Finalize",
                          "no: ranks %s did not reach MPI_Finalize", survey->unfinished->len),
                unfinished);
  print_job_end (trace->job);
  clew_last_calls_print (survey->standings, all_ranks);
  for (guint i = 0; i < trace->notes->len; i++)
    {
      printf ("%s%s ", i == 0 ? "\n" : "", _ ("Note:"));
      clew_cli_write (stdout, g_array_index (trace->notes, ClewNote, i).text);
      putchar ('\n');
    }
}

static void
json_notes (ClewJson *json, const GArray *notes)
{
  clew_json_begin_array (json, "notes");
  CLEW_FOREACH (const ClewNote, note, notes)
    {
      clew_json_begin_object (json, NULL);
      clew_json_string (json, "kind", clew_xml_note_kinds[note->kind]);
      clew_json_string (json, "text", note->text);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
print_json (const ClewTrace *trace, const Survey *survey, const GArray *all_ranks)
{
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_unsigned (&json, "ranks", trace->n_ranks);
  clew_json_unsigned (&json, "events", trace->n_events);
  clew_json_unsigned (&json, "calls", survey->totals.calls);
  clew_json_unsigned (&json, "messages", survey->totals.messages);
  clew_json_unsigned (&json, "unpaired_sends", survey->totals.unpaired_sends);
  clew_json_unsigned (&json, "unpaired_receives", survey->totals.unpaired_receives);
  clew_json_boolean (&json, "complete", survey->totals.complete);
  if (trace->job.state != CLEW_JOB_UNTOLD && trace->job.state != CLEW_JOB_RUNNING)
    clew_json_integer (&json, "status", trace->job.status);
  clew_json_string (&json, "format", trace->format);
  clew_json_string (&json, "command", trace->command);
  clew_json_seconds (&json, "duration", survey->duration);
  clew_json_begin_array (&json, "hosts");
  for (guint i = 0; i < survey->hosts->len; i++)
    clew_json_string (&json, NULL, survey->hosts->pdata[i]);
  clew_json_end_array (&json);
  clew_last_calls_to_json (&json, survey->standings, all_ranks);
  json_notes (&json, trace->notes);
  clew_json_end_object (&json);
}

static void
report (const ClewTrace *trace)
{
  g_autoptr (GArray) all_ranks = clew_ranks_parse ("all", trace->n_ranks, NULL);
  g_auto (Survey) survey = survey_trace (trace);

  (as_json ? print_json : print_text) (trace, &survey, all_ranks);
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  /* The text gives every note, so warnings would only repeat it. */
  g_autoptr (ClewTrace) trace = as_json ? clew_cli_open_trace (operands[0], &error)
                                        : clew_trace_open (operands[0], clew_ticker (), &error);

  clew_ticker_wipe ();
  if (trace == NULL)
    return clew_cli_fail (error);
  if (!as_json)
    clew_cli_warn_of_sources (operands[0], trace->source_files);
  report (trace);
  return CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print JSON") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_info_command = {
  .name = "info",
  .arguments = N_ ("TRACE"),
  .summary = N_ ("Say what a trace holds, and what it lacks"),
  .example = "clew info gauss.trace",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
