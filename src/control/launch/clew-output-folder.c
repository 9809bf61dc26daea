/* Each process of a run holds a shared lock on one byte of the lock file, which the run's number
 * chooses. So siblings share the folder, and a lock on any other byte is another run's. The kernel
 * lets go of the locks of a process that is killed. */
#include "clew-output-folder.h"

#include "clew-job.h"
#include "clew-recording-file.h"
#include "clew-source-copies.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define TURN_BYTE 0
#define FIRST_RUN_BYTE 1

/* How many runs may follow each other into one folder under the same launcher's identity. */
#define MAX_REUSES (1 << 20)

#define GLANCE (100 * G_TIME_SPAN_MILLISECOND)

/* Less than this and the recorder could not even start a file. */
#define MIN_FILE_SIZE CLEW_BLOCK_SIZE

struct _ClewOutputFolder
{
  char *path;
  char *scratch;
  int lock;
  guint64 job; /* the launcher's identity, if it started this process; else 0 */
  guint64 run;
  guint64 old_run; /* of the recording that was there */
  gboolean was_used;
  gboolean replaces;
};

/* A @length of 0 reaches to the end. */
static gboolean
set_lock (int fd, int command, short type, off_t start, off_t length)
{
  struct flock range = { .l_type = type, .l_start = start, .l_len = length };

  return fcntl (fd, command, &range) == 0;
}

static gboolean
is_locked (int fd, off_t start, off_t length)
{
  struct flock range = { .l_type = F_WRLCK, .l_start = start, .l_len = length };

  return fcntl (fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

static gboolean
fail_as_busy (GError **error)
{
  return clew_fail_with (
      error, CLEW_ERROR_USAGE, "%s",
      _ ("the recording is being written by a job that is still running; end that "
         "job, or choose another folder"));
}

/* Goes on without a lock where the file system has none. */
static gboolean
lock_folder (ClewOutputFolder *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder->scratch, CLEW_LOCK_FILE, NULL);
  off_t own = FIRST_RUN_BYTE + 1 + (folder->job != 0 ? folder->job : folder->run) % G_MAXINT32;
  struct stat status = { 0 };

  /* A run that ends just now removes the file and its folder. */
  while (status.st_nlink == 0)
    {
      if (folder->lock >= 0)
        close (folder->lock);
      folder->lock = -1;
      if (g_mkdir_with_parents (folder->scratch, 0777) != 0)
        return clew_fail_with_errno (errno, error);
      folder->lock = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
      if (folder->lock < 0 && errno == ENOENT && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        continue;
      if (folder->lock < 0)
        return clew_fail_with_errno (errno, error);
      set_lock (folder->lock, F_OFD_SETLKW, F_RDLCK, own, 1);
      if (fstat (folder->lock, &status) != 0)
        return clew_fail_with_errno (errno, error);
    }
  if (is_locked (folder->lock, FIRST_RUN_BYTE, own - FIRST_RUN_BYTE)
      || is_locked (folder->lock, own + 1, 0))
    return fail_as_busy (error);
  return TRUE;
}

/* Where locks do not reach another host, only a further heartbeat tells a live rank from one that
 * has just been killed. */
static gboolean
beats_again (const char *path, const ClewRankStatus *first)
{
  ClewRankStatus now = *first;

  while (now.is_beating && now.beat.wall == first->beat.wall)
    {
      g_usleep (GLANCE);
      clew_rank_status_read (&now, path, first->header.rank);
    }
  return now.is_beating;
}

/* Processes that MPI does not join do not wait for each other, so one may be over already. */
static gboolean
is_singleton_sibling (const ClewFileHeader *header)
{
  return header->is_singleton || (header->n_ranks == 1 && clew_job_rank () > 0);
}

/* Ranks may outlive the `clew record` that started them, so their own locks count too. */
static gboolean
survey_job (ClewOutputFolder *folder, guint number, GError **error)
{
  g_autofree char *path = clew_recording_job_path (folder->path, number);
  g_autoptr (GArray) ranks = clew_recording_list_ranks (path);

  for (guint i = 0; i < ranks->len; i++)
    {
      ClewRankStatus status;
      gboolean is_sound = clew_rank_status_read (&status, path, CLEW_INDEX (ranks, i));
      gboolean is_same_job = is_sound && folder->job != 0 && status.header.job == folder->job;
      gboolean is_live = status.is_in_use || beats_again (path, &status)
                         || (is_same_job && is_singleton_sibling (&status.header));

      if (is_live && !is_same_job)
        return fail_as_busy (error);
      folder->was_used |= !is_live;
      /* A later run may have the same identity, as in one Slurm step. All its ranks still find the
       * same number. */
      if (is_sound && folder->job != 0 && status.header.run - folder->job < MAX_REUSES)
        folder->run = status.header.run + !is_live;
    }
  return TRUE;
}

static gboolean
survey (ClewOutputFolder *folder, gboolean force, GError **error)
{
  g_autoptr (GArray) jobs = NULL;

  folder->old_run = clew_recording_get_run (folder->path);
  jobs = clew_recording_list_jobs (folder->path, folder->old_run);
  if (jobs->len == 0)
    clew_indices_add (jobs, 1);
  for (guint i = 0; i < jobs->len; i++)
    if (!survey_job (folder, CLEW_INDEX (jobs, i), error))
      return FALSE;
  if (folder->was_used && !force)
    g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                         _ ("the folder already holds a recording; --force replaces it"));
  return force || !folder->was_used;
}

static gboolean
check_size_limit (GError **error)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < MIN_FILE_SIZE)
    return clew_fail_with_errno (EFBIG, error);
  return TRUE;
}

