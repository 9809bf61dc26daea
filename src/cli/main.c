#include "clew-code-owner.h"
#include "clew-commands.h"
#include "clew-memory.h"

#include <errno.h>
#include <locale.h>

static const ClewCommand *const commands[] = {
  &clew_record_command, &clew_replay_command,  &clew_info_command,  &clew_events_command,
  &clew_match_command,  &clew_render_command,  &clew_view_command,  &clew_infer_command,
  &clew_diff_command,   &clew_loops_command,   &clew_check_command, &clew_waits_command,
  &clew_matrix_command, &clew_convert_command, &clew_ps_command,    &clew_stacks_command,
  &clew_top_command,    &clew_attach_command,  &clew_relay_command, NULL,
};

static void
print_usage (FILE *stream)
{
  fputs (_ ("Usage: clew COMMAND [ARGUMENT...]\n\n"
            "An event-based debugger and trace visualizer for MPI programs.\n\n"),
         stream);
  for (const ClewCommand *const *command = commands; *command != NULL; command++)
    fprintf (stream, "  %-9s%s\n", (*command)->name, _ ((*command)->summary));
  fputs (_ ("\n\"clew COMMAND --help\" gives a command's options and an example.\n"), stream);
}

/* Ends @argv at its first "--". Returns: (transfer none): the words that followed. */
static char **
split_off_command (char **argv)
{
  while (*argv != NULL && !g_str_equal (*argv, "--"))
    argv++;
  if (*argv != NULL)
    *argv++ = NULL;
  return argv;
}

/* GLib leaves the "--" in place when a word after it looks like an option. Once a command line has
 * begun, a "--" is its own. */
static void
drop_separator (const ClewCommand *command, char **operands)
{
  while (command->max_operands >= 0 && *operands != NULL && !g_str_equal (*operands, "--"))
    operands++;
  if (*operands == NULL || !g_str_equal (*operands, "--"))
    return;
  g_free (*operands);
  memmove (operands, operands + 1, (g_strv_length (operands + 1) + 1) * sizeof *operands);
}

static int
run_with (const ClewCommand *command, char **operands, char **words)
{
  g_autofree char **all = g_new0 (char *, command->max_operands + g_strv_length (words) + 1);

  memcpy (all, operands, g_strv_length (operands) * sizeof *all);
  memcpy (all + command->max_operands, words, g_strv_length (words) * sizeof *all);
  return command->run (all);
}

static gboolean
prints_json (const ClewCommand *command)
{
  for (const GOptionEntry *option = command->options; option && option->long_name; option++)
    if (g_str_equal (option->long_name, "json"))
      return *(const gboolean *) option->arg_data;
  return FALSE;
}

static int
run_command (const ClewCommand *command, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ (command->arguments));
  g_autofree char *program = g_strconcat ("clew ", command->name, NULL);
  g_autofree char *example = g_strdup_printf (_ ("Example:\n  %s\n"), command->example);
  char **words = command->takes_command ? split_off_command (argv) : NULL;
  g_auto (GStrv) arguments = g_strdupv (argv);
  g_autoptr (GError) error = NULL;
  char **operands;
  int n_operands;

  g_set_prgname (program);
  g_option_context_set_summary (context, _ (command->summary));
  g_option_context_set_description (context, example);
  g_option_context_set_strict_posix (context, command->max_operands < 0);
  if (command->options != NULL)
    g_option_context_add_main_entries (context, command->options, GETTEXT_PACKAGE);
  if (!command->shows_no_source)
    g_option_context_add_main_entries (context, clew_library_options, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &arguments, &error))
    return clew_cli_refuse (_ ("%s; see \"%s --help\""), error->message, program);

  operands = arguments + 1;
  drop_separator (command, operands);
  n_operands = g_strv_length (operands);
  if (n_operands < command->min_operands
      || (command->max_operands >= 0 && n_operands > command->max_operands))
    return clew_cli_refuse (_ ("usage: %s %s"), program, _ (command->arguments));
  /* Reports and notes are part of the JSON, which is the same in every locale. */
  if (prints_json (command))
    setlocale (LC_MESSAGES, "C");
  return words != NULL ? run_with (command, operands, words) : command->run (operands);
}

static int
dispatch (char **argv)
{
  if (argv[0] == NULL)
    {
      print_usage (stderr);
      return CLEW_EXIT_BAD_INPUT;
    }
  if (g_str_equal (argv[0], "help") && argv[1] != NULL)
    return dispatch ((char *[]){ argv[1], (char[]){ "--help" }, NULL });
  if (g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[0]))
    {
      print_usage (stdout);
      return CLEW_EXIT_OK;
    }
  if (g_str_equal (argv[0], "--version"))
    {
      puts ("clew " CLEW_VERSION);
      return CLEW_EXIT_OK;
    }
  for (const ClewCommand *const *command = commands; *command != NULL; command++)
    if (g_str_equal (argv[0], (*command)->name))
      return run_command (*command, argv);
  return clew_cli_refuse (_ ("there is no command \"%s\"; see \"clew --help\""), argv[0]);
}

int
main (int argc, char **argv)
{
  int status;

  clew_init_memory (512 << 10);
  clew_init_locale ();
  status = dispatch (argv + 1);
  if (fflush (stdout) != 0 || ferror (stdout))
    return clew_cli_refuse (_ ("cannot write the output: %s"), g_strerror (errno));
  return status;
}
