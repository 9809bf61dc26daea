/* Follows one rank's entries and returns, and fills its log sink. */
#include "clew-recording-thread-stacks.h"

/* Far more than callbacks ever nest. */
#define MAX_DEPTH 1024

/* Calls go by 32-bit numbers, also in a stream. */
#define MAX_CALLS (CLEW_NONE - 1)

typedef struct
{
  guint32 position; /* first, so that outcomes sort as indices */
  ClewItemKind kind;
  const ClewWord *status;
} Outcome;

typedef struct
{
  guint32 flags; /* ClewCallFlags */
  ClewItem error;
  gboolean was_left; /* by a jump or an exception */
} Ending;

typedef struct
{
  ClewLogSink sink;
  ClewThreadStacks stacks;
  GArray *operations; /* ClewRecordedOperation, by slot */
  GArray *outcomes;
  guint32 n_calls;
  gboolean is_past_callbacks; /* of MPI_Finalize */
  int n_open;                 /* initializations that have not been finalized */
  gboolean has_left_session;  /* the latest finalization was a session's, and has returned */
} Reader;

/* Returns: (transfer none) (nullable) */
static inline ClewRecordedOperation *
find_operation (const Reader *reader, guint64 slot)
{
  return slot < reader->operations->len
             ? &g_array_index (reader->operations, ClewRecordedOperation, slot)
             : NULL;
}

static inline void
await_slots (Reader *reader, ClewThreadStack *thread, ClewOpenCall *active, const ClewItem *item)
{
  active->n_slots = item->length;
  if (thread->slots->len < active->first_slot + item->length)
    g_array_set_size (thread->slots, active->first_slot + item->length);
  for (gsize i = 0; i < item->length; i++)
    {
      ClewRecordedOperation *operation = find_operation (reader, item->arguments[i]);

      CLEW_INDEX (thread->slots, active->first_slot + i) =
          operation != NULL ? item->arguments[i] : CLEW_NONE;
      if (operation == NULL)
        continue;
      operation->awaited = active->call;
      operation->awaiting_thread = thread->number;
    }
}

static void
start_slots (Reader *reader, const ClewItem *item, guint32 call)
{
  for (gsize i = 0; i < item->length; i++)
    {
      ClewRecordedOperation *operation = find_operation (reader, item->arguments[i]);

      if (operation == NULL || operation->is_pending)
        continue;
      operation->order = CLEW_NONE;
      clew_operation_post (operation, &reader->sink, call);
    }
}

/* The receive keeps the place of the probe that matched its message. */
static void
take_message (Reader *reader, ClewOpenCall *active, ClewRecordedOperation *message)
{
  if (message == NULL)
    return;
  active->own = *message;
  message->is_pending = FALSE;
  if (clew_mpi_call_is (active->info, CLEW_TRAIT_NONBLOCKING))
    active->own.shape.flags |= CLEW_SHAPE_NONBLOCKING;
  clew_operation_post (&active->own, &reader->sink, active->call);
}

static inline void
post (Reader *reader, const ClewOpenCall *active, ClewRecordedOperation *operation,
      const ClewItem *item)
{
  clew_operation_init (operation, &reader->sink, item, active->info);
  if (!clew_mpi_call_is (active->info, CLEW_TRAIT_PERSISTENT))
    clew_operation_post (operation, &reader->sink, active->call);
}

static void
read_collective (Reader *reader, ClewOpenCall *active, const ClewItem *item)
{
  const ClewMpiCallInfo *info = active->info;

  if (!clew_mpi_call_is (info, CLEW_TRAIT_PERSISTENT))
    {
      post (reader, active, &active->own, item);
      return;
    }
  clew_operation_init (&active->send, &reader->sink, item, &clew_mpi_calls[info->operation]);
  clew_operation_init_creation (&active->own, &reader->sink, item, info);
  clew_operation_post (&active->own, &reader->sink, active->call);
}

static void
mark_ready (Reader *reader, const ClewItem *item, guint32 call)
{
  ClewRecordedOperation *operation = find_operation (reader, item->arguments[0]);

  for (gsize i = 1; operation != NULL && i + 1 < item->length; i += 2)
    clew_operation_mark_ready (operation, &reader->sink, call, item->arguments[i],
                               item->arguments[i + 1]);
}

