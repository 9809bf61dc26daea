/* Decodes a rank's stream of frames, and the items of its records. */
#pragma once

#include "clew-recording-file.h"

/* Each kind of item that clew-format.h knows has at least its fixed arguments. */
typedef struct
{
  ClewItemKind kind;
  const ClewWord *arguments;
  gsize length;
} ClewItem;

typedef struct
{
  const ClewWord *next;
  const ClewWord *end;
} ClewItems;

/* A numbered record. The rest is the caller's to use, and is zero at first. */
typedef struct
{
  gsize start;
  gsize length;
  guint32 signature; /* plus one */
  guint32 call;
  gint64 begin;
  guint64 failures;
  guint32 key;       /* for a replay's plan, */
  guint64 labelling; /* and when it was made */
} ClewEntry;

typedef struct
{
  ClewFrameKind kind; /* not DEFINE or FORGET, which the decoder deals with */
  guint64 ticks;      /* since the file's start; the end of a poll count, the begin of work */
  ClewItems items;    /* not of WTIME or WORK */
  ClewEntry *entry;   /* of RECORD and POLL_COUNT */
  guint32 count;      /* of POLL_COUNT */
  guint32 thread;     /* of WTIME */
  double wtime;
  ClewWorkShares work;
} ClewFrame;

typedef struct
{
  GCancellable *cancellable; /* nullable; its meter counts bytes, and cancelling ends the stream */
  ClewBlocks *blocks;
  gsize n_left; /* bytes in later blocks */
  const guint8 *next;
  const guint8 *end;
  guint64 ticks;
  guint64 wtime_bits;
  GArray *words;
  GArray *entries;
  gboolean is_damaged;
} ClewDecoder;

void clew_decoder_init (ClewDecoder *decoder, const ClewRankFile *file);
void clew_decoder_clear (ClewDecoder *decoder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewDecoder, clew_decoder_clear)

/* What @frame points to is good until the next call. A frame that the stream's end cuts in two is
 * no damage. Returns: FALSE at the end, or with .is_damaged set. */
gboolean clew_decoder_next (ClewDecoder *decoder, ClewFrame *frame);

/* Passes quickly over some of the records that come next. Later frames then have the wrong .ticks.
 */
void clew_decoder_skip_records (ClewDecoder *decoder);

/* Returns: the items in an array of ClewWord. */
static inline ClewItems
clew_items_of_words (const GArray *words)
{
  const ClewWord *first = &g_array_index (words, ClewWord, 0);

  return (ClewItems){ first, first + words->len };
}

/* Returns: whether each item fits, and has its fixed arguments. A decoder's records all do. */
gboolean clew_items_are_sound (ClewItems items);

static inline gboolean
clew_items_next (ClewItems *items, ClewItem *item)
{
  if (items->next == items->end)
    return FALSE;
  item->kind = (guint64) *items->next % CLEW_ITEM_KINDS;
  item->length = (guint64) *items->next / CLEW_ITEM_KINDS;
  item->arguments = items->next + 1;
  items->next += 1 + item->length;
  return TRUE;
}

/* Reads the text at argument *@index of @item, and moves @index past it.
 * Returns: (transfer full): the text, which is empty if the item has none there. */
char *clew_item_dup_text (const ClewItem *item, gsize *index);

/* Returns: (transfer none): the same, interned. */
const char *clew_item_text (const ClewItem *item, gsize *index);

/* Returns: (transfer none): the same, or NULL for an empty text. */
static inline const char *
clew_item_optional_text (const ClewItem *item, gsize *index)
{
  const char *text = clew_item_text (item, index);

  return text[0] != '\0' ? text : NULL;
}
