/* clew check */

#include "clew-check.h"
#include "clew-commands.h"
#include "clew-last-calls.h"
#include "clew-ranks.h"

static gboolean as_json;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the findings as one JSON object") },
  { NULL },
};

static void
write_frame (ClewJson *json, const ClewSite *frame)
{
  clew_json_string (json, "file", frame->file);
  clew_json_integer (json, "line", frame->line);
  clew_json_string (json, "function", frame->function);
}

static void
write_place (ClewJson *json, const ClewChecks *checks, ClewPlace place, guint32 site)
{
  const ClewTrace *trace = checks->trace;

  clew_json_begin_object (json, NULL);
  clew_json_integer (json, "rank", place.rank);
  write_frame (json, clew_trace_site (trace, site));
  clew_json_string (json, "entry", clew_trace_site (trace, site)->entry);
  if (place.event != CLEW_NONE)
    clew_json_integer (
        json, "index",
        clew_trace_index_of (trace, clew_trace_event_from_plain (trace, place.event)));
  clew_json_begin_array (json, "stack");
  for (site = clew_standings_find_stack (checks->standings, place.rank, place.call, site);
       site != 0; site = clew_trace_site (trace, site)->caller)
    {
      clew_json_begin_object (json, NULL);
      write_frame (json, clew_trace_site (trace, site));
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
  clew_json_end_object (json);
}

static void
write_groups (ClewJson *json, const GArray *groups)
{
  static const char *const roles[] = { "cause", "victim", "finished" };

  clew_json_begin_array (json, "groups");
  CLEW_FOREACH (const ClewHangGroup, group, groups)
    {
      clew_json_begin_object (json, NULL);
      clew_json_string (json, "role", roles[group->role]);
      clew_json_indices (json, "ranks", CLEW_INDICES (group->ranks), group->ranks->len);
      clew_json_string (json, "call", group->call);
      clew_json_string (json, "needs", group->needs_any ? "any" : "all");
      clew_json_indices (json, "waits_for", CLEW_INDICES (group->awaited), group->awaited->len);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
write_finding (ClewJson *json, const ClewChecks *checks, const ClewFinding *finding)
{
  clew_json_begin_object (json, NULL);
  clew_json_string (json, "kind", clew_finding_kind_name (finding->kind));
  clew_json_string (json, "severity", finding->is_error ? "error" : "warning");
  clew_json_indices (json, "ranks", CLEW_INDICES (finding->ranks), finding->ranks->len);
  clew_json_indices (json, "victims", CLEW_INDICES (finding->victims), finding->victims->len);
  clew_json_string (json, "text", finding->text->str);
  clew_json_unsigned (json, "count", finding->count);
  clew_json_begin_array (json, "places");
  for (guint i = 0; i < finding->places->len; i++)
    write_place (json, checks, g_array_index (finding->places, ClewPlace, i),
                 CLEW_INDEX (finding->sites, i));
  clew_json_end_array (json);
  if (finding->groups != NULL)
    write_groups (json, finding->groups);
  clew_json_end_object (json);
}

static void
write_checks (const ClewChecks *checks)
{
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_string (&json, "verdict", clew_verdict_name (checks->verdict));
  clew_json_begin_array (&json, "findings");
  for (guint i = 0; i < checks->findings->len; i++)
    write_finding (&json, checks, g_ptr_array_index (checks->findings, i));
  clew_json_end_array (&json);
  if (checks->note != NULL)
    clew_json_string (&json, "note", checks->note);
  clew_json_end_object (&json);
}

static void
print_checks (const ClewChecks *checks)
{
  g_autofree char *text = clew_checks_to_text (checks);
  g_autoptr (GArray) all = clew_ranks_parse ("all", checks->trace->n_ranks, NULL);
  const ClewFinding *first = checks->findings->len > 0 ? checks->findings->pdata[0] : NULL;

  clew_cli_write (stdout, text);
  if (first == NULL || !first->ended_run)
    clew_last_calls_print (checks->standings, all);
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = clew_cli_open_trace (operands[0], &error);
  g_autoptr (ClewChecks) checks = NULL;

  if (trace == NULL)
    return clew_cli_fail (error);
  checks = clew_checks_new (trace, clew_ticker ());
  clew_ticker_wipe ();
  (as_json ? write_checks : print_checks) (checks);
  if (checks->verdict == CLEW_VERDICT_UNKNOWN)
    return CLEW_EXIT_UNKNOWN;
  return checks->verdict == CLEW_VERDICT_FAULT ? CLEW_EXIT_FAILED : CLEW_EXIT_OK;
}

const ClewCommand clew_check_command = {
  .name = "check",
  .arguments = N_ ("TRACE"),
  .summary = N_ ("Explain crashes, hangs, races and other faults, with no model"),
  .example = "clew check hung.trace",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
