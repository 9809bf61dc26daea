/* The recorder's end of include/clew.h. */
#pragma once

/* A clew_private_hook. Returns: 0 if it has ignored @request; for a profile, 1 plus the
 * clew_profile_result; and else 1. */
int clew_user_hook (int request, const char *name, const void *data, long number,
                    const void *caller);
