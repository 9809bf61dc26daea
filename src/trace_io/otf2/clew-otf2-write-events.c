/* Writes a rank's calls as regions, each inside one for its function. */
#include "clew-collective.h"
#include "clew-otf2-writer.h"

/* How long a step of logical time is, in ticks. Its call takes the first half. */
#define STEP 1000

typedef struct
{
  guint32 location;
  OTF2_EvtWriter *writer;
  guint64 tick; /* OTF2 wants them in order */
  const char *function;
  gboolean is_stuck; /* in a call that never returned */
} Thread;

typedef struct
{
  ClewOtf2Export *export;
  guint32 rank;
  GHashTable *threads;
  OTF2_AttributeList *attributes; /* each record empties it */
  Thread *thread;
  guint64 begin;
  guint64 end;
  GError **error;
} Writer;

static Thread *
get_thread (Writer *writer, guint32 number)
{
  GArray *locations = writer->export->locations;
  Thread *thread = g_hash_table_lookup (writer->threads, GUINT_TO_POINTER (number));

  if (thread == NULL)
    {
      thread = g_new0 (Thread, 1);
      thread->location = number == 0 ? writer->rank : locations->len;
      g_array_set_size (locations, MAX (locations->len, thread->location + 1));
      g_array_index (locations, ClewOtf2Location, thread->location) =
          (ClewOtf2Location){ writer->rank, number };
      thread->writer = OTF2_Archive_GetEvtWriter (writer->export->archive, thread->location);
      g_hash_table_insert (writer->threads, GUINT_TO_POINTER (number), thread);
    }
  return thread;
}

/* Returns: the tick for the next record, which should be at @tick. */
static guint64
advance (Writer *writer, guint64 tick)
{
  writer->thread->tick = MAX (writer->thread->tick, tick);
  writer->export->last_tick = MAX (writer->export->last_tick, tick);
  return writer->thread->tick;
}

static void
add_attribute (Writer *writer, const char *name, OTF2_Type type, OTF2_AttributeValue value)
{
  OTF2_AttributeRef attribute = clew_otf2_attribute (writer->export, name, type);

  if (!OTF2_AttributeList_TestAttributeByID (writer->attributes, attribute))
    OTF2_AttributeList_AddAttribute (writer->attributes, attribute, type, value);
}

static void
add_count (Writer *writer, ClewOtf2Attribute attribute, guint64 count)
{
  if (count > 0)
    add_attribute (writer, clew_otf2_attribute_names[attribute], OTF2_TYPE_UINT64,
                   (OTF2_AttributeValue){ .uint64 = count });
}

static void
add_scalar (Writer *writer, const char *name, ClewScalar value)
{
  if (value.type == CLEW_SCALAR_INTEGER)
    add_attribute (writer, name, OTF2_TYPE_INT64, (OTF2_AttributeValue){ .int64 = value.integer });
  else if (value.type == CLEW_SCALAR_REAL)
    add_attribute (writer, name, OTF2_TYPE_DOUBLE, (OTF2_AttributeValue){ .float64 = value.real });
  else
    add_attribute (
        writer, name, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){ .stringRef = clew_otf2_string (writer->export, value.string) });
}

/* Returns: the number of world rank @peer within its group of @shape's communicator. */
static guint32
to_local (Writer *writer, const ClewShape *shape, guint32 peer)
{
  const ClewComm *comm = clew_trace_comm (writer->export->trace, shape->comm);
  const GArray *members = clew_trace_list (writer->export->trace, comm->members);

  if (shape->comm == 0)
    return peer;
  for (guint32 i = 0; i < members->len; i++)
    if (CLEW_INDEX (members, i) == peer)
      return i >= comm->first_group ? i - comm->first_group : i;
  if (*writer->error == NULL)
    g_set_error (
        writer->error, CLEW_ERROR, CLEW_ERROR_TRACE,
        _ ("rank %u names rank %u on communicator %u, which lacks it; OTF2 cannot say that"),
        writer->rank, peer, comm->id);
  return 0;
}

