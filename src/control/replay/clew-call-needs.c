#include "clew-call-needs.h"

#include "clew-partitioned.h"

/* The search for the event starts at @near, which is one of @rank's or their end. */
static ClewNeededCall
locate (const ClewTrace *plain, guint32 rank, guint32 call, guint32 near)
{
  guint32 first = clew_trace_first_event (plain, rank);
  guint32 end = clew_trace_events_end (plain, rank);
  guint32 after;

  while (near > first && clew_trace_event (plain, near - 1)->call >= call)
    near--;
  while (near < end && clew_trace_event (plain, near)->call < call)
    near++;
  for (after = near; after < end && clew_trace_event (plain, after)->call == call;)
    after++;
  return (ClewNeededCall){ rank, call, near < end ? near : CLEW_NONE,
                           after > first ? after - 1 : CLEW_NONE };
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
              (ClewNeededCall){ sender, sent->call, send, send });
  if (sent->other_call != CLEW_NONE)
    add_need (needs, locate (plain, sender, sent->other_call, send),
              locate (plain, receiver, clew_trace_posting_call (plain, receive), receive));
}

/* Returns: (transfer full) (element-type ClewNeededCall): @rank's calls of MPI_Init and
 * MPI_Finalize and those that end MPI, but for its very first and last. */
static GArray *
list_joint_calls (const ClewTrace *plain, guint32 rank)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (ClewNeededCall));
  guint32 near = clew_trace_first_event (plain, rank);
  gboolean has_started = FALSE;
  int n_open = 0;

  for (guint32 call = 0; call < clew_trace_n_calls (plain, rank); call++)
    {
      const ClewSignature *signature = clew_trace_call (plain, rank, call).signature;
      ClewMpiFamily family = signature->info->family;

      if ((family != CLEW_FAMILY_INIT && family != CLEW_FAMILY_FINALIZE)
          || (signature->flags & CLEW_CALL_ERROR))
        continue;
      n_open += family == CLEW_FAMILY_INIT ? 1 : -1;
      if (has_started && (n_open == 0 || !clew_mpi_call_is (signature->info, CLEW_TRAIT_SESSION)))
        {
          ClewNeededCall found = locate (plain, rank, call, near);

          g_array_append_val (calls, found);
          near = MIN (found.event, clew_trace_events_end (plain, rank));
        }
      has_started = TRUE;
    }
  return n_open == 0 && calls->len > 0 ? g_array_set_size (calls, calls->len - 1) : calls;
}

GArray *
clew_call_needs_list (const ClewTrace *plain)
{
  GArray *needs = g_array_new (FALSE, FALSE, sizeof (ClewCallNeed));
  g_autoptr (GArray) receives = clew_trace_list_partitioned_receives (plain);
  g_autoptr (GArray) previous = list_joint_calls (plain, plain->n_ranks - 1);

  for (guint i = 0; i < receives->len; i++)
    add_partitioned (needs, plain, CLEW_INDEX (receives, i));
  for (guint32 rank = 0; rank < plain->n_ranks && previous->len > 0; rank++)
    {
      GArray *own = list_joint_calls (plain, rank);

      for (guint i = 0; i < MIN (own->len, previous->len); i++)
        add_need (needs, g_array_index (previous, ClewNeededCall, i),
                  g_array_index (own, ClewNeededCall, i));
      g_array_unref (previous);
      previous = own;
    }
  return needs;
}

static gboolean
is_done (const ClewCallNeedsCut *cut, guint32 event)
{
  return event != CLEW_NONE && cut->is_done (cut->data, event);
}

guint32 *
clew_call_needs_follow (const GArray *needs, guint32 n_ranks, ClewCallNeedsCut cut)
{
  guint32 *n_passed = g_new0 (guint32, n_ranks);
  g_autofree guint32 *causes = g_new0 (guint32, n_ranks); /* the done event behind each of those */

  for (gboolean has_changed = TRUE; has_changed;)
    {
      has_changed = FALSE;
      for (guint i = 0; i < needs->len; i++)
        {
          const ClewNeededCall *waiting = &g_array_index (needs, ClewCallNeed, i).waiting;
          const ClewNeededCall *awaited = &g_array_index (needs, ClewCallNeed, i).awaited;
          gboolean is_direct = is_done (&cut, waiting->event);
          guint32 cause = is_direct ? waiting->event : causes[waiting->rank];

          if ((!is_direct && waiting->call >= n_passed[waiting->rank])
              || awaited->call < n_passed[awaited->rank])
            continue;
          if (awaited->last != CLEW_NONE && !is_done (&cut, awaited->last))
            {
              if (cut.report != NULL)
                cut.report (cut.data, cause, awaited->last);
            }
          else if (!is_done (&cut, awaited->event))
            {
              n_passed[awaited->rank] = awaited->call + 1;
              causes[awaited->rank] = cause;
              has_changed = TRUE;
            }
        }
    }
  return n_passed;
}
