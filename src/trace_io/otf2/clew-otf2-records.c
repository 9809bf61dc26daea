/* Reads the records of one rank through libotf2's callbacks. */
#include "clew-meter.h"
#include "clew-otf2-reader.h"
#include "clew-otf2.h"
#include "clew-parallel.h"

/* How many records are read between two reports to the meter. */
#define BATCH 16384

/* The meter counts the files' bytes. libotf2 does not tell how far into one it is, and tracers
 * declare wrong numbers of records, so each is taken to have about this many. */
#define RECORD_SIZE 10

typedef struct
{
  ClewOtf2Import *import;
  OTF2_EvtReader *events; /* NULL once there are no more */
  /* A rank's only thread hands its records straight on. Any other holds one, to be merged. */
  ClewOtf2Rank *sole_of;
  ClewOtf2Record held;
  ClewOtf2Memo regions;
  ClewOtf2Memo contexts;
  ClewOtf2Memo sources;
  guint64 n_unreported; /* records */
  guint64 bytes_left;
} Thread;

static ClewScalar
to_scalar (const ClewOtf2Import *import, OTF2_Type type, OTF2_AttributeValue value)
{
  const char *text;

  if (type == OTF2_TYPE_DOUBLE)
    return clew_scalar_from_real (value.float64);
  if (type != OTF2_TYPE_STRING)
    return CLEW_INTEGER (type == OTF2_TYPE_INT64 ? value.int64 : 0);
  text = clew_otf2_look_up (import->strings, value.stringRef);
  return CLEW_STRING (text != NULL ? text : clew_intern (""));
}

static void
read_attributes (Thread *thread, const OTF2_AttributeList *list, ClewOtf2Record *record)
{
  const ClewOtf2Import *import = thread->import;
  const char *const *names = clew_otf2_attribute_names;
  g_autoptr (GArray) fields = NULL;
  const ClewOtf2Region *region =
      record->type == CLEW_OTF2_ENTER
          ? clew_otf2_recall (&thread->regions, import->regions, record->subject)
          : NULL;

  if (region != NULL && region->is_user_event)
    fields = g_array_new (FALSE, FALSE, sizeof (ClewField));
  for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements (list); i++)
    {
      OTF2_AttributeRef attribute;
      OTF2_AttributeValue value;
      OTF2_Type type;
      const char *name;

      OTF2_AttributeList_GetAttributeByIndex (list, i, &attribute, &type, &value);
      if (type == OTF2_TYPE_SOURCE_CODE_LOCATION)
        record->source =
            clew_otf2_recall (&thread->sources, import->sources, value.sourceCodeLocationRef);
      else if (!import->is_own
               || (name = clew_otf2_look_up (import->attributes, attribute)) == NULL)
        continue;
      else if (fields != NULL)
        g_array_append_vals (fields, &(ClewField){ name, to_scalar (import, type, value) }, 1);
      else if (type == OTF2_TYPE_UINT64 && g_str_equal (name, names[CLEW_OTF2_POLLS]))
        record->failed_polls = value.uint64;
      else if (type == OTF2_TYPE_STRING && g_str_equal (name, names[CLEW_OTF2_OPERATION]))
        record->word = to_scalar (import, type, value).string;
      else if (type == OTF2_TYPE_STRING && record->type == CLEW_OTF2_COLLECTIVE
               && g_str_equal (name, names[CLEW_OTF2_SIZES]))
        record->sizes = value.stringRef + 1;
      else if (g_str_equal (name, names[CLEW_OTF2_ANY_SOURCE]))
        record->flags |= CLEW_SHAPE_ANY_SOURCE;
      else if (g_str_equal (name, names[CLEW_OTF2_ANY_TAG]))
        record->flags |= CLEW_SHAPE_ANY_TAG;
      else if (g_str_equal (name, names[CLEW_OTF2_MAYBE_WILDCARD]))
        record->flags |= CLEW_SHAPE_MAYBE_WILDCARD;
    }
  if (fields != NULL)
    record->fields =
        clew_builder_add_fields (import->builder, (ClewField *) (void *) fields->data, fields->len);
}

static OTF2_CallbackCode
deliver (Thread *thread, OTF2_TimeStamp tick, const OTF2_AttributeList *attributes,
         ClewOtf2Record *record)
{
  record->tick = tick;
  if (OTF2_AttributeList_GetNumberOfElements (attributes) > 0)
    read_attributes (thread, attributes, record);
  if (thread->sole_of != NULL)
    {
      clew_otf2_rank_add (thread->sole_of, 0, record);
      return OTF2_CALLBACK_SUCCESS;
    }
  thread->held = *record;
  return OTF2_CALLBACK_INTERRUPT;
}

/* Every callback starts with the same five parameters, and only fills in a record. */
#define CALLBACK(name, ...)                                                                        \
  static OTF2_CallbackCode name (OTF2_LocationRef location, OTF2_TimeStamp tick,                   \
                                 uint64_t position, void *thread, OTF2_AttributeList *attributes,  \
                                 __VA_ARGS__)
