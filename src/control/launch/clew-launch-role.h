/* Whether this process is one of a launcher's ranks, or is to start the launcher. */
#pragma once

#include "clew-base.h"

typedef enum
{
  CLEW_LAUNCH_ROLE_STARTER,
  CLEW_LAUNCH_ROLE_RANK,
  /* A script that is the first of several Slurm tasks has started this process. The command may be
   * that task's program, or may hide a launcher. Only its job will tell. */
  CLEW_LAUNCH_ROLE_UNSURE,
} ClewLaunchRole;

/* @program is the first word of the command that this process is to run. */
ClewLaunchRole clew_launch_role_find (const char *program);

gboolean clew_is_launcher (const char *program);
