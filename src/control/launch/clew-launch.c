/* Starts a job under the recorder. */
#include "clew-debug-info.h"
#include "clew-format.h"
#include "clew-job.h"
#include "clew-launch-private.h"
#include "clew-sockets.h"
#include "clew-watchdog.h"

#include <fcntl.h>
#include <sys/prctl.h>

/* Open MPI does not hand LD_PRELOAD on to other hosts, but starts each rank through the program
 * that one of these names: the first up to version 4, and the second from 5 on. */
static const char *const agent_settings[] = { "OMPI_MCA_orte_fork_agent",
                                              "PRTE_MCA_odls_base_exec_agent" };

void
clew_launch_free (ClewLaunch *launch)
{
  g_clear_pointer (&launch->source_keeper, clew_source_keeper_stop);
  g_clear_object (&launch->process);
  g_clear_pointer (&launch->deaths, clew_death_order_free);
  g_clear_pointer (&launch->missing, clew_missing_ranks_free);
  g_strfreev (launch->command);
  g_free (launch->directory);
  g_free (launch->folder);
  g_clear_pointer (&launch->output, clew_output_folder_close);
  g_free (launch->job);
  g_free (launch->warning);
  g_array_unref (launch->earlier_jobs);
  g_clear_pointer (&launch->signalled, g_array_unref);
  g_array_unref (launch->jobs);
  g_array_unref (launch->failed_jobs);
  g_free (launch);
}

static gboolean
may_start_launcher (const ClewLaunch *launch)
{
  return launch->rank < 0 || launch->may_be_starter;
}

gboolean
clew_launch_is_first (const ClewLaunch *launch)
{
  return launch->rank <= 0;
}

/* Returns: (transfer full) (nullable): the file that running @word would run. */
static char *
find_program (const ClewLaunch *launch, const char *word)
{
  g_autofree char *path = g_canonicalize_filename (word, launch->directory);

  return g_find_program_in_path (strchr (word, '/') != NULL ? path : word);
}

const char *
clew_launch_find_static_program (const ClewLaunch *launch)
{
  for (char **word = launch->command; *word != NULL; word++)
    {
      g_autofree char *program = find_program (launch, *word);

      if (program != NULL && clew_program_is_static (program))
        return *word;
    }
  return NULL;
}

/* Returns: (transfer full): the program that preloads the recorder, installed or just built. */
static char *
find_preloader (GError **error)
{
  g_autofree char *folder = clew_find_folder (CLEW_FOLDER_RECORDER);
  g_autofree char *path = g_build_filename (folder, "clew-preload", NULL);

  if (g_file_test (path, G_FILE_TEST_IS_EXECUTABLE))
    return g_steal_pointer (&path);
  g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                       _ ("this Clew has no recorder: it was built without MPI"));
  return NULL;
}

/* Returns: FALSE if the job must not start. Any other obstacle only leaves it unrecorded. */
static gboolean
open_output (ClewLaunch *launch, const ClewLaunchOptions *options, GError **error)
{
  ClewManifest manifest = { launch->command, launch->directory, launch->rank >= 0,
                            launch->real_start };
  g_autoptr (GError) obstacle = NULL;
  ClewOutputFolder *output =
      clew_output_folder_open (launch->folder, launch->rank >= 0, options->force, &obstacle);

  if (obstacle != NULL && obstacle->domain == CLEW_ERROR && obstacle->code == CLEW_ERROR_USAGE)
    {
      g_propagate_prefixed_error (error, g_steal_pointer (&obstacle), "%s: ", options->folder);
      return FALSE;
    }
  if (output != NULL && clew_launch_is_first (launch)
      && !clew_output_folder_prepare (output, &manifest, &obstacle))
    g_clear_pointer (&output, clew_output_folder_close);
  launch->output = output;
  launch->run = output != NULL ? clew_output_folder_get_run (output) : 0;
  if (obstacle != NULL && clew_launch_is_first (launch))
    launch->warning = g_strdup_printf (_ ("cannot write to %s, so the program runs unrecorded: %s"),
                                       options->folder, obstacle->message);
  return TRUE;
}

static void
set_number (GSubprocessLauncher *launcher, const char *name, guint64 number)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, number);

  g_subprocess_launcher_setenv (launcher, name, text, TRUE);
}

/* Open MPI splits the setting at spaces. */
static gboolean
can_be_agent (const char *preloader)
{
  return strchr (preloader, ' ') == NULL;
}

