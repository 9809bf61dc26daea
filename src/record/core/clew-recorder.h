/* What the shim, which knows no MPI, asks of the recorder that was built for the program's. */
#pragma once

#include "clew-format.h"
#include "clew-mpi-calls.h"
#include "clew.h"

#define CLEW_EXPORT __attribute__ ((visibility ("default")))

/* Initial-exec, because the general model costs a function call for each use. */
#define CLEW_THREAD_LOCAL __thread __attribute__ ((tls_model ("initial-exec")))

typedef void (*ClewFunction) (void);

typedef struct
{
  /* For each ClewMpiCall, its plain form and the one for large counts. Each takes the call's
   * arguments, and then its return address. It is NULL if the recorder's mpi.h lacks a type. */
  const ClewFunction (*bindings)[2];
  double (*wtime) (const void *caller);
  clew_private_hook hook;
  bool (*note_gap) (ClewGap gap, const char *name, const void *caller); /* see clew-gaps.h */
  /* The program has called a layer's MPI_Finalize at @caller, and MPI's own is yet to come. */
  void (*enter_finalize) (const void *caller);
} ClewRecorder;

extern const ClewFunction clew_bindings[CLEW_N_MPI_CALLS][2];

/* A recorder's only exported symbol. The shim calls it once. */
CLEW_EXPORT const ClewRecorder *clew_recorder_start (void);
