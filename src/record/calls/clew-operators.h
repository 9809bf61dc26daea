/* What a reduction's operator depends on, which decides whether a breakpoint may split it. */
#pragma once

#include "clew-format.h"
#include "clew-mpi-calls.h"

#include <mpi.h>

/* It does not call MPI, so the handles may be anything. */
ClewOperatorKind clew_operator_classify (MPI_Op op, MPI_Datatype type);

static inline bool
clew_call_is_scan (const ClewMpiCallInfo *info)
{
  return info->operation == CLEW_MPI_SCAN || info->operation == CLEW_MPI_ISCAN
         || info->operation == CLEW_MPI_EXSCAN || info->operation == CLEW_MPI_IEXSCAN;
}
