/* What lets one recorder serve MPIs with and without the calls of MPI 4.
 *
 * A library's version says little: Open MPI 5 has most of those calls and claims MPI 3.1. Nor need
 * it be the version whose header the recorder was built with. So the recorder declares them itself,
 * as weak symbols, and reaches one only where the program has shown that it is there. */
#pragma once

#include <limits.h>
#include <mpi.h>
#include <stdbool.h>

/* The calls that take one are left out. */
#ifndef MPI_SESSION_NULL
typedef void *MPI_Session;
#endif

/* Declares PMPI_@name as clew_pmpi_@name, which cannot clash with mpi.h. */
#define CLEW_OPTIONAL_CALL(name, ...)                                                              \
  extern int clew_pmpi_##name (__VA_ARGS__) __asm__("PMPI_" #name) __attribute__ ((weak))

/* Calls PMPI_@name, in the form for large counts if @count, which is the program's, needs that. */
#define CLEW_COUNTED_CALL(count, name, ...)                                                        \
  ((count) > INT_MAX ? clew_pmpi_##name##_c (__VA_ARGS__) : PMPI_##name (__VA_ARGS__))

_Static_assert(sizeof (MPI_Aint) == sizeof (MPI_Count), "counts and displacements are read alike");

/* Returns: item @i of an array of counts or displacements. */
static inline MPI_Count
clew_count_at (const void *array, int i, bool is_large)
{
  return is_large ? ((const MPI_Count *) array)[i] : ((const int *) array)[i];
}