static guint32
find_root (Writer *writer, const ClewShape *shape)
{
  gboolean is_inter = clew_trace_comm (writer->export->trace, shape->comm)->first_group > 0;
  gint32 root = shape->kind == CLEW_KIND_MULTICAST ? (gint32) shape->rank : shape->peer;

  if (root == CLEW_NO_PEER && is_inter
      && clew_mpi_call_is (clew_collective_find_call (shape->word), CLEW_TRAIT_ROOTED))
    return OTF2_COLLECTIVE_ROOT_THIS_GROUP;
  if (root == CLEW_NO_PEER)
    return OTF2_COLLECTIVE_ROOT_NONE;
  return is_inter && root == (gint32) shape->rank ? OTF2_COLLECTIVE_ROOT_SELF
                                                  : to_local (writer, shape, root);
}

static void
write_collective (Writer *writer, const ClewOtf2Item *item, const ClewShape *shape)
{
  OTF2_EvtWriter *events = writer->thread->writer;
  OTF2_CollectiveOp operation = clew_otf2_find_operation (shape->word);
  guint32 root = find_root (writer, shape);
  guint64 sent = shape->kind != CLEW_KIND_RECEIVE ? shape->size : 0;

  if (!item->has_request)
    OTF2_EvtWriter_MpiCollectiveBegin (events, NULL, advance (writer, writer->begin));
  if (shape->kind == CLEW_KIND_COLLECTIVE)
    add_scalar (writer, clew_otf2_attribute_names[CLEW_OTF2_OPERATION], CLEW_STRING (shape->word));
  if (shape->sizes != NULL)
    {
      g_autofree char *sizes = clew_sizes_to_text (shape->sizes);

      add_scalar (writer, clew_otf2_attribute_names[CLEW_OTF2_SIZES],
                  CLEW_STRING (clew_intern (sizes)));
    }
  if (item->has_request)
    OTF2_EvtWriter_NonBlockingCollectiveComplete (
        events, writer->attributes, advance (writer, writer->end), operation, shape->comm, root,
        sent, shape->size - sent, item->event);
  else
    OTF2_EvtWriter_MpiCollectiveEnd (events, writer->attributes, advance (writer, writer->end),
                                     operation, shape->comm, root, sent, shape->size - sent);
}

static void
write_message (Writer *writer, const ClewOtf2Item *item, const ClewShape *shape, guint32 world_peer)
{
  OTF2_EvtWriter *events = writer->thread->writer;
  gboolean is_receive = shape->kind == CLEW_KIND_RECEIVE;
  guint64 tick = advance (writer, is_receive ? writer->end : writer->begin);
  guint32 peer = to_local (writer, shape, world_peer);
  guint32 tag =
      shape->tag != CLEW_NO_TAG
          ? (guint32) shape->tag
          : GPOINTER_TO_UINT (g_hash_table_lookup (writer->export->word_tags, shape->word));

  add_count (writer, CLEW_OTF2_ANY_TAG, (shape->flags & CLEW_SHAPE_ANY_TAG) != 0);
  add_count (writer, CLEW_OTF2_ANY_SOURCE,
             (shape->flags & CLEW_SHAPE_WILDCARD & ~CLEW_SHAPE_ANY_TAG) != 0);
  add_count (writer, CLEW_OTF2_MAYBE_WILDCARD, (shape->flags & CLEW_SHAPE_MAYBE_WILDCARD) != 0);
  if (item->has_request)
    (is_receive ? OTF2_EvtWriter_MpiIrecv : OTF2_EvtWriter_MpiIsend) (
        events, writer->attributes, tick, peer, shape->comm, tag, shape->size, item->event);
  else
    (is_receive ? OTF2_EvtWriter_MpiRecv : OTF2_EvtWriter_MpiSend) (
        events, writer->attributes, tick, peer, shape->comm, tag, shape->size);
}

