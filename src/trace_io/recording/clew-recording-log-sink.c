#include "clew-recording-log-sink.h"

#include <math.h>

#define FIRST_VERSION_WITH_WORK 2

void
clew_log_sink_init (ClewLogSink *sink, ClewRankSource *source, const ClewReading *reading,
                    ClewCallStream *stream)
{
  *sink = (ClewLogSink){
    .source = source,
    .builder = reading->builder,
    .log = clew_builder_get_log (reading->builder, source->rank),
    .stream = stream,
    .by_completion = reading->by_completion && source->has_threads,
    .signatures = g_array_new (FALSE, FALSE, sizeof (ClewSignature)),
    .fields = g_array_new (FALSE, FALSE, sizeof (ClewField)),
    .field_sets = clew_table_new (),
    .field_set_numbers = clew_indices_new (),
  };
  clew_log_get_rank (sink->log)->host = clew_intern (source->file.header.host);
  /* A rank may be read more than once. */
  g_clear_pointer (&clew_log_get_rank (sink->log)->work, g_array_unref);
  if (source->file.header.version >= FIRST_VERSION_WITH_WORK)
    clew_log_get_rank (sink->log)->work = g_array_new (FALSE, FALSE, sizeof (ClewWork));
}

void
clew_log_sink_clear (ClewLogSink *sink)
{
  g_array_unref (sink->signatures);
  g_array_unref (sink->fields);
  clew_table_free (sink->field_sets);
  g_array_unref (sink->field_set_numbers);
}

static inline guint32
add_shape (ClewLogSink *sink, const ClewShape *shape)
{
  guint64 hash = shape->size + ((guint64) shape->peer << 24) + ((guint64) shape->tag << 40)
                 + ((guint64) shape->comm << 16) + ((guint64) shape->kind << 13) + shape->flags
                 + GPOINTER_TO_SIZE (shape->word);
  guint slot = clew_hash (hash, 16) % CLEW_SHAPE_CACHE_SIZE;

  if (sink->shape_numbers[slot] == 0 || memcmp (&sink->shapes[slot], shape, sizeof *shape) != 0)
    {
      sink->shapes[slot] = *shape;
      sink->shape_numbers[slot] = clew_log_add_shape (sink->log, shape) + 1;
    }
  return sink->shape_numbers[slot] - 1;
}

static const ClewSignature *
get_signature (const ClewLogSink *sink, guint32 signature)
{
  return &g_array_index (sink->signatures, ClewSignature, signature);
}

guint32
clew_log_sink_begin_call (ClewLogSink *sink, guint32 signature, gint64 begin)
{
  if (sink->stream != NULL)
    return clew_call_stream_begin_call (sink->stream, get_signature (sink, signature), begin);
  return clew_log_begin_call (sink->log, signature, begin);
}

void
clew_log_sink_end_call (ClewLogSink *sink, guint32 call, guint32 signature, gint64 duration)
{
  if (sink->stream != NULL)
    clew_call_stream_end_call (sink->stream, call, get_signature (sink, signature), duration, 1);
  else
    clew_log_end_call (sink->log, call, signature, duration, 1);
}

void
clew_log_sink_repeat_call (ClewLogSink *sink, guint32 call, gint64 duration, guint64 repeats)
{
  if (sink->stream != NULL)
    clew_call_stream_end_call (sink->stream, call, NULL, duration, repeats);
  else
    clew_log_end_call (sink->log, call, clew_log_get_rank (sink->log)->calls[call].signature,
                       duration, repeats);
}

guint32
clew_log_sink_add_event (ClewLogSink *sink, const ClewShape *shape, guint32 call,
                         guint32 other_call, guint32 order)
{
  if (sink->stream != NULL)
    clew_call_stream_add_event (sink->stream, call, sink->n_events, shape);
  else
    clew_log_add_event (sink->log, add_shape (sink, shape), call, other_call, order);
  return sink->n_events++;
}

void
clew_log_sink_complete_send (ClewLogSink *sink, guint32 index, guint32 other_call)
{
  if (sink->stream == NULL)
    clew_log_set_other_call (sink->log, index, other_call);
}

void
clew_log_sink_cancel_send (ClewLogSink *sink, guint32 index, guint32 call, guint32 other_call)
{
  if (sink->stream != NULL)
    clew_call_stream_cancel_event (sink->stream, call, index);
  else
    clew_log_cancel_send (sink->log, index, other_call);
}

void
clew_log_sink_add_aside (ClewLogSink *sink, const ClewShape *shape, ClewAside aside)
{
  if (sink->stream != NULL)
    return;
  aside.shape = add_shape (sink, shape);
  clew_log_add_aside (sink->log, &aside);
}

void
clew_log_sink_add_queue_sample (ClewLogSink *sink, ClewQueueSample sample)
{
  if (sink->stream == NULL)
    clew_log_add_queue_sample (sink->log, sample);
}

