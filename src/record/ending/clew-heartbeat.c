/* The rank's own file would not do: it ends at --max-size, and what another host writes through a
 * mapping may stay unseen for half a minute. */
#include "clew-heartbeat.h"

#include "clew-agent.h"
#include "clew-job.h"
#include "clew-output.h"
#include "clew-quiet-thread.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static char path[PATH_MAX];
static int period;
static bool has_gap;
static bool has_finalized;

/* Closing makes a network file system send it. */
static bool
write_beat (const ClewHeartbeat *beat)
{
  int fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  bool is_written = fd >= 0 && write (fd, beat, sizeof *beat) == sizeof *beat;

  if (fd >= 0)
    close (fd);
  return is_written;
}

static void *
beat_until_finalized (void *unused)
{
  ClewHeartbeat beat = { 0 };

  for (;;)
    {
      beat.n_beats++;
      beat.n_completed = __atomic_load_n (&clew_output_n_completed, __ATOMIC_RELAXED);
      beat.is_stopped = clew_agent_has_stops ();
      beat.has_gap = __atomic_load_n (&has_gap, __ATOMIC_RELAXED);
      beat.has_finalized = __atomic_load_n (&has_finalized, __ATOMIC_RELAXED);
      if (write_beat (&beat) && beat.has_finalized)
        return NULL;
      poll (NULL, 0, period);
    }
}

void
clew_heartbeat_start (unsigned rank)
{
  period = (int) clew_job_setting (CLEW_SETTING_HEARTBEAT);
  if (period <= 0)
    return;
  clew_job_name_scratch (path, getenv (CLEW_SETTING_FOLDER), clew_job_setting (CLEW_SETTING_RUN),
                         CLEW_HEARTBEAT_FILE, clew_job_get_number (), rank);
  clew_start_quiet_thread (beat_until_finalized);
}

void
clew_heartbeat_note_gap (void)
{
  __atomic_store_n (&has_gap, true, __ATOMIC_RELAXED);
}

void
clew_heartbeat_finalize (void)
{
  __atomic_store_n (&has_finalized, true, __ATOMIC_RELAXED);
}
