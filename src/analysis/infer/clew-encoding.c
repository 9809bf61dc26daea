#include "clew-encoding.h"

#include "clew-lexer.h"
#include "clew-user-site.h"

/* The most names of a symbol that can be shuffled: one for each bit of a word. */
#define MOST_SHUFFLED 63

typedef struct
{
  ClewEncoding *encoding;
  ClewTable *table;     /* numbers the origins */
  ClewTable *pairs;     /* of an origin and a name */
  GPtrArray *shapes;    /* for each origin, a GPtrArray with a shape for each of its names */
  guint32 *probe_flags; /* for each rank, those of all its probes */
} Encoder;

static void
clear_symbol (gpointer data)
{
  ClewEventSymbol *symbol = data;

  g_ptr_array_unref (symbol->names);
  g_ptr_array_unref (symbol->texts);
}

ClewAlphabet *
clew_alphabet_new (void)
{
  ClewAlphabet *alphabet = g_new (ClewAlphabet, 1);

  *alphabet =
      (ClewAlphabet){ clew_table_new (), g_array_new (FALSE, FALSE, sizeof (ClewEventSymbol)) };
  g_array_set_clear_func (alphabet->symbols, clear_symbol);
  return alphabet;
}

void
clew_alphabet_free (ClewAlphabet *alphabet)
{
  clew_table_free (alphabet->table);
  g_array_unref (alphabet->symbols);
  g_free (alphabet);
}

gboolean
clew_event_symbol_fits (const ClewEventSymbol *symbol, const ClewTrace *trace, guint32 event)
{
  return g_ptr_array_find (symbol->names, clew_trace_shape (trace, event)->name, NULL);
}

static const char *
write_event (const ClewShape *shape)
{
  char kind = CLEW_KIND_LETTERS[shape->kind];
  g_autofree char *text = NULL;
  g_autofree char *printable = NULL;

  if (shape->word == NULL || clew_is_word (shape->word))
    return shape->name;
  printable = clew_printable (shape->word);
  if (shape->tag != CLEW_NO_TAG)
    text = g_strdup_printf ("%c_%d", kind, shape->tag);
  else if (g_str_equal (printable, shape->word) && strpbrk (printable, "\"\n") == NULL)
    text = g_strdup_printf ("%c[tag == \"%s\"]", kind, shape->word);
  else
    text = g_strndup (&kind, 1);
  return g_intern_string (text);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const ClewShape *const *) a)->name, (*(const ClewShape *const *) b)->name);
}

static guint32
add_symbol (ClewAlphabet *alphabet, GPtrArray *shapes)
{
  const ClewShape *first = shapes->pdata[0];
  ClewEventSymbol symbol = { first->kind, g_ptr_array_new (), g_ptr_array_new (), first->word };
  guint32 number;

  g_ptr_array_sort (shapes, compare_names);
  for (guint i = 0; i < shapes->len; i++)
    {
      g_ptr_array_add (symbol.names, (gpointer) ((const ClewShape *) shapes->pdata[i])->name);
      g_ptr_array_add (symbol.texts, (gpointer) write_event (shapes->pdata[i]));
    }
  symbol.shuffled = shapes->len > 1 && shapes->len <= MOST_SHUFFLED;
  number = clew_table_add (alphabet->table, symbol.texts->pdata, shapes->len * sizeof (gpointer));
  if (number == alphabet->symbols->len)
    {
      g_array_append_val (alphabet->symbols, symbol);
      return number;
    }
  /* Names that the language cannot tell apart share a symbol. */
  for (guint i = 0; i < shapes->len; i++)
    if (!g_ptr_array_find (clew_alphabet_symbol (alphabet, number)->names, symbol.names->pdata[i],
                           NULL))
      g_ptr_array_add (clew_alphabet_symbol (alphabet, number)->names, symbol.names->pdata[i]);
  clear_symbol (&symbol);
  return number;
}

static ClewTimingEffect
find_timing (const Encoder *encoder, const ClewShape *shape, const ClewSignature *signature)
{
  guint32 flags = shape->flags;

  if (shape->kind != CLEW_KIND_RECEIVE)
    return CLEW_TIMING_EFFECT_DECIDES_NOTHING;
  if (clew_mpi_call_is (signature->info, CLEW_TRAIT_ANY)
      || signature->info->number == CLEW_MPI_TEST)
    return CLEW_TIMING_EFFECT_DECIDES_TAG;
  if (flags & CLEW_SHAPE_PROBED_WILDCARD)
    flags |= encoder->probe_flags[shape->rank];
  if (!(flags & CLEW_SHAPE_ANY_SOURCE))
    return CLEW_TIMING_EFFECT_DECIDES_NOTHING;
  return flags & CLEW_SHAPE_ANY_TAG ? CLEW_TIMING_EFFECT_DECIDES_TAG
                                    : CLEW_TIMING_EFFECT_DECIDES_SOURCE;
}

