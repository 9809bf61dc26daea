/* Puts a replay's departure from its recording into words. */
#pragma once

#include "clew-plan.h"
#include "clew-trace.h"

/* @plan is @rank's, and @trace is nullable. Returns: (transfer full): three lines, with no newline
 * after the last. */
char *clew_departure_describe (const ClewDeparture *departure, const ClewTrace *trace, guint32 rank,
                               const ClewPlan *plan);
