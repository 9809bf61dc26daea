/* Moves a breakpoint to the nearest cut at which a replay can stop with no change to any result. */
#pragma once

#include "clew-splitting.h"
#include "clew-stop-report.h"

/* A break before a place moves back and any other moves on, so that it keeps its meaning; but if
 * the run never got that far, it moves back. @floor (nullable) is an exact stop in the same trace
 * that the ranks have come to, and behind which it does not move. Returns: (transfer full): @stop
 * itself if that is exact, and otherwise another, with *@notice set to a sentence that says so,
 * which the caller frees. */
ClewStopReport *clew_exact_stop_find (ClewSplitting *splitting, ClewStopReport *stop,
                                      const ClewStopReport *floor, char **notice);
