/* A command may start several jobs, also at once. Their ranks must agree on a folder for each with
 * no message, and with no lock that thousands of ranks would queue for.
 *
 * So each job makes an empty file that is named after its identity, and its ranks try to link that
 * to "folder-1", "folder-2" and so on. A link cannot replace another, and the inode shows whose it
 * is. Where the launcher gives no identity, a rank that finds its own file in a folder moves on. */
#include "clew-job-folder.h"

#include "clew-job.h"
#include "clew-readings-file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum
{
  CLAIM_WON, /* by this very rank */
  CLAIM_OURS,
  CLAIM_LOST,
} Claim;

static char *
name_file (char path[PATH_MAX], const char *name)
{
  snprintf (path, PATH_MAX, "%s/%s", clew_job_get_folder (), name);
  return path;
}

static char *
name_rank_file (char path[PATH_MAX], uint32_t rank, const char *suffix)
{
  snprintf (path, PATH_MAX, "%s/" CLEW_RANK_FILE_PREFIX "%u%s", clew_job_get_folder (), rank,
            suffix);
  return path;
}

static bool
read_header (uint32_t rank, ClewFileHeader *header)
{
  char path[PATH_MAX];
  int fd =
      open (name_rank_file (path, rank, CLEW_RANK_FILE_SUFFIX), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  bool is_read = fd >= 0 && read (fd, header, sizeof *header) == sizeof *header;

  if (fd >= 0)
    close (fd);
  return is_read && header->checksum == clew_header_checksum (header);
}

/* Returns: whether the file of @rank shows that the current folder is not for @own. */
static bool
is_taken (const ClewFileHeader *own, uint32_t rank)
{
  ClewFileHeader found;

  if (!read_header (rank, &found))
    return false;
  /* The user may keep a recording of another run under the name of a job's folder. */
  if (found.run != own->run)
    return clew_job_get_number () > 1 && found.run != clew_job_setting (CLEW_SETTING_OLD_RUN);
  return rank == own->rank || found.job != own->job || found.n_ranks != own->n_ranks;
}

static void
make_job_file (char path[PATH_MAX], const ClewFileHeader *header)
{
  /* A program that was started with no launcher has no identity, and needs no agreement. */
  uint64_t identity = header->n_ranks == 1 ? header->clock + getpid () : header->job;
  int fd;

  clew_job_make_scratch ();
  clew_job_name_scratch (path, getenv (CLEW_SETTING_FOLDER), header->run, "job-%" PRIx64 "-%u",
                         identity, header->n_ranks);
  fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (fd >= 0)
    close (fd);
}

static Claim
claim (const ClewFileHeader *header, const char *job_file, unsigned number)
{
  char path[PATH_MAX];
  struct stat ours;
  struct stat owner;

  clew_job_name_scratch (path, getenv (CLEW_SETTING_FOLDER), header->run, "folder-%u", number);
  if (link (job_file, path) == 0)
    return CLAIM_WON;
  /* Without hard links, jobs are told apart only if they follow each other. */
  if (stat (job_file, &ours) != 0 || stat (path, &owner) != 0)
    return header->rank == 0 ? CLAIM_WON : CLAIM_OURS;
  return ours.st_ino == owner.st_ino ? CLAIM_OURS : CLAIM_LOST;
}

/* Never truncates: a process may still have the file mapped. */
static void
remove_rank (uint32_t rank)
{
  char path[PATH_MAX];

  unlink (name_rank_file (path, rank, CLEW_READINGS_FILE_SUFFIX));
  unlink (name_rank_file (path, rank, CLEW_END_FILE_SUFFIX));
  unlink (name_rank_file (path, rank, CLEW_RANK_FILE_SUFFIX));
}

/* Each rank removes its own old files, so that none can remove a sibling's new ones. */
static void
remove_surplus_ranks (uint32_t n_ranks)
{
  const size_t length = strlen (CLEW_RANK_FILE_PREFIX);
  DIR *listing = opendir (clew_job_get_folder ());
  const struct dirent *entry;

  if (listing == NULL)
    return;
  while ((entry = readdir (listing)) != NULL)
    if (strncmp (entry->d_name, CLEW_RANK_FILE_PREFIX, length) == 0)
      {
        uint32_t rank = strtoul (entry->d_name + length, NULL, 10);

        if (rank >= n_ranks)
          remove_rank (rank);
      }
  closedir (listing);
}

/* `clew record` has left the manifest in the scratch folder, since it may not live to do this. */
static void
start_recording (const ClewFileHeader *header, bool replaces)
{
  char manifest[PATH_MAX];
  char path[PATH_MAX];

  if (replaces)
    {
      remove_surplus_ranks (header->n_ranks);
      unlink (name_file (path, CLEW_LINES_FILE));
      unlink (name_file (path, CLEW_ENDING_FILE));
      unlink (name_file (path, CLEW_MANIFEST_FILE));
    }
  /* `clew record` has cleared the first folder of these, where they may now be this run's. */
  if (replaces && clew_job_get_number () > 1)
    {
      unlink (name_file (path, CLEW_NOTICE_FILE));
      unlink (name_file (path, CLEW_WARNING_FILE));
    }
  clew_job_name_scratch (manifest, getenv (CLEW_SETTING_FOLDER), header->run, CLEW_MANIFEST_FILE);
  if (link (manifest, name_file (path, CLEW_MANIFEST_FILE)) != 0 && errno != EEXIST)
    rename (manifest, path);
}

/* Of all the processes, the one that makes a scratch file speaks. */
static void
explain_singletons (const ClewFileHeader *header)
{
  bool is_slurm = clew_job_placement ().launcher == CLEW_LAUNCHER_SLURM;
  char path[PATH_MAX];
  int fd;

  clew_job_name_scratch (path, getenv (CLEW_SETTING_FOLDER), header->run, "singletons-%" PRIx64,
                         header->job);
  fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return;
  close (fd);
  dprintf (STDERR_FILENO, "clew: every process is rank 0 of 1, and runs as a job of its own: %s\n",
           is_slurm ? "srun probably lacks the --mpi option that this program's MPI needs "
                      "(see srun --mpi=list)"
                    : "the launcher probably belongs to another MPI than the program was built "
                      "with; use that MPI's own mpirun");
}

void
clew_job_folder_claim (const ClewFileHeader *header)
{
  bool replaces = clew_job_setting (CLEW_SETTING_FORCE) != 0;
  char job_file[PATH_MAX];
  Claim outcome = CLAIM_LOST;

  make_job_file (job_file, header);
  if (header->is_singleton)
    explain_singletons (header);
  for (unsigned number = 1; outcome == CLAIM_LOST; number++)
    {
      clew_job_set_number (number);
      if (!is_taken (header, header->rank) && !is_taken (header, 0))
        outcome = claim (header, job_file, number);
    }
  clew_job_make_folder ();
  if (outcome == CLAIM_WON)
    start_recording (header, replaces);
  if (replaces)
    remove_rank (header->rank);
}
