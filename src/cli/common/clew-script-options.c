#include "clew-script-options.h"
#include "clew-lexer.h"

ClewScriptOptions clew_script_options;

static gboolean
run_all (ClewScript *script, const char *model_name, const char *model, GError **error)
{
  for (char **each = clew_script_options.overrides; each != NULL && *each != NULL; each++)
    if (!clew_script_override (script, *each, error))
      return FALSE;
  if (model != NULL && !clew_script_run (script, model_name, model, clew_ticker (), error))
    return FALSE;
  for (char **each = clew_script_options.statements; each != NULL && *each != NULL; each++)
    {
      g_autofree char *text = clew_model_to_utf8 ("-e", *each, error);

      if (text == NULL || !clew_script_run (script, "-e", text, clew_ticker (), error))
        return FALSE;
    }
  return clew_script_check_overrides (script, error);
}

static void
print_warnings (const GPtrArray *diagnostics)
{
  CLEW_FOREACH_POINTER (const ClewDiagnostic, diagnostic, diagnostics)
    {
      if (diagnostic->is_error)
        continue;
      clew_cli_write (stderr, diagnostic->text);
      fputc ('\n', stderr);
    }
}

/* An empty model would pass every trace, and is far more likely a failed export. */
static char *
load_model (const char *path, GError **error)
{
  g_autofree char *model = clew_model_load (path, error);

  if (model == NULL || clew_script_options.statements != NULL
      || model[strspn (model, " \t\r\n")] != '\0')
    return g_steal_pointer (&model);
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_MODEL, _ ("%s: the model is empty"), path);
  return NULL;
}

static gboolean
is_model_file (const char *path)
{
  return g_str_has_suffix (path, ".clew") && g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

gboolean
clew_cli_has_script (const char *model_path)
{
  return model_path != NULL || clew_script_options.statements != NULL
         || clew_script_options.overrides != NULL;
}

gboolean
clew_cli_run_script (const char *trace_path, const char *model_path, ClewScript **script,
                     GError **error)
{
  g_autoptr (ClewTrace) trace = NULL;
  g_autofree char *model = NULL;
  gboolean ran;

  *script = NULL;
  if (model_path == NULL && clew_script_options.statements == NULL)
    return clew_fail_with (error, CLEW_ERROR_USAGE, "%s",
                           _ ("clew: give a MODEL, or statements with -e"));
  /* The model first: a mistyped name should not wait for a large trace. */
  if ((model_path != NULL && (model = load_model (model_path, error)) == NULL)
      || (trace = clew_cli_open_trace (trace_path, error)) == NULL)
    {
      if (is_model_file (trace_path) && model_path != NULL && !is_model_file (model_path))
        g_prefix_error (error, "%s\n", _ ("clew: give the trace first, and then the model"));
      return FALSE;
    }
  *script = clew_script_new (trace);
  ran = run_all (*script, model_path, model, error);
  clew_ticker_wipe ();
  print_warnings (clew_script_get_diagnostics (*script));
  return ran;
}
