/* A Python script that leaves by an exception or by sys.exit still makes calls on its way out:
 * MPI_Finalize, and the collectives with which libraries close their files. What goes wrong in
 * those is only the result of its leaving. */
#pragma once

#include "clew-check-private.h"

/* Returns: whether a place of @finding is a call that its rank made after its script had died. */
gboolean clew_finding_follows_script (const ClewFinding *finding, const ClewStandings *standings);

/* A sys.exit is early only if other ranks wait for its rank in vain, which the findings of @checks
 * show. Marks such ranks as dead in its standings. Returns: whether there are any. */
gboolean clew_checks_find_early_exits (ClewChecks *checks);
