/* The names that Cython gives to functions, as in mpi4py, petsc4py and h5py. */
#pragma once

#include "clew-base.h"

/* Returns: (transfer none): "Comm.bcast" for Cython's "__pyx_pw_6mpi4py_3MPI_4Comm_281bcast", and
 * any other @function (nullable, interned) as it is. */
const char *clew_demangle_cython (const char *function);
