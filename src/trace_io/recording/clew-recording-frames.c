#include "clew-recording-frames.h"

#include "clew-meter.h"

static const guint8 fixed_arguments[CLEW_N_ITEMS] = {
  [CLEW_ITEM_ENTER] = 3,       [CLEW_ITEM_RETURN] = 1,    [CLEW_ITEM_SEND] = 4,
  [CLEW_ITEM_RECEIVE] = 4,     [CLEW_ITEM_PROBE] = 4,     [CLEW_ITEM_COLLECTIVE] = 4,
  [CLEW_ITEM_CANCEL] = 1,      [CLEW_ITEM_FREE] = 1,      [CLEW_ITEM_TAKE] = 1,
  [CLEW_ITEM_LEVEL] = 1,       [CLEW_ITEM_FIELD] = 3,     [CLEW_ITEM_ERROR] = 1,
  [CLEW_ITEM_SLOT] = 1,        [CLEW_ITEM_DONE] = 1,      [CLEW_ITEM_RECEIVED] = 4,
  [CLEW_ITEM_CANCELLED] = 1,   [CLEW_ITEM_MADE] = 1,      [CLEW_ITEM_SITE] = 3,
  [CLEW_ITEM_COMM] = 4,        [CLEW_ITEM_COMM_NAME] = 1, [CLEW_ITEM_TAG_NAME] = 2,
  [CLEW_ITEM_NEIGHBOURS] = 1,  [CLEW_ITEM_QUEUES] = 2,    [CLEW_ITEM_LEADERS] = 4,
  [CLEW_ITEM_DISCONNECT] = 1,  [CLEW_ITEM_THREAD] = 2,    [CLEW_ITEM_END] = 6,
  [CLEW_ITEM_FRAME] = 1,       [CLEW_ITEM_GAP] = 2,       [CLEW_ITEM_OPERATOR] = 1,
  [CLEW_ITEM_PARTITIONS] = 1,  [CLEW_ITEM_READY] = 1,     [CLEW_ITEM_ARRIVED] = 1,
  [CLEW_ITEM_PARTITIONED] = 4, [CLEW_ITEM_ENDLESS] = 1,   [CLEW_ITEM_PYTHON_SITE] = 2,
  [CLEW_ITEM_PYTHON_EXIT] = 4,
};

void
clew_decoder_init (ClewDecoder *decoder, const ClewRankFile *file)
{
  *decoder = (ClewDecoder){
    .blocks = clew_blocks_new (file),
    .n_left = file->length,
    .words = g_array_sized_new (FALSE, FALSE, sizeof (ClewWord), 256),
    .entries = g_array_new (FALSE, FALSE, sizeof (ClewEntry)),
  };
}

void
clew_decoder_clear (ClewDecoder *decoder)
{
  g_clear_pointer (&decoder->blocks, clew_blocks_free);
  g_clear_pointer (&decoder->words, g_array_unref);
  g_clear_pointer (&decoder->entries, g_array_unref);
}

static gboolean
damage (ClewDecoder *decoder)
{
  decoder->is_damaged = TRUE;
  return FALSE;
}

static gboolean
turn_block (ClewDecoder *decoder)
{
  gsize size;
  const guint8 *frames = clew_blocks_next (decoder->blocks, &size);

  if (frames == NULL || !clew_meter_advance (decoder->cancellable, size))
    return FALSE;
  decoder->n_left -= size;
  decoder->next = frames;
  decoder->end = frames + size;
  return TRUE;
}

static inline gboolean
read_byte (ClewDecoder *decoder, guint8 *byte)
{
  if (G_UNLIKELY (decoder->next == decoder->end) && !turn_block (decoder))
    return FALSE;
  *byte = *decoder->next++;
  return TRUE;
}

static gboolean
read_any_varint (ClewDecoder *decoder, guint64 *value)
{
  guint8 byte;

  *value = 0;
  for (guint shift = 0; read_byte (decoder, &byte); shift += 7)
    {
      if (shift >= 64)
        return damage (decoder);
      *value |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return TRUE;
    }
  return FALSE;
}

/* Nearly all have one byte or two, and which of those is too much a matter of chance to branch on.
 */
static inline gboolean
read_varint (ClewDecoder *decoder, guint64 *value)
{
  const guint8 *bytes = decoder->next;
  guint has_second;

  if (G_UNLIKELY (decoder->end - bytes < 2 || (bytes[0] & bytes[1] & 0x80)))
    return read_any_varint (decoder, value);
  has_second = bytes[0] >> 7;
  *value = (bytes[0] & 0x7f) | (bytes[1] << 7) * has_second;
  decoder->next += 1 + has_second;
  return TRUE;
}

static inline ClewItems
items_of (const ClewDecoder *decoder, const ClewEntry *entry)
{
  const ClewWord *words = &g_array_index (decoder->words, ClewWord, entry->start);

  return (ClewItems){ words, words + entry->length };
}

gboolean
clew_items_are_sound (ClewItems items)
{
  while (items.next < items.end)
    {
      guint64 kind = (guint64) *items.next % CLEW_ITEM_KINDS;
      guint64 length = (guint64) *items.next / CLEW_ITEM_KINDS;

      if (length >= (guint64) (items.end - items.next)
          || (kind < CLEW_N_ITEMS && length < fixed_arguments[kind]))
        return FALSE;
      items.next += 1 + length;
    }
  return TRUE;
}