/* The user's own agent runs after it. */
static void
set_agent (GSubprocessLauncher *launcher, const char *preloader)
{
  for (gsize i = 0; i < G_N_ELEMENTS (agent_settings); i++)
    {
      g_autofree char *agent = g_strjoin (" ", preloader, g_getenv (agent_settings[i]), NULL);

      g_subprocess_launcher_setenv (launcher, agent_settings[i], agent, TRUE);
    }
}

static void
set_environment (GSubprocessLauncher *launcher, const ClewLaunch *launch,
                 const ClewLaunchOptions *options, const char *preloader)
{
  g_subprocess_launcher_setenv (launcher, CLEW_SETTING_FOLDER, launch->folder, TRUE);
  set_number (launcher, CLEW_SETTING_RUN, launch->run);
  set_number (launcher, CLEW_SETTING_FORCE, options->force);
  set_number (launcher, CLEW_SETTING_OLD_RUN,
              launch->output != NULL ? clew_output_folder_get_old_run (launch->output) : 0);
  set_number (launcher, CLEW_SETTING_FRAMES, options->max_frames);
  set_number (launcher, CLEW_SETTING_MAX_SIZE, options->max_size);
  set_number (launcher, CLEW_SETTING_QUEUES, options->queues);
  set_number (launcher, CLEW_SETTING_HOLD, options->hold);
  set_number (launcher, CLEW_SETTING_HEARTBEAT,
              options->watchdog > 0 ? clew_watchdog_get_period (options->watchdog) : 0);
  g_subprocess_launcher_setenv (launcher, CLEW_SETTING_JOB, launch->job, TRUE);
  /* Jobs that run at once need names of their own, but a name that the user knows must hold. */
  set_number (launcher, CLEW_SETTING_NUMBER_JOBS, options->job == NULL && !options->hold);
  if (g_getenv (CLEW_RUNTIME_VARIABLE) != NULL)
    g_subprocess_launcher_setenv (launcher, CLEW_SETTING_RUNTIME, g_getenv (CLEW_RUNTIME_VARIABLE),
                                  TRUE);
  if (options->plans != NULL)
    g_subprocess_launcher_setenv (launcher, CLEW_SETTING_PLANS, options->plans, TRUE);
  if (may_start_launcher (launch) && can_be_agent (preloader))
    set_agent (launcher, preloader);
}

typedef struct
{
  int orphan_signal;
  gboolean is_detached;
} ChildSetup;

static void
set_up_child (gpointer data)
{
  const ChildSetup *setup = data;

  prctl (PR_SET_PDEATHSIG, setup->orphan_signal);
  if (setup->is_detached)
    setpgid (0, 0);
}

static GSubprocess *
spawn (const ClewLaunch *launch, const ClewLaunchOptions *options, const char *preloader,
       GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (options->flags);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) command = NULL;
  /* A launcher needs the chance to end its ranks. */
  ChildSetup setup = { may_start_launcher (launch) ? SIGTERM : SIGKILL, options->is_detached };

  if (launch->output != NULL || options->plans != NULL || options->folder == NULL)
    {
      set_environment (launcher, launch, options, preloader);
      g_strv_builder_add (words, preloader);
    }
  g_strv_builder_addv (words, (const char **) launch->command);
  command = g_strv_builder_end (words);
  if (options->directory != NULL)
    g_subprocess_launcher_set_cwd (launcher, launch->directory);
  if (options->input != NULL)
    g_subprocess_launcher_set_stdin_file_path (launcher, options->input);
  if (options->output != 0)
    {
      g_subprocess_launcher_take_stdout_fd (launcher, fcntl (options->output, F_DUPFD_CLOEXEC, 0));
      g_subprocess_launcher_take_stderr_fd (launcher, fcntl (options->output, F_DUPFD_CLOEXEC, 0));
    }
  g_subprocess_launcher_set_child_setup (launcher, set_up_child, &setup, NULL);
  return g_subprocess_launcher_spawnv (launcher, (const char *const *) command, error);
}

/* Under a launcher every rank must think of the same. Returns: (transfer full): "gauss-3fa2c1" */
static char *
make_up_name (const ClewLaunch *launch)
{
  g_autofree char *stem = g_path_get_basename (launch->folder);
  const char *place = *launch->folder != '\0' ? launch->folder : launch->directory;
  guint64 seed = launch->rank >= 0 ? clew_job_identity () : g_random_int ();
  guint64 mark = clew_checksum (seed, place, strlen (place));

  stem[strspn (stem, CLEW_JOB_NAME_CHARACTERS)] = '\0';
  return g_strdup_printf ("%.32s-%06x", g_ascii_isalnum (stem[0]) ? stem : "job",
                          (guint) clew_hash (mark, 24));
}

