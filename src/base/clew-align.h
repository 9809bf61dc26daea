/* Lines up two sequences. */
#pragma once

#include "clew-base.h"

/* An element of one sequence or of both. CLEW_NONE stands for the one that lacks it. */
typedef struct
{
  guint32 a;
  guint32 b;
} ClewPair;

typedef gboolean (*ClewAlikeFunc) (guint32 a, guint32 b, gconstpointer data);

/* The result is a shortest one unless the sequences differ in hundreds of places, and takes time
 * linear in their lengths.
 * Returns: (transfer full) (element-type ClewPair): each element of both sequences once, in order.
 */
GArray *clew_align (guint32 n_a, guint32 n_b, ClewAlikeFunc alike, gconstpointer data);
