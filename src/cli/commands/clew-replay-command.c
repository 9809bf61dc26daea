#include "clew-commands.h"
#include "clew-flip.h"
#include "clew-launch-role.h"
#include "clew-recording.h"
#include "clew-replay-prompt.h"
#include "clew-script-options.h"
#include "clew-trace-io.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

static char *input;
static char *flipped;
static char *output;
static gboolean force;
static gboolean stops_at_end;
static double timeout;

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

  /* The rest of the input is for the prompt. */
  setvbuf (stdin, NULL, _IONBF, 0);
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
offer_command (const char *path, guint32 n_ranks)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (path);
  g_autofree char *text = manifest != NULL && manifest->command != NULL
                              ? clew_command_to_text ((const char *const *) manifest->command)
                              : NULL;

  if (manifest == NULL)
    clew_cli_say (_ ("the recording does not say how it was made; give the command after \"--\""));
  else if (text == NULL)
    clew_cli_say (
        _ ("only its owner may read the recorded command; give the command after \"--\""));
  else if (manifest->is_one_rank)
    clew_cli_say (_ ("the recording does not say which launcher started its %u ranks of \"%s\"; "
                     "give the whole command after \"--\""),
                  n_ranks, text);
  else if (!is_confirmed (text, manifest->directory))
    clew_cli_say (_ ("nothing was run; to run another command, give it after \"--\""));
  else
    return g_steal_pointer (&manifest);
  return NULL;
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
check_options (const char *path, gboolean has_script)
{
  if (flipped != NULL && has_script)
    return clew_cli_refuse (
        _ ("--flip makes another run, so the breakpoints of this one do not apply"));
  if (flipped != NULL && stops_at_end)
    return clew_cli_refuse (_ ("--flip makes another run, so the end of this one does not apply"));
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

static gboolean
is_input_waiting (void)
{
  int n_bytes = 0;

  return !isatty (STDIN_FILENO) && ioctl (STDIN_FILENO, FIONREAD, &n_bytes) == 0 && n_bytes > 0;
}

/* Returns: the exit status of a flipped replay that has ended with @status. */
static int
check_flip (const ClewFlip *flip, const char *folder, int status)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = clew_trace_open (folder, NULL, &error);

  if (trace == NULL)
    g_prefix_error (&error, _ ("cannot tell whether the flip happened: "));
  else if (clew_flip_check (flip, trace, &error))
    return status;
  clew_cli_say ("%s", error->message);
  return status != 0 ? status : CLEW_STATUS_DEPARTED;
}

/* @command is empty if the user gave none. */
static int
replay (ClewReplayOptions options, ClewScript *script, char **command)
{
  g_autoptr (ClewManifest) manifest =
      command[0] == NULL ? offer_command (options.path, options.n_ranks) : NULL;
  g_autofree char *folder = output != NULL ? g_canonicalize_filename (output, NULL) : NULL;
  gboolean has_run;
  int status;

  options.has_prompt = script != NULL;
  options.launch = (ClewLaunchOptions){
    .command = (const char *const *) (manifest != NULL ? manifest->command : command),
    .directory = manifest != NULL ? manifest->directory : NULL,
    .folder = folder,
    .force = force,
    .timeout = timeout,
    .flags = G_SUBPROCESS_FLAGS_INHERIT_FDS,
    .input = input,
  };
  if (options.launch.command[0] == NULL)
    return CLEW_EXIT_BAD_INPUT;
  if (clew_launch_role_find (options.launch.command[0]) == CLEW_LAUNCH_ROLE_RANK)
    return clew_cli_refuse (
        _ ("replay starts the launcher itself: clew replay TRACE -- mpirun ..."));
  if (script == NULL && input == NULL && is_input_waiting ())
    clew_cli_say (_ ("the program does not get this standard input, unless you add "
                     "--stdin /dev/stdin"));
  if (options.flip != NULL)
    clew_cli_say ("%s", options.flip->text);
  status = clew_replay_run (&options, script, stops_at_end, &has_run);
  return options.flip != NULL && has_run ? check_flip (options.flip, folder, status) : status;
}

