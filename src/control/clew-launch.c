#include "clew-launch.h"

#include "clew-deaths.h"
#include "clew-debug-info.h"
#include "clew-format.h"
#include "clew-job.h"
#include "clew-process-tree.h"
#include "clew-recording.h"
#include "clew-signal-queue.h"
#include "clew-sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define FORK_AGENT "OMPI_MCA_orte_fork_agent"

/* Less than this and the recorder could not even start a file. */
#define MIN_FILE_SIZE CLEW_BLOCK_SIZE

/* A launcher that has killed its ranks may exit before they are gone. */
#define DYING_TIME (2 * G_TIME_SPAN_SECOND)

struct _ClewLaunch
{
  GSubprocess *process;
  GStrv command;
  char *directory;
  char *folder;
  char *job;
  int rank; /* or -1 when this process started the launcher */
  guint64 run;
  gint64 start;
  double timeout;
  gboolean is_recording;
  char *warning;
  int signals; /* the descriptor of the signal queue, or -1 */
  ClewEndedBy ended_by;
  ClewDeaths *deaths; /* only while recording */
};

void
clew_launch_free (ClewLaunch *launch)
{
  g_clear_object (&launch->process);
  g_clear_pointer (&launch->deaths, clew_deaths_free);
  g_strfreev (launch->command);
  g_free (launch->directory);
  g_free (launch->folder);
  g_free (launch->job);
  g_free (launch->warning);
  g_free (launch);
}

/* An interactive job step looks like a rank too, but nobody makes a rank run a launcher. */
static int
find_rank (const char *program)
{
  static const char *const launchers[] = { "mpirun*", "mpiexec*", "orterun", "prterun", "srun" };
  g_autofree char *name = g_path_get_basename (program);

  for (gsize i = 0; i < G_N_ELEMENTS (launchers); i++)
    if (g_pattern_match_simple (launchers[i], name))
      return -1;
  return clew_job_rank ();
}

gboolean
clew_launch_is_rank (const char *program)
{
  return find_rank (program) >= 0;
}

/* Whether this process is the one that speaks, and looks after the whole folder. */
static gboolean
is_first (const ClewLaunch *launch)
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

static void
remove_file (const ClewLaunch *launch, const char *name)
{
  g_autofree char *path = g_build_filename (launch->folder, name, NULL);

  g_unlink (path);
}

/* When the launcher starts `clew record`, all ranks meet one folder, so a file of this very run is
 * a sibling's. Old files are unlinked, never truncated: a process may still have one mapped. */
static gboolean
clear_folder (const ClewLaunch *launch, const ClewLaunchOptions *options, GError **error)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (launch->folder);

  for (guint i = 0; i < ranks->len; i++)
    {
      g_autofree char *path = clew_recording_rank_path (launch->folder, CLEW_INDEX (ranks, i));

      if (launch->run != 0
          && clew_recording_rank_run (launch->folder, CLEW_INDEX (ranks, i)) == launch->run)
        continue;
      if (!options->force)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                       _ ("%s already holds a recording; --force replaces it"), options->folder);
          return FALSE;
        }
      g_unlink (path);
    }
  if (is_first (launch))
    {
      remove_file (launch, CLEW_LINES_FILE);
      remove_file (launch, CLEW_NOTICE_FILE);
      remove_file (launch, CLEW_WARNING_FILE);
    }
  return TRUE;
}

static gboolean
prepare_folder (const ClewLaunch *launch, GError **error)
{
  ClewManifest manifest = { launch->command, launch->directory, launch->rank >= 0 };
  struct rlimit limit;
  int cause = 0;

  if (g_mkdir_with_parents (launch->folder, 0777) != 0 || g_access (launch->folder, W_OK) != 0)
    cause = errno;
  else if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < MIN_FILE_SIZE)
    cause = EFBIG;
  if (cause == 0)
    return !is_first (launch) || clew_manifest_save (&manifest, launch->folder, error);
  return clew_fail_with_errno (cause, error);
}

static void
set_number (GSubprocessLauncher *launcher, const char *name, guint64 number)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, number);

  g_subprocess_launcher_setenv (launcher, name, text, TRUE);
}

