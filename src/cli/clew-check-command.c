/* clew check */

#include "clew-check.h"
#include "clew-commands.h"
#include "clew-json.h"

static gboolean as_json;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the findings as one JSON object") },
  { NULL },
};

static gboolean
is_error (const ClewFinding *finding)
{
  return finding->kind != CLEW_FINDING_RACE;
}

static void
write_place (ClewJson *json, const ClewTrace *trace, ClewPlace place)
{
  const ClewSite *site = clew_trace_site (trace, clew_place_site (trace, place));

  clew_json_begin_object (json, NULL);
  clew_json_integer (json, "rank", place.rank);
  clew_json_string (json, "file", site->file);
  clew_json_integer (json, "line", site->line);
  clew_json_string (json, "function", site->function);
  if (place.event != CLEW_NONE)
    clew_json_integer (
        json, "index",
        clew_trace_index_of (trace, clew_trace_event_from_plain (trace, place.event)));
  clew_json_end_object (json);
}

static void
write_groups (ClewJson *json, const GArray *groups)
{
  static const char *const roles[] = { "cause", "victim", "finished" };

  clew_json_begin_array (json, "groups");
  for (guint i = 0; i < groups->len; i++)
    {
      const ClewHangGroup *group = &g_array_index (groups, ClewHangGroup, i);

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
write_finding (ClewJson *json, const ClewTrace *trace, const ClewFinding *finding)
{
  clew_json_begin_object (json, NULL);
  clew_json_string (json, "kind", clew_finding_kind_name (finding->kind));
  clew_json_string (json, "severity", is_error (finding) ? "error" : "warning");
  clew_json_indices (json, "ranks", CLEW_INDICES (finding->ranks), finding->ranks->len);
  clew_json_string (json, "text", finding->text->str);
  clew_json_unsigned (json, "count", finding->count);
  clew_json_begin_array (json, "places");
  for (guint i = 0; i < finding->places->len; i++)
    write_place (json, trace, g_array_index (finding->places, ClewPlace, i));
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
  clew_json_begin_array (&json, "findings");
  for (guint i = 0; i < checks->findings->len; i++)
    write_finding (&json, checks->trace, g_ptr_array_index (checks->findings, i));
  clew_json_end_array (&json);
  if (checks->note != NULL)
    clew_json_string (&json, "note", checks->note);
  clew_json_end_object (&json);
}

static void
print_checks (const ClewChecks *checks)
{
  for (guint i = 0; i < checks->findings->len; i++)
    {
      const ClewFinding *finding = g_ptr_array_index (checks->findings, i);
      g_autoptr (GString) text = g_string_new (finding->text->str);

      g_string_replace (text, "\n", "\n  ", 0);
      printf ("%s%s: %s\n  ", i > 0 ? "\n" : "", is_error (finding) ? _ ("error") : _ ("warning"),
              clew_finding_kind_name (finding->kind));
      clew_cli_write (stdout, g_string_append_c (text, '\n')->str);
    }
  if (checks->note != NULL)
    puts (checks->note);
  else if (checks->findings->len == 0)
    puts (clew_trace_totals (checks->trace).complete
              ? _ ("No fault was found.")
              : _ ("No fault was found. The run did not finish, but could still have gone on."));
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
  /* Errors come before warnings. */
  return checks->findings->len > 0 && is_error (checks->findings->pdata[0]) ? CLEW_EXIT_FAILED
                                                                            : CLEW_EXIT_OK;
}

const ClewCommand clew_check_command = {
  .name = "check",
  .arguments = N_ ("TRACE"),
  .summary = N_ ("Explain hangs, races and other faults, with no model"),
  .example = "clew check hung.trace",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