static void
write_item (Writer *writer, const ClewOtf2Item *item)
{
  const ClewTrace *trace = writer->export->trace;
  const ClewShape *shape =
      item->kind == CLEW_OTF2_ITEM_BYSTANDER
          ? clew_trace_nth_shape (trace, clew_trace_aside (trace, item->event)->shape)
          : clew_trace_shape (trace, item->event);
  gboolean is_collective = clew_otf2_is_collective (writer->export, shape);
  OTF2_EvtWriter *events = writer->thread->writer;

  if (item->kind == CLEW_OTF2_ITEM_POST)
    (is_collective ? OTF2_EvtWriter_NonBlockingCollectiveRequest : OTF2_EvtWriter_MpiIrecvRequest) (
        events, NULL, advance (writer, writer->begin), item->event);
  else if (item->kind == CLEW_OTF2_ITEM_SEND_COMPLETE)
    OTF2_EvtWriter_MpiIsendComplete (events, NULL, advance (writer, writer->end), item->event);
  else if (is_collective)
    write_collective (writer, item, shape);
  else if (shape->kind == CLEW_KIND_MULTICAST)
    {
      const GArray *destinations = clew_trace_list (trace, shape->list);

      for (guint i = 0; i < destinations->len; i++)
        write_message (writer, item, shape, CLEW_INDEX (destinations, i));
    }
  else if (shape->kind != CLEW_KIND_USER)
    write_message (writer, item, shape, shape->peer);
}

static void
move_to_function (Writer *writer, const char *function)
{
  Thread *thread = writer->thread;

  if (function == thread->function)
    return;
  if (thread->function != NULL)
    OTF2_EvtWriter_Leave (
        thread->writer, NULL, thread->tick,
        clew_otf2_region (writer->export, CLEW_OTF2_REGION_FUNCTION, thread->function));
  if (function != NULL)
    OTF2_EvtWriter_Enter (thread->writer, NULL, advance (writer, writer->begin),
                          clew_otf2_region (writer->export, CLEW_OTF2_REGION_FUNCTION, function));
  thread->function = function;
}

/* A call with no name takes the usual one for its event, whose @shape may be NULL. */
static OTF2_RegionRef
find_region (ClewOtf2Export *export, const char *name, const ClewShape *shape)
{
  g_autofree char *usual = NULL;

  if (shape != NULL && shape->kind == CLEW_KIND_USER)
    return clew_otf2_region (export, CLEW_OTF2_REGION_USER_EVENT, shape->word);
  if (name == NULL && shape == NULL)
    name = "MPI_Unknown";
  else if (name == NULL && !clew_otf2_is_collective (export, shape))
    name = shape->kind == CLEW_KIND_RECEIVE ? "MPI_Recv" : "MPI_Send";
  else if (name == NULL)
    {
      name = usual = g_strconcat ("MPI_", shape->word, NULL);
      usual[strlen ("MPI_")] = g_ascii_toupper (shape->word[0]);
    }
  return clew_otf2_region (export, CLEW_OTF2_REGION_MPI, name);
}

static void
time_call (Writer *writer, const ClewCall *call, guint32 event)
{
  const ClewOtf2Export *export = writer->export;

  if (export->steps == NULL)
    {
      writer->begin = call->begin - export->origin;
      writer->end = writer->begin + MAX (0, call->duration);
    }
  else if (event != CLEW_NONE)
    {
      writer->begin = (guint64) export->steps[event] * STEP;
      writer->end = writer->begin + STEP / 2;
    }
  else
    writer->begin = writer->end;
}

/* Writes the gap before @call, if there is one. With CLEW_NONE, it is the one that never ends. */
static void
write_gap (Writer *writer, guint32 call)
{
  GArray *gaps = clew_trace_rank (writer->export->trace, writer->rank)->gaps;
  Thread *thread = writer->thread;

  if (gaps == NULL || !g_array_binary_search (gaps, &call, clew_compare_indices, NULL))
    return;
  OTF2_EvtWriter_MeasurementOnOff (thread->writer, NULL, thread->tick, OTF2_MEASUREMENT_OFF);
  if (call != CLEW_NONE)
    OTF2_EvtWriter_MeasurementOnOff (thread->writer, NULL, advance (writer, writer->begin),
                                     OTF2_MEASUREMENT_ON);
}

