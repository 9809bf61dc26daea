/* Sets of ranks as strided ranges: arrays of ClewStride, each wholly above the one before. */
#pragma once

#include "clew-base.h"

typedef struct
{
  guint32 first;
  guint32 count;
  guint32 step;
} ClewStride;

static inline GArray *
clew_strides_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (ClewStride));
}

static inline guint64
clew_stride_last (ClewStride stride)
{
  return stride.first + (guint64) (stride.count - 1) * stride.step;
}

/* @stride must lie above all of @strides. */
void clew_strides_add (GArray *strides, ClewStride stride);

guint32 clew_strides_count (const GArray *strides);
gboolean clew_strides_contain (const GArray *strides, guint32 rank);

/* Returns: (transfer full) (element-type guint32): the ranks, ascending. */
GArray *clew_strides_expand (const GArray *strides);
