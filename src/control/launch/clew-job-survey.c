#include "clew-job-survey.h"

#include "clew-recording-ends.h"
#include "clew-recording-file.h"
#include "clew-recording.h"

#include <sys/resource.h>
#include <unistd.h>

#define BYTES_PER_CALL 4    /* in a file */
#define MEMORY_PER_CALL 100 /* in a trace and its checks */
#define MAX_MEMORY ((guint64) 1 << 30)

/* Values of MPI_Wtime fill files and take time to read, but no memory. */
#define MAX_SIZE ((guint64) 2 << 30)

ClewJobSurvey
clew_job_survey (const char *path, guint64 run, const GArray *ranks)
{
  g_autoptr (GArray) all = ranks == NULL ? clew_recording_list_ranks (path) : NULL;
  ClewJobSurvey survey = { 0 };

  if (ranks == NULL)
    ranks = all;
  for (guint i = 0; i < ranks->len; i++)
    {
      ClewRankStatus status;
      ClewEndSummary summary;

      if (!clew_rank_status_read (&status, path, CLEW_INDEX (ranks, i)) || status.header.run != run)
        continue;
      survey.n_in_use += status.is_in_use;
      summary = clew_recording_summarize_end (path, CLEW_INDEX (ranks, i), &status.header);
      survey.n_unfinished +=
          summary != CLEW_END_SUMMARY_FINISHED && summary != CLEW_END_SUMMARY_UNREADABLE;
      survey.n_cut_off += clew_rank_status_is_cut_off (&status);
      survey.n_elsewhere += !g_str_equal (status.header.host, g_get_host_name ());
      survey.size += status.size;
      survey.n_calls +=
          status.state == CLEW_BLOCK_OPEN ? status.n_completed : status.size / BYTES_PER_CALL;
    }
  return survey;
}

gboolean
clew_job_survey_is_large (const ClewJobSurvey *survey)
{
  guint64 memory = (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);
  struct rlimit limit;

  if (getrlimit (RLIMIT_AS, &limit) == 0)
    memory = MIN (memory, limit.rlim_cur);
  return survey->size > MAX_SIZE
         || survey->n_calls > MIN (MAX_MEMORY, memory / 4) / MEMORY_PER_CALL;
}
