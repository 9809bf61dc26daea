/* The input is a model, which runs against a few traces and is reported as `clew match` does. */

#include "clew-lexer.h"
#include "clew-script.h"
#include "clew-trace-io.h"
#include "clew-tree-text.h"
#include "fuzz.h"

static const char *const trace_paths[] = {
  TRACES "/fft.xml",
  TRACES "/gauss-race.xml",
  TRACES "/merge.xml",
  TRACES "/ring.xml",
};

static void
report (const GPtrArray *results, guint index)
{
  const ClewResult *result = results->pdata[index];
  g_autofree char *text = clew_result_report (result);

  g_assert_true (g_utf8_validate (text, -1, NULL));
  if (result->kind == CLEW_RESULT_MATCH || result->kind == CLEW_RESULT_VIEW)
    {
      g_autoptr (ClewScene) scene = clew_scene_new_for_result (results, index);

      g_free (clew_scene_to_text (scene, TRUE));
    }
}

static void
run (ClewTrace *trace, const char *model)
{
  g_autoptr (ClewScript) script = clew_script_new (trace);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewScene) scene = NULL;
  GPtrArray *results = clew_script_get_results (script);

  if (!clew_script_run (script, "model", model, NULL, &error))
    g_assert_true (g_regex_match_simple ("^model:\\d+:\\d+: ", error->message, 0, 0));
  for (guint i = 0; i < results->len; i++)
    report (results, i);
  scene = clew_scene_new (results, NULL, CLEW_SCENE_ALL);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static ClewTrace *traces[G_N_ELEMENTS (trace_paths)];
  g_autoptr (GError) error = NULL;
  g_autofree char *bytes = g_strndup ((const char *) data, size);
  g_autofree char *model = clew_model_to_utf8 ("model", bytes != NULL ? bytes : "", &error);

  fuzz_empty_folder ();
  if (!fuzz_accepted (model, error))
    return 0;
  for (gsize i = 0; i < G_N_ELEMENTS (traces); i++)
    {
      if (traces[i] == NULL)
        traces[i] = clew_trace_open (trace_paths[i], NULL, NULL);
      run (traces[i], model);
    }
  return 0;
}
