/* What `clew record`, the MPI launcher and the ranks tell each other. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The recorder's settings are environment variables. Open MPI hands a variable on to other hosts
 * only if it has this prefix; Hydra and srun hand on all. */
#define CLEW_SETTING_FOLDER                                                                        \
  "OMPI_CLEW_FOLDER" /* absolute, or "" for no trace; unset, no recorder */
#define CLEW_SETTING_RUN "OMPI_CLEW_RUN"
#define CLEW_SETTING_FORCE "OMPI_CLEW_FORCE"
#define CLEW_SETTING_STACK "OMPI_CLEW_STACK"
#define CLEW_SETTING_MAX_SIZE "OMPI_CLEW_MAX_SIZE"
#define CLEW_SETTING_PLANS "OMPI_CLEW_PLANS" /* the folder of a replay's plans */
#define CLEW_SETTING_QUEUES "OMPI_CLEW_QUEUES"
#define CLEW_SETTING_JOB "OMPI_CLEW_JOB"   /* its name; without one, the ranks have no agent */
#define CLEW_SETTING_HOLD "OMPI_CLEW_HOLD" /* wait at the end of MPI_Init for a client */
#define CLEW_SETTING_RUNTIME "OMPI_CLEW_RUNTIME_DIR" /* the folder of the agents' sockets */

#define CLEW_MAX_STACK 64

/* Returns: the number in the variable @name, or 0. */
uint64_t clew_job_setting (const char *name);

/* Returns: the rank that a launcher gave this process, or -1 if none started it. */
int clew_job_rank (void);

/* Returns: a number that all ranks of this job share, or 0 if the launcher offers none. */
uint64_t clew_job_identity (void);

/* Returns: false under `clew record --monitor-only`. */
bool clew_job_has_folder (void);

/* Makes the recording's folder and its parents, where they are missing. */
void clew_job_make_folder (void);

/* Says on standard error why the recording stops or stays empty, and keeps that in its folder.
 * Of all the ranks that try, one speaks. */
void clew_job_notify (const char *format, ...) __attribute__ ((format (printf, 1, 2)));

/* The same for a recording that goes on with a gap. It leaves room for a later notice. */
void clew_job_warn (const char *format, ...) __attribute__ ((format (printf, 1, 2)));
