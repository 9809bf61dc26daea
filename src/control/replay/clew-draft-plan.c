/* Follows a rank's frames. What a nonblocking operation came to is known only when it ends, and
 * must be told when it is posted, so each slot remembers the match that its outcome fills in. */
#include "clew-draft-plan.h"

#include "clew-mpi-calls.h"
#include "clew-recording-frames.h"
#include "clew-table.h"

typedef struct
{
  guint32 match; /* of its latest posting */
  guint32 entry; /* of the call that made it */
} Slot;

typedef struct
{
  ClewDraftPlan *draft;
  gboolean keeps_postings;
  GHashTable *threads; /* by number */
  ClewDraftThread *latest;
  ClewTable *keys;
  GArray *places; /* guint32: of those in the words */
  GArray *key;    /* ClewWord: room for one */
  GArray *slots;
  GArray *labels;       /* ClewWord, by slot */
  guint64 n_labellings; /* one more than the times that the labels have changed */
  GArray *members;      /* ClewWord: the latest fact about a communicator */
  GArray *events;       /* ClewWord: room for a step's; NULL if the replay cannot stop */
  int n_open;           /* initializations that have not been finalized */
} Reader;

#define WORDS(array) (&g_array_index (array, ClewWord, 0))

/* Returns: the place of @key in the words. */
static guint32
intern (Reader *reader, const ClewWord *key)
{
  guint32 number = clew_table_add (reader->keys, key, (1 + key[0]) * sizeof *key);

  if (number == reader->places->len)
    {
      clew_indices_add (reader->places, reader->draft->words->len);
      g_array_append_vals (reader->draft->words, key, 1 + key[0]);
    }
  return CLEW_INDEX (reader->places, number);
}

static guint32
intern_record (Reader *reader, ClewItems items, gboolean with_members)
{
  g_array_set_size (reader->key, 1 + (items.end - items.next));
  clew_call_key_make (WORDS (reader->key), items.next, items.end, WORDS (reader->labels),
                      reader->labels->len);
  if (with_members)
    {
      g_array_set_size (reader->key, 1 + WORDS (reader->key)[0]);
      g_array_append_vals (reader->key, reader->members->data, reader->members->len);
      WORDS (reader->key)[0] += reader->members->len;
    }
  return intern (reader, WORDS (reader->key));
}

/* A record has the call key that it had last time, unless its requests have other labels by now. */
static inline guint32
recall_key (Reader *reader, const ClewFrame *frame)
{
  ClewEntry *entry = frame->entry;

  if (entry->labelling != reader->n_labellings)
    entry->key = intern_record (reader, frame->items, FALSE);
  entry->labelling = reader->n_labellings;
  return entry->key;
}

static void
free_thread (gpointer data)
{
  ClewDraftThread *thread = data;

  g_free (thread->steps.items);
  g_free (thread->wtimes.items);
  g_free (thread->open.items);
  g_free (thread->awaited.items);
  g_free (thread);
}

static ClewDraftThread *
look_up_thread (Reader *reader, guint32 number)
{
  ClewDraftThread *thread = g_hash_table_lookup (reader->threads, GUINT_TO_POINTER (number));

  if (thread != NULL)
    return thread;
  thread = g_new (ClewDraftThread, 1);
  *thread = (ClewDraftThread){ .number = number, .wtime_step = CLEW_NONE };
  g_hash_table_insert (reader->threads, GUINT_TO_POINTER (number), thread);
  g_ptr_array_add (reader->draft->threads, thread);
  return thread;
}

static inline ClewDraftThread *
find_thread (Reader *reader, guint32 number)
{
  if (reader->latest->number != number)
    reader->latest = look_up_thread (reader, number);
  return reader->latest;
}

/* Returns: (transfer none) (nullable) */
static Slot *
find_slot (const Reader *reader, guint64 slot)
{
  return slot < reader->slots->len ? &g_array_index (reader->slots, Slot, slot) : NULL;
}

static ClewPosting
describe_posting (const ClewDraftPlan *draft, guint32 entry)
{
  const ClewWord *key = WORDS (draft->words) + entry;
  const ClewWord *item = clew_item_find (key + 1, CLEW_CALL_KEY_END (key), CLEW_ITEM_RECEIVE);

  if (item == NULL)
    item = clew_item_find (key + 1, CLEW_CALL_KEY_END (key), CLEW_ITEM_PROBE);
  if (item == NULL)
    return (ClewPosting){ draft->n_calls, CLEW_NONE, CLEW_NO_COMM };
  return (ClewPosting){ draft->n_calls, CLEW_NONE, item[1], item[2], item[3] };
}