/* Puts a record's words after those of the numbered ones. */
static gboolean
read_record (ClewDecoder *decoder, ClewEntry *entry)
{
  GArray *entries = decoder->entries;
  guint64 length;
  guint64 word;

  *entry = (ClewEntry){ 0 };
  if (entries->len > 0)
    {
      const ClewEntry *last = &g_array_index (entries, ClewEntry, entries->len - 1);

      entry->start = last->start + last->length;
    }
  if (!read_varint (decoder, &length) || length > decoder->n_left + (decoder->end - decoder->next))
    return FALSE;
  if (entry->start + length > G_MAXINT32)
    return damage (decoder);
  entry->length = length;
  g_array_set_size (decoder->words, entry->start + length);
  for (gsize i = 0; i < length; i++)
    {
      if (!read_varint (decoder, &word))
        return FALSE;
      g_array_index (decoder->words, ClewWord, entry->start + i) = clew_unzigzag (word);
    }
  return clew_items_are_sound (items_of (decoder, entry)) || damage (decoder);
}

static inline gboolean
read_use (ClewDecoder *decoder, guint64 number, ClewFrame *frame)
{
  guint64 elapsed;

  if (number >= decoder->entries->len)
    return damage (decoder);
  if (!read_varint (decoder, &elapsed))
    return FALSE;
  frame->ticks = decoder->ticks += elapsed;
  frame->entry = &g_array_index (decoder->entries, ClewEntry, number);
  frame->items = items_of (decoder, frame->entry);
  return TRUE;
}

static gboolean
read_bytes (ClewDecoder *decoder, gpointer bytes, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (!read_byte (decoder, (guint8 *) bytes + i))
      return FALSE;
  return TRUE;
}

static gboolean
read_work (ClewDecoder *decoder, ClewFrame *frame)
{
  guint64 offset;

  if (!read_varint (decoder, &offset) || !read_bytes (decoder, &frame->work, sizeof frame->work))
    return FALSE;
  frame->ticks = decoder->ticks + clew_unzigzag (offset);
  frame->items = (ClewItems){ NULL, NULL };
  return TRUE;
}

static gboolean
read_poll_count (ClewDecoder *decoder, ClewFrame *frame)
{
  ClewPollCount poll_count;
  guint64 number;

  if (!read_varint (decoder, &number) || !read_use (decoder, number, frame)
      || !read_bytes (decoder, &poll_count, sizeof poll_count))
    return FALSE;
  frame->count = poll_count.count;
  frame->ticks += poll_count.ticks;
  return TRUE;
}

static gboolean
read_wtime (ClewDecoder *decoder, ClewFrame *frame)
{
  guint64 thread;
  guint64 change;

  if (!read_varint (decoder, &thread) || !read_varint (decoder, &change))
    return FALSE;
  decoder->wtime_bits += clew_unzigzag (change);
  memcpy (&frame->wtime, &decoder->wtime_bits, sizeof frame->wtime);
  frame->thread = thread;
  frame->ticks = decoder->ticks;
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
read_rare_frame (ClewDecoder *decoder, ClewFrameKind kind, ClewFrame *frame)
{
  ClewEntry entry;

  frame->kind = kind == CLEW_FRAME_DEFINE ? CLEW_FRAME_RECORD : kind;
  switch (kind)
    {
    case CLEW_FRAME_DEFINE:
      return read_record (decoder, &entry)
             && read_use (decoder, g_array_append_val (decoder->entries, entry)->len - 1, frame);
    case CLEW_FRAME_FACT:
      if (!read_record (decoder, &entry))
        return FALSE;
      frame->items = items_of (decoder, &entry);
      frame->ticks = decoder->ticks;
      return TRUE;
    case CLEW_FRAME_POLL_COUNT:
      return read_poll_count (decoder, frame);
    case CLEW_FRAME_WTIME:
      return read_wtime (decoder, frame);
    case CLEW_FRAME_WORK:
      return read_work (decoder, frame);
    default:
      return damage (decoder);
    }
}

gboolean
clew_decoder_next (ClewDecoder *decoder, ClewFrame *frame)
{
  guint64 head;

  while (read_varint (decoder, &head))
    {
      if (G_LIKELY (head >= CLEW_FRAME_RECORD))
        {
          frame->kind = CLEW_FRAME_RECORD;
          return read_use (decoder, head - CLEW_FRAME_RECORD, frame);
        }
      if (head != CLEW_FRAME_FORGET)
        return read_rare_frame (decoder, head, frame);
      g_array_set_size (decoder->entries, 0);
    }
  return FALSE;
}

void
clew_decoder_skip_records (ClewDecoder *decoder)
{
  const guint8 *next = decoder->next;

  /* Only the usual ones: a number of one byte, and a time of up to three. */
  while (decoder->end - next >= 4 && next[0] >= CLEW_FRAME_RECORD && next[0] < 0x80
         && !(next[1] & next[2] & next[3] & 0x80))
    next += 2 + (next[1] >> 7) + ((next[1] & next[2]) >> 7);
  decoder->next = next;
}

char *
clew_item_dup_text (const ClewItem *item, gsize *index)
{
  gsize start = *index + 1;
  guint64 length = start <= item->length ? (guint64) item->arguments[*index] : G_MAXUINT64;

  if (start > item->length || length > (item->length - start) * sizeof (ClewWord))
    {
      *index = item->length;
      return g_strdup ("");
    }
  *index = start + (length + sizeof (ClewWord) - 1) / sizeof (ClewWord);
  return g_strndup ((const char *) (item->arguments + start), length);
}

const char *
clew_item_text (const ClewItem *item, gsize *index)
{
  g_autofree char *text = clew_item_dup_text (item, index);

  return clew_intern (text);
}
