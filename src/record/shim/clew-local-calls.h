/* The MPI calls that a recording can do without. */
#pragma once

#include <stdbool.h>

/* Returns: whether the call @name, such as "MPI_Comm_rank", is known to move and order no data. */
bool clew_call_is_local (const char *name);

/* Returns: whether @name is that of a call's form for large counts, such as "MPI_Send_c". */
bool clew_call_is_large (const char *name);
