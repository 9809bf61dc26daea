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
  ClewMpiCall operation; /* .number, or the call that each start of a persistent collective is */
} ClewMpiCallInfo;

extern const ClewMpiCallInfo clew_mpi_calls[CLEW_N_MPI_CALLS];

/* Stands for a call that has no name, or one that the table lacks. */
extern const ClewMpiCallInfo clew_unlisted_call;

static inline bool
clew_mpi_call_is (const ClewMpiCallInfo *info, unsigned traits)
{
  return (info->traits & traits) != 0;
}

/* Returns: whether the call @number, which may be any, is MPI_Init or the like. */
static inline bool
clew_mpi_call_starts_mpi (unsigned long long number)
{
  return number < CLEW_N_MPI_CALLS && clew_mpi_calls[number].family == CLEW_FAMILY_INIT;
}
