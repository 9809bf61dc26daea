/* What starting a job and ending it share. */
#pragma once

#include "clew-death-order.h"
#include "clew-launch-role.h"
#include "clew-launch.h"
#include "clew-missing-ranks.h"
#include "clew-output-folder.h"
#include "clew-source-keeper.h"

/* The flags by which a launcher's `clew record` processes agree. */
#define FLAG_ENDING "ending"         /* one of them knows why the job ends */
#define FLAG_WATCHDOG "watchdog"     /* all are to end their ranks */
#define FLAG_BLIND "blind"           /* the user has been told that the watchdog cannot see */
#define FLAG_SPOKEN_FOR "spoken-for" /* one of them tells of missing ranks */
#define FLAG_EXPLAINED "explained"   /* one of them has taken the failure */

struct _ClewLaunch
{
  GSubprocess *process;
  GStrv command;
  char *directory;
  char *folder;
  ClewOutputFolder *output; /* NULL if the job runs unrecorded, or is finished with it */
  char *job;
  int rank;                /* or -1 when this process started the launcher */
  gboolean may_be_starter; /* though it has taken itself for rank 0 */
  guint64 run;
  gint64 start;
  gint64 real_start;
  gboolean copies_sources;
  ClewSourceKeeper *source_keeper; /* nullable */
  double timeout;
  double watchdog;
  char *warning;
  void (*warn) (const char *message);
  int signals; /* the descriptor of the signal queue, or -1 */

  ClewEndedBy ended_by;
  ClewDeathOrder *deaths;    /* only while recording */
  ClewMissingRanks *missing; /* nullable */
  gboolean speaks_for_all;   /* about those */
  GArray *earlier_jobs;      /* guint32: those that were over when Clew ended the command */
  GArray *signalled;         /* nullable: the processes that ran when a signal came */
  gboolean was_terminal_signal;
  gint64 alone_since;  /* when a signalled launcher was first seen with no process left; or 0 */
  GArray *jobs;        /* guint32, once the command has ended */
  GArray *failed_jobs; /* ClewFailedJob, likewise */
};

/* Returns: (transfer none) (nullable): a word of the command that names a static program. */
const char *clew_launch_find_static_program (const ClewLaunch *launch);