#define DELIVER(...) deliver (thread, tick, attributes, &(ClewOtf2Record){ __VA_ARGS__ })

CALLBACK (on_enter, OTF2_RegionRef region) { return DELIVER (CLEW_OTF2_ENTER, .subject = region); }

CALLBACK (on_leave, OTF2_RegionRef region) { return DELIVER (CLEW_OTF2_LEAVE, .subject = region); }

/* With sampling or unwinding, Score-P writes these two in place of the two above. */
CALLBACK (on_context_enter, OTF2_CallingContextRef reference, uint32_t unwind_distance)
{
  Thread *own = thread;
  ClewOtf2CallingContext *context =
      clew_otf2_recall (&own->contexts, own->import->contexts, reference);

  if (context == NULL)
    return DELIVER (CLEW_OTF2_ENTER, .subject = OTF2_UNDEFINED_REGION);
  return DELIVER (CLEW_OTF2_ENTER, .subject = context->region,
                  .site = clew_otf2_find_context_site (own->import, context) + 1);
}

CALLBACK (on_context_leave, OTF2_CallingContextRef reference)
{
  Thread *own = thread;
  const ClewOtf2CallingContext *context =
      clew_otf2_recall (&own->contexts, own->import->contexts, reference);

  return DELIVER (CLEW_OTF2_LEAVE,
                  .subject = context != NULL ? context->region : OTF2_UNDEFINED_REGION);
}

CALLBACK (on_send, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t size)
{
  return DELIVER (CLEW_OTF2_SEND, .subject = comm, .peer = peer, .tag = tag, .sent = size);
}

CALLBACK (on_isend, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t size, uint64_t request)
{
  return DELIVER (CLEW_OTF2_SEND, TRUE, comm, .peer = peer, .tag = tag, .sent = size,
                  .request = request);
}

CALLBACK (on_isend_complete, uint64_t request)
{
  return DELIVER (CLEW_OTF2_SEND_COMPLETE, TRUE, .request = request);
}

CALLBACK (on_post, uint64_t request) { return DELIVER (CLEW_OTF2_POST, TRUE, .request = request); }

CALLBACK (on_receive, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t size)
{
  return DELIVER (CLEW_OTF2_RECEIVE, .subject = comm, .peer = peer, .tag = tag, .received = size);
}

CALLBACK (on_irecv, uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t size, uint64_t request)
{
  return DELIVER (CLEW_OTF2_RECEIVE, TRUE, comm, .peer = peer, .tag = tag, .received = size,
                  .request = request);
}

CALLBACK (on_collective, OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root,
          uint64_t sent, uint64_t received)
{
  return DELIVER (CLEW_OTF2_COLLECTIVE, .subject = comm, .peer = root, .tag = operation, sent,
                  received);
}

CALLBACK (on_icollective, OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root,
          uint64_t sent, uint64_t received, uint64_t request)
{
  return DELIVER (CLEW_OTF2_COLLECTIVE, TRUE, comm, .peer = root, .tag = operation, sent, received,
                  request);
}

CALLBACK (on_cancelled, uint64_t request)
{
  return DELIVER (CLEW_OTF2_CANCELLED, TRUE, .request = request);
}

CALLBACK (on_switch, OTF2_MeasurementMode mode)
{
  return mode == OTF2_MEASUREMENT_OFF ? DELIVER (CLEW_OTF2_PAUSE) : OTF2_CALLBACK_SUCCESS;
}

CALLBACK (on_program_end, int64_t status) { return DELIVER (CLEW_OTF2_EXIT); }

static void
register_callbacks (OTF2_Reader *reader, Thread *thread)
{
  OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New ();

  OTF2_EvtReaderCallbacks_SetEnterCallback (callbacks, on_enter);
  OTF2_EvtReaderCallbacks_SetLeaveCallback (callbacks, on_leave);
  OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback (callbacks, on_context_enter);
  OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback (callbacks, on_context_leave);
  OTF2_EvtReaderCallbacks_SetMpiSendCallback (callbacks, on_send);
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback (callbacks, on_isend);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback (callbacks, on_isend_complete);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback (callbacks, on_post);
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback (callbacks, on_receive);
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback (callbacks, on_irecv);
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback (callbacks, on_collective);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback (callbacks, on_post);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback (callbacks, on_icollective);
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback (callbacks, on_cancelled);
  OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback (callbacks, on_switch);
  OTF2_EvtReaderCallbacks_SetProgramEndCallback (callbacks, on_program_end);
  OTF2_Reader_RegisterEvtCallbacks (reader, thread->events, callbacks, thread);
  OTF2_EvtReaderCallbacks_Delete (callbacks);
}

static guint64
measure_location (const ClewOtf2Import *import, OTF2_LocationRef location)
{
  g_autofree char *folder = clew_otf2_stem (import->anchor);
  g_autofree char *path = g_strdup_printf ("%s/%" G_GUINT64_FORMAT ".evt", folder, location);

  return clew_file_size (path);
}

