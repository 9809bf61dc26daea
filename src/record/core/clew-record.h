/* Builds a record: a row of items, each a head and its arguments. */
#pragma once

#include "clew-output.h"

typedef struct
{
  ClewWord *words;
  size_t length;
  size_t capacity;
  size_t head; /* where the last item starts */
} ClewRecord;

/* Longer names and strings are cut. */
#define CLEW_MAX_TEXT 4096

static inline bool
clew_record_has_room (ClewRecord *record, size_t n_words)
{
  return record->length + n_words <= record->capacity
         || clew_grow (&record->words, &record->capacity, record->length + n_words,
                       sizeof (ClewWord));
}

static inline void
clew_record_add_item (ClewRecord *record, ClewItemKind kind, const ClewWord *arguments,
                      size_t n_arguments)
{
  ClewWord *out;

  if (!clew_record_has_room (record, 1 + n_arguments))
    return;
  record->head = record->length;
  record->length += 1 + n_arguments;
  out = record->words + record->head;
  out[0] = CLEW_ITEM_HEAD (kind, n_arguments);
#pragma GCC unroll 4
  for (size_t i = 0; i < n_arguments; i++)
    out[1 + i] = arguments[i];
}

/* Adds an item with the given arguments. */
#define CLEW_RECORD_ADD(record, kind, ...)                                                         \
  clew_record_add_item (record, kind, (const ClewWord[]){ __VA_ARGS__ },                           \
                        sizeof ((const ClewWord[]){ __VA_ARGS__ }) / sizeof (ClewWord))

/* Adds an item with no arguments yet. */
static inline void
clew_record_open_item (ClewRecord *record, ClewItemKind kind)
{
  clew_record_add_item (record, kind, NULL, 0);
}

/* Gives the last item another argument. */
static inline void
clew_record_append (ClewRecord *record, ClewWord argument)
{
  if (!clew_record_has_room (record, 1))
    return;
  record->words[record->head] += CLEW_ITEM_KINDS;
  record->words[record->length++] = argument;
}

/* Gives the last item a text. NULL is the empty one. */
void clew_record_append_text (ClewRecord *record, const char *text);
