#include "clew-loose-sends.h"

static int
compare_destinations (gconstpointer a, gconstpointer b, gpointer trace)
{
  return clew_trace_shape (trace, *(const guint32 *) a)->peer
         - clew_trace_shape (trace, *(const guint32 *) b)->peer;
}

/* Returns: an unclaimed send for the wildcard, from those at @first, which are to its rank. */
static guint32
find_send (const ClewLooseSends *loose, const ClewTrace *trace, const ClewShape *posted,
           guint first)
{
  for (guint i = first; i < loose->sends->len; i++)
    {
      guint32 send = CLEW_INDEX (loose->sends, i);
      const ClewShape *shape = clew_trace_shape (trace, send);

      if ((guint32) shape->peer != posted->rank)
        break;
      if (!clew_bits_get (loose->claimed, send) && shape->comm == posted->comm
          && clew_tag_fits (posted, shape) && clew_source_fits (posted, shape))
        return send;
    }
  return CLEW_NONE;
}

/* Pairing has served the unfinished receives that name their channel; then come the wildcards. */
static void
serve_receives (ClewLooseSends *loose, const ClewTrace *trace, gboolean wildcards)
{
  guint first = 0;

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *posted = &trace->shapes[aside->shape];
      guint32 send = aside->send;

      if (aside->kind != CLEW_ASIDE_UNFINISHED || posted->kind != CLEW_KIND_RECEIVE)
        continue;
      while (first < loose->sends->len
             && (guint32) clew_trace_shape (trace, CLEW_INDEX (loose->sends, first))->peer
                    < posted->rank)
        first++;
      if (wildcards && send == CLEW_NONE && (posted->flags & CLEW_SHAPE_WILDCARD))
        send = find_send (loose, trace, posted, first);
      if (send != CLEW_NONE)
        {
          clew_bits_set (loose->claimed, send);
          clew_bits_set (loose->served, i);
        }
    }
}

ClewLooseSends *
clew_loose_sends_new (const ClewTrace *trace)
{
  ClewLooseSends *loose = g_new (ClewLooseSends, 1);
  guint kept = 0;

  *loose = (ClewLooseSends){ clew_indices_new (), clew_bits_new (trace->n_events),
                             clew_bits_new (trace->asides->len) };
  for (guint32 event = 0; event < trace->n_events; event++)
    if (trace->events[event].partner == CLEW_NONE
        && clew_trace_shape (trace, event)->kind == CLEW_KIND_SEND)
      clew_indices_add (loose->sends, event);
  g_array_sort_with_data (loose->sends, compare_destinations, (gpointer) trace);
  serve_receives (loose, trace, FALSE);
  serve_receives (loose, trace, TRUE);

  for (guint i = 0; i < loose->sends->len; i++)
    if (!clew_bits_get (loose->claimed, CLEW_INDEX (loose->sends, i)))
      CLEW_INDEX (loose->sends, kept++) = CLEW_INDEX (loose->sends, i);
  g_array_set_size (loose->sends, kept);
  return loose;
}

void
clew_loose_sends_free (ClewLooseSends *loose)
{
  g_array_unref (loose->sends);
  g_free (loose->claimed);
  g_free (loose->served);
  g_free (loose);
}
