#include "scenes.h"

#include "clew-builder.h"
#include "clew-script.h"
#include "clew-trace-io.h"

static void
add_event (ClewBuilder *builder, guint32 rank, const char *name, guint32 fields)
{
  ClewLog *log = clew_builder_get_log (builder, rank);
  ClewShape shape = {
    .kind = CLEW_KIND_USER,
    .peer = CLEW_NO_PEER,
    .tag = CLEW_NO_TAG,
    .list = fields,
    .word = clew_intern (name),
  };
  guint32 signature = clew_log_add_signature (log, &(ClewSignature){ 0 });
  guint32 call = clew_log_begin_call (log, signature, CLEW_NO_TIME);

  clew_log_add_event (log, clew_log_add_shape (log, &shape), call, call, 0);
}

static ClewTrace *
trace_of_steps (const char *steps)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (SCENE_RANKS, "test");

  for (gint64 i = 0; steps[i] != '\0'; i++)
    {
      ClewField field = { clew_intern ("step"), CLEW_INTEGER (i) };
      guint32 fields = clew_builder_add_fields (builder, &field, 1);
      char name[] = { g_ascii_tolower (steps[i]), '\0' };

      if (steps[i] == 'x' || steps[i] == 'y')
        add_event (builder, steps[i] - 'x', name, fields);
      else
        for (guint32 rank = 0; rank < SCENE_RANKS; rank++)
          add_event (builder, rank, name, fields);
      if (g_ascii_isupper (steps[i]))
        add_event (builder, SCENE_RANKS - 1, "extra", fields);
    }
  return clew_builder_finish (builder, NULL, NULL);
}

static GPtrArray *
run_model (ClewTrace *trace, const char *model)
{
  g_autoptr (ClewScript) script = clew_script_new (trace);
  g_autoptr (GError) error = NULL;
  GPtrArray *results = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);

  clew_script_run (script, "model", model, NULL, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < clew_script_get_results (script)->len; i++)
    g_ptr_array_add (results, clew_result_ref (clew_script_get_results (script)->pdata[i]));
  return results;
}

GPtrArray *
results_of_steps (const char *steps, const char *model)
{
  g_autoptr (ClewTrace) trace = trace_of_steps (steps);

  return run_model (trace, model);
}

ClewScene *
scene_of_steps (const char *steps, const char *model)
{
  g_autoptr (GPtrArray) results = results_of_steps (steps, model);

  return clew_scene_new (results, NULL, CLEW_SCENE_ALL);
}

ClewScene *
scene_of_long_run (guint n_steps, guint odd, const char *model)
{
  g_autofree char *steps = g_strnfill (n_steps, 'a');

  if (odd < n_steps)
    steps[odd] = 'A';
  return scene_of_steps (steps, model);
}

ClewScene *
scene_of_trace (const char *name, const char *model)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "conformance", "traces", name, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = clew_trace_open (path, NULL, &error);
  g_autoptr (GPtrArray) results = NULL;

  g_assert_no_error (error);
  results = run_model (trace, model);
  return clew_scene_new (results, NULL, CLEW_SCENE_ALL);
}

guint32
nth_child (const ClewTree *tree, guint32 node, guint32 position)
{
  CLEW_FOREACH_CHILD (child, tree, node)
    if (position-- == 0)
      return child;
  g_assert_not_reached ();
}