static void
init_wait (Reader *reader, ClewOpenCall *active, ClewItemKind kind, ClewWord comm, ClewWord peer,
           ClewWord tag)
{
  const ClewWord arguments[] = { comm, peer, tag, 0 };

  clew_operation_init (&active->wait, &reader->sink,
                       &(ClewItem){ kind, arguments, G_N_ELEMENTS (arguments) }, active->info);
}

/* A leader waits for the other leader, and the members of its group wait for it. */
static void
read_leaders (Reader *reader, ClewOpenCall *active, const ClewWord *leaders)
{
  const ClewLocalComm *comms = &g_array_index (reader->sink.source->comms, ClewLocalComm, 0);

  if (leaders[1] != CLEW_NO_COMM)
    init_wait (reader, active, CLEW_ITEM_RECEIVE, leaders[1], leaders[2], leaders[3]);
  else if (active->own.role == CLEW_OPERATION_KIND_COLLECTIVE)
    init_wait (reader, active, CLEW_ITEM_RECEIVE, active->own.comm - comms, leaders[0],
               CLEW_TAG_ANY);
}

static inline void
read_intent (Reader *reader, ClewThreadStack *thread, ClewOpenCall *active, const ClewItem *item)
{
  ClewRecordedOperation *named;

  switch (item->kind)
    {
    case CLEW_ITEM_SEND:
      post (reader, active, &active->send, item);
      break;
    case CLEW_ITEM_RECEIVE:
    case CLEW_ITEM_PROBE:
      post (reader, active, &active->own, item);
      break;
    case CLEW_ITEM_COLLECTIVE:
      read_collective (reader, active, item);
      break;
    case CLEW_ITEM_PARTITIONS:
      if (active->send.role == CLEW_OPERATION_KIND_SEND && !active->send.is_pending)
        active->send.n_partitions = CLAMP (item->arguments[0], 0, G_MAXINT32);
      break;
    case CLEW_ITEM_READY:
      mark_ready (reader, item, active->call);
      break;
    case CLEW_ITEM_AWAIT:
      await_slots (reader, thread, active, item);
      break;
    case CLEW_ITEM_START:
      start_slots (reader, item, active->call);
      break;
    case CLEW_ITEM_CANCEL:
      if ((named = find_operation (reader, item->arguments[0])) != NULL)
        named->is_recalled = TRUE;
      break;
    case CLEW_ITEM_FREE:
      if ((named = find_operation (reader, item->arguments[0])) != NULL)
        clew_operation_abandon (named, &reader->sink, active->call);
      break;
    case CLEW_ITEM_TAKE:
      take_message (reader, active, find_operation (reader, item->arguments[0]));
      break;
    case CLEW_ITEM_LEADERS:
      read_leaders (reader, active, item->arguments);
      break;
    case CLEW_ITEM_DISCONNECT:
      init_wait (reader, active, CLEW_ITEM_COLLECTIVE, item->arguments[0], CLEW_PEER_NONE, 0);
      break;
    case CLEW_ITEM_FIELD:
      clew_log_sink_add_field (&reader->sink, item);
      break;
    case CLEW_ITEM_EVENT:
      clew_log_sink_add_user_event (&reader->sink, item, active->call);
      break;
    default:
      break;
    }
}

