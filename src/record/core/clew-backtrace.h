/* Takes the stack of each recorded call, in a few nanoseconds a frame at the most. */
#pragma once

#include "clew-sites.h"

/* What one thread has learnt of the frames that it has met. */
typedef struct _ClewBacktracer ClewBacktracer;

/* Returns: (transfer full) (nullable): one for the calling thread, to be freed with free(). */
ClewBacktracer *clew_backtracer_new (void);

/* Needs no lock. Clew's own frames are left out, and so are those that start a program or thread.
 * Returns: (transfer none): the stack of the call that returns to @caller, as deep as --stack asks
 * for, and never empty. It is good until the next. */
ClewCallStack clew_backtracer_take (ClewBacktracer *self, const void *caller);
