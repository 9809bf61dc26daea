/* Several sequences of terms as one, in which each term has a count for each of them. */
#pragma once

#include "clew-fold.h"

typedef struct
{
  guint32 what;
  guint32 counts[]; /* 0 for a sequence that lacks it */
} ClewCountedTerm;

/* Returns: (transfer full) (element-type ClewCountedTerm) */
GPtrArray *clew_line_up (const ClewGrammar *grammar, const guint32 *bodies, guint n_bodies);
