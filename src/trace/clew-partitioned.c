#include "clew-partitioned.h"

#include "clew-bits.h"
#include "clew-builder.h"

GArray *
clew_trace_list_partitioned_receives (const ClewTrace *trace)
{
  g_autofree guint64 *is_partitioned = clew_bits_new (clew_trace_n_comms (trace));
  GArray *receives = clew_indices_new ();
  gboolean has_any = FALSE;

  for (guint32 comm = 0; comm < clew_trace_n_comms (trace); comm++)
    if (clew_mpi_call_is (clew_find_call_info (clew_trace_comm (trace, comm)->name),
                          CLEW_TRAIT_PARTITIONED))
      {
        clew_bits_set (is_partitioned, comm);
        has_any = TRUE;
      }
  for (guint32 event = 0; has_any && event < trace->n_events; event++)
    {
      const ClewShape *shape = clew_trace_shape (trace, event);

      if (shape->kind == CLEW_KIND_RECEIVE && clew_bits_get (is_partitioned, shape->comm)
          && clew_trace_is_paired (trace, event))
        clew_indices_add (receives, event);
    }
  return receives;
}

guint32
clew_trace_find_first_arrival (const ClewTrace *trace, guint32 receive)
{
  guint32 rank = clew_trace_rank_of (trace, receive);

  for (guint32 call = clew_trace_posting_call (trace, receive);
       call < clew_trace_ending_call (trace, receive); call++)
    {
      const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

      if (signature->info->family == CLEW_FAMILY_PARRIVED && signature->flags == 0)
        return call;
    }
  return CLEW_NONE;
}
