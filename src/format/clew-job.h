/* What `clew record`, the MPI launcher and the ranks tell each other. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* The recorder's settings are environment variables. Open MPI hands a variable on to other hosts
 * only if it has this prefix; Hydra and srun hand on all. */
#define CLEW_SETTING_FOLDER                                                                        \
  "OMPI_CLEW_FOLDER" /* absolute, or "" for no trace; unset, no recorder */
#define CLEW_SETTING_RUN "OMPI_CLEW_RUN"
#define CLEW_SETTING_FORCE "OMPI_CLEW_FORCE"
#define CLEW_SETTING_OLD_RUN "OMPI_CLEW_OLD_RUN" /* the one that --force replaces */
#define CLEW_SETTING_FRAMES "OMPI_CLEW_FRAMES"   /* the most for each call; 0 for all */
#define CLEW_SETTING_MAX_SIZE "OMPI_CLEW_MAX_SIZE"
#define CLEW_SETTING_PLANS "OMPI_CLEW_PLANS" /* the folder of a replay's plans */
#define CLEW_SETTING_QUEUES "OMPI_CLEW_QUEUES"
#define CLEW_SETTING_JOB "OMPI_CLEW_JOB" /* its name; without one, the ranks have no agent */
#define CLEW_SETTING_NUMBER_JOBS "OMPI_CLEW_NUMBER_JOBS" /* later jobs add their numbers to it */
#define CLEW_SETTING_HOLD "OMPI_CLEW_HOLD"           /* wait at the end of MPI_Init for a client */
#define CLEW_SETTING_RUNTIME "OMPI_CLEW_RUNTIME_DIR" /* the folder of the agents' sockets */
#define CLEW_SETTING_HEARTBEAT "OMPI_CLEW_HEARTBEAT" /* its period in milliseconds, or 0 */

/* The most callers that are kept of a recorded call, and the most frames of a rank's end. */
#define CLEW_MAX_CALLERS 1024
#define CLEW_MAX_STACK 128

/* In a recording's folder: where its second and later jobs are, and what is there only for as long
 * as it is being written. */
#define CLEW_JOB_FOLDER "job-%u"
#define CLEW_SCRATCH_FOLDER ".in-progress"

/* The name of a later job, from that of the first and its own number. */
#define CLEW_JOB_NAME "%s-%u"

/* How the job ended, for those who may not read the manifest. A plain end leaves no such file. */
#define CLEW_ENDING_FILE "ending.ini"

/* It is in the scratch folder for as long as a `clew record` writes the recording. */
#define CLEW_LOCK_FILE "lock"

/* A scratch file, named by job and rank, that holds a ClewHeartbeat. */
#define CLEW_HEARTBEAT_FILE "heartbeat-%u-%u"

typedef struct
{
  uint64_t n_beats;
  uint64_t n_completed; /* MPI calls, of which a failed poll is none */
  uint8_t is_stopped;   /* by a client of its agent */
  uint8_t has_gap;      /* it makes calls that are not counted */
  uint8_t has_finalized;

  /* As of the latest flush of the rank's file. */
  uint8_t is_moving; /* it had completed a call since the flush before */
  uint32_t interval; /* in milliseconds, from one flush to the next */
  uint64_t flushed;  /* the offset up to which other hosts see the file as it is */
  int64_t wall;      /* CLOCK_REALTIME */
} ClewHeartbeat;

typedef enum
{
  CLEW_LAUNCHER_NONE,
  CLEW_LAUNCHER_OPEN_MPI,
  CLEW_LAUNCHER_HYDRA,
  CLEW_LAUNCHER_SLURM, /* whose task may also be a shell, and start a launcher itself */
  CLEW_LAUNCHER_OTHER,
} ClewLauncherKind;

/* What a launcher has told a process. A number that it does not give is 0. */
typedef struct
{
  ClewLauncherKind launcher;
  int rank; /* -1 with no launcher */
  unsigned n_ranks;
  unsigned local_rank; /* among those on its host */
  unsigned n_local_ranks;
} ClewPlacement;

ClewPlacement clew_job_placement (void);

/* Returns: the number in the variable @name (nullable), or 0. */
uint64_t clew_job_setting (const char *name);

/* Returns: the rank that a launcher gave this process, or -1 if none started it. */
int clew_job_rank (void);

/* Returns: a number that all ranks of this job share, or 0 if the launcher offers none. */
uint64_t clew_job_identity (void);

/* Returns: false under `clew record --monitor-only`. */
bool clew_job_has_folder (void);

/* Which job of the recorded command this is, from 1. It is known once MPI_Init has returned. */
unsigned clew_job_get_number (void);
void clew_job_set_number (unsigned number);

/* Returns: (nullable): the name by which clients attach to this job. */
const char *clew_job_get_name (void);

/* Returns: the folder of this job, which is the recording's own for the first. */
const char *clew_job_get_folder (void);

/* Make the job's folder, or the scratch folder, and their parents, where they are missing. */
void clew_job_make_folder (void);
void clew_job_make_scratch (void);

/* Writes the path of a scratch file of @run, in the recording at @folder. */
void clew_job_name_scratch (char path[PATH_MAX], const char *folder, uint64_t run,
                            const char *format, ...) __attribute__ ((format (printf, 4, 5)));

/* Says on standard error why the recording stops or stays empty, and keeps that in its folder.
 * Of all the ranks that try, one speaks. */
void clew_job_notify (const char *format, ...) __attribute__ ((format (printf, 1, 2)));

/* The same for a recording that goes on with a gap. It leaves room for a later notice. */
void clew_job_warn (const char *format, ...) __attribute__ ((format (printf, 1, 2)));
