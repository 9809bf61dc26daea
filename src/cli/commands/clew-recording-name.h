/* Names a recording that the user has not named. */
#pragma once

#include "clew-base.h"

/* Makes a new folder in the current one: "app.trace", or else "app-2.trace" and so on.
 * Returns: (transfer full): its name, also if it cannot be made. */
char *clew_make_recording_folder (char **command);

/* The same for a process that a launcher has started. All its siblings think of the same name, such
 * as "run-3fa2c1.trace", though they may run other programs. The folder is not made.
 * Returns: (transfer full) */
char *clew_name_shared_recording_folder (void);
