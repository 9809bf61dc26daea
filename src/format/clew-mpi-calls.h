/* The MPI calls that Clew records. mpi-calls.txt is the table, and generates the rest. */
#pragma once

#include "clew-mpi-numbers.h"

#include <stdbool.h>

typedef struct
{
  const char *name; /* "MPI_Bcast"; NULL for a number that no call has */
  const char *word; /* "bcast" */
  ClewMpiFamily family;
  unsigned traits; /* ClewMpiTraits */
  ClewMpiCall number;
} ClewMpiCallInfo;

extern const ClewMpiCallInfo clew_mpi_calls[CLEW_N_MPI_CALLS];

/* Stands for a call that has no name, or one that the table lacks. */
extern const ClewMpiCallInfo clew_unlisted_call;

static inline bool
clew_mpi_call_is (const ClewMpiCallInfo *info, unsigned traits)
{
  return (info->traits & traits) != 0;
}
