/* What ranks left behind when they reached MPI_Finalize. */

#include "clew-check-private.h"

void
clew_check_unreceived (ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  const GArray *sends = checker->loose_sends->sends;

  for (guint i = 0; i < sends->len; i++)
    {
      guint32 send = CLEW_INDEX (sends, i);
      const ClewShape *shape = clew_trace_shape (trace, send);
      ClewPlace place = { shape->rank, trace->events[send].call, send };
      guint32 site = clew_place_site (trace, place);
      ClewFinding *finding;

      /* Until then, its receive may yet come. */
      if (!trace->ranks[shape->peer].finalized)
        continue;
      finding =
          clew_checker_count (checker, CLEW_FINDING_UNRECEIVED_MESSAGE, &site, 1, shape->rank);
      if (finding->count > 1)
        continue;
      g_string_append_printf (finding->text, _("rank %u sent "), shape->rank);
      clew_append_tag (finding->text, shape);
      clew_finding_name_place (finding, trace, place);
      g_string_append_printf (finding->text, _(" to rank %d, which finished without receiving it"),
                                                shape->peer);
    }
}

static void
report_unfinished (ClewChecker *checker, const ClewShape *shape, guint32 call, guint32 event)
{
  ClewPlace place = { shape->rank, call, event };
  guint32 site = clew_place_site (checker->trace, place);
  ClewFinding *finding;

  if (!checker->trace->ranks[shape->rank].finalized || !(shape->flags & CLEW_SHAPE_NONBLOCKING))
    return;
  finding = clew_checker_count (checker, CLEW_FINDING_UNFINISHED_REQUEST, &site, 1, shape->rank);
  if (finding->count > 1)
    return;
  g_string_append_printf (finding->text, _("rank %u started a request with %s"), shape->rank,
                                            clew_call_name (checker->trace, shape->rank, call));
  clew_finding_name_place (finding, checker->trace, place);
  g_string_append (finding->text, _(", and finished without completing or freeing it"));
}

void
clew_check_unfinished (ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;

  for (guint32 id = 0; id < trace->n_events; id++)
    if (clew_trace_ending_call (trace, id) == CLEW_NONE)
      report_unfinished (checker, clew_trace_shape (trace, id), trace->events[id].call, id);
  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);

      if (aside->kind == CLEW_ASIDE_UNFINISHED && aside->other_call == CLEW_NONE)
        report_unfinished (checker, &trace->shapes[aside->shape], aside->call, CLEW_NONE);
    }
}
