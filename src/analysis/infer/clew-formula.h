/* Short expressions in `pid` for what differs from rank to rank. */
#pragma once

#include "clew-base.h"

/* Appends an expression that gives @values[i] on @ranks[i]. The ranks ascend, and on others it may
 * give any count. The run has @n_ranks. */
void clew_append_formula (GString *out, const GArray *ranks, const guint32 *values,
                          guint32 n_ranks);