static inline gboolean
read_entry (Reader *reader, ClewFrame *frame, const ClewItem *enter)
{
  ClewLogSink *sink = &reader->sink;
  ClewThreadStack *thread = clew_thread_stacks_find (&reader->stacks, enter->arguments[0]);
  ClewEntry *entry = frame->entry;
  guint64 number = enter->arguments[1];
  ClewOpenCall *active;
  ClewItem item;

  if (number >= CLEW_N_MPI_CALLS || clew_mpi_calls[number].name == NULL
      || thread->depth == MAX_DEPTH || reader->n_calls == MAX_CALLS)
    return FALSE;
  if (entry->signature == 0)
    {
      entry->signature = clew_log_sink_add_signature (sink, enter, frame->items) + 1;
      sink->source->traits |= clew_mpi_calls[number].traits;
    }
  if (clew_mpi_calls[number].family == CLEW_FAMILY_FINALIZE)
    {
      clew_log_get_rank (sink->log)->finalized = --reader->n_open <= 0;
      reader->has_left_session = FALSE;
    }
  else if (number == CLEW_MPI_SESSION_INIT)
    clew_log_get_rank (sink->log)->finalized = FALSE;
  active = clew_thread_stack_push (thread);
  active->info = &clew_mpi_calls[number];
  active->signature = entry->signature - 1;
  active->begin = entry->begin = clew_scale_time (&sink->source->scale, frame->ticks);
  active->call = entry->call = clew_log_sink_begin_call (sink, active->signature, active->begin);
  entry->failures = 1;
  reader->n_calls = active->call + 1;
  while (clew_items_next (&frame->items, &item))
    read_intent (reader, thread, active, &item);
  return TRUE;
}

/* Returns: (transfer none): the operation that goes into the request which @active returns. */
static inline ClewRecordedOperation *
find_requested (ClewOpenCall *active)
{
  if (active->info->family == CLEW_FAMILY_EXCHANGE
      && active->own.role == CLEW_OPERATION_KIND_RECEIVE)
    return &active->own;
  return active->send.role != CLEW_OPERATION_KIND_NONE ? &active->send : &active->own;
}

static gboolean
fill_slot (Reader *reader, ClewOpenCall *active, guint64 slot)
{
  ClewRecordedOperation *operation = find_requested (active);

  /* A new slot is the lowest free one. */
  if (slot > reader->operations->len)
    return FALSE;
  if (slot == reader->operations->len)
    g_array_set_size (reader->operations, slot + 1);
  /* A matched probe's message is as good as posted: no other receive can take it. */
  if (active->info->family == CLEW_FAMILY_PROBE)
    operation->is_pending = operation->role == CLEW_OPERATION_KIND_RECEIVE;
  if (operation == &active->own && active->send.role == CLEW_OPERATION_KIND_SEND)
    {
      operation->send = active->send.position;
      active->send.is_pending = FALSE;
    }
  clew_operation_abandon (find_operation (reader, slot), &reader->sink, CLEW_NONE);
  *find_operation (reader, slot) = *operation;
  operation->is_pending = FALSE;
  return TRUE;
}

/* A persistent request may have a communicator to itself. And joining two groups is a collective of
 * both, though each entered it by its own communicator. */
static void
move_to_made (const Reader *reader, ClewOpenCall *active, guint64 made)
{
  const GArray *comms = reader->sink.source->comms;
  const ClewLocalComm *comm;

  if (made >= comms->len)
    return;
  comm = &g_array_index (comms, ClewLocalComm, made);
  if (clew_mpi_call_is (active->info, CLEW_TRAIT_PERSISTENT) && comm->index != CLEW_NONE)
    find_requested (active)->shape.comm = comm->index;
  if (!clew_mpi_call_is (active->info, CLEW_TRAIT_PARENTLESS))
    return;
  if (comm->has_outsiders)
    reader->sink.source->traits |= CLEW_TRAIT_OUTSIDE;
  else if (comm->index != CLEW_NONE && active->own.role == CLEW_OPERATION_KIND_COLLECTIVE)
    active->own.shape.comm = comm->index;
}

static inline void
apply_outcome (Reader *reader, const ClewThreadStack *thread, const ClewOpenCall *active,
               const Outcome *outcome)
{
  ClewRecordedOperation *operation;

  if (outcome->position >= active->n_slots)
    return;
  operation =
      find_operation (reader, CLEW_INDEX (thread->slots, active->first_slot + outcome->position));
  if (operation != NULL && outcome->kind == CLEW_ITEM_CANCELLED)
    clew_operation_cancel (operation, &reader->sink, active->call);
  else if (operation != NULL)
    clew_operation_complete (operation, &reader->sink, active->call, outcome->status);
}

