/* The phrases for waits that the command and the window share. */
#pragma once

#include "clew-waits.h"

/* Appends "halo.c:10", and ", from main.c:16" where other lines differ only in their callers. */
void clew_waits_append_place (GString *out, const ClewWaits *waits, const ClewLineTimes *line);

/* Appends "ranks 1..2 waited in MPI_Allreduce at sum.c:9". */
void clew_waits_append_waiting (GString *out, const ClewWaits *waits, const ClewWaitCause *cause);

/* Appends "while rank 0 computed between MPI_Wait at halo.c:31 and MPI_Allreduce at sum.c:9". */
void clew_waits_append_cause (GString *out, const ClewWaits *waits, const ClewWaitCause *cause);
