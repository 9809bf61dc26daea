#include "clew-call-needs.h"

#include "clew-partitioned.h"

/* The search for the event starts at @near, which is one of @rank's or their end. */
static ClewNeededCall
locate (const ClewTrace *plain, guint32 rank, guint32 call, guint32 near)
{
  guint32 end = clew_trace_events_end (plain, rank);

  while (near > clew_trace_first_event (plain, rank)
         && clew_trace_event (plain, near - 1)->call >= call)
    near--;
  while (near < end && clew_trace_event (plain, near)->call < call)
    near++;
  return (ClewNeededCall){ rank, call, near < end ? near : CLEW_NONE };
}

static void
add_need (GArray *needs, ClewNeededCall waiting, ClewNeededCall awaited)
{
  g_array_append_vals (needs, (&(ClewCallNeed){ waiting, awaited }), 1);
}

static void
add_partitioned (GArray *needs, const ClewTrace *plain, guint32 receive)
{
  guint32 send = clew_trace_event (plain, receive)->partner;
  const ClewEvent *sent = clew_trace_event (plain, send);
  guint32 sender = clew_trace_rank_of (plain, send);
  guint32 receiver = clew_trace_rank_of (plain, receive);
  guint32 arrival = clew_trace_find_first_arrival (plain, receive);

  if (sender == receiver)
    return;
  if (arrival != CLEW_NONE)
    add_need (needs, locate (plain, receiver, arrival, receive),
              (ClewNeededCall){ sender, sent->call, send });
  if (sent->other_call != CLEW_NONE)
    add_need (needs, locate (plain, sender, sent->other_call, send),
              locate (plain, receiver, clew_trace_posting_call (plain, receive), receive));
}

/* Returns: (transfer full) (element-type ClewNeededCall): where @rank ends MPI before an event. */
static GArray *
list_restarts (const ClewTrace *plain, guint32 rank)
{
  GArray *restarts = g_array_new (FALSE, FALSE, sizeof (ClewNeededCall));
  ClewNeededCall restart = { .event = clew_trace_first_event (plain, rank) };
  int n_open = 0;

  for (guint32 call = 0; call < clew_trace_n_calls (plain, rank); call++)
    {
      const ClewSignature *signature = clew_trace_call (plain, rank, call).signature;

      n_open += signature->info->family == CLEW_FAMILY_INIT && signature->flags == 0;
      if (signature->info->family != CLEW_FAMILY_FINALIZE || signature->flags != 0 || --n_open > 0)
        continue;
      restart = locate (plain, rank, call, restart.event);
      if (restart.event == CLEW_NONE)
        break;
      if (clew_trace_shape (plain, restart.event)->kind != CLEW_KIND_USER)
        g_array_append_val (restarts, restart);
    }
  return restarts;
}

GArray *
clew_call_needs_list (const ClewTrace *plain)
{
  GArray *needs = g_array_new (FALSE, FALSE, sizeof (ClewCallNeed));
  g_autoptr (GArray) receives = clew_trace_list_partitioned_receives (plain);
  g_autoptr (GArray) previous = list_restarts (plain, plain->n_ranks - 1);

  for (guint i = 0; i < receives->len; i++)
    add_partitioned (needs, plain, CLEW_INDEX (receives, i));
  for (guint32 rank = 0; rank < plain->n_ranks && previous->len > 0; rank++)
    {
      GArray *own = list_restarts (plain, rank);

      for (guint i = 0; i < MIN (own->len, previous->len); i++)
        add_need (needs, g_array_index (previous, ClewNeededCall, i),
                  g_array_index (own, ClewNeededCall, i));
      g_array_unref (previous);
      previous = own;
    }
  return needs;
}
