#include "clew-job.h"

#include "clew-format.h"
#include "clew-launchers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static unsigned job_number = 1;
static char job_folder[PATH_MAX]; /* of a later job */

uint64_t
clew_job_setting (const char *name)
{
  const char *value = name != NULL ? getenv (name) : NULL;

  return value != NULL ? strtoull (value, NULL, 10) : 0;
}

ClewPlacement
clew_job_placement (void)
{
  const ClewLauncher *launcher = clew_launcher_find (environ);
  ClewPlacement place = { CLEW_LAUNCHER_NONE, .rank = -1 };

  if (launcher == NULL)
    return place;
  place.launcher = launcher->kind;
  place.rank = (int) clew_job_setting (launcher->rank);
  place.n_ranks = clew_job_setting (launcher->n_ranks);
  place.local_rank = clew_job_setting (launcher->local_rank);
  place.n_local_ranks = clew_job_setting (launcher->n_local_ranks);
  if (place.launcher == CLEW_LAUNCHER_SLURM && clew_job_setting ("SLURM_STEP_NUM_NODES") == 1)
    place.n_local_ranks = place.n_ranks;
  return place;
}

int
clew_job_rank (void)
{
  return clew_job_placement ().rank;
}

/* Returns: the length of the text, which ends with a NUL. */
static size_t
read_process_file (pid_t pid, const char *name, char *text, size_t size)
{
  ssize_t length;
  int fd;

  snprintf (text, size, "/proc/%d/%s", pid, name);
  fd = open (text, O_RDONLY | O_CLOEXEC);
  length = fd >= 0 ? read (fd, text, size - 1) : 0;
  length = length > 0 ? length : 0;
  text[length] = '\0';
  if (fd >= 0)
    close (fd);
  return length;
}

/* Hydra starts a proxy on each host, and all are told the same address to reach mpiexec at. */
static uint64_t
find_hydra_identity (void)
{
  char text[1024];
  const char *parent;

  for (pid_t pid = getppid (); pid > 0; pid = parent != NULL ? atoi (parent + strlen (") S")) : 0)
    {
      const char *end = text + read_process_file (pid, "cmdline", text, sizeof text);
      bool is_proxy = strstr (text, "pmi_proxy") != NULL;
      const char *before = "";

      for (const char *word = text; is_proxy && word < end; word += strlen (word) + 1)
        {
          if (strcmp (before, "--control-port") == 0)
            return clew_checksum (0, word, strlen (word));
          before = word;
        }
      read_process_file (pid, "stat", text, sizeof text);
      parent = strrchr (text, ')');
    }
  return 0;
}

uint64_t
clew_job_identity (void)
{
  const ClewLauncher *launcher = clew_launcher_find (environ);
  uint64_t identity = 0;

  if (launcher != NULL && launcher->kind == CLEW_LAUNCHER_HYDRA)
    return find_hydra_identity ();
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

unsigned
clew_job_get_number (void)
{
  return job_number;
}

void
clew_job_set_number (unsigned number)
{
  snprintf (job_folder, sizeof job_folder, "%s/" CLEW_JOB_FOLDER, getenv (CLEW_SETTING_FOLDER),
            number);
  job_number = number;
}

const char *
clew_job_get_name (void)
{
  static char name[NAME_MAX];
  const char *first = getenv (CLEW_SETTING_JOB);

  if (first == NULL || job_number == 1 || !clew_job_setting (CLEW_SETTING_NUMBER_JOBS))
    return first;
  snprintf (name, sizeof name, CLEW_JOB_NAME, first, job_number);
  return name;
}

const char *
clew_job_get_folder (void)
{
  return job_number > 1 ? job_folder : getenv (CLEW_SETTING_FOLDER);
}

static void
make_folder (const char *parent, const char *name)
{
  char path[PATH_MAX + sizeof CLEW_SCRATCH_FOLDER + 2];

  snprintf (path, sizeof path, "%s/%s/", parent, name);
  if (access (path, F_OK) == 0)
    return;
  for (char *slash = strchr (path + 1, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      *slash = '\0';
      mkdir (path, 0777);
      *slash = '/';
    }
}

void
clew_job_make_folder (void)
{
  make_folder (clew_job_get_folder (), "");
}

void
clew_job_make_scratch (void)
{
  make_folder (getenv (CLEW_SETTING_FOLDER), CLEW_SCRATCH_FOLDER);
}

void
clew_job_name_scratch (char path[PATH_MAX], const char *folder, uint64_t run, const char *format,
                       ...)
{
  int length = snprintf (path, PATH_MAX, "%s/" CLEW_SCRATCH_FOLDER "/%" PRIx64 "-", folder, run);
  va_list arguments;

  va_start (arguments, format);
  if (length < PATH_MAX)
    vsnprintf (path + length, PATH_MAX - length, format, arguments);
  va_end (arguments);
}

static __attribute__ ((format (printf, 2, 0))) void
say_once (const char *file, const char *format, va_list arguments)
{
  char path[PATH_MAX + NAME_MAX];
  char text[PATH_MAX + 256];
  struct rlimit limit;
  int fd;

  vsnprintf (text, sizeof text, format, arguments);

  /* Whoever makes the file speaks. Where nobody can, the first rank does. */
  snprintf (path, sizeof path, "%s/%s", clew_job_get_folder (), file);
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
