/* What starting a job and ending it share. */
#pragma once

#include "clew-death-order.h"
#include "clew-launch.h"
#include "clew-output-folder.h"
#include "clew-source-keeper.h"

struct _ClewLaunch
{
  GSubprocess *process;
  GStrv command;
  char *directory;
  char *folder;
  ClewOutputFolder *output; /* NULL if the job runs unrecorded, or is finished with it */
  char *job;
  int rank; /* or -1 when this process started the launcher */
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
  ClewDeathOrder *deaths; /* only while recording */
  GArray *earlier_jobs;   /* guint32: those that were over when Clew ended the command */
  GArray *signalled;      /* nullable: the processes that ran when a signal came */
  gboolean was_terminal_signal;
  gint64 alone_since;  /* when a signalled launcher was first seen with no process left; or 0 */
  GArray *jobs;        /* guint32, once the command has ended */
  GArray *failed_jobs; /* ClewFailedJob, likewise */
};

gboolean clew_is_launcher (const char *program);

/* Returns: (transfer full) (nullable): the file that running @word would run. */
char *clew_launch_find_program (const ClewLaunch *launch, const char *word);
