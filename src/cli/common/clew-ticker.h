/* Shows how far long work has come, on one line of standard error, if that is a terminal. */
#pragma once

#include "clew-base.h"

/* Returns: (transfer none) (nullable): the cancellable to give the work; NULL if nobody would see
 * its meter. Wipe the line afterwards, before anything else is written. */
GCancellable *clew_ticker (void);
void clew_ticker_wipe (void);
