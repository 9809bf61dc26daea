/* What the kernel says of this host. */
#pragma once

#include "clew-base.h"

/* In the order of the words of a reply to CLEW_KIND_HOST. */
typedef struct
{
  guint64 time; /* monotonic nanoseconds */
  guint64 n_cores;
  guint64 load; /* over a minute, in thousandths */
  guint64 memory;
  guint64 available;
  guint64 received; /* bytes, ever, on its networks */
  guint64 sent;
} ClewHostReading;

/* What it cannot read is 0. */
ClewHostReading clew_host_probe (void);