/* @entry is that of the call which described the operation. Returns: its match. */
static inline guint32
post (Reader *reader, guint32 entry)
{
  ClewDraftPlan *draft = reader->draft;

  if (reader->keeps_postings)
    CLEW_PUSH (draft->postings, describe_posting (draft, entry));
  CLEW_PUSH (draft->matches, ((ClewPlanMatch){ CLEW_FATE_OPEN }));
  return draft->matches.length - 1;
}

static void
read_intent (Reader *reader, ClewDraftThread *thread, ClewPlanStep *step, const ClewItem *item)
{
  Slot *slot;

  switch (item->kind)
    {
    case CLEW_ITEM_AWAIT:
      thread->awaited.length = 0;
      for (gsize i = 0; i < item->length; i++)
        CLEW_PUSH (thread->awaited, item->arguments[i]);
      break;
    case CLEW_ITEM_START:
      step->match = reader->draft->matches.length;
      for (gsize i = 0; i < item->length; i++)
        if ((slot = find_slot (reader, item->arguments[i])) != NULL)
          slot->match = post (reader, slot->entry);
        else
          post (reader, CLEW_OUTCOME_OPEN);
      break;
    case CLEW_ITEM_CANCEL:
      if ((slot = find_slot (reader, item->arguments[0])) != NULL)
        step->match = slot->match;
      break;
    default:
      break;
    }
}

static gboolean
posts_one (const ClewMpiCallInfo *info)
{
  if (info->family == CLEW_FAMILY_SEND)
    return clew_mpi_call_is (info, CLEW_TRAIT_NONBLOCKING);
  return !clew_mpi_call_is (info, CLEW_TRAIT_PERSISTENT)
         && (info->family == CLEW_FAMILY_RECEIVE || info->family == CLEW_FAMILY_EXCHANGE
             || info->family == CLEW_FAMILY_PROBE);
}

static gboolean
read_entry (Reader *reader, ClewFrame *frame)
{
  const ClewWord *enter = frame->items.next + 1;
  ClewDraftThread *thread = find_thread (reader, enter[0]);
  ClewPlanStep step = { recall_key (reader, frame), .call = reader->draft->n_calls };
  ClewItem item;

  if ((guint64) enter[1] >= CLEW_N_MPI_CALLS || clew_mpi_calls[enter[1]].name == NULL)
    return FALSE;
  /* Any thread may mark a partition in the replay, so only the first one has steps for that. */
  if (clew_mpi_calls[enter[1]].family == CLEW_FAMILY_PREADY
      && thread != reader->draft->threads->pdata[0])
    {
      CLEW_PUSH (thread->open, CLEW_NONE);
      reader->draft->n_calls++;
      return TRUE;
    }
  if (posts_one (&clew_mpi_calls[enter[1]]))
    step.match = post (reader, step.entry);
  while (clew_items_next (&frame->items, &item))
    read_intent (reader, thread, &step, &item);
  frame->entry->call = thread->steps.length;
  CLEW_PUSH (thread->open, thread->steps.length);
  CLEW_PUSH (thread->steps, step);
  reader->draft->n_calls++;
  return TRUE;
}

/* Returns: (transfer none) (nullable): the slot of the request that @item completes. */
static const Slot *
find_completed (const Reader *reader, const ClewDraftThread *thread, const ClewItem *item)
{
  guint64 position = item->arguments[0];

  return position < thread->awaited.length ? find_slot (reader, thread->awaited.items[position])
                                           : NULL;
}

static gboolean
completes_event (const Reader *reader, const ClewDraftThread *thread, const ClewItem *item)
{
  const Slot *slot =
      clew_item_kind_completes (item->kind) ? find_completed (reader, thread, item) : NULL;
  const ClewWord *key = slot != NULL ? WORDS (reader->draft->words) + slot->entry : NULL;

  if (slot == NULL || item->kind == CLEW_ITEM_CANCELLED)
    return FALSE;
  if (item->kind == CLEW_ITEM_RECEIVED)
    return item->arguments[1] != CLEW_PEER_NULL;
  /* A partitioned receive has no status. */
  if (clew_item_find (key + 1, CLEW_CALL_KEY_END (key), CLEW_ITEM_PARTITIONS) != NULL)
    return clew_call_key_label (key) != 0;
  return clew_item_find (key + 1, CLEW_CALL_KEY_END (key), CLEW_ITEM_COLLECTIVE) != NULL;
}

static int
compare_words (gconstpointer a, gconstpointer b)
{
  return (*(const ClewWord *) a > *(const ClewWord *) b)
         - (*(const ClewWord *) a < *(const ClewWord *) b);
}