static void
apply_error (Reader *reader, const ClewThreadStack *thread, ClewOpenCall *active, gint32 error)
{
  ClewRecordedOperation *operation = &active->own;

  if (active->n_slots == 1)
    operation = find_operation (reader, CLEW_INDEX (thread->slots, active->first_slot));
  if (operation != NULL)
    clew_operation_fail (operation, &reader->sink, active->call, active->info, error);
}

static inline Outcome
outcome_of (const ClewItem *item)
{
  return (Outcome){ item->arguments[0], item->kind,
                    item->kind == CLEW_ITEM_RECEIVED ? item->arguments + 1 : NULL };
}

/* Returns: FALSE if the item makes no sense. */
static inline gboolean
read_result (Reader *reader, ClewThreadStack *thread, ClewOpenCall *active, const ClewItem *item,
             Ending *ending)
{
  Outcome outcome;

  switch (item->kind)
    {
    case CLEW_ITEM_ERROR:
      ending->flags = CLEW_CALL_ERROR;
      ending->error = *item;
      apply_error (reader, thread, active, item->arguments[0]);
      return TRUE;
    case CLEW_ITEM_LEFT:
      ending->was_left = TRUE;
      return TRUE;
    case CLEW_ITEM_NOTHING:
      ending->flags = CLEW_CALL_FAILED_POLL;
      return TRUE;
    case CLEW_ITEM_SLOT:
      return fill_slot (reader, active, item->arguments[0]);
    case CLEW_ITEM_MADE:
      clew_log_sink_place_comm (&reader->sink, item->arguments[0], active->signature);
      move_to_made (reader, active, item->arguments[0]);
      return TRUE;
    case CLEW_ITEM_DONE:
    case CLEW_ITEM_RECEIVED:
    case CLEW_ITEM_CANCELLED:
      outcome = outcome_of (item);
      if (item->arguments[0] == CLEW_OWN)
        {
          clew_operation_complete (&active->send, &reader->sink, active->call, NULL);
          clew_operation_complete (&active->own, &reader->sink, active->call, outcome.status);
        }
      else if (clew_mpi_call_is (active->info, CLEW_TRAIT_SOME))
        g_array_append_val (reader->outcomes, outcome);
      else
        apply_outcome (reader, thread, active, &outcome);
      return TRUE;
    default:
      return TRUE;
    }
}

/* Events stand in the order of the request array, in whatever order MPI gave the indices. */
static void
apply_in_order (Reader *reader, const ClewThreadStack *thread, const ClewOpenCall *active)
{
  clew_sort_by_index (reader->outcomes);
  for (guint i = 0; i < reader->outcomes->len; i++)
    apply_outcome (reader, thread, active, &g_array_index (reader->outcomes, Outcome, i));
  g_array_set_size (reader->outcomes, 0);
}

static inline void
settle (Reader *reader, ClewThreadStack *thread, ClewOpenCall *active, guint32 flags)
{
  thread->polls_endlessly = FALSE;
  if (flags == CLEW_CALL_FAILED_POLL)
    {
      thread->poll_run = MIN (thread->poll_run, active->call);
      if (active->own.role == CLEW_OPERATION_KIND_PROBE)
        g_array_append_val (thread->probes, active->own);
      return;
    }
  if (thread->poll_run != CLEW_NONE)
    g_array_set_size (thread->probes, 0);
  thread->n_clock_reads = 0;
  thread->poll_run = CLEW_NONE;
  if (flags == CLEW_CALL_ERROR)
    {
      clew_operation_cancel (&active->send, &reader->sink, active->call);
      clew_operation_cancel (&active->own, &reader->sink, active->call);
      return;
    }
  clew_operation_complete (&active->send, &reader->sink, active->call, NULL);
  clew_operation_complete (&active->own, &reader->sink, active->call, NULL);
}

/* Returns: whether MPI did nothing but raise an error about the call's arguments. */
static gboolean
was_refused (const Ending *ending)
{
  return ending->flags == CLEW_CALL_ERROR
         && clew_error_is_about_arguments (clew_item_text (&ending->error, &(gsize){ 1 }));
}

