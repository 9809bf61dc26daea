/* The rank's own file cannot tell other hosts how the rank stands. Its lock may not reach them, it
 * ends at --max-size, and the kernel sends its pages late and in any order, so that a block's count
 * may come before the bytes that it counts.
 *
 * So a thread notes where the frames end, flushes the file, and only then writes that offset into
 * the heartbeat. A reader that takes the heartbeat first, and stops at its offset, sees no byte
 * that is yet to come. */
#include "clew-heartbeat.h"

#include "clew-agent.h"
#include "clew-clock.h"
#include "clew-job.h"
#include "clew-output.h"
#include "clew-process.h"
#include "clew-quiet-thread.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* In milliseconds. A large job flushes less often, to spare the file system that all ranks share.
 */
#define SHORTEST_INTERVAL 1000
#define LONGEST_INTERVAL 60000
#define INTERVAL_PER_RANK 5

static char path[PATH_MAX];
static int period; /* in milliseconds */
static int beats_per_flush;
static bool has_gap;
static bool has_finalized;

static int
open_beat (void)
{
  return open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
}

/* Closing makes a network file system send it. */
static void
write_beat (const ClewHeartbeat *beat)
{
  int fd = open_beat ();

  if (fd < 0)
    return;
  (void) !write (fd, beat, sizeof *beat);
  close (fd);
}

static void
flush (ClewHeartbeat *beat)
{
  static uint64_t n_completed;
  uint64_t before = n_completed;

  beat->wall = clew_clock_nanoseconds (CLOCK_REALTIME);
  beat->flushed = clew_output_flush (beat->flushed);
  n_completed = __atomic_load_n (&clew_output_n_completed, __ATOMIC_RELAXED);
  beat->is_moving = n_completed != before;
}

/* A process whose main ends by pthread_exit lasts as long as its last thread, Clew's included. */
static bool
is_program_alive (void)
{
  for (int place = 0; place < clew_process_n_places (); place++)
    if (clew_process_thread (place) != 0)
      return true;
  return false;
}

static void *
keep_beating (void *unused)
{
  ClewHeartbeat beat = { .interval = period * beats_per_flush };

  for (uint64_t turn = 0; is_program_alive (); turn++)
    {
      if (turn % beats_per_flush == 0)
        flush (&beat);
      /* The watchdog counts time in these, and none after MPI_Finalize. */
      beat.n_beats += !beat.has_finalized;
      beat.n_completed = __atomic_load_n (&clew_output_n_completed, __ATOMIC_RELAXED);
      beat.is_stopped = clew_agent_has_stops ();
      beat.has_gap = __atomic_load_n (&has_gap, __ATOMIC_RELAXED);
      beat.has_finalized = __atomic_load_n (&has_finalized, __ATOMIC_RELAXED);
      write_beat (&beat);
      poll (NULL, 0, period);
    }
  return NULL;
}

void
clew_heartbeat_create (unsigned rank, unsigned n_ranks)
{
  uint64_t wanted = (uint64_t) n_ranks * INTERVAL_PER_RANK;
  int interval = (int) MIN (MAX (wanted, SHORTEST_INTERVAL), LONGEST_INTERVAL);
  int watchdogs = (int) clew_job_setting (CLEW_SETTING_HEARTBEAT);
  int fd;

  period = watchdogs > 0 ? watchdogs : interval;
  beats_per_flush = MAX (interval / period, 1);
  clew_job_name_scratch (path, getenv (CLEW_SETTING_FOLDER), clew_job_setting (CLEW_SETTING_RUN),
                         CLEW_HEARTBEAT_FILE, clew_job_get_number (), rank);
  fd = open_beat ();
  if (fd >= 0)
    close (fd);
}

void
clew_heartbeat_start (void)
{
  clew_start_quiet_thread (keep_beating);
}

void
clew_heartbeat_note_gap (void)
{
  __atomic_store_n (&has_gap, true, __ATOMIC_RELAXED);
}

void
clew_heartbeat_set_finalized (bool is_finalized)
{
  __atomic_store_n (&has_finalized, is_finalized, __ATOMIC_RELAXED);
}