/* Returns: the .events of a wait or test whose outcome is @items. */
static guint32
intern_events (Reader *reader, const ClewDraftThread *thread, ClewItems items)
{
  GArray *events = g_array_set_size (reader->events, 1);
  ClewItem item;

  while (clew_items_next (&items, &item))
    if (completes_event (reader, thread, &item))
      g_array_append_val (events, item.arguments[0]);
  WORDS (events)[0] = events->len - 1;
  qsort (WORDS (events) + 1, events->len - 1, sizeof (ClewWord), compare_words);
  return intern (reader, WORDS (events));
}

static void
settle (Reader *reader, const ClewDraftThread *thread, const ClewPlanStep *step,
        const ClewItem *item)
{
  const Slot *slot = find_completed (reader, thread, item);
  guint32 match = item->arguments[0] == CLEW_OWN ? step->match : slot != NULL ? slot->match : 0;
  gboolean has_status = item->kind == CLEW_ITEM_RECEIVED;

  if (match == 0 || match >= reader->draft->matches.length)
    return;
  if (reader->keeps_postings)
    reader->draft->postings.items[match].last_call = step->call;
  reader->draft->matches.items[match] = (ClewPlanMatch){
    item->kind == CLEW_ITEM_CANCELLED ? CLEW_FATE_CANCELLED : CLEW_FATE_COMPLETED,
    has_status ? item->arguments[1] : CLEW_PEER_ANY,
    has_status ? item->arguments[2] : CLEW_TAG_ANY,
  };
}

static gboolean
fill_slot (Reader *reader, const ClewPlanStep *step, guint64 number)
{
  gboolean is_new = number == reader->slots->len;
  Slot *slot;

  /* A new slot is the lowest free one. */
  if (is_new)
    g_array_set_size (reader->labels, g_array_set_size (reader->slots, number + 1)->len);
  if ((slot = find_slot (reader, number)) == NULL)
    return FALSE;
  if (is_new || slot->entry != step->entry)
    {
      ClewWord label = clew_call_key_label (WORDS (reader->draft->words) + step->entry);

      reader->n_labellings += is_new || WORDS (reader->labels)[number] != label;
      WORDS (reader->labels)[number] = label;
    }
  *slot = (Slot){ step->match, step->entry };
  return TRUE;
}

static gboolean
read_return (Reader *reader, ClewFrame *frame)
{
  ClewDraftThread *thread = find_thread (reader, frame->items.next[1]);
  ClewItems items = frame->items;
  ClewPlanStep *step;
  const ClewMpiCallInfo *info;
  ClewItem item;

  if (thread->open.length == 0)
    return FALSE;
  if (thread->open.items[--thread->open.length] == CLEW_NONE)
    return TRUE;
  step = &thread->steps.items[thread->open.items[thread->open.length]];
  info = &clew_mpi_calls[clew_call_key_call (WORDS (reader->draft->words) + step->entry)];
  if (clew_item_find (items.next, items.end, CLEW_ITEM_NOTHING) != NULL)
    {
      step->outcome = CLEW_OUTCOME_POLL_RUN;
      step->repeats = 1;
      return clew_mpi_call_is (info, CLEW_TRAIT_POLL);
    }
  thread->wtime_step = CLEW_NONE;
  if ((info->family == CLEW_FAMILY_INIT || info->family == CLEW_FAMILY_FINALIZE)
      && clew_item_find (items.next, items.end, CLEW_ITEM_ERROR) == NULL)
    reader->n_open += info->family == CLEW_FAMILY_INIT ? 1 : -1;
  step->outcome = recall_key (reader, frame);
  if (reader->events != NULL && info->family == CLEW_FAMILY_COMPLETE)
    step->events = intern_events (reader, thread, items);
  while (clew_items_next (&items, &item))
    if (clew_item_kind_completes (item.kind))
      settle (reader, thread, step, &item);
    else if (item.kind == CLEW_ITEM_MADE && clew_call_key_has_members (info))
      step->outcome = intern_record (reader, frame->items, TRUE);
    else if (item.kind == CLEW_ITEM_SLOT && !fill_slot (reader, step, item.arguments[0]))
      return FALSE;
  return TRUE;
}

static gboolean
read_poll_count (Reader *reader, const ClewFrame *frame)
{
  ClewDraftThread *thread = find_thread (reader, frame->items.next[1]);

  if (frame->entry->call >= thread->steps.length)
    return FALSE;
  thread->steps.items[frame->entry->call].repeats += frame->count;
  return TRUE;
}

