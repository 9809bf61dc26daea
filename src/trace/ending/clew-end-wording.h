/* What became of a rank after its last call, in a few words. */
#pragma once

#include "clew-standing.h"

/* Appends "died of SIGSEGV at app.c:16", "was running at app.c:30", and the like, or nothing if the
 * rank's last call tells all that is known. Returns: the site that it names, or 0. */
guint32 clew_append_rank_end (GString *out, const ClewStandings *standings, guint32 rank);
