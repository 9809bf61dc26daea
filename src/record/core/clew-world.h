/* The job's processes, which a program reaches through MPI_Init, through sessions, or through both.
 * MPI runs from the first of those initializations until the last has been finalized, and may then
 * be started again. Callers hold the recorder's lock. */
#pragma once

#include "clew-mpi4.h"

/* Between MPI_Init and MPI_Finalize. Only then may MPI_COMM_WORLD and MPI_COMM_SELF be used. */
extern bool clew_world_is_initialized;

/* @session is NULL for MPI_Init and MPI_Finalize. */
void clew_world_open (const MPI_Session *session);
void clew_world_close (const MPI_Session *session);

/* Returns: how many initializations have not been finalized. Any thread may ask. */
unsigned clew_world_count_open (void);

/* Returns: (transfer full): the group of all ranks. */
MPI_Group clew_world_make_group (void);

/* Both return: a communicator that the program does not know: of all ranks, for which all must call
 * it, and of this rank alone. */
MPI_Comm clew_world_make_comm (void);
MPI_Comm clew_world_make_self (void);
