#include "clew-job.h"

#include "clew-format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  const char *sign; /* set only in this launcher's ranks */
  const char *rank;
  const char *identity[2];
} Launcher;

/* Innermost first: an mpirun may itself run under Slurm. */
static const Launcher launchers[] = {
  { "OMPI_COMM_WORLD_RANK",
    "OMPI_COMM_WORLD_RANK",
    { "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports" } },
  { "MPI_LOCALRANKID", "PMI_RANK" },
  { "PMIX_RANK", "PMIX_RANK", { "PMIX_NAMESPACE" } },
  { "SLURM_STEP_ID", "SLURM_PROCID", { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
  { "PMI_RANK", "PMI_RANK" },
};

static const Launcher *
find_launcher (void)
{
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
    if (getenv (launchers[i].sign) != NULL && getenv (launchers[i].rank) != NULL)
      return &launchers[i];
  return NULL;
}

uint64_t
clew_job_setting (const char *name)
{
  const char *value = getenv (name);

  return value != NULL ? strtoull (value, NULL, 10) : 0;
}

int
clew_job_rank (void)
{
  const Launcher *launcher = find_launcher ();

  return launcher != NULL ? (int) clew_job_setting (launcher->rank) : -1;
}

uint64_t
clew_job_identity (void)
{
  const Launcher *launcher = find_launcher ();
  uint64_t identity = 0;

  for (size_t i = 0; launcher != NULL && i < 2 && launcher->identity[i] != NULL; i++)
    {
      const char *value = getenv (launcher->identity[i]);

      if (value != NULL)
        identity = clew_checksum (identity, value, strlen (value));
    }
  return identity;
}

bool
clew_job_has_folder (void)
{
  const char *folder = getenv (CLEW_SETTING_FOLDER);

  return folder != NULL && folder[0] != '\0';
}

void
clew_job_make_folder (void)
{
  char path[PATH_MAX];

  snprintf (path, sizeof path, "%s/", getenv (CLEW_SETTING_FOLDER));
  if (access (path, F_OK) == 0)
    return;
  for (char *slash = strchr (path + 1, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      *slash = '\0';
      mkdir (path, 0777);
      *slash = '/';
    }
}

static __attribute__ ((format (printf, 2, 0))) void
say_once (const char *file, const char *format, va_list arguments)
{
  char path[PATH_MAX];
  char text[PATH_MAX + 256];
  struct rlimit limit;
  int fd;

  vsnprintf (text, sizeof text, format, arguments);

  /* Whoever makes the file speaks. Where nobody can, the first rank does. */
  snprintf (path, sizeof path, "%s/%s", getenv (CLEW_SETTING_FOLDER), file);
  errno = 0;
  fd = clew_job_has_folder () ? open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
  if (fd < 0 && (errno == EEXIST || clew_job_rank () > 0))
    return;
  dprintf (STDERR_FILENO, "clew: %s\n", text);
  if (fd < 0)
    return;
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur > strlen (text))
    dprintf (fd, "%s\n", text);
  close (fd);
}

void
clew_job_notify (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  say_once (CLEW_NOTICE_FILE, format, arguments);
  va_end (arguments);
}

void
clew_job_warn (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  say_once (CLEW_WARNING_FILE, format, arguments);
  va_end (arguments);
}
