/* What the late ranks were doing while others waited for them.
 *
 * At each instant of a delay, the late rank is between two of its calls or inside one. If it is
 * itself waiting there, the cause is what its own late rank is doing, and so on. So where rank 2
 * waits for rank 1, which waits for rank 0 to compute, both waits go to that computation. */
#pragma once

#include "clew-idle-index.h"

/* Lines are numbered by whoever asks. */
typedef struct
{
  guint32 waiting_line;
  guint32 after;  /* the line of the late rank's previous call, or CLEW_NONE */
  guint32 before; /* of its next call, or CLEW_NONE; or of the one that it is inside */
  gboolean is_inside;
  gint64 idle;        /* of all the waiting ranks */
  GArray *ranks;      /* guint32, ascending: those that waited */
  GArray *late_ranks; /* the same for those that they waited for */
} ClewWaitCause;

typedef guint32 (*ClewLineFunc) (const ClewSignature *signature, gpointer data);

/* Returns: (transfer full) (element-type ClewWaitCause): the costliest first. Their idle times add
 * up to the run's, unless it was cancelled. */
GArray *clew_find_wait_causes (const ClewIdleIndex *idle_index, ClewLineFunc number_line,
                               gpointer data, GCancellable *cancellable);
