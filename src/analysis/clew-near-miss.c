#include "clew-near-miss.h"

struct _ClewStrays
{
  const ClewTrace *trace;
  GArray **by_rank; /* the first stray of each channel from or to a rank; nullable */
};

static guint32
channel_of (ClewTable *channels, const ClewShape *send)
{
  guint32 key[] = { send->rank, send->peer, send->comm, send->tag };

  return clew_table_add (channels, key, sizeof key);
}

static void
add_stray (ClewStrays *strays, guint32 rank, guint32 send)
{
  if (strays->by_rank[rank] == NULL)
    strays->by_rank[rank] = clew_indices_new ();
  clew_indices_add (strays->by_rank[rank], send);
}

ClewStrays *
clew_strays_new (const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  const GArray *loose = checker->loose_sends->sends;
  g_autofree guint64 *delivered = clew_bits_new (trace->n_shapes);
  g_autoptr (ClewTable) channels = clew_table_new ();
  ClewStrays *strays = g_new (ClewStrays, 1);

  *strays = (ClewStrays){ trace, g_new0 (GArray *, trace->n_ranks) };
  for (guint32 id = 0; id < trace->n_events; id++)
    if (trace->events[id].partner != CLEW_NONE)
      clew_bits_set (delivered, trace->events[id].shape);
  for (guint32 shape = 0; shape < trace->n_shapes; shape++)
    if (trace->shapes[shape].kind == CLEW_KIND_SEND && clew_bits_get (delivered, shape))
      channel_of (channels, &trace->shapes[shape]);

  for (guint i = 0; i < loose->len; i++)
    {
      const ClewShape *shape = clew_trace_shape (trace, CLEW_INDEX (loose, i));
      guint32 n_known = clew_table_size (channels);

      if (channel_of (channels, shape) < n_known)
        continue;
      add_stray (strays, shape->rank, CLEW_INDEX (loose, i));
      add_stray (strays, shape->peer, CLEW_INDEX (loose, i));
    }
  return strays;
}

void
clew_strays_free (ClewStrays *strays)
{
  for (guint32 rank = 0; rank < strays->trace->n_ranks; rank++)
    g_clear_pointer (&strays->by_rank[rank], g_array_unref);
  g_free (strays->by_rank);
  g_free (strays);
}

static ClewSlip
find_slip (const ClewShape *posted, const ClewShape *send)
{
  gboolean fits[] = {
    [CLEW_SLIP_TAG] = clew_tag_fits (posted, send),
    [CLEW_SLIP_COMM] = posted->comm == send->comm,
    [CLEW_SLIP_DESTINATION] = posted->rank == (guint32) send->peer,
    [CLEW_SLIP_SOURCE] = clew_source_fits (posted, send),
  };
  ClewSlip found = CLEW_SLIP_NONE;

  for (ClewSlip slip = 0; slip < CLEW_SLIP_NONE; slip++)
    if (!fits[slip] && found != CLEW_SLIP_NONE)
      return CLEW_SLIP_NONE;
    else if (!fits[slip])
      found = slip;
  return found;
}

static void
search_rank (const ClewStrays *strays, guint32 rank, const ClewShape *posted, ClewNearMiss *best)
{
  const GArray *sends = strays->by_rank[rank];

  for (guint i = 0; sends != NULL && i < sends->len; i++)
    {
      ClewSlip slip = find_slip (posted, clew_trace_shape (strays->trace, CLEW_INDEX (sends, i)));

      if (slip < best->slip)
        *best = (ClewNearMiss){ slip, CLEW_INDEX (sends, i) };
    }
}

ClewNearMiss
clew_strays_find_near_miss (const ClewStrays *strays, const ClewShape *posted)
{
  ClewNearMiss best = { CLEW_SLIP_NONE, CLEW_NONE };

  search_rank (strays, posted->rank, posted, &best);
  if (posted->peer != CLEW_NO_PEER)
    search_rank (strays, posted->peer, posted, &best);
  return best;
}
