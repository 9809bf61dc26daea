#include "clew-code-owner.h"
#include "clew-commands.h"

#include <errno.h>

static int
run (char **operands)
{
  g_autofree char *folder = clew_program_folder ();
  g_autofree char *program = g_build_filename (folder, "clew-gui", NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;

  g_strv_builder_add (builder, program);
  clew_library_options_pass_on (builder);
  g_strv_builder_add (builder, "--");
  g_strv_builder_addv (builder, (const char **) operands);
  arguments = g_strv_builder_end (builder);
  execv (program, arguments);
  if (errno == ENOENT)
    return clew_cli_refuse (_ ("%s is missing: this Clew was built without its window; "
                               "\"clew match\" and \"clew render\" need none"),
                            program);
  return clew_cli_refuse (_ ("cannot run %s: %s"), program, g_strerror (errno));
}

const ClewCommand clew_view_command = {
  .name = "view",
  .arguments = N_ ("[TRACE [MODEL]]"),
  .summary = N_ ("Open the window"),
  .example = "clew view gauss.trace gauss.clew",
  .max_operands = 2,
  .run = run,
};
