/* Runs a command under the recorder. */
#pragma once

#include "clew-recording.h"

typedef struct _ClewLaunch ClewLaunch;

typedef struct
{
  const char *const *command; /* a launcher and its job, or one rank's program */
  const char *directory;      /* to run it in; NULL for the current one */
  const char *folder;         /* of the recording; NULL to write none, for monitors alone */
  gboolean force;             /* replace a recording that is there */
  guint max_frames;           /* to keep of each call's stack, with its site; 0 for all */
  gboolean copies_sources;    /* into the recording */
  gboolean queues;            /* keep the lengths of MPI's queues */
  guint64 max_size;           /* bytes for all ranks together; 0 for no limit */
  double timeout;             /* seconds; 0 for none */
  double watchdog;            /* seconds with no completed call; 0 for none. It needs a .folder */
  void (*warn) (const char *message); /* nullable; for what cannot wait until the job ends */
  GSubprocessFlags flags;             /* what becomes of the standard streams */
  const char *input;                  /* nullable; a file for standard input */
  int output;           /* a descriptor for standard output and error; 0 leaves them to .flags */
  const char *plans;    /* nullable; the folder of the plans that the ranks are to replay */
  const char *job;      /* nullable; the name to attach by, in place of a made-up one */
  gboolean is_detached; /* the terminal's signals do not reach it */
  gboolean hold;        /* the ranks wait at the end of MPI_Init for a client */
} ClewLaunchOptions;

/* The status of a job that was ended for taking too long, as with timeout(1). */
#define CLEW_STATUS_TIMEOUT 124

typedef struct
{
  int status;    /* as a shell gives it */
  char *message; /* nullable; what the user should be told, beyond what the ranks have said */
} ClewJobOutcome;

/* A folder that cannot be written does not stop the job: it runs unrecorded. The job is asked to
 * end if the calling thread does.
 * Returns: (transfer full): the running job, or NULL if its program is missing, or if the folder
 * holds a recording or is being recorded into. */
ClewLaunch *clew_launch_start (const ClewLaunchOptions *options, GError **error);
void clew_launch_free (ClewLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewLaunch, clew_launch_free)

/* Returns: (transfer none): the process, for its streams and for signals. */
GSubprocess *clew_launch_get_process (ClewLaunch *launch);

/* Returns: (transfer none): the name by which clients attach to the job. */
const char *clew_launch_get_job (ClewLaunch *launch);

/* Returns: (transfer none) (nullable): why the job runs unrecorded. */
const char *clew_launch_get_warning (ClewLaunch *launch);

/* Returns: the number that the recording's files bear, or 0 if the job runs unrecorded. */
guint64 clew_launch_get_run (const ClewLaunch *launch);

/* Returns: whether this process speaks for the whole job: it is rank 0, or started the launcher. */
gboolean clew_launch_is_first (const ClewLaunch *launch);

/* From now on, clew_launch_wait() passes this process's signals on to the job, so that Clew stays
 * to finish the recording. A process can do this for one launch. */
void clew_launch_pass_signals_on (ClewLaunch *launch);

/* Ends the job and waits until it is gone. Only the thread that calls clew_launch_wait() may. */
void clew_launch_end (ClewLaunch *launch, ClewEndedBy cause);

/* Blocks until the job ends, and finishes the recording. Cancelling ends the job, as its timeout
 * does, and keeps what was recorded. Any one thread may call it, once.
 * Returns: the outcome, whose message the caller frees. */
ClewJobOutcome clew_launch_wait (ClewLaunch *launch, GCancellable *cancellable);

/* After that. Returns: (transfer none) (element-type guint32): the jobs that were recorded. */
const GArray *clew_launch_get_jobs (const ClewLaunch *launch);

typedef struct
{
  guint number;
  gboolean is_large; /* too much so to be checked unasked */
} ClewFailedJob;

/* After that. Under a launcher, only the first process that has seen a failure gets it, and others
 * that have wait here until it frees its launch: their exit would have it killed.
 * Returns: (transfer full) (element-type ClewFailedJob): the jobs that may have failed. */
GArray *clew_launch_take_failed_jobs (ClewLaunch *launch);
