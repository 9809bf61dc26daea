/* The MPI calls that a recording can do without. */
#pragma once

#include <stdbool.h>

/* Returns: whether the call @name, such as "MPI_Comm_rank", is known to move and order no data. */
bool clew_call_is_local (const char *name);
