#include "clew-order.h"
#include "clew-trace-private.h"

/* Starting a thread takes as long as a pass over these. */
#define FEW_EVENTS 20000

ClewTrace *
clew_trace_allocate (void)
{
  return g_atomic_rc_box_new0 (ClewTrace);
}

static void
clear_events (ClewTrace *trace)
{
  g_free (trace->events);
  g_free (trace->first_event);
  g_ptr_array_unref (trace->lists);
  g_array_unref (trace->asides);
  g_clear_pointer (&trace->fan_out, g_array_unref);
  g_clear_pointer (&trace->parts, g_array_unref);
  g_clear_pointer (&trace->order, clew_order_free);
}

static void
clear_calls (ClewTrace *trace)
{
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      g_free (trace->ranks[rank].calls);
      g_free (trace->ranks[rank].signatures);
      g_free (trace->ranks[rank].extents);
      g_clear_pointer (&trace->ranks[rank].queues, g_array_unref);
      g_clear_pointer (&trace->ranks[rank].ends, g_array_unref);
      g_clear_pointer (&trace->ranks[rank].work, g_array_unref);
      g_clear_pointer (&trace->ranks[rank].gaps, g_array_unref);
    }
  g_free (trace->ranks);
  g_array_unref (trace->sites);
  g_array_unref (trace->source_files);
  g_array_unref (trace->comms);
  g_ptr_array_unref (trace->field_sets);
  clew_sizes_pool_free (trace->sizes);
  g_array_unref (trace->notes);
  g_clear_pointer (&trace->collectives, g_array_unref);
  g_free (trace->places);
  g_clear_pointer (&trace->shares, g_ptr_array_unref);
}

static void
clear_trace (gpointer data)
{
  ClewTrace *trace = data;

  clew_tags_free (trace->tags);
  g_free (trace->shapes);
  g_free (trace->idle);
  /* A trace that only renames tags borrows the events as well. */
  if (trace->plain == trace || trace->first_event != trace->plain->first_event)
    clear_events (trace);
  if (trace->plain == trace)
    clear_calls (trace);
  else
    clew_trace_unref (trace->plain);
}

CLEW_DEFINE_REFERENCES (ClewTrace, trace, clew_trace, clear_trace)

guint32
clew_trace_add_list (ClewTrace *trace, ClewTable *table, const guint32 *ranks, guint32 n_ranks)
{
  guint32 list = clew_table_add (table, ranks, n_ranks * sizeof *ranks);

  if (list == trace->lists->len)
    g_ptr_array_add (trace->lists, g_array_append_vals (clew_indices_new (), ranks, n_ranks));
  return list;
}

void
clew_trace_add_note (ClewTrace *trace, ClewNoteKind kind, const char *text)
{
  ClewNote note = { .kind = kind, .text = clew_intern (text) };

  g_array_append_val (trace->notes, note);
}

void
clew_trace_foreach_rank (const ClewTrace *trace, ClewPieceFunc func, gpointer data)
{
  if (trace->n_events > FEW_EVENTS)
    clew_parallel_for (trace->n_ranks, func, data);
  else
    for (guint32 rank = 0; rank < trace->n_ranks; rank++)
      func (rank, data);
}

static const char *
name_of_shape (const ClewShape *shape)
{
  char letter = CLEW_KIND_LETTERS[shape->kind];
  g_autofree char *name = NULL;

  if (shape->word != NULL)
    name = g_strdup_printf ("%c_%s", letter, shape->word);
  else if (shape->tag != CLEW_NO_TAG)
    name = g_strdup_printf ("%c_%d", letter, shape->tag);
  else
    name = g_strndup (&letter, 1);
  return g_intern_string (name);
}

void
clew_trace_name_shapes (ClewTrace *trace)
{
  const ClewShape *latest[CLEW_N_KINDS] = { NULL };

  for (ClewShape *shape = trace->shapes; shape < trace->shapes + trace->n_shapes; shape++)
    {
      const ClewShape *before = latest[shape->kind];

      if (shape->tag != CLEW_NO_TAG)
        {
          const ClewTag *tag = clew_tags_lookup (trace->tags, shape->tag);

          shape->word = tag != NULL ? tag->name : NULL;
        }
      /* Neighbouring shapes mostly differ only in peer or size. */
      if (before != NULL && before->tag == shape->tag && before->word == shape->word)
        shape->name = before->name;
      else
        shape->name = name_of_shape (shape);
      latest[shape->kind] = shape;
    }
}

gboolean
clew_shape_joins_multicast (const ClewShape *shape, const ClewTags *tags)
{
  const ClewTag *tag = shape->kind == CLEW_KIND_SEND ? clew_tags_lookup (tags, shape->tag) : NULL;

  return tag != NULL && tag->multicast;
}

static gboolean
merges_sends (const ClewTrace *plain, const ClewTags *tags)
{
  for (guint32 shape = 0; shape < plain->n_shapes; shape++)
    if (clew_shape_joins_multicast (&plain->shapes[shape], tags))
      return TRUE;
  return FALSE;
}

