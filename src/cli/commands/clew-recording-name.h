/* Names a recording after its program. */
#pragma once

#include "clew-base.h"

/* Makes a new folder in the current one: "app.trace", or else "app-2.trace" and so on.
 * Returns: (transfer full): its name, also if it cannot be made. */
char *clew_make_recording_folder (char **command);