static void
set_environment (GSubprocessLauncher *launcher, const ClewLaunch *launch,
                 const ClewLaunchOptions *options, const char *preloader)
{
  g_autofree char *agent = g_strjoin (" ", preloader, g_getenv (FORK_AGENT), NULL);

  g_subprocess_launcher_setenv (launcher, CLEW_SETTING_FOLDER, launch->folder, TRUE);
  set_number (launcher, CLEW_SETTING_RUN, launch->run);
  set_number (launcher, CLEW_SETTING_FORCE, options->force);
  set_number (launcher, CLEW_SETTING_STACK, options->stack);
  set_number (launcher, CLEW_SETTING_MAX_SIZE, options->max_size);
  set_number (launcher, CLEW_SETTING_QUEUES, options->queues);
  set_number (launcher, CLEW_SETTING_HOLD, options->hold);
  g_subprocess_launcher_setenv (launcher, CLEW_SETTING_JOB, launch->job, TRUE);
  if (g_getenv (CLEW_RUNTIME_VARIABLE) != NULL)
    g_subprocess_launcher_setenv (launcher, CLEW_SETTING_RUNTIME, g_getenv (CLEW_RUNTIME_VARIABLE),
                                  TRUE);
  if (options->plans != NULL)
    g_subprocess_launcher_setenv (launcher, CLEW_SETTING_PLANS, options->plans, TRUE);
  /* Open MPI does not hand LD_PRELOAD on to other hosts. It splits this setting at spaces. */
  if (launch->rank < 0 && strchr (preloader, ' ') == NULL)
    g_subprocess_launcher_setenv (launcher, FORK_AGENT, agent, TRUE);
}

typedef struct
{
  int orphan_signal;
  gboolean is_sheltered;
} ChildSetup;

static void
set_up_child (gpointer data)
{
  const ChildSetup *setup = data;

  prctl (PR_SET_PDEATHSIG, setup->orphan_signal);
  if (setup->is_sheltered)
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
  ChildSetup setup = { launch->rank < 0 ? SIGTERM : SIGKILL, options->is_sheltered };

  if (launch->is_recording || options->plans != NULL || options->folder == NULL)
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
  guint64 mark = clew_checksum (launch->run, place, strlen (place));

  stem[strspn (stem, CLEW_JOB_NAME_CHARACTERS)] = '\0';
  return g_strdup_printf ("%.32s-%06x", g_ascii_isalnum (stem[0]) ? stem : "job",
                          (guint) clew_hash (mark, 24));
}

static ClewLaunch *
launch_new (const ClewLaunchOptions *options)
{
  ClewLaunch *launch = g_new0 (ClewLaunch, 1);

  launch->command = g_strdupv ((char **) options->command);
  launch->directory =
      g_canonicalize_filename (options->directory != NULL ? options->directory : ".", NULL);
  launch->folder = options->folder == NULL ? g_strdup ("")
                   : g_path_is_absolute (options->folder)
                       ? g_strdup (options->folder)
                       : g_build_filename (launch->directory, options->folder, NULL);
  launch->rank = find_rank (options->command[0]);
  launch->run = launch->rank >= 0 ? clew_job_identity ()
                                  : (guint64) g_random_int () << 32 | g_random_int () | 1;
  launch->job = options->job != NULL ? g_strdup (options->job) : make_up_name (launch);
  launch->start = g_get_monotonic_time ();
  launch->timeout = options->timeout;
  launch->signals = -1;
  return launch;
}

ClewLaunch *
clew_launch_start (const ClewLaunchOptions *options, GError **error)
{
  g_autoptr (ClewLaunch) launch = launch_new (options);
  g_autofree char *program = find_program (launch, options->command[0]);
  g_autofree char *preloader = NULL;
  g_autoptr (GError) obstacle = NULL;

  if (program == NULL)
    {
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                   _ ("cannot run %s: there is no such program, or it is not executable"),
                   options->command[0]);
      return NULL;
    }
  preloader = find_preloader (error);
  if (preloader == NULL || (options->folder != NULL && !clear_folder (launch, options, error)))
    return NULL;
  launch->is_recording = options->folder != NULL && prepare_folder (launch, &obstacle);
  if (obstacle != NULL && is_first (launch))
    launch->warning = g_strdup_printf (_ ("cannot write to %s, so the program runs unrecorded: %s"),
                                       options->folder, obstacle->message);
  if (launch->is_recording)
    launch->deaths = clew_deaths_new (launch->folder, launch->rank);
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

/* Returns: (transfer full) */
static char *
guess_why_empty (const ClewLaunch *launch)
{
  for (char **word = launch->command; *word != NULL; word++)
    {
      g_autofree char *program = find_program (launch, *word);

      if (program != NULL && clew_program_is_static (program))
        return g_strdup_printf (
            _ ("%s is linked statically, so the recorder cannot be loaded into it"), *word);
    }
  return g_strdup (_ ("the program never called MPI_Init, or never came back from it (or its ranks "
                      "ran on hosts that do not share this folder)"));
}

/* Returns: (transfer full) (nullable): the explanation, unless a rank has given one. */
static char *
explain_emptiness (const ClewLaunch *launch)
{
  g_autofree char *notice = g_build_filename (launch->folder, CLEW_NOTICE_FILE, NULL);
  g_autofree char *cause = NULL;

  if (g_file_test (notice, G_FILE_TEST_EXISTS))
    return NULL;
  cause = guess_why_empty (launch);
  g_file_set_contents (notice, cause, -1, NULL);
  return g_strdup_printf (_ ("the recording is empty: %s"), cause);
}

static void
seal_rank (const ClewLaunch *launch, guint32 rank, gint64 deadline)
{
  while (!clew_recording_seal_rank (launch->folder, rank) && g_get_monotonic_time () < deadline)
    g_usleep (DYING_TIME / 100);
}