ClewTrace *
clew_trace_new_with_tags (ClewTrace *trace, const ClewTags *tags)
{
  ClewTrace *plain = clew_trace_ref (trace->plain);
  gboolean merges = merges_sends (plain, tags);
  ClewTrace *tagged;

  if (!merges && tags == plain->tags)
    return plain;

  tagged = clew_trace_allocate ();
  *tagged = *plain;
  tagged->tags = clew_tags_copy (tags);
  tagged->places = NULL;
  tagged->idle = NULL;
  if (merges)
    clew_trace_merge_multicasts (tagged);
  else
    tagged->shapes = g_memdup2 (plain->shapes, plain->n_shapes * sizeof (ClewShape));
  clew_trace_name_shapes (tagged);
  return tagged;
}

ClewCall
clew_trace_call (const ClewTrace *trace, guint32 rank, guint32 call)
{
  const ClewRank *own = &trace->ranks[rank];
  const ClewPackedCall *packed = &own->calls[call];
  ClewExtent extent = { .duration = packed->extent, .repeats = 1 };

  if (packed->extent == CLEW_EXTENT_UNKNOWN)
    extent.duration = CLEW_NO_TIME;
  else if (packed->extent & CLEW_EXTENT_APART)
    extent = own->extents[packed->extent & ~CLEW_EXTENT_APART];
  return (ClewCall){ &own->signatures[packed->signature], packed->begin, extent.duration,
                     extent.repeats };
}

ClewCall
clew_trace_event_call (const ClewTrace *trace, guint32 event)
{
  return clew_trace_call (trace, clew_trace_rank_of (trace, event), trace->events[event].call);
}

gboolean
clew_word_names_multicast (const char *word)
{
  static const char *const multicasts[] = { "bcast", "scatter", "scatterv", NULL };

  return g_strv_contains (multicasts, word);
}

gboolean
clew_trace_has_threads (const ClewTrace *trace, guint32 rank)
{
  const ClewRank *own = &trace->ranks[rank];

  for (guint32 call = 1; call < own->n_calls; call++)
    if (own->signatures[own->calls[call].signature].thread
        != own->signatures[own->calls[0].signature].thread)
      return TRUE;
  return FALSE;
}

guint32
clew_trace_n_merged (const ClewTrace *trace, guint32 event)
{
  /* A merged M has a shape that the plain trace lacks. */
  if (trace->events[event].shape < trace->plain->n_shapes)
    return 1;
  return clew_trace_list (trace, clew_trace_shape (trace, event)->list)->len;
}

guint32
clew_trace_event_from_plain (const ClewTrace *trace, guint32 event)
{
  const ClewTrace *plain = trace->plain;
  guint32 rank = clew_trace_rank_of (plain, event);
  guint32 at = trace->first_event[rank];

  if (trace->events == plain->events)
    return event;
  for (guint32 covered = plain->first_event[rank];; at++)
    if ((covered += clew_trace_n_merged (trace, at)) > event)
      return at;
}

const guint32 *
clew_trace_receives (const ClewTrace *trace, guint32 event, guint32 *n_receives)
{
  const ClewShape *shape = clew_trace_shape (trace, event);

  *n_receives = shape->kind == CLEW_KIND_MULTICAST ? clew_trace_list (trace, shape->list)->len
                                                   : shape->kind == CLEW_KIND_SEND;
  if (shape->kind == CLEW_KIND_MULTICAST && *n_receives > 0)
    return &CLEW_INDEX (trace->fan_out, trace->events[event].partner);
  return &trace->events[event].partner;
}

guint32
clew_trace_receive_on (const ClewTrace *trace, guint32 send, guint32 rank)
{
  guint32 n_receives;
  const guint32 *receives = clew_trace_receives (trace, send, &n_receives);

  for (guint32 i = 0; i < n_receives; i++)
    if (receives[i] != CLEW_NONE && clew_trace_rank_of (trace, receives[i]) == rank)
      return receives[i];
  return CLEW_NONE;
}

static guint32
count_missing_receives (const ClewTrace *trace, guint32 event)
{
  guint32 n_receives;
  const guint32 *receives = clew_trace_receives (trace, event, &n_receives);
  guint32 n_missing = 0;

  for (guint32 i = 0; i < n_receives; i++)
    n_missing += receives[i] == CLEW_NONE;
  return n_missing;
}

gboolean
clew_trace_is_paired (const ClewTrace *trace, guint32 event)
{
  ClewKind kind = clew_trace_shape (trace, event)->kind;

  if (kind == CLEW_KIND_SEND || kind == CLEW_KIND_RECEIVE)
    return trace->events[event].partner != CLEW_NONE;
  return kind != CLEW_KIND_MULTICAST || count_missing_receives (trace, event) == 0;
}

ClewTotals
clew_trace_totals (const ClewTrace *trace)
{
  ClewTotals totals = { .complete = TRUE };

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      totals.complete &= !!trace->ranks[rank].finalized;
      for (guint32 call = 0; call < trace->ranks[rank].n_calls; call++)
        totals.calls += clew_trace_call (trace, rank, call).repeats;
    }
  for (guint32 event = 0; event < trace->n_events; event++)
    if (clew_trace_shape (trace, event)->kind != CLEW_KIND_RECEIVE)
      totals.unpaired_sends += count_missing_receives (trace, event);
    else if (trace->events[event].partner != CLEW_NONE)
      totals.messages++;
    else
      totals.unpaired_receives++;
  return totals;
}
