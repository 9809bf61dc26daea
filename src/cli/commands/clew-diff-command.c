/* clew diff */

#include "clew-commands.h"
#include "clew-diff.h"
#include "clew-json.h"

static gboolean as_json;

static void
write_rank (ClewJson *json, const ClewTrace *trace, const ClewDifference *difference)
{
  const ClewSite *site = clew_trace_site (trace, difference->site);

  clew_json_begin_object (json, NULL);
  clew_json_unsigned (json, "rank", difference->rank);
  if (difference->event != CLEW_NONE)
    clew_json_unsigned (json, "index", clew_trace_index_of (trace, difference->event));
  clew_json_string (json, "expected", difference->expected);
  clew_json_string (json, "found", difference->found);
  if (site->file != NULL)
    clew_json_string (json, "file", site->file);
  if (site->line != 0)
    clew_json_unsigned (json, "line", site->line);
  if (site->entry != NULL)
    clew_json_string (json, "entry", site->entry);
  clew_json_end_object (json);
}

static void
write_difference (ClewJson *json, const ClewDiff *diff)
{
  g_autoptr (GArray) ranks = clew_diff_list_ranks (diff);

  clew_json_string (json, "phase", diff->phase);
  clew_json_unsigned (json, "ordinal", diff->ordinal);
  clew_json_begin_array (json, "steps");
  for (guint i = 0; i < diff->rounds->len; i++)
    {
      clew_json_begin_object (json, NULL);
      clew_json_unsigned (json, "step", g_array_index (diff->rounds, ClewRound, i).number);
      clew_json_unsigned (json, "of", g_array_index (diff->rounds, ClewRound, i).count);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
  clew_json_indices (json, "ranks", CLEW_INDICES (ranks), ranks->len);
  clew_json_begin_array (json, "places");
  for (guint i = 0; i < diff->departures->len; i++)
    write_rank (json, diff->trace, &g_array_index (diff->departures, ClewDifference, i));
  clew_json_end_array (json);
}

static void
print_json (const ClewDiff *diff, const char *report)
{
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_boolean (&json, "same", !diff->differs);
  clew_json_string (&json, "text", report);
  if (diff->differs)
    write_difference (&json, diff);
  clew_json_end_object (&json);
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) good = clew_cli_open_trace (operands[0], &error);
  g_autoptr (ClewTrace) bad = good != NULL ? clew_cli_open_trace (operands[1], &error) : NULL;
  g_autoptr (ClewDiff) diff = NULL;
  g_autofree char *report = NULL;

  if (bad == NULL || (diff = clew_diff_new (good, bad, clew_ticker (), &error)) == NULL)
    return clew_cli_fail (error);
  clew_ticker_wipe ();
  report = clew_diff_report (diff);
  if (as_json)
    print_json (diff, report);
  else
    clew_cli_write (stdout, report);
  return diff->differs ? CLEW_EXIT_FAILED : CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the outcome as one JSON object") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_diff_command = {
  .name = "diff",
  .arguments = N_ ("GOOD BAD"),
  .summary = N_ ("Find where the second run first leaves the first one's pattern"),
  .example = "clew diff good.trace bad.trace",
  .options = options,
  .min_operands = 2,
  .max_operands = 2,
  .run = run,
};