/* Nobody saw what came of a call that was jumped out of. Its receives still take their messages. */
static void
leave (Reader *reader, const ClewThreadStack *thread, ClewOpenCall *active)
{
  clew_operation_abandon (&active->send, &reader->sink, active->call);
  clew_operation_abandon (&active->own, &reader->sink, active->call);
  for (guint32 i = 0; i < active->n_slots; i++)
    {
      ClewRecordedOperation *awaited =
          find_operation (reader, CLEW_INDEX (thread->slots, active->first_slot + i));

      if (awaited != NULL)
        clew_operation_abandon (awaited, &reader->sink, active->call);
    }
}

/* A rank has finished once it has finalized all that it initialized, and it may then start again.
 */
static void
count_initializations (Reader *reader, const ClewMpiCallInfo *info, gboolean has_failed)
{
  gboolean is_session = clew_mpi_call_is (info, CLEW_TRAIT_SESSION);

  reader->has_left_session = info->family == CLEW_FAMILY_FINALIZE && is_session;
  if (info->family == CLEW_FAMILY_INIT ? !has_failed : has_failed && is_session)
    {
      reader->n_open = MAX (reader->n_open, 0) + 1;
      clew_log_get_rank (reader->sink.log)->finalized = FALSE;
    }
}

static inline gboolean
read_return (Reader *reader, ClewFrame *frame, const ClewItem *first)
{
  ClewLogSink *sink = &reader->sink;
  ClewThreadStack *thread = clew_thread_stacks_find (&reader->stacks, first->arguments[0]);
  gint64 end = clew_scale_time (&sink->source->scale, frame->ticks);
  gboolean is_sound = TRUE;
  Ending ending = { 0 };
  ClewOpenCall *active;
  ClewItem item;

  if (thread->depth == 0)
    return FALSE;
  active = &thread->stack[--thread->depth];
  while (is_sound && clew_items_next (&frame->items, &item))
    is_sound = read_result (reader, thread, active, &item, &ending);
  if (reader->outcomes->len > 0)
    apply_in_order (reader, thread, active);
  if (ending.was_left && !was_refused (&ending))
    leave (reader, thread, active);
  if (active->wait.role != CLEW_OPERATION_KIND_NONE
      && active->wait.shape.kind == CLEW_KIND_COLLECTIVE)
    clew_open_call_add_wait (active, sink);
  settle (reader, thread, active, ending.flags);
  if (active->info->family == CLEW_FAMILY_INIT || active->info->family == CLEW_FAMILY_FINALIZE)
    count_initializations (reader, active->info, ending.flags != 0);
  if (ending.flags != 0)
    active->signature =
        clew_log_sink_mark_signature (sink, active->signature, ending.flags, &ending.error);
  clew_log_sink_end_call (sink, active->call, active->signature, MAX (end - active->begin, 0));
  return is_sound;
}

static gboolean
read_poll_count (Reader *reader, const ClewFrame *frame)
{
  ClewLogSink *sink = &reader->sink;
  ClewEntry *entry = frame->entry;
  gint64 end = clew_scale_time (&sink->source->scale, frame->ticks);

  if (entry->signature == 0)
    return FALSE;
  entry->failures += frame->count;
  clew_log_sink_repeat_call (sink, entry->call, MAX (end - entry->begin, 0), entry->failures);
  return TRUE;
}

static gboolean
read_fact (Reader *reader, ClewFrame *frame)
{
  ClewItem item;

  if (!clew_items_next (&frame->items, &item))
    return TRUE;
  reader->is_past_callbacks |= item.kind == CLEW_ITEM_FINALIZING;
  if (item.kind == CLEW_ITEM_ENDLESS)
    clew_thread_stacks_find (&reader->stacks, item.arguments[0])->polls_endlessly = TRUE;
  if (item.kind != CLEW_ITEM_QUEUES)
    return TRUE;
  if (item.arguments[0] == CLEW_NO_LENGTH)
    clew_builder_add_note (reader->sink.builder, CLEW_NOTE_REMARK,
                           _ ("Queue lengths were asked for, but are unsupported by this MPI."));
  else if (reader->n_calls > 0)
    clew_log_sink_add_queue_sample (
        &reader->sink,
        (ClewQueueSample){ reader->n_calls - 1, item.arguments[0], item.arguments[1] });
  return TRUE;
}