static void
write_call (Writer *writer, guint32 index, const ClewOtf2Item *items, guint n_items)
{
  const ClewTrace *trace = writer->export->trace;
  ClewCall call = clew_trace_call (trace, writer->rank, index);
  const ClewSite *site = clew_trace_site (trace, call.signature->site);
  guint32 event = CLEW_NONE;
  const ClewShape *shape;
  OTF2_RegionRef region;

  for (guint i = 0; i < n_items; i++)
    event = items[i].kind == CLEW_OTF2_ITEM_EVENT ? items[i].event : event;
  shape = event != CLEW_NONE ? clew_trace_shape (trace, event) : NULL;
  region = find_region (writer->export, call.signature->name, shape);
  writer->thread = get_thread (writer, call.signature->thread);
  time_call (writer, &call, event);
  write_gap (writer, index);
  move_to_function (writer, site->function);

  if (site->file != NULL || site->line != 0)
    add_attribute (
        writer, clew_otf2_attribute_names[CLEW_OTF2_SOURCE], OTF2_TYPE_SOURCE_CODE_LOCATION,
        (OTF2_AttributeValue){ .sourceCodeLocationRef = clew_otf2_source (writer->export, site) });
  add_count (writer, CLEW_OTF2_POLLS,
             call.signature->flags & CLEW_CALL_FAILED_POLL ? call.repeats : 0);
  for (guint i = 0; shape != NULL && i < clew_trace_fields (trace, shape)->len; i++)
    {
      const ClewField *field = &g_array_index (clew_trace_fields (trace, shape), ClewField, i);

      add_scalar (writer, field->name, field->value);
    }
  OTF2_EvtWriter_Enter (writer->thread->writer, writer->attributes, advance (writer, writer->begin),
                        region);
  for (guint i = 0; i < n_items; i++)
    write_item (writer, &items[i]);
  writer->thread->is_stuck = (call.signature->flags & CLEW_CALL_OPEN) != 0;
  if (!writer->thread->is_stuck)
    OTF2_EvtWriter_Leave (writer->thread->writer, NULL, advance (writer, writer->end), region);
}

static void
close_thread (gpointer number, gpointer thread, gpointer data)
{
  Writer *writer = data;
  ClewOtf2Export *export = writer->export;

  writer->thread = thread;
  if (!writer->thread->is_stuck)
    move_to_function (writer, NULL);
  if (GPOINTER_TO_UINT (number) == 0 && clew_trace_rank (export->trace, writer->rank)->finalized)
    OTF2_EvtWriter_ProgramEnd (writer->thread->writer, NULL, writer->thread->tick,
                               OTF2_UNDEFINED_INT64);
  OTF2_EvtWriter_GetNumberOfEvents (
      writer->thread->writer,
      &g_array_index (export->locations, ClewOtf2Location, writer->thread->location).n_records);
  OTF2_Archive_CloseEvtWriter (export->archive, writer->thread->writer);
}

gboolean
clew_otf2_write_rank (ClewOtf2Export *export, guint32 rank, GError **error)
{
  g_autoptr (GHashTable) threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GArray) items = clew_otf2_list_items (export, rank);
  const ClewOtf2Item *all = (const ClewOtf2Item *) (void *) items->data;
  GError *failure = NULL;
  Writer writer = { export, rank, threads, OTF2_AttributeList_New (), .error = &failure };

  OTF2_EvtWriter_ProgramBegin (get_thread (&writer, 0)->writer, NULL, 0, OTF2_UNDEFINED_STRING, 0,
                               NULL);
  for (guint32 call = 0, end = 0; call < clew_trace_n_calls (export->trace, rank); call++)
    {
      guint32 first = end;

      while (end < items->len && all[end].call == call)
        end++;
      write_call (&writer, call, end > first ? all + first : NULL, end - first);
    }
  if (writer.thread == NULL)
    writer.thread = get_thread (&writer, 0);
  write_gap (&writer, CLEW_NONE);
  g_hash_table_foreach (threads, close_thread, &writer);
  OTF2_AttributeList_Delete (writer.attributes);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}
