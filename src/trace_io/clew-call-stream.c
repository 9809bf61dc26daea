#include "clew-call-stream.h"

#include "clew-stack.h"

#define N_HELD 4096

/* A place in the ring keeps its room for so many events, for the next call that it holds. */
#define FEW_EVENTS 8

/* A call, or an amendment to one that has gone. */
typedef struct
{
  ClewSignature signature; /* an amendment that leaves it alone has no .name */
  gint64 begin;
  gint64 duration;
  guint64 repeats; /* 0 in an amendment that does not end its call */
  CLEW_STACK (ClewShape) events;
  ClewIndexStack indices;   /* of those */
  ClewIndexStack cancelled; /* indices */
} Draft;

struct _ClewCallStream
{
  const ClewCallSink *sink;
  gpointer data;
  CLEW_STACK (Draft) ring; /* it grows to N_HELD */
  guint32 n_calls;
  guint32 n_gone;
  GHashTable *amendments; /* from a call's number to a Draft */
  gboolean is_second_pass;
};

static void
clear_draft (Draft *draft)
{
  g_free (draft->events.items);
  g_free (draft->indices.items);
  g_free (draft->cancelled.items);
  *draft = (Draft){ 0 };
}

static void
free_draft (gpointer draft)
{
  clear_draft (draft);
  g_free (draft);
}

ClewCallStream *
clew_call_stream_new (const ClewCallSink *sink, gpointer data)
{
  ClewCallStream *stream = g_new (ClewCallStream, 1);

  *stream = (ClewCallStream){ sink, data,
                              .amendments = g_hash_table_new_full (NULL, NULL, NULL, free_draft) };
  return stream;
}

void
clew_call_stream_free (ClewCallStream *stream)
{
  for (guint32 i = 0; i < stream->ring.length; i++)
    clear_draft (&stream->ring.items[i]);
  g_free (stream->ring.items);
  g_hash_table_unref (stream->amendments);
  g_free (stream);
}

static void
end_draft (Draft *draft, const ClewSignature *signature, gint64 duration, guint64 repeats)
{
  if (signature != NULL)
    draft->signature = *signature;
  draft->duration = duration;
  draft->repeats = repeats;
}

static void
add_event (Draft *draft, guint32 index, const ClewShape *shape)
{
  CLEW_PUSH (draft->events, *shape);
  CLEW_PUSH (draft->indices, index);
}

static void
amend (Draft *draft, const Draft *amendment)
{
  if (amendment->repeats > 0)
    end_draft (draft, amendment->signature.name != NULL ? &amendment->signature : NULL,
               amendment->duration, amendment->repeats);
  for (guint32 i = 0; i < amendment->events.length; i++)
    add_event (draft, amendment->indices.items[i], &amendment->events.items[i]);
  for (guint32 i = 0; i < amendment->cancelled.length; i++)
    CLEW_PUSH (draft->cancelled, amendment->cancelled.items[i]);
}

static void
drop_cancelled (Draft *draft)
{
  ClewIndexStack *cancelled = &draft->cancelled;
  guint32 n_kept = 0;

  qsort (cancelled->items, cancelled->length, sizeof (guint32), clew_compare_indices);
  for (guint32 i = 0; i < draft->events.length; i++)
    if (bsearch (&draft->indices.items[i], cancelled->items, cancelled->length, sizeof (guint32),
                 clew_compare_indices)
        == NULL)
      draft->events.items[n_kept++] = draft->events.items[i];
  draft->events.length = n_kept;
}

static void
hand_on_oldest (ClewCallStream *stream)
{
  guint32 call = stream->n_gone++;
  Draft *draft = &stream->ring.items[call % N_HELD];
  const Draft *amendment = stream->is_second_pass
                               ? g_hash_table_lookup (stream->amendments, GUINT_TO_POINTER (call))
                               : NULL;

  if (amendment != NULL)
    amend (draft, amendment);
  if (draft->cancelled.length > 0)
    drop_cancelled (draft);
  /* After the first late amendment, this pass only looks for more of them. */
  if (stream->is_second_pass || g_hash_table_size (stream->amendments) == 0)
    stream->sink->add (stream->data,
                       &(ClewWholeCall){
                           { &draft->signature, draft->begin, draft->duration, draft->repeats },
                           draft->events.items,
                           draft->events.length,
                       });
  if (draft->indices.length > FEW_EVENTS)
    clear_draft (draft);
  draft->events.length = draft->indices.length = draft->cancelled.length = 0;
}

guint32
clew_call_stream_begin_call (ClewCallStream *stream, const ClewSignature *signature, gint64 begin)
{
  guint32 place = stream->n_calls % N_HELD;

  if (place == stream->ring.length)
    CLEW_PUSH (stream->ring, (Draft){ 0 });
  else if (stream->n_calls - stream->n_gone == N_HELD)
    hand_on_oldest (stream);
  stream->ring.items[place].begin = begin;
  end_draft (&stream->ring.items[place], signature, CLEW_NO_TIME, 1);
  return stream->n_calls++;
}

/* Returns: (transfer none) (nullable): where to note news of @call, unless they are known. */
static Draft *
find_draft (ClewCallStream *stream, guint32 call)
{
  Draft *amendment;

  if (G_LIKELY (call >= stream->n_gone))
    return &stream->ring.items[call % N_HELD];
  if (stream->is_second_pass)
    return NULL;
  amendment = g_hash_table_lookup (stream->amendments, GUINT_TO_POINTER (call));
  if (amendment == NULL)
    g_hash_table_insert (stream->amendments, GUINT_TO_POINTER (call),
                         amendment = g_new0 (Draft, 1));
  return amendment;
}

void
clew_call_stream_end_call (ClewCallStream *stream, guint32 call, const ClewSignature *signature,
                           gint64 duration, guint64 repeats)
{
  Draft *draft = find_draft (stream, call);

  if (draft != NULL)
    end_draft (draft, signature, duration, repeats);
}

void
clew_call_stream_add_event (ClewCallStream *stream, guint32 call, guint32 index,
                            const ClewShape *shape)
{
  Draft *draft = find_draft (stream, call);

  if (draft != NULL)
    add_event (draft, index, shape);
}

void
clew_call_stream_cancel_event (ClewCallStream *stream, guint32 call, guint32 index)
{
  Draft *draft = find_draft (stream, call);

  if (draft != NULL)
    CLEW_PUSH (draft->cancelled, index);
}

gboolean
clew_call_stream_finish (ClewCallStream *stream)
{
  while (stream->n_gone < stream->n_calls)
    hand_on_oldest (stream);
  if (stream->is_second_pass || g_hash_table_size (stream->amendments) == 0)
    return TRUE;
  stream->is_second_pass = TRUE;
  stream->n_calls = stream->n_gone = 0;
  stream->sink->restart (stream->data);
  return FALSE;
}
