/* Merges each hand-written broadcast, a run of sends, into one M. */

#include "clew-order.h"
#include "clew-trace-private.h"

typedef struct
{
  guint32 destination;
  guint32 receive;
} Leg;

typedef struct
{
  const ClewTrace *plain;
  ClewTrace *merged;
  guint32 *renumbered; /* each plain event's number once merged */
  guint32 *reached_by; /* for each rank, one past the first send of the last run that reached it */
  ClewTable *shape_table;
  ClewTable *list_table;
  GArray *new_shapes; /* they follow the plain ones */
} Merger;

static guint32
find_run_end (const Merger *merger, guint32 first, guint32 limit)
{
  const ClewShape *lead = clew_trace_shape (merger->plain, first);
  guint32 end = first;

  for (; end < limit; end++)
    {
      const ClewShape *shape = clew_trace_shape (merger->plain, end);

      if (shape->kind != CLEW_KIND_SEND || shape->tag != lead->tag || shape->comm != lead->comm
          || merger->reached_by[shape->peer] == first + 1)
        break;
      merger->reached_by[shape->peer] = first + 1;
    }
  return end;
}

static ClewEvent
merge_run (Merger *merger, guint32 first, guint32 end)
{
  ClewTrace *merged = merger->merged;
  g_autofree Leg *legs = g_new (Leg, end - first);
  g_autofree guint32 *destinations = g_new (guint32, end - first);
  ClewShape shape = *clew_trace_shape (merger->plain, first);
  ClewEvent event = merger->plain->events[first];

  for (guint32 send = first; send < end; send++)
    legs[send - first] =
        (Leg){ clew_trace_shape (merger->plain, send)->peer, merger->plain->events[send].partner };
  qsort (legs, end - first, sizeof *legs, clew_compare_indices);

  event.partner = merged->fan_out->len;
  for (guint32 i = 0; i < end - first; i++)
    {
      destinations[i] = legs[i].destination;
      clew_indices_add (merged->fan_out, legs[i].receive);
    }
  shape.kind = CLEW_KIND_MULTICAST;
  shape.peer = CLEW_NO_PEER;
  shape.list = clew_trace_add_list (merged, merger->list_table, destinations, end - first);
  event.shape = merger->plain->n_shapes
                + clew_table_add_item (merger->shape_table, merger->new_shapes, &shape);
  return event;
}

static void
merge_rank (Merger *merger, guint32 rank)
{
  const ClewTrace *plain = merger->plain;
  ClewTrace *merged = merger->merged;
  guint32 limit = plain->first_event[rank + 1];

  for (guint32 event = plain->first_event[rank]; event < limit; merged->n_events++)
    {
      gboolean merges = clew_shape_joins_multicast (clew_trace_shape (plain, event), merged->tags);
      guint32 end = merges ? find_run_end (merger, event, limit) : event + 1;

      merged->events[merged->n_events] =
          merges ? merge_run (merger, event, end) : plain->events[event];
      while (event < end)
        merger->renumbered[event++] = merged->n_events;
    }
  merged->first_event[rank + 1] = merged->n_events;
}

static void
renumber (const Merger *merger, guint32 *event)
{
  if (*event != CLEW_NONE)
    *event = merger->renumbered[*event];
}

static void
renumber_references (const Merger *merger)
{
  ClewTrace *merged = merger->merged;

  for (guint32 event = 0; event < merged->n_events; event++)
    if (clew_trace_shape (merged, event)->kind == CLEW_KIND_SEND
        || clew_trace_shape (merged, event)->kind == CLEW_KIND_RECEIVE)
      renumber (merger, &merged->events[event].partner);
  for (guint i = 0; i < merged->fan_out->len; i++)
    renumber (merger, &CLEW_INDEX (merged->fan_out, i));
  for (guint i = 0; i < merged->parts->len; i++)
    renumber (merger, &g_array_index (merged->parts, ClewPart, i).event);
  for (guint i = 0; i < merged->asides->len; i++)
    {
      ClewAside *aside = clew_trace_aside (merged, i);
      guint32 rank = merged->shapes[aside->shape].rank;

      renumber (merger, &aside->send);
      /* What fell within a run comes after its M, so merging can close no cycle. */
      if (aside->position > 0)
        aside->position = merger->renumbered[merger->plain->first_event[rank] + aside->position - 1]
                          + 1 - merged->first_event[rank];
    }
}

void
clew_trace_merge_multicasts (ClewTrace *merged)
{
  const ClewTrace *plain = merged->plain;
  g_autofree guint32 *renumbered = g_new (guint32, plain->n_events);
  g_autofree guint32 *reached_by = g_new0 (guint32, plain->n_ranks);
  g_autoptr (ClewTable) shape_table = clew_table_new ();
  g_autoptr (ClewTable) list_table = clew_table_new ();
  GArray *shapes = g_array_new (FALSE, FALSE, sizeof (ClewShape));
  Merger merger = { plain, merged, renumbered, reached_by, shape_table, list_table, shapes };
  guint32 culprit;

  merged->lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < plain->lists->len; i++)
    clew_trace_add_list (merged, list_table, CLEW_INDICES (clew_trace_list (plain, i)),
                         clew_trace_list (plain, i)->len);
  merged->n_events = 0;
  merged->events = g_new (ClewEvent, plain->n_events);
  merged->first_event = g_new0 (guint32, plain->n_ranks + 1);
  merged->asides = g_array_copy (plain->asides);
  merged->fan_out = g_array_copy (plain->fan_out);
  merged->parts = g_array_copy (plain->parts);

  for (guint32 rank = 0; rank < plain->n_ranks; rank++)
    merge_rank (&merger, rank);
  g_array_prepend_vals (shapes, plain->shapes, plain->n_shapes);
  merged->n_shapes = shapes->len;
  merged->shapes = (void *) g_array_free (shapes, FALSE);
  renumber_references (&merger);

  merged->order = clew_order_new (merged, &culprit, NULL);
  g_assert (merged->order != NULL);
}
