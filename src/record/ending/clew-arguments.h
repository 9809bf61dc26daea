/* An MPI error in words: its class, and the arguments of the call that raised it. */
#pragma once

#include "clew-mpi-calls.h"

#include <stddef.h>

#define CLEW_ARGUMENTS_SIZE 256

typedef enum
{
  CLEW_PARAMETER_INTEGER,
  CLEW_PARAMETER_COUNT, /* an MPI_Count */
  CLEW_PARAMETER_RANK,
  CLEW_PARAMETER_TAG,
  /* The rest are shown only where they are null. */
  CLEW_PARAMETER_POINTER,
  CLEW_PARAMETER_COMM,
  CLEW_PARAMETER_TYPE,
  CLEW_PARAMETER_OP,
} ClewParameterKind;

typedef struct
{
  const char *name; /* NULL ends a list */
  ClewParameterKind kind;
  size_t offset; /* in the arguments of its call's family */
} ClewParameter;

/* Generated from the table of calls. */
extern const ClewParameter *const clew_parameters[CLEW_N_MPI_CALLS];

/* Fills @text, of CLEW_ARGUMENTS_SIZE bytes, with the like of "count=1, dest=0, tag=-5". */
void clew_arguments_describe (char *text, ClewMpiCall call, const void *arguments);

/* Returns: (nullable): "MPI_ERR_TAG". Each MPI has its own numbers for the classes. */
const char *clew_error_class_name (int class);
