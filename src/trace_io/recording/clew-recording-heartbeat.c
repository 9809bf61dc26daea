#include "clew-recording-heartbeat.h"

#include "clew-recording.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A rank counts as gone once it has missed so many flushes, and then this much time. */
#define MISSED_FLUSHES 3
#define TIME_LIMIT (10 * G_TIME_SPAN_SECOND)

gint64
clew_heartbeat_load (ClewHeartbeat *beat, const char *path, guint64 run, guint job, guint32 rank)
{
  struct stat file = { 0 };
  char name[PATH_MAX];
  int fd;

  clew_job_name_scratch (name, path, run, CLEW_HEARTBEAT_FILE, job, rank);
  fd = open (name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0 || fstat (fd, &file) != 0 || read (fd, beat, sizeof *beat) != sizeof *beat)
    *beat = (ClewHeartbeat){ 0 };
  if (fd >= 0)
    close (fd);
  return file.st_mtime * G_USEC_PER_SEC;
}

static gboolean
is_recent (gint64 time, const ClewHeartbeat *beat)
{
  gint64 limit = MISSED_FLUSHES * G_TIME_SPAN_MILLISECOND * beat->interval + TIME_LIMIT;
  gint64 now = g_get_real_time ();

  return time > now - limit && time < now + limit;
}

gboolean
clew_heartbeat_find_remote (ClewHeartbeat *beat, const char *path, const ClewFileHeader *header,
                            gboolean is_locked)
{
  g_autofree char *top = NULL;
  guint job;
  gint64 written;

  if (g_str_equal (header->host, g_get_host_name ()))
    return FALSE;
  top = clew_recording_find_in_progress (path, &job);
  written = top != NULL ? clew_heartbeat_load (beat, top, header->run, job, header->rank) : 0;
  /* This host's clock need agree only with the file server's, or with the rank's. */
  return written != 0
         && (is_locked || is_recent (written, beat) || is_recent (beat->wall / 1000, beat));
}
