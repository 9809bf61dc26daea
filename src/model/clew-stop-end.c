/* Where a trace ends: the calls that its ranks are still inside. */

#include "clew-stop-private.h"
#include "clew-wording.h"

#define MOST_AWAITED 3

typedef struct
{
  GString *text;
  guint count;
} Awaited;

static void
add_awaited (Awaited *awaited, const ClewShape *shape)
{
  g_autoptr (GString) tag = g_string_new (NULL);

  if (++awaited->count > MOST_AWAITED)
    return;
  clew_append_tag (tag, shape);

  g_string_append (awaited->text, awaited->count > 1 ? ", " : "");
  if (shape->kind == CLEW_KIND_COLLECTIVE)
    g_string_append_printf (awaited->text, _ ("the others in %s"), shape->word);
  else if (shape->kind == CLEW_KIND_SEND)
    g_string_append_printf (awaited->text, _ ("process %d to receive %s"), shape->peer, tag->str);
  else if (shape->kind == CLEW_KIND_MULTICAST)
    g_string_append_printf (awaited->text, _ ("the others to receive %s"), tag->str);
  else if (shape->peer == CLEW_NO_PEER)
    g_string_append_printf (awaited->text, _ ("%s from any process"), tag->str);
  else
    g_string_append_printf (awaited->text, _ ("%s from process %d"), tag->str, shape->peer);
}

/* The asides from @first to @end are the rank's. */
static void
append_awaited (GString *out, const ClewTrace *trace, guint32 rank, guint32 call, guint32 first,
                guint32 end)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Awaited awaited = { text };

  for (guint32 i = first; i < end; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);

      if (aside->kind == CLEW_ASIDE_UNFINISHED
          && (aside->other_call == call || aside->call == call))
        add_awaited (&awaited, &trace->shapes[aside->shape]);
    }
  for (guint32 event = trace->first_event[rank]; event < trace->first_event[rank + 1]; event++)
    if (trace->events[event].other_call == call && !clew_trace_is_paired (trace, event))
      add_awaited (&awaited, clew_trace_shape (trace, event));

  if (awaited.count > MOST_AWAITED)
    g_string_append_printf (text,
                            ngettext (" and %u more", " and %u more", awaited.count - MOST_AWAITED),
                            awaited.count - MOST_AWAITED);
  if (awaited.count > 0)
    g_string_append_printf (out, _ (", waiting for %s"), text->str);
}

/* Returns: whether any of the rank's threads is inside a call. */
static gboolean
add_open_calls (ClewStopDraft *draft, guint32 rank, guint32 first_aside, guint32 end_aside)
{
  const ClewTrace *trace = draft->stop->trace->plain;
  g_autoptr (GString) predicate = g_string_new (NULL);
  gboolean found = FALSE;

  for (guint32 call = 0; call < trace->ranks[rank].n_calls; call++)
    {
      const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

      if (!(signature->flags & CLEW_CALL_OPEN))
        continue;
      g_string_printf (predicate, _ ("is inside %s"),
                       signature->name != NULL ? signature->name : _ ("a call"));
      if (signature->thread != 0)
        g_string_append_printf (predicate, _ (" on thread %u"), signature->thread);
      append_awaited (predicate, trace, rank, call, first_aside, end_aside);
      clew_stop_draft_add (draft, rank, predicate->str, signature->site);
      found = TRUE;
    }
  return found;
}

static void
add_last_call (ClewStopDraft *draft, guint32 rank)
{
  const ClewTrace *trace = draft->stop->trace;
  const ClewRank *own = &trace->ranks[rank];
  g_autoptr (GString) deed = g_string_new (NULL);
  g_autofree char *predicate = NULL;
  const ClewSignature *signature;

  if (own->finalized || own->n_calls == 0)
    {
      clew_stop_draft_add (draft, rank,
                           own->finalized ? _ ("has finished") : _ ("has made no call"), CLEW_NONE);
      return;
    }
  signature = clew_trace_call (trace, rank, own->n_calls - 1).signature;
  if (signature->name != NULL || clew_trace_n_events_on (trace, rank) == 0)
    g_string_append (deed, signature->name != NULL ? signature->name : _ ("a call"));
  else
    clew_append_deed (deed, trace, trace->first_event[rank + 1] - 1);
  predicate =
      g_strdup_printf (signature->flags & CLEW_CALL_FAILED_POLL ? _ ("is polling with %s")
                                                                : _ ("was last seen after %s"),
                       deed->str);
  clew_stop_draft_add (draft, rank, predicate, signature->site);
}

ClewStop *
clew_stop_new_at_end (ClewTrace *trace)
{
  ClewStopDraft draft = clew_stop_draft (trace, g_new0 (ClewCutRank, trace->n_ranks));
  guint32 end_aside = 0;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      guint32 first_aside = end_aside;

      while (end_aside < trace->asides->len
             && trace->shapes[clew_trace_aside (trace, end_aside)->shape].rank == rank)
        end_aside++;
      draft.stop->cut[rank].done = clew_trace_n_events_on (trace, rank);
      if (!add_open_calls (&draft, rank, first_aside, end_aside))
        add_last_call (&draft, rank);
    }
  return clew_stop_draft_finish (&draft);
}
