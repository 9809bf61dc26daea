/* Makes a call come out as it did in the recording. */
#pragma once

#include "clew-invocation.h"
#include "clew-plan.h"

/* Runs @call as @step of @plan says, or unforced if @step is NULL. Returns: MPI's result. */
int clew_force (ClewInvocation *call, const ClewPlan *plan, const ClewPlanStep *step);

/* Makes the poll @call find nothing, without asking MPI. Returns: MPI_SUCCESS. */
int clew_force_failure (ClewInvocation *call);