static ClewLaunch *
launch_new (const ClewLaunchOptions *options)
{
  ClewLaunch *launch = g_new0 (ClewLaunch, 1);
  ClewLaunchRole role = options->plans != NULL ? CLEW_LAUNCH_ROLE_STARTER
                                               : clew_launch_role_find (options->command[0]);

  launch->command = g_strdupv ((char **) options->command);
  launch->directory =
      g_canonicalize_filename (options->directory != NULL ? options->directory : ".", NULL);
  launch->folder = options->folder == NULL ? g_strdup ("")
                   : g_path_is_absolute (options->folder)
                       ? g_strdup (options->folder)
                       : g_build_filename (launch->directory, options->folder, NULL);
  launch->rank = role != CLEW_LAUNCH_ROLE_STARTER ? clew_job_rank () : -1;
  launch->may_be_starter = role == CLEW_LAUNCH_ROLE_UNSURE;
  launch->job = options->job != NULL ? g_strdup (options->job) : make_up_name (launch);
  launch->start = g_get_monotonic_time ();
  launch->real_start = g_get_real_time ();
  launch->copies_sources = options->copies_sources;
  launch->timeout = options->timeout;
  launch->watchdog = options->watchdog;
  launch->warn = options->warn;
  launch->signals = -1;
  launch->earlier_jobs = clew_indices_new ();
  launch->jobs = clew_indices_new ();
  launch->failed_jobs = g_array_new (FALSE, FALSE, sizeof (ClewFailedJob));
  return launch;
}

/* Returns: (transfer full): why ranks might run without the recorder. */
static char *
guess_why_unrecorded (const ClewLaunch *launch, const char *preloader)
{
  const char *program = clew_launch_find_static_program (launch);

  if (program != NULL)
    return g_strdup_printf (_ ("%s is linked statically, so the recorder cannot be loaded into it"),
                            program);
  if (!may_start_launcher (launch))
    return g_strdup (_ ("the launcher must start every rank through \"clew record\", with the same "
                        "folder"));
  if (!can_be_agent (preloader))
    return g_strdup (_ ("Open MPI cannot load the recorder on other hosts from a path with a "
                        "space; let the launcher start Clew: mpirun clew record ..."));
  return g_strdup (_ ("the launcher, a script or a container may have dropped LD_PRELOAD or the "
                      "OMPI_CLEW_ variables; try: mpirun clew record ..."));
}

static void
watch_for_missing_ranks (ClewLaunch *launch, const char *preloader)
{
  ClewPlacement place = clew_job_placement ();
  g_autofree char *cause = NULL;

  if (launch->output == NULL || launch->warn == NULL)
    return;
  launch->speaks_for_all = clew_launch_is_first (launch);
  if (launch->rank == 0)
    clew_output_folder_set_flag (launch->output, FLAG_SPOKEN_FOR);
  /* Only the host of the first ranks speaks, lest each one that has a folder of its own does. */
  if (launch->rank > 0 && place.local_rank != (unsigned) place.rank)
    return;
  cause = guess_why_unrecorded (launch, preloader);
  launch->missing = clew_missing_ranks_new (
      &(ClewMissingRanksOptions){ launch->folder, launch->run, cause, launch->warn });
}

ClewLaunch *
clew_launch_start (const ClewLaunchOptions *options, GError **error)
{
  g_autoptr (ClewLaunch) launch = launch_new (options);
  g_autofree char *program = find_program (launch, options->command[0]);
  g_autofree char *preloader = NULL;

  if (program == NULL)
    {
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                   _ ("cannot run %s: there is no such program, or it is not executable"),
                   options->command[0]);
      return NULL;
    }
  preloader = find_preloader (error);
  if (preloader == NULL || (options->folder != NULL && !open_output (launch, options, error)))
    return NULL;
  if (launch->output != NULL)
    launch->deaths = clew_death_order_new (launch->folder, launch->run, launch->rank);
  if (launch->output != NULL && launch->copies_sources && clew_launch_is_first (launch))
    launch->source_keeper = clew_source_keeper_start (launch->folder, launch->run);
  watch_for_missing_ranks (launch, preloader);
  launch->process = spawn (launch, options, preloader, error);
  return launch->process != NULL ? g_steal_pointer (&launch) : NULL;
}

GSubprocess *
clew_launch_get_process (ClewLaunch *launch)
{
  return launch->process;
}

const char *
clew_launch_get_job (ClewLaunch *launch)
{
  return launch->job;
}

const char *
clew_launch_get_warning (ClewLaunch *launch)
{
  return launch->warning;
}

guint64
clew_launch_get_run (const ClewLaunch *launch)
{
  return launch->run;
}
