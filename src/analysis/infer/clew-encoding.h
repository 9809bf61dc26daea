/* A trace's events as symbols: what a model can say of each, whatever the timing of the run. */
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

/* Symbols, numbered alike for all the traces that are encoded with it. */
typedef struct
{
  ClewTable *table;
  GArray *symbols;
} ClewAlphabet;

ClewAlphabet *clew_alphabet_new (void);
void clew_alphabet_free (ClewAlphabet *alphabet);

static inline ClewEventSymbol *
clew_alphabet_symbol (const ClewAlphabet *alphabet, guint32 symbol)
{
  return &g_array_index (alphabet->symbols, ClewEventSymbol, symbol);
}

gboolean clew_event_symbol_fits (const ClewEventSymbol *symbol, const ClewTrace *trace,
                                 guint32 event);

typedef enum
{
  CLEW_TIMING_EFFECT_DECIDES_NOTHING,
  CLEW_TIMING_EFFECT_DECIDES_SOURCE,
  CLEW_TIMING_EFFECT_DECIDES_TAG, /* and the source */
} ClewTimingEffect;

/* What the events of one rank share that come from one call in the program, with one symbol. */
typedef struct
{
  guint32 symbol;
  guint32 count;
  ClewTimingEffect timing;
  const char *function; /* nullable */
} ClewOrigin;

typedef struct
{
  ClewTrace *trace;
  GArray *origins;
  guint32 *origin_of; /* for each event */
  guint32 *symbol_of;
} ClewEncoding;

ClewEncoding *clew_encoding_new (ClewTrace *trace, ClewAlphabet *alphabet);
void clew_encoding_free (ClewEncoding *encoding);

static inline ClewOrigin *
clew_encoding_origin (const ClewEncoding *encoding, guint32 event)
{
  return &g_array_index (encoding->origins, ClewOrigin, encoding->origin_of[event]);
}
