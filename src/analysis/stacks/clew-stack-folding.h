/* Reduces a thread's stack to what its programmer would recognise. */
#pragma once

#include "clew-trace.h"

typedef struct
{
  ClewSite site; /* with no .caller */
  /* What tells the frame from others at its site, or 0: in a running job its return address, and
   * in a trace its site there. */
  guint64 origin;
} ClewStackFrame;

/* Returns: (transfer full) (element-type ClewStackFrame): an empty stack, the innermost first. */
GArray *clew_frames_new (void);

/* Adds the frame that stands for the callers that could not be found. */
void clew_frames_add_cut (GArray *frames);
gboolean clew_site_is_cut (const ClewSite *site);

/* Drops the frames that started the thread, and makes those inside MPI one, named after the call.
 * Returns: FALSE if the thread is one that MPI or Clew started for itself. */
gboolean clew_frames_fold (GArray *frames, gboolean is_main_thread);

/* Returns: the frame of the MPI call with the interned @name, as folding makes it. */
ClewSite clew_site_of_mpi_call (const char *name);
gboolean clew_site_is_mpi_call (const ClewSite *site);