/* Ranks whose launcher gives no identity can agree only on what is there already. */
static guint64
choose_run (const ClewOutputFolder *folder, gboolean is_rank)
{
  if (!is_rank)
    return (guint64) g_random_int () << 32 | g_random_int () | 1;
  return folder->job != 0 ? folder->job : clew_recording_get_run (folder->path) + 1;
}

ClewOutputFolder *
clew_output_folder_open (const char *path, gboolean is_rank, gboolean force, GError **error)
{
  g_autoptr (ClewOutputFolder) folder = g_new0 (ClewOutputFolder, 1);

  folder->path = g_strdup (path);
  folder->scratch = g_build_filename (path, CLEW_SCRATCH_FOLDER, NULL);
  folder->lock = -1;
  folder->job = is_rank ? clew_job_identity () : 0;
  folder->run = choose_run (folder, is_rank);
  /* Before the lock, so that a refusal leaves no trace; and after it, when nothing can change. */
  if (!survey (folder, force, error) || !check_size_limit (error) || !lock_folder (folder, error)
      || !survey (folder, force, error))
    return NULL;
  folder->replaces = folder->was_used;
  return g_steal_pointer (&folder);
}

static void
remove_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_unlink (path);
}

static void
remove_details (const char *folder)
{
  remove_file (folder, CLEW_MANIFEST_FILE);
  remove_file (folder, CLEW_ENDING_FILE);
  remove_file (folder, CLEW_LINES_FILE);
  clew_source_copies_prune (folder, NULL);
  remove_file (folder, CLEW_NOTICE_FILE);
  remove_file (folder, CLEW_WARNING_FILE);
}

/* What the new ranks have not replaced: jobs that this run lacks, and ranks that it left out. */
static void
remove_older_job (const ClewOutputFolder *folder, guint number)
{
  g_autofree char *path = clew_recording_job_path (folder->path, number);
  g_autoptr (GArray) ranks = clew_recording_list_ranks (path);
  guint n_removed = 0;

  for (guint i = 0; i < ranks->len; i++)
    if (clew_recording_rank_run (path, CLEW_INDEX (ranks, i)) != folder->run)
      {
        g_autofree char *calls = clew_recording_rank_path (path, CLEW_INDEX (ranks, i));
        g_autofree char *end = clew_recording_end_path (path, CLEW_INDEX (ranks, i));
        g_autofree char *readings = clew_recording_readings_path (path, CLEW_INDEX (ranks, i));

        g_unlink (readings);
        g_unlink (end);
        g_unlink (calls);
        n_removed++;
      }
  if (number > 1 && n_removed > 0 && n_removed == ranks->len)
    {
      remove_details (path);
      g_rmdir (path);
    }
}

