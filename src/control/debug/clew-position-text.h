/* The wording of where ranks are. */
#pragma once

#include "clew-session.h"

/* Returns: (transfer full): "inside MPI_Recv, ring.c:41 (main)". */
char *clew_position_describe (const ClewPosition *position);

/* Returns: (transfer full) (element-type ClewValueGroup): an array of ClewPosition in words, with
 * the ranks that are at the same place together. */
GPtrArray *clew_positions_describe (const GArray *positions);
