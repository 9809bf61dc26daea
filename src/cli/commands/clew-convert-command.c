#include "clew-commands.h"
#include "clew-trace-io.h"

static char *output;

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = NULL;

  if (output == NULL)
    return clew_cli_refuse (_ ("say where to write: -o FILE.xml or -o FILE.otf2"));
  if (!clew_trace_can_save (output, &error))
    return clew_cli_fail (error);
  trace = clew_cli_open_trace (operands[0], &error);
  if (trace == NULL || !clew_trace_save (trace, output, clew_ticker (), &error))
    return clew_cli_fail (error);
  clew_ticker_wipe ();
  return CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("The file to write, ending in .xml or .otf2"), N_ ("FILE") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_convert_command = {
  .name = "convert",
  .arguments = N_ ("TRACE -o FILE"),
  .summary = N_ ("Write a trace as XML or OTF2"),
  .example = "clew convert gauss.trace -o gauss.xml",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
