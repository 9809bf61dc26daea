/* Whether this process is one of a launcher's ranks, or is to start the launcher. */
#pragma once

#include "clew-base.h"

typedef enum
{
  CLEW_ROLE_STARTER,
  CLEW_ROLE_RANK,
  /* A script that is the first of several Slurm tasks has started this process. The command may be
   * that task's program, or may hide a launcher. Only its job will tell. */
  CLEW_ROLE_UNSURE,
} ClewRole;

/* @program is the first word of the command that this process is to run. */
ClewRole clew_role_find (const char *program);

gboolean clew_is_launcher (const char *program);
