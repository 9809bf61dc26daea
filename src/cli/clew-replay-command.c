#include "clew-commands.h"
#include "clew-recording.h"
#include "clew-replay.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>

static char *input;
static char *flipped;
static char *output;
static gboolean force;
static double timeout;

static volatile sig_atomic_t interruption;

static void
note_interruption (int number)
{
  interruption = number;
}

/* Clew stays to end the job and to clear up. */
static void
catch_signals (void)
{
  static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
  const struct sigaction action = { .sa_handler = note_interruption, .sa_flags = SA_RESTART };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaction (numbers[i], &action, NULL);
}

/* Returns: (transfer full) (nullable) */
static ClewFlip *
read_flip (const ClewTrace *trace, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (flipped, ":", -1);
  guint64 rank;
  guint64 index;

  if (g_strv_length (parts) == 2
      && g_ascii_string_to_unsigned (parts[0], 10, 0, G_MAXUINT32, &rank, NULL)
      && g_ascii_string_to_unsigned (parts[1], 10, 0, G_MAXUINT32, &index, NULL))
    return clew_flip_new (trace, rank, index, error);
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
               _ ("--flip takes RANK:INDEX, such as 0:12, not \"%s\""), flipped);
  return NULL;
}

/* Returns: (transfer full): @text with all but plain ASCII escaped, so that none of it can hide. */
static char *
reveal (const char *text)
{
  return g_strescape (text, "\"\\");
}

static gboolean
is_confirmed (const char *command, const char *directory)
{
  g_autofree char *shown_command = reveal (command);
  g_autofree char *shown_directory = reveal (directory);
  char answer[64] = "";

  fprintf (stderr,
           _ ("The recording says that it was made in\n    %s\nwith the command\n    %s\n"
              "Run that command there? [y/N] "),
           shown_directory, shown_command);
  if (fgets (answer, sizeof answer, stdin) == NULL)
    fputc ('\n', stderr);
  g_strstrip (answer);
  return g_ascii_strcasecmp (answer, "y") == 0 || g_ascii_strcasecmp (answer, "yes") == 0;
}

/* Returns: (transfer full) (nullable): the recorded command, if the user agrees to run it. */
static ClewManifest *
offer_command (const char *path, const ClewTrace *trace)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (path);
  g_autofree char *text =
      manifest != NULL ? clew_command_to_text ((const char *const *) manifest->command) : NULL;

  if (manifest == NULL)
    clew_cli_say (_ ("the recording does not say how it was made; give the command after \"--\""));
  else if (manifest->is_one_rank)
    clew_cli_say (_ ("the recording does not say which launcher started its %u ranks of \"%s\"; "
                     "give the whole command after \"--\""),
                  trace->n_ranks, text);
  else if (!is_confirmed (text, manifest->directory))
    clew_cli_say (_ ("nothing was run; to run another command, give it after \"--\""));
  else
    return g_steal_pointer (&manifest);
  return NULL;
}

static int
replay_job (const ClewReplayOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewReplay) replay = NULL;
  ClewOutcome outcome;

  if (clew_launch_is_rank (options->launch.command[0]))
    return clew_cli_refuse (
        _ ("replay starts the launcher itself: clew replay TRACE -- mpirun ..."));
  catch_signals ();
  replay = clew_replay_start (options, &error);
  if (replay == NULL)
    return clew_cli_refuse ("%s", error->message);
  if (options->flip != NULL)
    clew_cli_say ("%s", options->flip->text);
  if (clew_replay_get_warning (replay) != NULL)
    clew_cli_say ("%s", clew_replay_get_warning (replay));
  while (interruption == 0 && clew_replay_follow (replay))
    continue;
  outcome = clew_replay_finish (replay);
  if (outcome.message != NULL && interruption == 0)
    clew_cli_say ("%s", outcome.message);
  g_free (outcome.message);
  return interruption != 0 ? 128 + interruption : outcome.status;
}

static gboolean
is_same_file (const char *a, const char *b)
{
  GStatBuf first;
  GStatBuf second;

  return g_stat (a, &first) == 0 && g_stat (b, &second) == 0 && first.st_dev == second.st_dev
         && first.st_ino == second.st_ino;
}

static int
check_options (const char *path)
{
  if ((flipped != NULL && output == NULL) || g_strcmp0 (output, "") == 0)
    return clew_cli_refuse (_ ("say where to record the new run: -o NAME.trace"));
  if (output != NULL && is_same_file (output, path))
    return clew_cli_refuse (_ ("%s is the recording to replay; -o needs another folder"), output);
  if (input != NULL && g_access (input, R_OK) != 0)
    return clew_cli_refuse (_ ("cannot read %s: %s"), input, g_strerror (errno));
  if (!(timeout >= 0))
    return clew_cli_refuse (_ ("--timeout takes a number of seconds"));
  return CLEW_EXIT_OK;
}

/* @command is empty if the user gave none. */
static int
replay_trace (const char *path, ClewTrace *trace, const ClewFlip *flip, char **command)
{
  g_autoptr (ClewManifest) manifest = command[0] == NULL ? offer_command (path, trace) : NULL;
  g_autofree char *folder = output != NULL ? g_canonicalize_filename (output, NULL) : NULL;
  ClewLaunchOptions launch = {
    .command = (const char *const *) (manifest != NULL ? manifest->command : command),
    .directory = manifest != NULL ? manifest->directory : NULL,
    .folder = folder,
    .force = force,
    .timeout = timeout,
    .flags = G_SUBPROCESS_FLAGS_INHERIT_FDS,
    .input = input,
  };

  if (launch.command[0] == NULL)
    return CLEW_EXIT_BAD_INPUT;
  return replay_job (&(ClewReplayOptions){ path, trace, flip, launch });
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewFlip) flip = NULL;

  if (check_options (operands[0]) != CLEW_EXIT_OK)
    return CLEW_EXIT_BAD_INPUT;
  trace = clew_cli_open_trace (operands[0], &error);
  if (trace == NULL || !clew_replay_is_possible (trace, operands[0], &error))
    return clew_cli_fail (error);
  if (flipped != NULL && (flip = read_flip (trace, &error)) == NULL)
    return clew_cli_refuse ("%s", error->message);
  return replay_trace (operands[0], trace, flip, operands + 1);
}

static const GOptionEntry options[] = {
  { "stdin", 0, 0, G_OPTION_ARG_FILENAME, &input,
    N_ ("Give the program this file as its standard input"), N_ ("FILE") },
  { "flip", 0, 0, G_OPTION_ARG_STRING, &flipped,
    N_ ("Give that racing receive its other message, and let the run go free"), N_ ("RANK:INDEX") },
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("Record the new run into this folder"),
    N_ ("DIR") },
  { "force", 'f', 0, G_OPTION_ARG_NONE, &force, N_ ("Replace a recording that is already there") },
  { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout,
    N_ ("End the job after this long, with exit status 124"), N_ ("SECONDS") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_replay_command = {
  .name = "replay",
  .arguments = N_ ("TRACE [-- COMMAND...]"),
  .summary = N_ ("Run a recorded program again, in the recorded order"),
  .example = "clew replay gauss.trace -- mpirun -n 8 ./gauss",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .takes_command = TRUE,
  .run = run,
};
