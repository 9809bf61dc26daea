#include "clew-strides.h"

void
clew_strides_add (GArray *strides, ClewStride stride)
{
  if (strides->len > 0)
    {
      ClewStride *last = &g_array_index (strides, ClewStride, strides->len - 1);
      guint32 step = stride.first - clew_stride_last (*last);

      if ((last->count == 1 || last->step == step) && (stride.count == 1 || stride.step == step))
        {
          *last = (ClewStride){ last->first, last->count + stride.count, step };
          return;
        }
    }
  g_array_append_val (strides, stride);
}

guint32
clew_strides_count (const GArray *strides)
{
  guint32 count = 0;

  for (guint i = 0; i < strides->len; i++)
    count += g_array_index (strides, ClewStride, i).count;
  return count;
}

gboolean
clew_strides_contain (const GArray *strides, guint32 rank)
{
  for (guint i = 0; i < strides->len; i++)
    {
      ClewStride stride = g_array_index (strides, ClewStride, i);

      if (rank <= clew_stride_last (stride))
        return rank >= stride.first && (rank - stride.first) % stride.step == 0;
    }
  return FALSE;
}

GArray *
clew_strides_expand (const GArray *strides)
{
  GArray *ranks = clew_indices_new ();

  for (guint i = 0; i < strides->len; i++)
    {
      ClewStride stride = g_array_index (strides, ClewStride, i);

      for (guint32 k = 0; k < stride.count; k++)
        clew_indices_add (ranks, stride.first + k * stride.step);
    }
  return ranks;
}