static int
get_status (const ClewLaunch *launch)
{
  if (g_subprocess_get_if_exited (launch->process))
    return g_subprocess_get_exit_status (launch->process);
  return 128 + g_subprocess_get_term_sig (launch->process);
}

static void
note_ending (const ClewLaunch *launch)
{
  ClewManifest manifest = { launch->command, launch->directory, launch->rank >= 0 };

  /* Nothing else tells a replay how long the ranks went on after their last calls. */
  manifest.seconds = (double) (g_get_monotonic_time () - launch->start) / G_USEC_PER_SEC;
  manifest.ended_by = launch->ended_by;
  manifest.has_status = launch->rank < 0;
  manifest.status = get_status (launch);
  if (manifest.has_status && g_subprocess_get_if_signaled (launch->process))
    manifest.launcher_signal = g_subprocess_get_term_sig (launch->process);
  clew_manifest_save (&manifest, launch->folder, NULL);
}

/* Returns: (transfer full) (nullable): a message for the user. */
static char *
finish_recording (const ClewLaunch *launch)
{
  gint64 deadline = g_get_monotonic_time () + DYING_TIME;
  g_autoptr (GArray) ranks = NULL;

  clew_deaths_conclude (launch->deaths, launch->process);
  if (launch->rank >= 0)
    seal_rank (launch, launch->rank, deadline);
  if (!is_first (launch))
    return NULL;
  note_ending (launch);
  ranks = clew_recording_list_ranks (launch->folder);
  for (guint i = 0; i < ranks->len && launch->rank < 0; i++)
    seal_rank (launch, CLEW_INDEX (ranks, i), deadline);
  clew_recording_keep_lines (launch->folder);
  return ranks->len == 0 ? explain_emptiness (launch) : NULL;
}

void
clew_launch_pass_signals_on (ClewLaunch *launch)
{
  launch->signals = clew_signal_queue_start ();
}

/* What the terminal sends has reached the job already, and mpirun takes a second SIGINT badly. */
static void
pass_on (const ClewLaunch *launch, const ClewSignal *received)
{
  if (!received->is_from_terminal)
    g_subprocess_send_signal (launch->process, received->number);
}

/* Every way in which Clew ends a job comes through here. A signal that Clew has @received
 * (nullable) is only passed on: the program may catch it, and take its time. */
static void
end_job (ClewLaunch *launch, ClewEndedBy cause, const ClewSignal *received)
{
  if (launch->deaths != NULL)
    clew_deaths_prepare_end (launch->deaths);
  if (launch->ended_by == CLEW_ENDED_BY_ITSELF || launch->ended_by == CLEW_ENDED_BY_SIGNAL)
    launch->ended_by = cause;
  if (received != NULL)
    pass_on (launch, received);
  else
    clew_process_tree_end (launch->process);
}

void
clew_launch_end (ClewLaunch *launch, ClewEndedBy cause)
{
  end_job (launch, cause, NULL);
}

static void
take_signals (ClewLaunch *launch)
{
  ClewSignal received;

  while (launch->signals >= 0 && clew_signal_queue_pop (&received))
    if (received.number == SIGUSR1 || received.number == SIGUSR2)
      pass_on (launch, &received);
    else
      end_job (launch, CLEW_ENDED_BY_SIGNAL, &received);
}

static gboolean
is_running (const ClewLaunch *launch)
{
  return g_subprocess_get_identifier (launch->process) != NULL;
}

static void
wait_for_job (ClewLaunch *launch, GCancellable *cancellable)
{
  g_autoptr (GTimer) timer = g_timer_new ();

  while (is_running (launch))
    {
      double left = launch->timeout > 0 ? launch->timeout - g_timer_elapsed (timer, NULL) : 0;

      if (g_cancellable_is_cancelled (cancellable))
        clew_launch_end (launch, CLEW_ENDED_BY_USER);
      else if (launch->timeout > 0 && left <= 0)
        clew_launch_end (launch, CLEW_ENDED_BY_TIMEOUT);
      else
        clew_process_wait_or_poll (launch->process, left, launch->signals, cancellable);
      take_signals (launch);
    }
}

ClewOutcome
clew_launch_wait (ClewLaunch *launch, GCancellable *cancellable)
{
  ClewOutcome outcome = { 0 };

  wait_for_job (launch, cancellable);
  outcome.status = get_status (launch);
  if (launch->rank < 0)
    clew_sockets_sweep (launch->job);
  if (launch->is_recording)
    outcome.message = finish_recording (launch);
  if (launch->ended_by != CLEW_ENDED_BY_TIMEOUT)
    return outcome;
  outcome.status = CLEW_STATUS_TIMEOUT;
  if (outcome.message == NULL && is_first (launch))
    outcome.message =
        g_strdup_printf (_ ("the job was ended at its timeout of %g s"), launch->timeout);
  return outcome;
}
