/* clew infer */

#include "clew-commands.h"
#include "clew-infer.h"

static int
run (char **operands)
{
  g_autoptr (GPtrArray) traces = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_trace_unref);
  g_autoptr (GError) error = NULL;
  g_autofree char *model = NULL;

  for (char **path = operands; *path != NULL; path++)
    {
      ClewTrace *trace = clew_cli_open_trace (*path, &error);

      if (trace == NULL)
        return clew_cli_fail (error);
      g_ptr_array_add (traces, trace);
      if (trace->n_events == 0)
        return clew_cli_refuse (_ ("%s has no events, so there is nothing to describe"), *path);
    }
  model = clew_infer ((ClewTrace **) traces->pdata, traces->len, clew_ticker (), &error);
  clew_ticker_wipe ();
  if (model == NULL)
    return clew_cli_refuse ("%s", error->message);
  clew_cli_write (stdout, model);
  return CLEW_EXIT_OK;
}

const ClewCommand clew_infer_command = {
  .name = "infer",
  .arguments = N_ ("TRACE..."),
  .summary = N_ ("Print a model that describes the traces"),
  .example = "clew infer good.trace > good.clew",
  .min_operands = 1,
  .max_operands = G_MAXINT,
  .run = run,
};
