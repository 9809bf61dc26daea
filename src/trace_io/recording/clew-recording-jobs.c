/* The jobs of one `clew record`: the first is in its folder, and later ones in sub-folders. */
#include "clew-job.h"
#include "clew-recording-file.h"
#include "clew-recording.h"

char *
clew_recording_job_path (const char *path, guint number)
{
  g_autofree char *name = g_strdup_printf (CLEW_JOB_FOLDER, number);

  return g_build_filename (path, number > 1 ? name : NULL, NULL);
}

static gboolean
holds_run (const char *path, guint64 run)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (path);

  for (guint i = 0; i < ranks->len; i++)
    {
      ClewRankStatus status;

      if (clew_rank_status_read (&status, path, CLEW_INDEX (ranks, i)) && status.header.run == run)
        return TRUE;
    }
  return FALSE;
}

static guint
parse_job_number (const char *name)
{
  guint number = g_ascii_strtoull (name + strcspn (name, G_CSET_DIGITS), NULL, 10);
  g_autofree char *expected = g_strdup_printf (CLEW_JOB_FOLDER, number);

  return number > 1 && g_str_equal (name, expected) ? number : 1;
}

static GArray *
list_job_folders (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GArray *numbers = clew_indices_new ();
  const char *name;

  clew_indices_add (numbers, 1);
  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (parse_job_number (name) > 1)
      clew_indices_add (numbers, parse_job_number (name));
  clew_indices_sort_unique (numbers);
  return numbers;
}

GArray *
clew_recording_list_jobs (const char *path, guint64 run)
{
  g_autoptr (GArray) numbers = list_job_folders (path);
  GArray *jobs = clew_indices_new ();

  for (guint i = 0; i < numbers->len; i++)
    {
      g_autofree char *folder = clew_recording_job_path (path, CLEW_INDEX (numbers, i));

      if (holds_run (folder, run))
        clew_indices_add (jobs, CLEW_INDEX (numbers, i));
    }
  return jobs;
}

guint64
clew_recording_get_run (const char *path)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (path);
  ClewRankStatus status;

  for (guint i = 0; i < ranks->len; i++)
    if (clew_rank_status_read (&status, path, CLEW_INDEX (ranks, i)))
      return status.header.run;
  return 0;
}

gboolean
clew_recording_is_later_job (const char *path)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *name = g_path_get_basename (whole);
  g_autofree char *parent = g_path_get_dirname (whole);

  return parse_job_number (name) > 1 && holds_run (parent, clew_recording_get_run (path));
}

static gboolean
has_lock_file (const char *path)
{
  g_autofree char *lock = g_build_filename (path, CLEW_SCRATCH_FOLDER, CLEW_LOCK_FILE, NULL);

  return g_file_test (lock, G_FILE_TEST_EXISTS);
}

char *
clew_recording_find_in_progress (const char *path, guint *number)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *name = g_path_get_basename (whole);
  g_autofree char *parent = g_path_get_dirname (whole);

  *number = 1;
  if (has_lock_file (path))
    return g_strdup (path);
  *number = parse_job_number (name);
  return *number > 1 && has_lock_file (parent) ? g_steal_pointer (&parent) : NULL;
}

/* Returns: (transfer full) (nullable) */
static char *
name_later_jobs (const char *path)
{
  g_autoptr (GArray) jobs = clew_recording_list_jobs (path, clew_recording_get_run (path));
  g_autofree char *second = NULL;
  g_autofree char *last = NULL;

  if (jobs->len < 2)
    return NULL;
  second = g_strdup_printf (CLEW_JOB_FOLDER, CLEW_INDEX (jobs, 1));
  last = g_strdup_printf (CLEW_JOB_FOLDER, CLEW_INDEX (jobs, jobs->len - 1));
  if (jobs->len == 2)
    return g_strdup_printf (_ ("The command ran 2 MPI jobs, and this is only the first. To see the "
                               "other, open the sub-folder %s."),
                            second);
  return g_strdup_printf (_ ("The command ran %u MPI jobs, and this is only the first. To see "
                             "another, open one of the sub-folders %s to %s."),
                          jobs->len, second, last);
}

/* Slurm's first task cannot tell that it is one, but then the next job's rank can. */
static gboolean
is_singleton (const char *path)
{
  g_autofree char *second = clew_recording_job_path (path, 2);
  ClewRankStatus own;
  ClewRankStatus next;

  return clew_rank_status_read (&own, path, 0) && own.header.n_ranks == 1
         && (own.header.is_singleton
             || (clew_rank_status_read (&next, second, 0) && next.header.is_singleton
                 && next.header.job == own.header.job && next.header.run == own.header.run));
}

char *
clew_recording_describe_jobs (const char *path)
{
  g_autofree char *later = name_later_jobs (path);

  if (!is_singleton (path))
    return g_steal_pointer (&later);
  return g_strjoin (" ",
                    _ ("The launcher started several processes, but each was rank 0 of 1. It "
                       "probably belongs to another MPI than the program was built with."),
                    later, NULL);
}
