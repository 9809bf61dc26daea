#include "clew-commands.h"
#include "clew-relay.h"
#include "clew-sockets.h"

#include <signal.h>

static char *folder;

static int
run (char **operands)
{
  if (folder != NULL)
    g_setenv (CLEW_RUNTIME_VARIABLE, folder, TRUE);
  /* It ends with its input. The terminal's keys are for the client, and must not catch the relay
   * while it holds a rank's thread. */
  signal (SIGINT, SIG_IGN);
  signal (SIGTSTP, SIG_IGN);
  signal (SIGPIPE, SIG_IGN);
  clew_relay_run ();
  return CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "folder", 0, 0, G_OPTION_ARG_FILENAME, &folder, N_ ("Where the ranks' sockets are"),
    N_ ("DIR") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_relay_command = {
  .name = "relay",
  .arguments = N_ ("[--folder DIR]"),
  .summary = N_ ("Link this host's ranks to a client elsewhere; Clew starts it by itself"),
  .example = "ssh node7 clew relay",
  .options = options,
  .shows_no_source = TRUE,
  .run = run,
};
