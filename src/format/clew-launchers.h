/* The variables in which MPI launchers tell a process of its rank and its job. */
#pragma once

#include "clew-job.h"

/* The names of the variables that a launcher sets. Those that it lacks are NULL. */
typedef struct
{
  ClewLauncherKind kind;
  const char *sign; /* set only in this launcher's ranks */
  const char *rank;
  const char *n_ranks;
  const char *local_rank;
  const char *n_local_ranks;
  const char *identity[2];
} ClewLauncher;

/* Returns: (nullable): the launcher that gave a rank to the process with @environment (nullable).
 */
const ClewLauncher *clew_launcher_find (char *const *environment);
