#include "clew-record-report.h"

#include "clew-cli.h"
#include "clew-deadlock-watch.h"
#include "clew-ticker.h"

struct _ClewRecordReport
{
  ClewLaunch *launch;
  const char *folder;
  ClewDeadlockWatch *watch; /* nullable */
  GHashTable *announced;    /* the names of findings */
};

/* Returns: (transfer full): what tells @finding from others, also in a later check. */
static char *
name_finding (guint job, const ClewChecks *checks, const ClewFinding *finding)
{
  GString *name = g_string_new (NULL);

  g_string_printf (name, "%u %u", job, finding->kind);
  for (guint i = 0; i < finding->places->len; i++)
    g_string_append_printf (name, " %u:%u", g_array_index (finding->places, ClewPlace, i).rank,
                            clew_trace_site (checks->trace, CLEW_INDEX (finding->sites, i))->line);
  return g_string_free (name, FALSE);
}

static gboolean
explains_failure (const ClewFinding *finding)
{
  return finding->is_error || finding->ended_run;
}

static void
print_findings (const ClewChecks *checks)
{
  for (guint i = 0; i < checks->findings->len; i++)
    {
      g_autofree char *text = clew_finding_to_text (checks->findings->pdata[i]);

      clew_cli_write (stderr, text);
    }
}

/* Returns: (transfer full): the folder of @job, ready to be typed. */
static char *
quote_folder (const ClewRecordReport *report, guint job)
{
  g_autofree char *path = clew_recording_job_path (report->folder, job);

  return clew_command_to_text ((const char *const[]){ path, NULL });
}

static void
announce (guint job, const ClewChecks *checks, gpointer data)
{
  ClewRecordReport *report = data;
  g_autofree char *quoted = quote_folder (report, job);

  clew_cli_say (_ ("the job that is being recorded in %s hangs, and is left running:"), quoted);
  print_findings (checks);
  for (guint i = 0; i < checks->findings->len; i++)
    g_hash_table_add (report->announced, name_finding (job, checks, checks->findings->pdata[i]));
}

ClewRecordReport *
clew_record_report_start (ClewLaunch *launch, const char *folder)
{
  ClewRecordReport *report = g_new (ClewRecordReport, 1);

  *report = (ClewRecordReport){ launch, folder, NULL,
                                g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  if (clew_launch_get_run (launch) != 0 && clew_launch_is_first (launch))
    report->watch =
        clew_deadlock_watch_start (folder, clew_launch_get_run (launch), announce, report);
  return report;
}

/* Returns: whether anything explains the failure, though it may have been announced already. */
static gboolean
keep_news (const ClewRecordReport *report, guint job, ClewChecks *checks)
{
  gboolean is_explained = FALSE;

  for (guint i = checks->findings->len; i > 0; i--)
    {
      const ClewFinding *finding = checks->findings->pdata[i - 1];
      g_autofree char *name = name_finding (job, checks, finding);

      is_explained |= explains_failure (finding);
      if (!explains_failure (finding) || g_hash_table_contains (report->announced, name))
        g_ptr_array_remove_index (checks->findings, i - 1);
    }
  return is_explained;
}

static void
explain (const ClewRecordReport *report, ClewFailedJob failed)
{
  guint job = failed.number;
  g_autofree char *path = clew_recording_job_path (report->folder, job);
  g_autofree char *quoted = quote_folder (report, job);
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewChecks) checks = NULL;

  if (failed.is_large)
    {
      clew_cli_say (_ ("the recording is too large to check unasked; to see what went wrong, run: "
                       "clew check %s"),
                    quoted);
      return;
    }
  trace = clew_recording_read (path, clew_ticker (), NULL);
  checks = trace != NULL ? clew_checks_new (trace, clew_ticker ()) : NULL;
  clew_ticker_wipe ();
  if (checks == NULL || !keep_news (report, job, checks))
    return;
  if (clew_launch_get_jobs (report->launch)->len > 1 && checks->findings->len > 0)
    clew_cli_say (_ ("in job %u:"), job);
  print_findings (checks);
  clew_cli_say (_ ("to see more, run: clew check %s, or: clew view %s"), quoted, quoted);
}

void
clew_record_report_finish (ClewRecordReport *report)
{
  g_autoptr (GArray) failed = NULL;

  g_clear_pointer (&report->watch, clew_deadlock_watch_stop);
  failed = clew_launch_take_failed_jobs (report->launch);
  for (guint i = 0; i < failed->len; i++)
    explain (report, g_array_index (failed, ClewFailedJob, i));
  g_hash_table_unref (report->announced);
  g_free (report);
}
