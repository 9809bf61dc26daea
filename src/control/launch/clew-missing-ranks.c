/* The ranks of a job leave MPI_Init together, and each then makes its file. So once no further file
 * has come for a while, the other ranks are not being recorded. Each file is read only once. */
#include "clew-missing-ranks.h"

#include "clew-bits.h"
#include "clew-ranks.h"
#include "clew-recording-file.h"
#include "clew-recording.h"

/* That while. It grows with the job, whose ranks all queue at one folder. */
#define TIME_LIMIT (2 * G_TIME_SPAN_SECOND)
#define PATIENCE_PER_RANK (5 * G_TIME_SPAN_MILLISECOND)

/* The least ratio of the time that passes to the time that goes into looks. */
#define REST_RATIO 20

#define MAX_RANK_PARTS 8

typedef struct
{
  char *path;
  guint32 n_ranks; /* 0 until one has been seen */
  guint32 n_seen;
  guint64 *is_seen;
  GHashTable *hosts; /* those of the ranks that were seen */
  guint32 n_placed;  /* how many ranks the launcher has put on them */
  gint64 latest;     /* when the latest file was seen */
  gboolean is_told;
} Job;

struct _ClewMissingRanks
{
  char *path;
  guint64 run;
  char *cause;
  void (*warn) (const char *message);
  GPtrArray *jobs;
  gint64 next_look;
};

static void
free_job (gpointer data)
{
  Job *job = data;

  g_free (job->path);
  g_free (job->is_seen);
  g_hash_table_unref (job->hosts);
  g_free (job);
}

ClewMissingRanks *
clew_missing_ranks_new (const ClewMissingRanksOptions *options)
{
  ClewMissingRanks *watch = g_new (ClewMissingRanks, 1);

  *watch = (ClewMissingRanks){ g_strdup (options->path), options->run, g_strdup (options->cause),
                               options->warn, g_ptr_array_new_with_free_func (free_job) };
  return watch;
}

void
clew_missing_ranks_free (ClewMissingRanks *watch)
{
  g_ptr_array_unref (watch->jobs);
  g_free (watch->path);
  g_free (watch->cause);
  g_free (watch);
}

static void
find_new_jobs (ClewMissingRanks *watch)
{
  for (;;)
    {
      g_autofree char *path = clew_recording_job_path (watch->path, watch->jobs->len + 1);
      Job job = { 0 };

      if (!g_file_test (path, G_FILE_TEST_IS_DIR))
        return;
      job.path = g_steal_pointer (&path);
      job.hosts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      g_ptr_array_add (watch->jobs, g_memdup2 (&job, sizeof job));
    }
}

static void
add_rank (Job *job, const ClewFileHeader *header)
{
  if (job->n_ranks == 0)
    {
      job->n_ranks = header->n_ranks;
      job->is_seen = clew_bits_new (job->n_ranks);
    }
  if (header->n_ranks != job->n_ranks)
    return;
  clew_bits_set (job->is_seen, header->rank);
  job->n_seen++;
  job->latest = g_get_monotonic_time ();
  if (g_hash_table_add (job->hosts, g_strdup (header->host)))
    job->n_placed += header->n_local_ranks;
}

static void
find_new_ranks (const ClewMissingRanks *watch, Job *job)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (job->path);

  CLEW_FOREACH_INDEX (rank, ranks)
    {
      ClewRankStatus status;

      if ((job->n_ranks == 0 || (rank < job->n_ranks && !clew_bits_get (job->is_seen, rank)))
          && clew_rank_status_read (&status, job->path, rank) && status.header.run == watch->run)
        add_rank (job, &status.header);
    }
}

/* Returns: (transfer full) */
static char *
guess_cause (const ClewMissingRanks *watch, const Job *job, gboolean was_cut_short)
{
  g_autofree char *notice = g_build_filename (job->path, CLEW_NOTICE_FILE, NULL);
  g_autofree char *text = NULL;

  if (g_file_get_contents (notice, &text, NULL, NULL) && text[0] != '\0')
    return g_strdup_printf (_ ("a rank has said: %s"), g_strchomp (text));
  if (was_cut_short)
    return g_strdup (_ ("the job may have been ended before all ranks came back from MPI_Init"));
  if (job->n_placed > job->n_seen)
    return g_strdup (watch->cause);
  return g_strdup_printf (
      _ ("their hosts probably do not share this folder, and have one of their own to copy into it "
         "afterwards; if not, %s"),
      watch->cause);
}

static void
tell (const ClewMissingRanks *watch, Job *job, gboolean was_cut_short)
{
  g_autoptr (GArray) ranks = clew_indices_new ();
  g_autofree char *cause = guess_cause (watch, job, was_cut_short);
  g_autofree char *names = NULL;
  g_autofree char *message = NULL;

  for (guint32 rank = 0; rank < job->n_ranks; rank++)
    if (!clew_bits_get (job->is_seen, rank))
      clew_indices_add (ranks, rank);
  names = clew_ranks_name (ranks, MAX_RANK_PARTS);
  /* Translators: a folder, "ranks 2,3", and the likely cause. */
  message = g_strdup_printf (_ ("the recording in %s is missing %s: %s"), job->path, names, cause);
  watch->warn (message);
  job->is_told = TRUE;
}

static void
take_back (const ClewMissingRanks *watch, const Job *job)
{
  g_autofree char *message = g_strdup_printf (
      _ ("the missing ranks were only late, and the recording in %s now has all"), job->path);

  watch->warn (message);
}

static void
look (ClewMissingRanks *watch, gboolean is_over, gboolean has_failed)
{
  find_new_jobs (watch);
  CLEW_FOREACH_POINTER (Job, job, watch->jobs)
    {
      gint64 before = g_get_monotonic_time ();
      gboolean is_due;

      if (job->n_ranks > 0 && job->n_seen == job->n_ranks)
        continue;
      find_new_ranks (watch, job);
      is_due = before - job->latest > TIME_LIMIT + PATIENCE_PER_RANK * job->n_ranks;
      if (job->n_seen == job->n_ranks && job->is_told)
        take_back (watch, job);
      else if (job->n_seen < job->n_ranks && !job->is_told && (is_due || is_over))
        tell (watch, job, has_failed && !is_due);
    }
}

void
clew_missing_ranks_look (ClewMissingRanks *watch)
{
  gint64 start = g_get_monotonic_time ();

  if (start < watch->next_look)
    return;
  look (watch, FALSE, FALSE);
  watch->next_look = start + REST_RATIO * (g_get_monotonic_time () - start);
}

void
clew_missing_ranks_conclude (ClewMissingRanks *watch, gboolean has_failed)
{
  look (watch, TRUE, has_failed);
}