static void
read_wtime (Reader *reader, const ClewFrame *frame)
{
  ClewDraftThread *thread = find_thread (reader, frame->thread);

  if (thread->wtime_step == CLEW_NONE)
    {
      ClewPlanStep step = { intern (reader, clew_wtime_call_key), CLEW_OUTCOME_POLL_RUN,
                            .call = CLEW_NONE };

      thread->wtime_step = thread->steps.length;
      CLEW_PUSH (thread->steps, step);
    }
  thread->steps.items[thread->wtime_step].repeats++;
  CLEW_PUSH (thread->wtimes, frame->wtime);
}

static gboolean
starts_with (const ClewFrame *frame, ClewItemKind kind)
{
  return frame->kind != CLEW_FRAME_WTIME && frame->items.next < frame->items.end
         && clew_item_kind (frame->items.next) == kind;
}

/* Returns: FALSE if @frame makes no sense. */
static gboolean
read_frame (Reader *reader, ClewFrame *frame)
{
  const ClewWord *words = frame->items.next;

  if (frame->kind == CLEW_FRAME_WTIME)
    read_wtime (reader, frame);
  else if (frame->kind == CLEW_FRAME_FACT && starts_with (frame, CLEW_ITEM_COMM))
    g_array_append_vals (g_array_set_size (reader->members, 0), words,
                         clew_item_after (words) - words);
  else if (frame->kind == CLEW_FRAME_POLL_COUNT)
    return starts_with (frame, CLEW_ITEM_ENTER) && read_poll_count (reader, frame);
  else if (frame->kind == CLEW_FRAME_RECORD && starts_with (frame, CLEW_ITEM_ENTER))
    return read_entry (reader, frame);
  else if (frame->kind == CLEW_FRAME_RECORD && starts_with (frame, CLEW_ITEM_RETURN))
    return read_return (reader, frame);
  return TRUE;
}

/* A rank learns which plan is its own only once MPI has started. Returns: the thread that
 * started it. */
static guint32
skip_init (Reader *reader, ClewDecoder *decoder)
{
  gint64 thread = -1;
  ClewFrame frame;

  while (clew_decoder_next (decoder, &frame))
    if (frame.kind == CLEW_FRAME_RECORD && starts_with (&frame, CLEW_ITEM_ENTER))
      {
        reader->draft->n_calls++;
        if (clew_mpi_call_starts_mpi (frame.items.next[2]))
          thread = frame.items.next[1];
      }
    else if (starts_with (&frame, CLEW_ITEM_RETURN) && frame.items.next[1] == thread)
      break;
  return thread;
}

void
clew_draft_plan_read (ClewDraftPlan *draft, const ClewRankFile *file,
                      const ClewPlanOptions *options)
{
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL);
  g_autoptr (ClewTable) keys = clew_table_new ();
  g_autoptr (GArray) places = clew_indices_new ();
  g_autoptr (GArray) key = g_array_new (FALSE, FALSE, sizeof (ClewWord));
  g_autoptr (GArray) slots = g_array_new (FALSE, TRUE, sizeof (Slot));
  g_autoptr (GArray) labels = g_array_sized_new (FALSE, TRUE, sizeof (ClewWord), 1);
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (ClewWord));
  g_autoptr (GArray) events =
      options->can_stop ? g_array_new (FALSE, FALSE, sizeof (ClewWord)) : NULL;
  Reader reader = { draft,   options->n_forced != CLEW_NONE,
                    threads, NULL,
                    keys,    places,
                    key,     slots,
                    labels,  1,
                    members, events,
                    1 };
  g_auto (ClewDecoder) decoder;
  ClewFrame frame;

  *draft = (ClewDraftPlan){
    .threads = g_ptr_array_new_with_free_func (free_thread),
    .words = g_array_new (FALSE, TRUE, sizeof (ClewWord)),
  };
  /* The special outcomes read as empty call keys, and match 0 stays open. */
  g_array_set_size (draft->words, CLEW_N_SPECIAL_OUTCOMES);
  post (&reader, CLEW_OUTCOME_OPEN);

  clew_decoder_init (&decoder, file);
  reader.latest = look_up_thread (&reader, skip_init (&reader, &decoder));
  draft->first_call = draft->n_calls;
  while (clew_decoder_next (&decoder, &frame) && read_frame (&reader, &frame))
    continue;
  draft->has_finalized = reader.n_open <= 0;
}

void
clew_draft_plan_clear (ClewDraftPlan *draft)
{
  g_ptr_array_unref (draft->threads);
  g_array_unref (draft->words);
  g_free (draft->matches.items);
  g_free (draft->postings.items);
}
