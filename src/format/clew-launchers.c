#include "clew-launchers.h"

#include <string.h>

/* Innermost first: an mpirun may itself run under Slurm. */
static const ClewLauncher launchers[] = {
  { CLEW_LAUNCHER_OPEN_MPI, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
    "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
    .identity = { "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports" } },
  /* With -pmi-port. A PMI_RANK beside it is what srun gave Hydra's proxy. */
  { CLEW_LAUNCHER_HYDRA, "MPI_LOCALRANKID", "PMI_ID", NULL, "MPI_LOCALRANKID", "MPI_LOCALNRANKS" },
  { CLEW_LAUNCHER_HYDRA, "MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID",
    "MPI_LOCALNRANKS" },
  { CLEW_LAUNCHER_SLURM, "SLURM_PMIX_MAPPING_SERV", "PMIX_RANK", "SLURM_STEP_NUM_TASKS",
    "SLURM_LOCALID", .identity = { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
  { CLEW_LAUNCHER_OTHER, "PMIX_RANK", "PMIX_RANK", .identity = { "PMIX_NAMESPACE" } },
  { CLEW_LAUNCHER_SLURM, "SLURM_STEP_ID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
    .identity = { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
  { CLEW_LAUNCHER_OTHER, "PMI_RANK", "PMI_RANK", "PMI_SIZE" },
};

static bool
is_set (char *const *environment, const char *name)
{
  size_t length = strlen (name);

  for (; environment != NULL && *environment != NULL; environment++)
    if (strncmp (*environment, name, length) == 0 && (*environment)[length] == '=')
      return true;
  return false;
}

const ClewLauncher *
clew_launcher_find (char *const *environment)
{
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
    if (is_set (environment, launchers[i].sign) && is_set (environment, launchers[i].rank))
      return &launchers[i];
  return NULL;
}
