/* A launcher's variables reach all that its processes start. Under mpirun that is only a rank's
 * own program. But a Slurm task is often a shell or a script, in which whole jobs are run. */
#include "clew-launch-role.h"

#include "clew-job.h"

#include <unistd.h>

gboolean
clew_is_launcher (const char *program)
{
  static const char *const launchers[] = { "mpirun*", "mpiexec*", "orterun", "prterun", "srun" };
  g_autofree char *name = g_path_get_basename (program);

  for (gsize i = 0; i < G_N_ELEMENTS (launchers); i++)
    if (g_pattern_match_simple (launchers[i], name))
      return TRUE;
  return FALSE;
}

static gboolean
is_slurm_task (void)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/comm", getppid ());
  g_autofree char *parent = NULL;

  return g_file_get_contents (path, &parent, NULL, NULL) && g_str_equal (parent, "slurmstepd\n");
}

/* The shell of `srun --pty` leads the session, and gives each command a process group. */
static gboolean
was_typed_in_step (void)
{
  return g_getenv ("SLURM_PTY_PORT") != NULL && getpgrp () != getsid (0);
}

ClewLaunchRole
clew_launch_role_find (const char *program)
{
  ClewPlacement place = clew_job_placement ();

  if (place.launcher == CLEW_LAUNCHER_NONE || clew_is_launcher (program))
    return CLEW_LAUNCH_ROLE_STARTER;
  if (place.launcher != CLEW_LAUNCHER_SLURM || place.rank > 0)
    return CLEW_LAUNCH_ROLE_RANK;
  /* A task that is alone has nobody to share the recording with. */
  if (place.n_ranks == 1)
    return CLEW_LAUNCH_ROLE_STARTER;
  if (is_slurm_task ())
    return CLEW_LAUNCH_ROLE_RANK;
  return was_typed_in_step () ? CLEW_LAUNCH_ROLE_STARTER : CLEW_LAUNCH_ROLE_UNSURE;
}
