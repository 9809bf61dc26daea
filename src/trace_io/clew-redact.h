/* Takes what may be secret out of a command line, for files that are handed on. */
#pragma once

#include "clew-base.h"

/* @command (nullable) is quoted for a shell.
 * Returns: (transfer full) (nullable): the same, with "..." for the values of variables. */
char *clew_redact_command (const char *command);
