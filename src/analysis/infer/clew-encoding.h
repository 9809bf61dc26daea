/* A trace's events as letters: what a model can say of each, whatever the timing of the run. */
#pragma once

#include "clew-table.h"
#include "clew-trace.h"

typedef struct
{
  ClewKind kind;
  GPtrArray *names;  /* interned: the events that it stands for, usually one */
  GPtrArray *texts;  /* interned: how the language writes each of them */
  const char *word;  /* nullable; the tag's name */
  gboolean shuffled; /* it has several names, which always come once each, in some order */
} ClewEventSymbol;

/* Letters, numbered alike for all the traces that are spelt with it. */
typedef struct
{
  ClewTable *table;
  GArray *letters;
} ClewAlphabet;

ClewAlphabet *clew_alphabet_new (void);
void clew_alphabet_free (ClewAlphabet *alphabet);

static inline ClewEventSymbol *
clew_alphabet_letter (const ClewAlphabet *alphabet, guint32 letter)
{
  return &g_array_index (alphabet->letters, ClewEventSymbol, letter);
}

gboolean clew_event_symbol_fits (const ClewEventSymbol *letter, const ClewTrace *trace,
                                 guint32 event);

typedef enum
{
  CLEW_TIMING_EFFECT_DECIDES_NOTHING,
  CLEW_TIMING_EFFECT_DECIDES_SOURCE,
  CLEW_TIMING_EFFECT_DECIDES_TAG, /* and the source */
} ClewTimingEffect;

/* What the events of one rank share that come from one call in the program, with one letter. */
typedef struct
{
  guint32 letter;
  guint32 count;
  ClewTimingEffect timing;
  const char *function; /* nullable */
} ClewOrigin;

typedef struct
{
  ClewTrace *trace;
  GArray *origins;
  guint32 *origin_of; /* for each event */
  guint32 *letter_of;
} ClewEncoding;

ClewEncoding *clew_encoding_new (ClewTrace *trace, ClewAlphabet *alphabet);
void clew_encoding_free (ClewEncoding *spelling);

static inline ClewOrigin *
clew_encoding_origin (const ClewEncoding *spelling, guint32 event)
{
  return &g_array_index (spelling->origins, ClewOrigin, spelling->origin_of[event]);
}