static void
remove_older_run (const ClewOutputFolder *folder)
{
  g_autoptr (GArray) jobs = clew_recording_list_jobs (folder->path, folder->run);
  g_autoptr (GArray) old_jobs = clew_recording_list_jobs (folder->path, folder->old_run);

  for (guint i = 0; i < old_jobs->len && jobs->len > 0; i++)
    remove_older_job (folder, CLEW_INDEX (old_jobs, i));
}

/* The lock goes last: until then it keeps a new run from making files here. */
static void
remove_scratch (const ClewOutputFolder *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder->scratch, 0, NULL);
  const char *name;

  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    if (!g_str_equal (name, CLEW_LOCK_FILE))
      remove_file (folder->scratch, name);
  remove_file (folder->scratch, CLEW_LOCK_FILE);
}

/* Returns: whether no other process has the folder open. None can then open it. */
static gboolean
lock_alone (const ClewOutputFolder *folder)
{
  struct stat status;

  set_lock (folder->lock, F_OFD_SETLK, F_UNLCK, 0, 0);
  if (set_lock (folder->lock, F_OFD_SETLK, F_WRLCK, 0, 0))
    return fstat (folder->lock, &status) == 0 && status.st_nlink > 0;
  /* With no locks, only a process that has no siblings can know. */
  return errno != EAGAIN && errno != EACCES && folder->job == 0;
}

void
clew_output_folder_close (ClewOutputFolder *folder)
{
  gboolean is_last = folder->lock >= 0 && lock_alone (folder);

  if (is_last && folder->replaces)
    remove_older_run (folder);
  if (is_last)
    remove_scratch (folder);
  if (folder->lock >= 0)
    close (folder->lock);
  if (is_last)
    g_rmdir (folder->scratch);
  g_free (folder->path);
  g_free (folder->scratch);
  g_free (folder);
}

void
clew_output_folder_remove_empty (const char *path)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (path);

  if (ranks->len > 0)
    return;
  remove_details (path);
  g_rmdir (path);
}

guint64
clew_output_folder_get_run (const ClewOutputFolder *folder)
{
  return folder->run;
}

guint64
clew_output_folder_get_old_run (const ClewOutputFolder *folder)
{
  return folder->old_run;
}

gboolean
clew_output_folder_was_used (const ClewOutputFolder *folder)
{
  return folder->was_used;
}

gboolean
clew_output_folder_prepare (const ClewOutputFolder *folder, const ClewManifest *manifest,
                            GError **error)
{
  char path[PATH_MAX];

  clew_job_name_scratch (path, folder->path, folder->run, CLEW_MANIFEST_FILE);
  /* An old notice would keep the ranks from giving theirs. */
  remove_file (folder->path, CLEW_NOTICE_FILE);
  remove_file (folder->path, CLEW_WARNING_FILE);
  if (!clew_manifest_save_as (manifest, path, error))
    return FALSE;
  if (folder->was_used)
    return TRUE;
  remove_details (folder->path);
  return clew_manifest_save (manifest, folder->path, error);
}

gboolean
clew_output_folder_set_flag (const ClewOutputFolder *folder, const char *name)
{
  char path[PATH_MAX];
  int fd;

  clew_job_name_scratch (path, folder->path, folder->run, "%s", name);
  fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return fd >= 0 && close (fd) == 0;
}

gboolean
clew_output_folder_has_flag (const ClewOutputFolder *folder, const char *name)
{
  char path[PATH_MAX];

  clew_job_name_scratch (path, folder->path, folder->run, "%s", name);
  return g_file_test (path, G_FILE_TEST_EXISTS);
}

void
clew_output_folder_take_turn (const ClewOutputFolder *folder)
{
  set_lock (folder->lock, F_OFD_SETLKW, F_WRLCK, TURN_BYTE, 1);
}
