#include "clew-clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool clew_clock_has_counter;

typedef struct
{
  char text[128];
} Line;

static Line
read_line (const char *path)
{
  Line line = { "" };
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd >= 0)
    {
      if (read (fd, line.text, sizeof line.text - 1) < 0)
        line.text[0] = '\0';
      close (fd);
    }
  return line;
}

ClewInstant
clew_clock_instant (void)
{
  ClewInstant best = { 0 };
  uint64_t narrowest = UINT64_MAX;

  /* The tightest of a few tries, since the scheduler may come between two readings. */
  for (int i = 0; i < 3; i++)
    {
      uint64_t before = clew_clock_ticks ();
      int64_t nanoseconds = clew_clock_nanoseconds (CLOCK_MONOTONIC);
      uint64_t width = clew_clock_ticks () - before;

      if (width < narrowest)
        {
          narrowest = width;
          best = (ClewInstant){ before + width / 2, nanoseconds };
        }
    }
  return best;
}

void
clew_clock_start (ClewFileHeader *header)
{
  /* The kernel keeps its own time by the counter only while it finds it steady. */
  Line source = read_line ("/sys/devices/system/clocksource/clocksource0/current_clocksource");
  Line identity[] = {
    source,
    read_line ("/proc/sys/kernel/random/boot_id"),
    read_line ("/proc/self/timens_offsets"),
  };

  clew_clock_has_counter = strcmp (source.text, "tsc\n") == 0;
  gethostname (header->host, sizeof header->host - 1);
  header->clock = clew_checksum (0, header->host, sizeof header->host);
  header->clock = clew_checksum (header->clock, identity, sizeof identity);
  header->start = clew_clock_instant ();
  header->wall = clew_clock_nanoseconds (CLOCK_REALTIME);
}
