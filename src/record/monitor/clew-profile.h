/* Events inside MPI: the callbacks of clew_profile_event, and the lengths for `record --queues`. */
#pragma once

#include "clew-invocation.h"
#include "clew.h"

/* Whether anything has been asked for. Until then, a call pays only for this test. */
extern bool clew_profile_is_on;

/* Once the recording is open: starts keeping the queues' lengths, if that was asked for. */
void clew_profile_start (int rank);

/* Takes the place of @call's own invoke while profiling is on. Returns: MPI's result. */
CLEW_COLD int clew_profile_invoke (ClewInvocation *call);

/* Does the work of clew_profile_event. @callbacks are the begin and the end. */
clew_profile_result clew_profile_set (long type, const clew_profile_callback *callbacks);
