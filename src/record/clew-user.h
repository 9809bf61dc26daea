/* The recorder's end of include/clew.h. */
#pragma once

/* A clew_private_hook. Returns: whether it knows @request. */
int clew_user_hook (int request, const char *name, const void *data, long number,
                    const void *caller);
