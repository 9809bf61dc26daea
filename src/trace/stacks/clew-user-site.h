/* Which frame of a stack is shown: the user's own line, with the library's entry beside it. */
#pragma once

#include "clew-code-owner.h"

/* Chooses among @frames, which stand innermost first. It takes the innermost of the user's that has
 * a source line, or else of the user's with no line, or else of an installed program's own.
 * @entry gets the function of a library that this frame called, or NULL.
 * Returns: the frame's index; or @n_frames if they are all MPI's, a runtime's or a library's. */
guint clew_frames_choose (const ClewSite *frames, guint n_frames, const char **entry);

/* Returns: the frame of @frames (element-type ClewSite) that a call is shown at, with its .entry.
 * Where none is chosen, that is the innermost. */
ClewSite clew_frames_get_site (const GArray *frames);

/* Like clew_frames_choose, for the stack whose innermost frame is @stack. @callee (optional) gets
 * the frame that the chosen one called, or 0. Returns: the chosen frame, or 0. */
guint32 clew_trace_choose_frame (const ClewTrace *trace, guint32 stack, const char **entry,
                                 guint32 *callee);

/* Returns: the innermost frame of the whole stack in which @site was chosen. */
static inline guint32
clew_trace_whole_stack (const ClewTrace *trace, guint32 site)
{
  return clew_trace_site (trace, site)->innermost != 0 ? clew_trace_site (trace, site)->innermost
                                                       : site;
}
