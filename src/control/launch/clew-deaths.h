/* What only `clew record` can learn of a job's end.
 *
 * A rank that is killed by SIGKILL leaves no word, and its launcher may kill the others in the same
 * way. But the kernel lists the closing of their files in order, so the first one can be told. */
#pragma once

#include "clew-base.h"

typedef struct _ClewDeaths ClewDeaths;

/* Call it before the job starts. With a @rank other than -1, only that one is this process's. */
ClewDeaths *clew_deaths_new (const char *folder, guint64 run, int rank);
void clew_deaths_free (ClewDeaths *deaths);

/* Read the events whenever the descriptor (or -1) has some, so that later jobs are watched too. */
int clew_deaths_get_fd (const ClewDeaths *deaths);
void clew_deaths_read_events (ClewDeaths *deaths);

/* Clew is about to end the job, so later deaths are no faults. Has the ranks on this host write the
 * stacks of their threads. Only the first call counts. */
void clew_deaths_prepare_end (ClewDeaths *deaths);

/* Notes in the recording which rank vanished first, if one did. Call it once @process, which is the
 * launcher or the one rank, has ended, and before the ranks' files are sealed. */
void clew_deaths_conclude (ClewDeaths *deaths, GSubprocess *process);