void
clew_log_sink_add_work (ClewLogSink *sink, const ClewFrame *frame)
{
  const ClewScale *scale = &sink->source->scale;
  ClewRank *rank = clew_log_get_rank (sink->log);
  gint64 begin = clew_scale_time (scale, frame->ticks);
  gint64 duration = clew_scale_time (scale, frame->ticks + frame->work.ticks) - begin;
  double per_share = (double) duration / CLEW_WHOLE_SHARE;
  ClewWork work = { .call = rank->n_calls - 1, .duration = duration };

  /* A stream leaves the rank without calls. */
  if (rank->n_calls == 0 || rank->work == NULL || duration <= 0)
    return;
  work.begin = begin - rank->calls[work.call].begin;
  work.compute = MIN (llround (per_share * frame->work.compute), duration);
  work.overhead = MIN (llround (per_share * frame->work.overhead), duration - work.compute);
  g_array_append_val (rank->work, work);
}

static guint32
add_signature (ClewLogSink *sink, const ClewSignature *signature)
{
  guint32 number = clew_log_add_signature (sink->log, signature);

  if (number == sink->signatures->len)
    g_array_append_vals (sink->signatures, signature, 1);
  return number;
}

guint32
clew_log_sink_add_signature (ClewLogSink *sink, const ClewItem *enter, ClewItems rest)
{
  const ClewRankSource *source = sink->source;
  const char **name = &sink->names[enter->arguments[1]];
  guint64 site = enter->arguments[2];
  ClewSignature signature = {
    .name =
        *name != NULL ? *name : (*name = clew_intern (clew_mpi_calls[enter->arguments[1]].name)),
    .site = site < source->sites->len ? CLEW_INDEX (source->sites, site) : 0,
    .thread = clew_rank_source_thread (source, enter->arguments[0]),
  };
  ClewItem item;

  while (clew_items_next (&rest, &item))
    if (item.kind == CLEW_ITEM_LEVEL)
      signature.detail = item.arguments[0];
  return add_signature (sink, &signature);
}

guint32
clew_log_sink_mark_signature (ClewLogSink *sink, guint32 signature, guint32 flags,
                              const ClewItem *error)
{
  ClewSignature marked = *get_signature (sink, signature);

  marked.flags = flags;
  if (flags & CLEW_CALL_ERROR)
    {
      gsize index = 1;

      marked.detail = error->arguments[0];
      marked.error = clew_item_optional_text (error, &index);
      marked.arguments = clew_item_optional_text (error, &index);
    }
  return add_signature (sink, &marked);
}

const char *
clew_log_sink_word (ClewLogSink *sink, const ClewMpiCallInfo *info)
{
  const char **word = &sink->words[info - clew_mpi_calls];

  return *word != NULL ? *word : (*word = clew_intern (info->word));
}

void
clew_log_sink_place_comm (ClewLogSink *sink, guint64 comm, guint32 signature)
{
  GArray *comms = sink->source->comms;

  if (comm < comms->len)
    g_array_index (comms, ClewLocalComm, comm).site = get_signature (sink, signature)->site;
}

/* The language has only finite numbers. */
static ClewScalar
scalar_of_real (ClewWord bits)
{
  double real;

  memcpy (&real, &bits, sizeof real);
  if (isfinite (real))
    return CLEW_REAL (real);
  return CLEW_STRING (clew_intern (isnan (real) ? "nan" : real > 0 ? "inf" : "-inf"));
}

static void
read_field (ClewLogSink *sink, const ClewItem *item)
{
  gsize index = 1;
  const char *name = clew_item_text (item, &index);
  ClewWord word = index < item->length ? item->arguments[index] : 0;
  ClewScalar value = CLEW_INTEGER (word);
  ClewField field;

  if (item->arguments[0] == CLEW_FIELD_TEXT)
    value = CLEW_STRING (clew_item_text (item, &index));
  else if (item->arguments[0] == CLEW_FIELD_REAL)
    value = scalar_of_real (word);

  /* Its padding too is part of a key. */
  memset (&field, 0, sizeof field);
  field.name = name;
  field.value.type = value.type;
  field.value.integer = value.integer;
  if (name[0] != '\0')
    g_array_append_val (sink->fields, field);
}

void
clew_log_sink_add_field (ClewLogSink *sink, const ClewItem *item)
{
  if (sink->stream == NULL)
    read_field (sink, item);
}

/* Events with equal fields share them, and so share their shape. */
static guint32
take_fields (ClewLogSink *sink)
{
  const ClewField *fields = (void *) sink->fields->data;
  guint32 n_fields = sink->fields->len;
  guint32 set;

  if (n_fields == 0)
    return 0;
  set = clew_table_add (sink->field_sets, fields, n_fields * sizeof *fields);
  if (set == sink->field_set_numbers->len)
    clew_indices_add (sink->field_set_numbers,
                      clew_builder_add_fields (sink->builder, fields, n_fields));
  g_array_set_size (sink->fields, 0);
  return CLEW_INDEX (sink->field_set_numbers, set);
}

void
clew_log_sink_add_user_event (ClewLogSink *sink, const ClewItem *item, guint32 call)
{
  const char *name = clew_item_text (item, &(gsize){ 0 });
  ClewShape shape = {
    .kind = CLEW_KIND_USER,
    .peer = CLEW_NO_PEER,
    .tag = CLEW_NO_TAG,
    .list = take_fields (sink),
    .word = name[0] != '\0' ? name : clew_log_sink_word (sink, &clew_mpi_calls[CLEW_USER_EVENT]),
  };

  clew_log_sink_add_event (sink, &shape, call, call, 0);
}