static void
note_clock_read (const Reader *reader, guint32 number)
{
  ClewThreadStack *thread =
      g_hash_table_lookup (reader->stacks.by_number, GUINT_TO_POINTER (number));

  if (thread != NULL && thread->poll_run != CLEW_NONE)
    thread->n_clock_reads++;
}

static inline gboolean
read_frame (Reader *reader, ClewFrame *frame)
{
  ClewItem first;

  if (frame->kind == CLEW_FRAME_POLL_COUNT)
    return read_poll_count (reader, frame);
  if (frame->kind == CLEW_FRAME_WTIME)
    note_clock_read (reader, frame->thread);
  if (frame->kind == CLEW_FRAME_FACT)
    return read_fact (reader, frame);
  if (frame->kind == CLEW_FRAME_WORK)
    clew_log_sink_add_work (&reader->sink, frame);
  if (frame->kind != CLEW_FRAME_RECORD || !clew_items_next (&frame->items, &first))
    return TRUE;
  if (first.kind == CLEW_ITEM_ENTER)
    return read_entry (reader, frame, &first);
  return first.kind != CLEW_ITEM_RETURN || read_return (reader, frame, &first);
}

static void
read_frames (Reader *reader, GCancellable *cancellable)
{
  ClewRankFile *file = &reader->sink.source->file;
  g_auto (ClewDecoder) decoder;
  ClewFrame frame;

  clew_decoder_init (&decoder, file);
  decoder.cancellable = cancellable;
  while (!decoder.is_damaged && clew_decoder_next (&decoder, &frame))
    decoder.is_damaged = !read_frame (reader, &frame);
  if (decoder.is_damaged)
    file->ending = reader->n_calls == MAX_CALLS ? CLEW_ENDING_CUT : CLEW_ENDING_DAMAGED;
  else if (decoder.n_left > 0)
    file->ending = CLEW_ENDING_CUT;
  /* Where the rest of the run is lost or yet to come, nothing says that an open call waits. */
  if (file->ending == CLEW_ENDING_WHOLE
      || (file->ending == CLEW_ENDING_RUNNING && !(file->lags && file->beat.is_moving)))
    clew_thread_stacks_leave_waiting (&reader->stacks, &reader->sink, reader->operations);
}

/* Version 1 shows a callback only while that is inside a call of its own. */
static gboolean
is_in_finalize_callback (const Reader *reader)
{
  gboolean would_tell = reader->sink.source->file.header.version > 1;

  CLEW_FOREACH_POINTER (const ClewThreadStack, thread, reader->stacks.all)
    if (thread->depth > 0 && thread->stack[0].info->number == CLEW_MPI_FINALIZE)
      return thread->depth > 1 || (would_tell && !reader->is_past_callbacks);
  return FALSE;
}

/* Returns: whether the rank is between two sessions, for all that can be known. */
static gboolean
may_start_again (const Reader *reader)
{
  const ClewRankSource *source = reader->sink.source;
  gboolean was_running = source->file.ending == CLEW_ENDING_RUNNING;

  for (guint i = 0; source->ends != NULL && i < source->ends->len; i++)
    was_running |= g_array_index (source->ends, ClewEnd, i).kind == CLEW_END_TERMINATED;
  return was_running && reader->has_left_session;
}

void
clew_rank_source_read_calls (ClewRankSource *source, ClewReading *reading, ClewCallStream *stream)
{
  g_autoptr (GArray) operations = g_array_new (FALSE, TRUE, sizeof (ClewRecordedOperation));
  g_autoptr (GArray) outcomes = g_array_new (FALSE, FALSE, sizeof (Outcome));
  Reader reader = { .operations = operations, .outcomes = outcomes };

  clew_log_sink_init (&reader.sink, source, reading, stream);
  clew_thread_stacks_init (&reader.stacks);
  read_frames (&reader, reading->cancellable);
  if (is_in_finalize_callback (&reader) || may_start_again (&reader))
    clew_log_get_rank (reader.sink.log)->finalized = FALSE;
  source->has_threads = reader.stacks.all->len > 1;
  clew_thread_stacks_clear (&reader.stacks);
  clew_log_sink_clear (&reader.sink);
}
