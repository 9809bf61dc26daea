#include "clew-loose-sends.h"

#include "clew-table.h"

/* The loose sends, under each pattern of receive that would fit them. */
typedef struct
{
  ClewTable *patterns;
  GPtrArray *stacks; /* GArray of sends, the earliest last */
} Offers;

static int
compare_destinations (gconstpointer a, gconstpointer b, gpointer trace)
{
  return clew_trace_shape (trace, *(const guint32 *) a)->peer
         - clew_trace_shape (trace, *(const guint32 *) b)->peer;
}

/* @shape gives the communicator and the tag. Returns: (transfer none) */
static GArray *
get_stack (Offers *offers, guint32 receiver, gint32 sender, const ClewShape *shape, guint flags)
{
  gboolean has_tag = !(flags & CLEW_SHAPE_ANY_TAG);
  gintptr key[] = { receiver,
                    shape->comm,
                    flags & CLEW_SHAPE_ANY_SOURCE ? CLEW_NO_PEER : sender,
                    has_tag,
                    has_tag ? shape->tag : 0,
                    has_tag ? (gintptr) shape->word : 0 };
  guint32 index = clew_table_add (offers->patterns, key, sizeof key);

  if (index == offers->stacks->len)
    g_ptr_array_add (offers->stacks, clew_indices_new ());
  return g_ptr_array_index (offers->stacks, index);
}

static void
fill_offers (Offers *offers, const ClewTrace *trace, const GArray *sends)
{
  static const guint patterns[] = { 0, CLEW_SHAPE_ANY_SOURCE, CLEW_SHAPE_ANY_TAG,
                                    CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_ANY_TAG };

  for (guint i = sends->len; i-- > 0;)
    {
      const ClewShape *shape = clew_trace_shape (trace, CLEW_INDEX (sends, i));

      for (gsize j = 0; j < G_N_ELEMENTS (patterns); j++)
        clew_indices_add (get_stack (offers, shape->peer, shape->rank, shape, patterns[j]),
                          CLEW_INDEX (sends, i));
    }
}

/* Returns: the first unclaimed send that fits @posted, or CLEW_NONE. */
static guint32
find_send (const ClewLooseSends *loose, const ClewTrace *trace, Offers *offers,
           const ClewShape *posted)
{
  GArray *stack;

  /* Few traces have such a receive, so the first one pays. */
  if (offers->stacks->len == 0)
    fill_offers (offers, trace, loose->sends);
  stack = get_stack (offers, posted->rank, posted->peer, posted, posted->flags);
  while (stack->len > 0 && clew_bits_get (loose->claimed, CLEW_INDEX (stack, stack->len - 1)))
    g_array_set_size (stack, stack->len - 1);
  return stack->len > 0 ? CLEW_INDEX (stack, stack->len - 1) : CLEW_NONE;
}

/* Pairing has served the unfinished receives that name their channel; then come the wildcards. */
static void
serve_receives (ClewLooseSends *loose, const ClewTrace *trace, gboolean wildcards)
{
  g_autoptr (ClewTable) patterns = clew_table_new ();
  g_autoptr (GPtrArray) stacks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Offers offers = { patterns, stacks };

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *posted = &trace->shapes[aside->shape];
      guint32 send = aside->send;

      if (aside->kind != CLEW_ASIDE_UNFINISHED || posted->kind != CLEW_KIND_RECEIVE)
        continue;
      if (wildcards && send == CLEW_NONE && (posted->flags & CLEW_SHAPE_WILDCARD))
        send = find_send (loose, trace, &offers, posted);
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
