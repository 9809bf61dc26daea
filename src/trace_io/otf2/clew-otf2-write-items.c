/* Decides which call of a rank holds each record of communication. */
#include "clew-call-work.h"
#include "clew-export.h"
#include "clew-otf2-writer.h"

gboolean
clew_otf2_is_collective (const ClewOtf2Export *export, const ClewShape *shape)
{
  return shape->kind == CLEW_KIND_COLLECTIVE
         || (shape->kind != CLEW_KIND_USER && shape->tag == CLEW_NO_TAG
             && !g_hash_table_contains (export->word_tags, shape->word));
}

static int
compare_items (gconstpointer a, gconstpointer b)
{
  const ClewOtf2Item *left = a;
  const ClewOtf2Item *right = b;

  if (left->call != right->call)
    return clew_compare_indices (&left->call, &right->call);
  if (left->kind != right->kind)
    return (int) left->kind - (int) right->kind;
  return clew_compare_indices (&left->order, &right->order);
}

static int
compare_places_backwards (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const ClewOtf2Item *) b)->order,
                               &((const ClewOtf2Item *) a)->order);
}

/* OTF2 pairs by the order of the posts. A trace may give places and no posts, so each of @posts is
 * moved up to where its channel's next one is. Then it joins @items, whose first are the events. */
static void
add_placed_posts (const ClewTrace *trace, GArray *posts, GArray *items)
{
  g_autoptr (ClewTable) channels = clew_table_new ();
  g_autoptr (GArray) limits = clew_indices_new ();

  g_array_sort (posts, compare_places_backwards);
  for (guint i = 0; i < posts->len; i++)
    {
      ClewOtf2Item post = g_array_index (posts, ClewOtf2Item, i);
      ClewOtf2Item *event =
          &g_array_index (items, ClewOtf2Item, clew_trace_index_of (trace, post.event));
      guint32 channel = clew_export_find_channel (channels, clew_trace_shape (trace, post.event));

      if (channel == limits->len)
        clew_indices_add (limits, CLEW_NONE);
      event->has_request |= CLEW_INDEX (limits, channel) <= post.call;
      post.call = CLEW_INDEX (limits, channel) = MIN (post.call, CLEW_INDEX (limits, channel));
      if (event->has_request)
        g_array_append_val (items, post);
    }
}

static void
add_bystanders (const ClewOtf2Export *export, guint32 rank, GArray *items)
{
  const ClewTrace *trace = export->trace;
  guint32 end = clew_trace_first_aside (trace, rank + 1);

  for (guint32 i = clew_trace_first_aside (trace, rank); i < end; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *shape = clew_trace_nth_shape (trace, aside->shape);

      if (aside->kind == CLEW_ASIDE_NULL_PEER && shape->word != NULL
          && clew_word_names_multicast (shape->word) && clew_otf2_is_collective (export, shape)
          && clew_trace_comm (trace, shape->comm)->first_group > 0)
        g_array_append_vals (items, &(ClewOtf2Item){ aside->call, CLEW_OTF2_ITEM_BYSTANDER, i, i },
                             1);
    }
}

static gboolean
has_request (const ClewEvent *event, const ClewShape *shape)
{
  if (shape->kind == CLEW_KIND_SEND)
    return event->other_call != event->call || (shape->flags & CLEW_SHAPE_NONBLOCKING) != 0;
  return shape->kind != CLEW_KIND_MULTICAST && event->other_call < event->call;
}

GArray *
clew_otf2_list_items (const ClewOtf2Export *export, guint32 rank)
{
  const ClewTrace *trace = export->trace;
  g_autoptr (GArray) placed_posts = g_array_new (FALSE, FALSE, sizeof (ClewOtf2Item));
  GArray *items = g_array_new (FALSE, FALSE, sizeof (ClewOtf2Item));

  g_array_set_size (items, clew_trace_n_events_on (trace, rank));
  for (guint32 id = clew_trace_first_event (trace, rank); id < clew_trace_events_end (trace, rank);
       id++)
    {
      const ClewEvent *event = clew_trace_event (trace, id);
      const ClewShape *shape = clew_trace_nth_shape (trace, event->shape);
      ClewOtf2Item item = { event->call, CLEW_OTF2_ITEM_EVENT, id, id, has_request (event, shape) };
      ClewOtf2Item other = { event->other_call, CLEW_OTF2_ITEM_SEND_COMPLETE, id, id };

      g_array_index (items, ClewOtf2Item, id - clew_trace_first_event (trace, rank)) = item;
      if (shape->kind != CLEW_KIND_SEND)
        other = (ClewOtf2Item){ MIN (event->call, event->other_call), CLEW_OTF2_ITEM_POST, id, id };
      if (export->is_placed[event->shape])
        {
          other.order = trace->places[id];
          g_array_append_val (placed_posts, other);
        }
      else if (item.has_request && other.call != CLEW_NONE)
        g_array_append_val (items, other);
    }
  add_placed_posts (trace, placed_posts, items);
  add_bystanders (export, rank, items);
  g_array_sort (items, compare_items);
  return items;
}
