#include "clew-near-miss.h"

struct _ClewUnmatchedSends
{
  const ClewTrace *trace;
  GArray **by_rank; /* the first unmatched send of each channel from or to a rank; nullable */
};

static guint32
channel_of (ClewTable *channels, const ClewShape *send)
{
  guint32 key[] = { send->rank, send->peer, send->comm, send->tag };

  return clew_table_add (channels, key, sizeof key);
}

static void
add_unmatched_send (ClewUnmatchedSends *unmatched, guint32 rank, guint32 send)
{
  if (unmatched->by_rank[rank] == NULL)
    unmatched->by_rank[rank] = clew_indices_new ();
  clew_indices_add (unmatched->by_rank[rank], send);
}

ClewUnmatchedSends *
clew_unmatched_sends_new (const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  const GArray *unreceived = checker->unreceived->sends;
  g_autofree guint64 *delivered = clew_bits_new (trace->n_shapes);
  g_autoptr (ClewTable) channels = clew_table_new ();
  ClewUnmatchedSends *unmatched = g_new (ClewUnmatchedSends, 1);

  *unmatched = (ClewUnmatchedSends){ trace, g_new0 (GArray *, trace->n_ranks) };
  for (guint32 id = 0; id < trace->n_events; id++)
    if (clew_trace_event (trace, id)->partner != CLEW_NONE)
      clew_bits_set (delivered, clew_trace_event (trace, id)->shape);
  for (guint32 shape = 0; shape < trace->n_shapes; shape++)
    if (clew_trace_nth_shape (trace, shape)->kind == CLEW_KIND_SEND
        && clew_bits_get (delivered, shape))
      channel_of (channels, clew_trace_nth_shape (trace, shape));

  for (guint i = 0; i < unreceived->len; i++)
    {
      const ClewShape *shape = clew_trace_shape (trace, CLEW_INDEX (unreceived, i));
      guint32 n_known = clew_table_size (channels);

      if (channel_of (channels, shape) < n_known)
        continue;
      add_unmatched_send (unmatched, shape->rank, CLEW_INDEX (unreceived, i));
      add_unmatched_send (unmatched, shape->peer, CLEW_INDEX (unreceived, i));
    }
  return unmatched;
}

void
clew_unmatched_sends_free (ClewUnmatchedSends *unmatched)
{
  for (guint32 rank = 0; rank < unmatched->trace->n_ranks; rank++)
    g_clear_pointer (&unmatched->by_rank[rank], g_array_unref);
  g_free (unmatched->by_rank);
  g_free (unmatched);
}

static ClewNearMissKind
find_difference (const ClewShape *posted, const ClewShape *send)
{
  gboolean fits[] = {
    [CLEW_NEAR_MISS_KIND_TAG] = clew_tag_fits (posted, send),
    [CLEW_NEAR_MISS_KIND_COMM] = posted->comm == send->comm,
    [CLEW_NEAR_MISS_KIND_DESTINATION] = posted->rank == (guint32) send->peer,
    [CLEW_NEAR_MISS_KIND_SOURCE] = clew_source_fits (posted, send),
  };
  ClewNearMissKind found = CLEW_NEAR_MISS_KIND_NONE;

  for (ClewNearMissKind kind = 0; kind < CLEW_NEAR_MISS_KIND_NONE; kind++)
    if (!fits[kind] && found != CLEW_NEAR_MISS_KIND_NONE)
      return CLEW_NEAR_MISS_KIND_NONE;
    else if (!fits[kind])
      found = kind;
  return found;
}

static void
search_rank (const ClewUnmatchedSends *unmatched, guint32 rank, const ClewShape *posted,
             ClewNearMiss *best)
{
  const GArray *sends = unmatched->by_rank[rank];

  for (guint i = 0; sends != NULL && i < sends->len; i++)
    {
      ClewNearMissKind kind =
          find_difference (posted, clew_trace_shape (unmatched->trace, CLEW_INDEX (sends, i)));

      if (kind < best->kind)
        *best = (ClewNearMiss){ kind, CLEW_INDEX (sends, i) };
    }
}

ClewNearMiss
clew_unmatched_sends_find_near_miss (const ClewUnmatchedSends *unmatched, const ClewShape *posted)
{
  ClewNearMiss best = { CLEW_NEAR_MISS_KIND_NONE, CLEW_NONE };

  search_rank (unmatched, posted->rank, posted, &best);
  if (posted->peer != CLEW_NO_PEER)
    search_rank (unmatched, posted->peer, posted, &best);
  return best;
}
