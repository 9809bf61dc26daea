/* Where a trace ends: the calls that its ranks are still inside. */

#include "clew-call-work.h"
#include "clew-ranks.h"
#include "clew-stop-private.h"
#include "clew-wording.h"

#define MOST_AWAITED 3

static void
append_wish (GString *out, const ClewShape *shape)
{
  g_autoptr (GString) tag = g_string_new (NULL);

  clew_append_tag (tag, shape);
  if (shape->kind == CLEW_KIND_COLLECTIVE)
    g_string_append_printf (out, _ ("the others in %s"), shape->word);
  else if (shape->kind == CLEW_KIND_SEND)
    g_string_append_printf (out, _ ("process %d to receive %s"), shape->peer, tag->str);
  else if (shape->kind == CLEW_KIND_MULTICAST)
    g_string_append_printf (out, _ ("the others to receive %s"), tag->str);
  else if (shape->peer == CLEW_NO_PEER)
    g_string_append_printf (out, _ ("%s from any process"), tag->str);
  else
    g_string_append_printf (out, _ ("%s from process %d"), tag->str, shape->peer);
}

static void
add_open_call (ClewStopDraft *draft, guint32 rank, guint32 call, const ClewSignature *signature)
{
  const ClewTrace *trace = draft->stop->trace->plain;
  const char *name = signature->name != NULL ? signature->name : _ ("a call");
  g_autofree char *where = signature->thread == 0
                               ? g_strdup (name)
                               : g_strdup_printf (_ ("%s on thread %u"), name, signature->thread);
  g_autoptr (GArray) shapes = clew_trace_list_awaited (trace, rank, call);
  g_autoptr (GString) wishes = g_string_new (NULL);

  for (guint i = 0; i < MIN (shapes->len, MOST_AWAITED); i++)
    append_wish (g_string_append (wishes, i > 0 ? ", " : ""),
                 &trace->shapes[CLEW_INDEX (shapes, i)]);
  clew_append_rest (wishes, MOST_AWAITED, shapes->len);
  if (shapes->len == 0)
    clew_stop_draft_add (draft, rank, signature->site, _ ("Process %s is inside %s."),
                         CLEW_STOP_RANKS, where);
  else
    clew_stop_draft_add (draft, rank, signature->site,
                         _ ("Process %s is inside %s, waiting for %s."), CLEW_STOP_RANKS, where,
                         wishes->str);
}

/* Returns: whether any of the rank's threads is inside a call. */
static gboolean
add_open_calls (ClewStopDraft *draft, guint32 rank)
{
  const ClewTrace *trace = draft->stop->trace->plain;
  gboolean found = FALSE;

  for (guint32 call = 0; call < trace->ranks[rank].n_calls; call++)
    {
      const ClewSignature *signature = clew_trace_call (trace, rank, call).signature;

      if (!(signature->flags & CLEW_CALL_OPEN))
        continue;
      add_open_call (draft, rank, call, signature);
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
  const ClewSignature *signature;

  if (own->finalized || own->n_calls == 0)
    {
      clew_stop_draft_add (draft, rank, CLEW_NONE,
                           own->finalized ? _ ("Process %s has finished.")
                                          : _ ("Process %s has made no call."),
                           CLEW_STOP_RANKS);
      return;
    }
  signature = clew_trace_call (trace, rank, own->n_calls - 1).signature;
  if (signature->name != NULL || clew_trace_n_events_on (trace, rank) == 0)
    g_string_append (deed, signature->name != NULL ? signature->name : _ ("a call"));
  else
    clew_append_deed (deed, trace, trace->first_event[rank + 1] - 1);
  clew_stop_draft_add (draft, rank, signature->site,
                       signature->flags & CLEW_CALL_FAILED_POLL
                           ? _ ("Process %s is polling with %s.")
                           : _ ("Process %s was last seen after %s."),
                       CLEW_STOP_RANKS, deed->str);
}

ClewStop *
clew_stop_new_at_end (ClewTrace *trace)
{
  ClewStopDraft draft = clew_stop_draft (trace, g_new0 (ClewCutRank, trace->n_ranks));

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      draft.stop->cut[rank].done = clew_trace_n_events_on (trace, rank);
      if (!add_open_calls (&draft, rank))
        add_last_call (&draft, rank);
    }
  return clew_stop_draft_finish (&draft);
}
