/* The phrases for events and sites that all reports share. */
#pragma once

#include "clew-trace.h"

/* Appends "sending message to process 3", and so on, as the language words its stop report. */
void clew_append_action (GString *out, const ClewTrace *trace, guint32 event);

/* Appends "W_pivot to rank 3", "R_7 from rank 2", "C_barrier", and so on. */
void clew_append_event (GString *out, const ClewTrace *trace, guint32 event);

/* Appends "tag 7", "tag halo" or "any tag". */
void clew_append_tag (GString *out, const ClewShape *shape);

/* Appends "gauss.c:41", or else the function, or else the module; and then the entry.
 * Returns: whether the site has any of them. */
gboolean clew_append_site (GString *out, const ClewTrace *trace, guint32 site);
gboolean clew_site_append (GString *out, const ClewSite *own);

/* Appends ", in VecNorm" if @site called MPI through a library. */
void clew_site_append_entry (GString *out, const ClewSite *site);

/* Appends " at gauss.c:41", or nothing for an unknown site. */
void clew_append_at_site (GString *out, const ClewTrace *trace, guint32 site);

/* Appends "R_7 from rank 2 at ring.c:9". */
void clew_append_event_and_site (GString *out, const ClewTrace *trace, guint32 event);

/* Appends "MPI_COMM_WORLD", "communicator \"rows\"", "the communicator made at solver.c:31", or
 * else "communicator 3". @comm is an index into the trace's communicators. */
void clew_append_comm (GString *out, const ClewTrace *trace, guint32 comm);
