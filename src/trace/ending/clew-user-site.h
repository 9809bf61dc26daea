/* Finds the user's own line in a stack. */
#pragma once

#include "clew-trace.h"

/* Returns: whether @site has a source line, and is neither the system's nor MPI's. */
gboolean clew_site_is_users (const ClewSite *site);

/* Returns: the innermost frame of the stack at @site that is the user's, or else the innermost that
 * is in the user's program though it has no line, or else 0. @callee (optional) gets the frame that
 * it called, or 0. */
guint32 clew_trace_find_user_site (const ClewTrace *trace, guint32 site, guint32 *callee);
