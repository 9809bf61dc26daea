/* Messages that a rank had not received when it reached MPI_Finalize. */

#include "clew-check-private.h"

static void
report_unreceived (ClewChecker *checker, guint32 send, guint32 receiver)
{
  const ClewTrace *trace = checker->trace;
  const ClewShape *shape = clew_trace_shape (trace, send);
  ClewPlace place = { shape->rank, clew_trace_event (trace, send)->call, send };
  guint32 site = clew_place_site (trace, place);
  g_autofree char *tag = NULL;
  g_autofree char *at = NULL;
  ClewFinding *finding;

  /* Until then, its receive may yet come. */
  if (!clew_standings_has_finished (checker->standings, receiver))
    return;
  finding = clew_checker_count_at (checker, CLEW_FINDING_UNRECEIVED_MESSAGE, site, shape->rank);
  if (finding->count > 1)
    return;
  tag = clew_phrase_tag (shape);
  at = clew_finding_cite (finding, trace, place);
  /* Translators: the strings are like "tag 7", and " at FILE:LINE" or nothing. */
  clew_finding_say (finding,
                    _ ("rank %u sent %s%s to rank %u, which finished without receiving it"),
                    shape->rank, tag, at, receiver);
}

/* A wildcard that never completed may have taken @send, and left another message in its place. */
static void
report_unnamed (ClewChecker *checker, guint32 send)
{
  const ClewTrace *trace = checker->trace;
  const ClewShape *shape = clew_trace_shape (trace, send);
  guint32 key[] = { CLEW_NONE, shape->peer };
  g_autofree char *at = NULL;
  ClewFinding *finding;

  if (!clew_standings_has_finished (checker->standings, shape->peer))
    return;
  finding = clew_checker_count (checker, CLEW_FINDING_UNRECEIVED_MESSAGE, key, 2, shape->peer);
  if (finding->count > 1)
    return;
  for (guint32 i = 0; at == NULL && i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *posted = clew_trace_nth_shape (trace, aside->shape);

      if (clew_bits_get (checker->unreceived->served, i) && aside->send == CLEW_NONE
          && (gint32) posted->rank == shape->peer && posted->comm == shape->comm
          && clew_tag_fits (posted, shape) && clew_source_fits (posted, shape))
        at =
            clew_finding_cite (finding, trace, (ClewPlace){ posted->rank, aside->call, CLEW_NONE });
    }
  clew_finding_say (
      finding,
      /* Translators: the string is " at FILE:LINE", or nothing. */
      _ ("rank %d finished without receiving a message; which one depends on what its "
         "wildcard receive%s took, and it never completed that"),
      shape->peer, at != NULL ? at : "");
}

/* Returns: whether @aside is a message that MPI_Mprobe took, and no MPI_Mrecv came for. */
static gboolean
is_dropped_message (const ClewTrace *trace, const ClewAside *aside)
{
  const ClewShape *shape = clew_trace_nth_shape (trace, aside->shape);

  return aside->kind == CLEW_ASIDE_UNFINISHED && aside->send != CLEW_NONE
         && aside->other_call == CLEW_NONE && shape->kind == CLEW_KIND_RECEIVE
         && clew_call_takes_message (clew_trace_call (trace, shape->rank, aside->call).signature);
}

/* Returns: (transfer full): a bit for each rank that has a receive whose send is missing. */
static guint64 *
find_orphaned_receivers (const ClewTrace *trace)
{
  guint64 *ranks = clew_bits_new (trace->n_ranks);

  for (guint32 id = 0; id < trace->n_events; id++)
    if (clew_trace_shape (trace, id)->kind == CLEW_KIND_RECEIVE
        && !clew_trace_is_paired (trace, id))
      clew_bits_set (ranks, clew_trace_rank_of (trace, id));
  return ranks;
}

/* Returns: whether the receive of @send may lie in a gap, or have been paired wrongly after one. */
static gboolean
is_excused_by_gap (const ClewTrace *trace, const guint64 *orphaned, guint32 send)
{
  const ClewShape *shape = clew_trace_shape (trace, send);

  return clew_rank_has_gaps (trace, shape->peer)
         || (clew_bits_get (orphaned, shape->peer)
             && !clew_call_precedes_gaps (trace, shape->rank,
                                          clew_trace_event (trace, send)->call));
}

void
clew_check_unreceived (ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  const GArray *sends = checker->unreceived->sends;
  g_autofree guint64 *orphaned =
      clew_trace_has_gaps (trace) ? find_orphaned_receivers (trace) : NULL;

  for (guint i = 0; i < sends->len; i++)
    if (orphaned != NULL && is_excused_by_gap (trace, orphaned, CLEW_INDEX (sends, i)))
      continue;
    else if (clew_bits_get (checker->unreceived->claimed, CLEW_INDEX (sends, i)))
      report_unnamed (checker, CLEW_INDEX (sends, i));
    else
      report_unreceived (checker, CLEW_INDEX (sends, i),
                         clew_trace_shape (trace, CLEW_INDEX (sends, i))->peer);
  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);

      if (orphaned == NULL && is_dropped_message (trace, aside))
        report_unreceived (checker, aside->send, clew_trace_nth_shape (trace, aside->shape)->rank);
    }
}
