/* What only `clew record` can learn of a job's end.
 *
 * A rank that is killed by SIGKILL leaves no word, and its launcher may kill the others in the same
 * way. But the kernel lists the closing of their files in order, so the first one can be told. */
#pragma once

#include "clew-base.h"

typedef struct _ClewDeathOrder ClewDeathOrder;

/* Call it before the job starts. With a @rank other than -1, only that one is this process's. */
ClewDeathOrder *clew_death_order_new (const char *folder, guint64 run, int rank);
void clew_death_order_free (ClewDeathOrder *deaths);

/* Read the events whenever the descriptor (or -1) has some, so that later jobs are watched too. */
int clew_death_order_get_fd (const ClewDeathOrder *deaths);
void clew_death_order_read_events (ClewDeathOrder *deaths);

/* Clew is about to end the job, so later deaths are no faults. Has the ranks on this host write the
 * stacks of their threads. Only the first call counts. */
void clew_death_order_prepare_end (ClewDeathOrder *deaths);

/* Notes in the recording which rank vanished first, if one did. Call it once @process, which is the
 * launcher or the one rank, has ended, and before the ranks' files are sealed. */
void clew_death_order_conclude (ClewDeathOrder *deaths, GSubprocess *process);
