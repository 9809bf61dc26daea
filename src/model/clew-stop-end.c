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
append_awaited (GString *out, const ClewTrace *trace, guint32 rank, guint32 call)
{
  g_autoptr (GArray) shapes = clew_trace_list_awaited (trace, rank, call);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < MIN (shapes->len, MOST_AWAITED); i++)
    append_wish (g_string_append (text, i > 0 ? ", " : ""), &trace->shapes[CLEW_INDEX (shapes, i)]);
  clew_append_rest (text, MOST_AWAITED, shapes->len);
  if (shapes->len > 0)
    g_string_append_printf (out, _ (", waiting for %s"), text->str);
}

/* Returns: whether any of the rank's threads is inside a call. */
static gboolean
add_open_calls (ClewStopDraft *draft, guint32 rank)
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
      append_awaited (predicate, trace, rank, call);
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

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      draft.stop->cut[rank].done = clew_trace_n_events_on (trace, rank);
      if (!add_open_calls (&draft, rank))
        add_last_call (&draft, rank);
    }
  return clew_stop_draft_finish (&draft);
}
