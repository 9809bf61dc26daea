/* TRACE, MODEL, -e and -D, for the subcommands that run a script. */
#pragma once

#include "clew-cli.h"
#include "clew-script.h"

typedef struct
{
  char **statements;
  char **overrides;
} ClewScriptOptions;

extern ClewScriptOptions clew_script_options;

/* Two GOptionEntries. They are taken as bytes, so that no locale can garble them. */
#define CLEW_SCRIPT_OPTION_ENTRIES                                                                 \
  { "execute",                                                                                     \
    'e',                                                                                           \
    0,                                                                                             \
    G_OPTION_ARG_FILENAME_ARRAY,                                                                   \
    &clew_script_options.statements,                                                               \
    N_ ("Run these statements after the model"),                                                   \
    N_ ("TEXT") },                                                                                 \
  {                                                                                                \
    "define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &clew_script_options.overrides,                 \
        N_ ("Give a \"let\" another value"), N_ ("NAME=VALUE")                                     \
  }

/* Returns: whether the command line has a model (nullable), an -e or a -D. */
gboolean clew_cli_has_script (const char *model_path);

/* Opens the trace, runs the model (nullable) and then each -e, and prints the warnings.
 * After an error in a statement, @script still has the results before it; it is NULL if nothing
 * ran. Returns: whether all went well; @error is for clew_cli_fail. */
gboolean clew_cli_run_script (const char *trace_path, const char *model_path, ClewScript **script,
                              GError **error);