/* Returns: whether the reading may go on. */
static gboolean
report (Thread *thread)
{
  guint64 n_bytes = MIN (thread->n_unreported * RECORD_SIZE, thread->bytes_left);

  if (thread->n_unreported < BATCH)
    return TRUE;
  thread->bytes_left -= n_bytes;
  thread->n_unreported = 0;
  return clew_meter_advance (thread->import->cancellable, n_bytes);
}

/* A location's own definitions, if it has any, map its references and correct its clock. */
static gboolean
open_thread (OTF2_Reader *reader, OTF2_LocationRef location, Thread *thread)
{
  OTF2_DefReader *definitions = OTF2_Reader_GetDefReader (reader, location);
  gboolean ok = TRUE;
  uint64_t n_read;

  if (definitions != NULL)
    {
      ok = OTF2_Reader_ReadAllLocalDefinitions (reader, definitions, &n_read) == OTF2_SUCCESS;
      OTF2_Reader_CloseDefReader (reader, definitions);
    }
  thread->bytes_left = measure_location (thread->import, location);
  thread->events = ok ? OTF2_Reader_GetEvtReader (reader, location) : NULL;
  if (thread->events != NULL)
    register_callbacks (reader, thread);
  return thread->events != NULL;
}

/* Reads on until @thread holds a record or has no more. Returns: FALSE if it is damaged. */
static gboolean
advance (Thread *thread)
{
  OTF2_ErrorCode code = OTF2_SUCCESS;
  uint64_t n_read = BATCH;

  thread->held.type = CLEW_OTF2_NOTHING;
  while (code == OTF2_SUCCESS && n_read == BATCH && report (thread))
    {
      code = OTF2_EvtReader_ReadEvents (thread->events, BATCH, &n_read);
      thread->n_unreported += n_read;
    }
  return code == OTF2_SUCCESS || code == OTF2_ERROR_INTERRUPTED_BY_CALLBACK;
}

static Thread *
find_earliest (Thread *threads, guint n_threads)
{
  Thread *earliest = NULL;

  for (Thread *thread = threads; thread < threads + n_threads; thread++)
    if (thread->held.type != CLEW_OTF2_NOTHING
        && (earliest == NULL || thread->held.tick < earliest->held.tick))
      earliest = thread;
  return earliest;
}

static gboolean
read_threads (ClewOtf2Import *import, OTF2_Reader *reader, const GArray *locations,
              ClewOtf2Rank *rank)
{
  g_autofree Thread *threads = g_new0 (Thread, locations->len);
  gboolean ok = TRUE;

  OTF2_Reader_SetSerialCollectiveCallbacks (reader);
  for (guint i = 0; i < locations->len; i++)
    OTF2_Reader_SelectLocation (reader, g_array_index (locations, OTF2_LocationRef, i));
  OTF2_Reader_OpenDefFiles (reader);
  OTF2_Reader_OpenEvtFiles (reader);
  for (guint i = 0; i < locations->len; i++)
    {
      threads[i] = (Thread){ import, .sole_of = locations->len == 1 ? rank : NULL };
      ok &= open_thread (reader, g_array_index (locations, OTF2_LocationRef, i), &threads[i])
            && advance (&threads[i]);
    }
  for (Thread *next; (next = find_earliest (threads, locations->len)) != NULL;)
    {
      clew_otf2_rank_add (rank, next - threads, &next->held);
      ok &= advance (next);
    }
  for (guint i = 0; i < locations->len; i++)
    clew_meter_advance (import->cancellable, threads[i].bytes_left);
  return ok;
}

/* Each rank has a reader of its own, which needs no locks and gives its buffers back at once. */
static void
read_rank (guint32 number, gpointer data)
{
  ClewOtf2Import *import = data;
  const GArray *locations = g_ptr_array_index (import->threads, number);
  ClewOtf2Rank *rank;
  OTF2_Reader *reader;

  if (g_cancellable_is_cancelled (import->cancellable))
    return;
  rank = clew_otf2_rank_new (import, number, locations->len);
  reader = OTF2_Reader_Open (import->anchor);
  clew_otf2_rank_finish (rank, reader == NULL || !read_threads (import, reader, locations, rank));
  if (reader != NULL)
    OTF2_Reader_Close (reader);
}

void
clew_otf2_read_ranks (ClewOtf2Import *import)
{
  guint64 n_bytes = 0;

  for (guint32 rank = 0; rank < import->n_ranks; rank++)
    {
      const GArray *locations = g_ptr_array_index (import->threads, rank);

      for (guint i = 0; i < locations->len; i++)
        n_bytes += measure_location (import, g_array_index (locations, OTF2_LocationRef, i));
    }
  clew_meter_begin (import->cancellable, _ ("Reading the calls"), n_bytes);
  clew_parallel_for (import->n_ranks, read_rank, import);
}
