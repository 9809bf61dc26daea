/* The sizes of messages. Callers hold the recorder's lock. */
#pragma once

#include "clew-comms.h"

/* Once MPI is initialised. */
void clew_types_start (void);

/* Returns: the bytes of @count items. A bad type is left for the program's own call to report. */
ClewWord clew_bytes (MPI_Count count, MPI_Datatype type);

/* The same for @n_partitions of that many items each. */
ClewWord clew_partitioned_bytes (int n_partitions, MPI_Count count, MPI_Datatype type);
