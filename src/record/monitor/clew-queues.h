/* The lengths of MPI's matching queues, from MPI_T. Callers hold the recorder's lock. */
#pragma once

#include "clew.h"

#include <mpi.h>
#include <stdbool.h>

#define CLEW_N_QUEUES (CLEW_QUEUE_POSTED + 1)

typedef struct
{
  long of[CLEW_N_QUEUES]; /* by clew_profile_queue */
} ClewQueueLengths;

/* Starts watching the world, unless it has. Returns: false if this MPI does not tell. */
bool clew_queues_open (void);
bool clew_queues_are_open (void);
void clew_queues_close (void);

/* Both may be called again for the same communicator. */
void clew_queues_watch (MPI_Comm comm);
void clew_queues_forget (MPI_Comm comm);

/* Returns: the sums over all watched communicators and their peers. */
ClewQueueLengths clew_queues_read (void);