static guint32
find_origin (Encoder *encoder, const ClewShape *shape, const ClewSignature *signature)
{
  ClewEncoding *encoding = encoder->encoding;
  ClewOrigin origin = {
    .timing = find_timing (encoder, shape, signature),
    .function = clew_trace_site (encoding->trace, signature->site)->function,
  };
  /* A call is known by the user's line and by the library's, whatever called those. */
  guint32 stack = clew_trace_whole_stack (encoding->trace, signature->site);
  gconstpointer key[] = { GUINT_TO_POINTER (shape->rank),
                          GUINT_TO_POINTER (signature->thread),
                          signature->name,
                          GUINT_TO_POINTER (clew_trace_line_of (encoding->trace, signature->site)),
                          GUINT_TO_POINTER (clew_trace_line_of (encoding->trace, stack)),
                          origin.timing == CLEW_TIMING_EFFECT_DECIDES_TAG ? NULL : shape->name,
                          GUINT_TO_POINTER (origin.timing) };
  guint32 number = clew_table_add (encoder->table, key, sizeof key);
  gconstpointer pair[] = { GUINT_TO_POINTER (number), shape->name };
  guint32 n_pairs = clew_table_size (encoder->pairs);

  if (number == encoding->origins->len)
    {
      g_array_append_val (encoding->origins, origin);
      g_ptr_array_add (encoder->shapes, g_ptr_array_new ());
    }
  if (clew_table_add (encoder->pairs, pair, sizeof pair) == n_pairs)
    g_ptr_array_add (encoder->shapes->pdata[number], (gpointer) shape);
  return number;
}

static void
find_origins (Encoder *encoder)
{
  ClewEncoding *encoding = encoder->encoding;
  const ClewTrace *trace = encoding->trace;
  g_autofree struct
  {
    const ClewSignature *signature;
    guint32 origin;
  } *latest = g_malloc0_n (trace->n_shapes + 1, sizeof *latest);

  for (guint32 event = 0; event < trace->n_events; event++)
    {
      const ClewSignature *signature = clew_trace_event_call (trace, event).signature;
      guint32 shape = clew_trace_event (trace, event)->shape;

      if (latest[shape].signature != signature)
        latest[shape].origin =
            find_origin (encoder, clew_trace_nth_shape (trace, shape), signature);
      latest[shape].signature = signature;
      encoding->origin_of[event] = latest[shape].origin;
      clew_encoding_origin (encoding, event)->count++;
    }
}

/* Finds the symbols whose runs are not made of whole shuffles of their names. */
static void
check_shuffles (const ClewEncoding *encoding, ClewAlphabet *alphabet)
{
  const ClewTrace *trace = encoding->trace;
  guint64 seen = 0;

  for (guint32 event = 0; event < trace->n_events; event++)
    {
      ClewEventSymbol *symbol = clew_alphabet_symbol (alphabet, encoding->symbol_of[event]);
      gboolean is_last = event + 1 == trace->n_events
                         || encoding->origin_of[event + 1] != encoding->origin_of[event];
      guint name = 0;

      if (!symbol->shuffled)
        continue;
      g_ptr_array_find (symbol->names, clew_trace_shape (trace, event)->name, &name);
      symbol->shuffled = name < MOST_SHUFFLED && !(seen >> name & 1);
      seen |= symbol->shuffled ? (guint64) 1 << name : 0;
      if (seen + 1 == (guint64) 1 << symbol->texts->len)
        seen = 0;
      symbol->shuffled &= !is_last || seen == 0;
      seen = symbol->shuffled ? seen : 0;
    }
}

ClewEncoding *
clew_encoding_new (ClewTrace *trace, ClewAlphabet *alphabet)
{
  ClewEncoding *encoding = g_new (ClewEncoding, 1);
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autoptr (ClewTable) pairs = clew_table_new ();
  g_autoptr (GPtrArray) shapes =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autofree guint32 *probe_flags = g_new0 (guint32, trace->n_ranks);
  Encoder encoder = { encoding, table, pairs, shapes, probe_flags };

  *encoding = (ClewEncoding){
    .trace = clew_trace_ref (trace),
    .origins = g_array_new (FALSE, FALSE, sizeof (ClewOrigin)),
    .origin_of = g_new0 (guint32, trace->n_events),
    .symbol_of = g_new (guint32, trace->n_events),
  };
  for (guint i = 0; i < clew_trace_n_asides (trace); i++)
    if (clew_trace_aside (trace, i)->kind == CLEW_ASIDE_PROBE)
      {
        const ClewShape *probe = clew_trace_nth_shape (trace, clew_trace_aside (trace, i)->shape);

        probe_flags[probe->rank] |= probe->flags;
      }
  find_origins (&encoder);
  for (guint i = 0; i < shapes->len; i++)
    g_array_index (encoding->origins, ClewOrigin, i).symbol =
        add_symbol (alphabet, shapes->pdata[i]);
  for (guint32 event = 0; event < trace->n_events; event++)
    encoding->symbol_of[event] = clew_encoding_origin (encoding, event)->symbol;
  check_shuffles (encoding, alphabet);
  return encoding;
}

void
clew_encoding_free (ClewEncoding *encoding)
{
  clew_trace_unref (encoding->trace);
  g_array_unref (encoding->origins);
  g_free (encoding->origin_of);
  g_free (encoding->symbol_of);
  g_free (encoding);
}