/* Standard output is the program's, so verdicts go to standard error. */
static void
summarize (ClewScript *script, const char *source)
{
  const GPtrArray *results = clew_script_get_results (script);
  gboolean has_break = FALSE;

  CLEW_FOREACH_POINTER (const ClewResult, result, results)
    {
      g_autofree char *report =
          clew_result_fails (result, FALSE) ? clew_result_report (result) : NULL;

      has_break |= result->kind == CLEW_RESULT_BREAK;
      if (report != NULL)
        clew_cli_say ("%.*s", (int) strcspn (report, "\n"), report);
    }
  if (!has_break && !stops_at_end)
    clew_cli_warn (
        source,
        _ ("the script has no \"break\", so the replay will not stop unless a rank crashes"));
}

static int
run (char **operands)
{
  g_autofree char *path = clew_trace_locate (operands[0]);
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewScript) script = NULL;
  g_autoptr (ClewFlip) flip = NULL;
  gboolean has_script = clew_cli_has_script (operands[1]);
  guint32 n_ranks;

  if (check_options (path, has_script) != CLEW_EXIT_OK)
    return CLEW_EXIT_BAD_INPUT;
  /* Reading the trace can take as long as the run did, and a plain replay seldom needs it. */
  if (!has_script && !stops_at_end && flipped == NULL
      && (n_ranks = clew_recording_count_if_whole (path)) > 0)
    return replay ((ClewReplayOptions){ path, n_ranks }, NULL, operands + 2);
  if (has_script && !clew_cli_run_script (path, operands[1], &script, &error))
    return clew_cli_fail (error);
  trace = has_script ? clew_trace_ref (clew_script_get_trace (script))
                     : clew_cli_open_trace (path, &error);
  if (trace == NULL || !clew_replay_is_possible (trace, path, &error))
    return clew_cli_fail (error);
  if ((flipped != NULL && (flip = read_flip (trace, &error)) == NULL)
      || (has_script && !clew_replay_check_breaks (script, &error)))
    return clew_cli_refuse ("%s", error->message);
  if (has_script)
    summarize (script, operands[1] != NULL ? operands[1] : "-e");
  else if (stops_at_end)
    script = clew_script_new (trace);
  return replay ((ClewReplayOptions){ path, trace->n_ranks, trace, flip }, script, operands + 2);
}

static const GOptionEntry options[] = {
  CLEW_SCRIPT_OPTION_ENTRIES,
  { "stop-at-end", 0, 0, G_OPTION_ARG_NONE, &stops_at_end,
    N_ ("Stop at a prompt where the run hung or crashed"), NULL },
  { "stdin", 0, 0, G_OPTION_ARG_FILENAME, &input,
    N_ ("Give the program this file as its standard input"), N_ ("FILE") },
  { "flip", 0, 0, G_OPTION_ARG_STRING, &flipped,
    N_ ("Give that racing receive its other message, and let the run go free"), N_ ("RANK:INDEX") },
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("Record the new run into this folder"),
    N_ ("DIR") },
  { "force", 'f', 0, G_OPTION_ARG_NONE, &force, N_ ("Replace a recording that is already there") },
  { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout,
    N_ ("End the job once it has run this long, with exit status 124"), N_ ("SECONDS") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_replay_command = {
  .name = "replay",
  .arguments = N_ ("TRACE [MODEL] [-- COMMAND...]"),
  .summary = N_ ("Run a recorded program again, and stop it at the model's breakpoints"),
  .example = "clew replay gauss.trace gauss.clew -- mpirun -n 8 ./gauss",
  .options = options,
  .min_operands = 1,
  .max_operands = 2,
  .takes_command = TRUE,
  .run = run,
};
