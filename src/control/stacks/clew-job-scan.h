/* Finds the MPI jobs on this host in /proc, whoever started them. */
#pragma once

#include "clew-refusal.h"

typedef struct
{
  guint32 rank;
  guint32 pid;
} ClewRankProcess;

/* One host's part of a job. Its texts are interned. */
typedef struct
{
  const char *name;
  const char *identity; /* the same on all hosts; "" where only the launcher is here */
  const char *command;
  guint32 n_ranks; /* of the whole job; 0 if the launcher does not say */
  gint64 start;    /* seconds since 1970 */
  GArray *ranks;   /* ClewRankProcess, ascending */
  GArray *ports;   /* guint32: where its launcher listens, if that is known */

  /* Where more of it may be: the names that the launcher was given, and then the addresses that
   * it is connected to. */
  GPtrArray *hosts;
  GPtrArray *addresses;
} ClewFoundJob;

/* Which jobs to find. The first field that is set counts, and with none, all the user's do. */
typedef struct
{
  guint32 pid;          /* a rank, a launcher, or any process above or below those */
  const char *name;     /* or its start */
  const char *identity; /* with .ports, it finds the launcher's host even if that has no rank */
  const GArray *ports;
} ClewJobQuery;

typedef struct
{
  GPtrArray *jobs;     /* ClewFoundJob, the oldest first */
  ClewRefusal refusal; /* if .pid has led to no job, what may be the reason */
} ClewJobScan;

ClewJobScan clew_job_scan (const ClewJobQuery *query);
void clew_job_scan_clear (ClewJobScan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewJobScan, clew_job_scan_clear)

/* For clew-job-scan-message.c. Returns: (transfer full): an empty job, and an array for such. */
ClewFoundJob *clew_found_job_new (void);
GPtrArray *clew_found_jobs_new (void);

/* The same through a relay. Both return: (transfer floating) */
GVariant *clew_job_scan_request (const ClewJobQuery *query);
GVariant *clew_job_scan_serve (GBytes *request);

/* Reads the relay's @answer, which need not be sound. */
ClewJobScan clew_job_scan_from_answer (GBytes *answer);
