/* clew match */

#include "clew-commands.h"
#include "clew-match-json.h"
#include "clew-script-options.h"
#include "clew-tree-text.h"

static gboolean as_json;
static gboolean full;
static gboolean strict;

static const GOptionEntry options[] = {
  CLEW_SCRIPT_OPTION_ENTRIES,
  { "strict", 0, 0, G_OPTION_ARG_NONE, &strict, N_ ("Fail on unmatched or unpaired events too") },
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the results as one JSON object") },
  { "full", 0, 0, G_OPTION_ARG_NONE, &full, N_ ("With --json, print whole trees") },
  { NULL },
};

static void
print_tree (const GPtrArray *results, guint index)
{
  g_autoptr (ClewScene) scene = clew_scene_new_for_result (results, index);
  g_autofree char *text = clew_scene_to_text (scene, g_get_charset (NULL));

  putchar ('\n');
  clew_cli_write (stdout, text);
}

static void
print_results (const GPtrArray *results)
{
  for (guint i = 0; i < results->len; i++)
    {
      const ClewResult *result = g_ptr_array_index (results, i);
      g_autofree char *report = clew_result_report (result);

      if (i > 0)
        putchar ('\n');
      clew_cli_write (stdout, report);
      if (clew_result_fails (result, strict) && !clew_result_fails (result, FALSE))
        puts (_ ("  With --strict, unmatched or unpaired events are a failure."));
      if (result->kind == CLEW_RESULT_MATCH || result->kind == CLEW_RESULT_VIEW)
        print_tree (results, i);
    }
}

static int
run (char **operands)
{
  g_autoptr (ClewScript) script = NULL;
  g_autoptr (GError) error = NULL;
  const GPtrArray *results;
  gboolean ok = TRUE;

  if (full && !as_json)
    return clew_cli_refuse (_ ("--full goes with --json"));
  if (!clew_cli_run_script (operands[0], operands[1], &script, &error))
    {
      if (script != NULL && !as_json)
        print_results (clew_script_get_results (script));
      fflush (stdout);
      return clew_cli_fail (error);
    }

  results = clew_script_get_results (script);
  for (guint i = 0; i < results->len; i++)
    ok &= !clew_result_fails (g_ptr_array_index (results, i), strict);
  if (results->len == 0)
    clew_cli_warn (operands[1] != NULL ? operands[1] : "-e",
                   _ ("the script has no \"match\", so nothing was checked"));
  if (as_json)
    clew_write_results (stdout, results, ok, full);
  else
    print_results (results);
  return ok ? CLEW_EXIT_OK : CLEW_EXIT_FAILED;
}

const ClewCommand clew_match_command = {
  .name = "match",
  .arguments = N_ ("TRACE [MODEL]"),
  .summary = N_ ("Match a model against a trace, and report where they differ"),
  .example = "clew match gauss.trace gauss.clew -e 'break after failure;'",
  .options = options,
  .min_operands = 1,
  .max_operands = 2,
  .run = run,
};
