#include "clew-encoding.h"

#include "clew-lexer.h"

/* The most names of a letter that can be shuffled: one for each bit of a word. */
#define MOST_SHUFFLED 63

typedef struct
{
  ClewEncoding *spelling;
  ClewTable *table;     /* numbers the origins */
  ClewTable *sighted;   /* of an origin and a name */
  GPtrArray *shapes;    /* for each origin, a GPtrArray with a shape for each of its names */
  guint32 *probe_flags; /* for each rank, those of all its probes */
} Speller;

static void
clear_letter (gpointer data)
{
  ClewEventSymbol *letter = data;

  g_ptr_array_unref (letter->names);
  g_ptr_array_unref (letter->texts);
}

ClewAlphabet *
clew_alphabet_new (void)
{
  ClewAlphabet *alphabet = g_new (ClewAlphabet, 1);

  *alphabet =
      (ClewAlphabet){ clew_table_new (), g_array_new (FALSE, FALSE, sizeof (ClewEventSymbol)) };
  g_array_set_clear_func (alphabet->letters, clear_letter);
  return alphabet;
}

void
clew_alphabet_free (ClewAlphabet *alphabet)
{
  clew_table_free (alphabet->table);
  g_array_unref (alphabet->letters);
  g_free (alphabet);
}

gboolean
clew_event_symbol_fits (const ClewEventSymbol *letter, const ClewTrace *trace, guint32 event)
{
  return g_ptr_array_find (letter->names, clew_trace_shape (trace, event)->name, NULL);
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
add_letter (ClewAlphabet *alphabet, GPtrArray *shapes)
{
  const ClewShape *first = shapes->pdata[0];
  ClewEventSymbol letter = { first->kind, g_ptr_array_new (), g_ptr_array_new (), first->word };
  guint32 number;

  g_ptr_array_sort (shapes, compare_names);
  for (guint i = 0; i < shapes->len; i++)
    {
      g_ptr_array_add (letter.names, (gpointer) ((const ClewShape *) shapes->pdata[i])->name);
      g_ptr_array_add (letter.texts, (gpointer) write_event (shapes->pdata[i]));
    }
  letter.shuffled = shapes->len > 1 && shapes->len <= MOST_SHUFFLED;
  number = clew_table_add (alphabet->table, letter.texts->pdata, shapes->len * sizeof (gpointer));
  if (number == alphabet->letters->len)
    {
      g_array_append_val (alphabet->letters, letter);
      return number;
    }
  /* Names that the language cannot tell apart share a letter. */
  for (guint i = 0; i < shapes->len; i++)
    if (!g_ptr_array_find (clew_alphabet_letter (alphabet, number)->names, letter.names->pdata[i],
                           NULL))
      g_ptr_array_add (clew_alphabet_letter (alphabet, number)->names, letter.names->pdata[i]);
  clear_letter (&letter);
  return number;
}

static ClewTimingEffect
find_timing (const Speller *speller, const ClewShape *shape, const ClewSignature *signature)
{
  static const char *const choosers[] = {
    "MPI_Waitany", "MPI_Waitsome", "MPI_Test", "MPI_Testany", "MPI_Testsome", NULL,
  };
  guint32 flags = shape->flags;

  if (shape->kind != CLEW_KIND_RECEIVE)
    return CLEW_TIMING_EFFECT_DECIDES_NOTHING;
  if (signature->name != NULL && g_strv_contains (choosers, signature->name))
    return CLEW_TIMING_EFFECT_DECIDES_TAG;
  if (flags & CLEW_SHAPE_PROBED_WILDCARD)
    flags |= speller->probe_flags[shape->rank];
  if (!(flags & CLEW_SHAPE_ANY_SOURCE))
    return CLEW_TIMING_EFFECT_DECIDES_NOTHING;
  return flags & CLEW_SHAPE_ANY_TAG ? CLEW_TIMING_EFFECT_DECIDES_TAG
                                    : CLEW_TIMING_EFFECT_DECIDES_SOURCE;
}

static guint32
find_origin (Speller *speller, const ClewShape *shape, const ClewSignature *signature)
{
  ClewEncoding *spelling = speller->spelling;
  ClewOrigin origin = {
    .timing = find_timing (speller, shape, signature),
    .function = clew_trace_site (spelling->trace, signature->site)->function,
  };
  gconstpointer key[] = { signature,
                          origin.timing == CLEW_TIMING_EFFECT_DECIDES_TAG ? NULL : shape->name,
                          GUINT_TO_POINTER (origin.timing) };
  guint32 number = clew_table_add (speller->table, key, sizeof key);
  gconstpointer sight[] = { GUINT_TO_POINTER (number), shape->name };
  guint32 n_sighted = clew_table_size (speller->sighted);

  if (number == spelling->origins->len)
    {
      g_array_append_val (spelling->origins, origin);
      g_ptr_array_add (speller->shapes, g_ptr_array_new ());
    }
  if (clew_table_add (speller->sighted, sight, sizeof sight) == n_sighted)
    g_ptr_array_add (speller->shapes->pdata[number], (gpointer) shape);
  return number;
}

static void
find_origins (Speller *speller)
{
  ClewEncoding *spelling = speller->spelling;
  const ClewTrace *trace = spelling->trace;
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
            find_origin (speller, clew_trace_nth_shape (trace, shape), signature);
      latest[shape].signature = signature;
      spelling->origin_of[event] = latest[shape].origin;
      clew_encoding_origin (spelling, event)->count++;
    }
}

/* Finds the letters whose runs are not made of whole shuffles of their names. */
static void
check_shuffles (const ClewEncoding *spelling, ClewAlphabet *alphabet)
{
  const ClewTrace *trace = spelling->trace;
  guint64 seen = 0;

  for (guint32 event = 0; event < trace->n_events; event++)
    {
      ClewEventSymbol *letter = clew_alphabet_letter (alphabet, spelling->letter_of[event]);
      gboolean is_last = event + 1 == trace->n_events
                         || spelling->origin_of[event + 1] != spelling->origin_of[event];
      guint name = 0;

      if (!letter->shuffled)
        continue;
      g_ptr_array_find (letter->names, clew_trace_shape (trace, event)->name, &name);
      letter->shuffled = name < MOST_SHUFFLED && !(seen >> name & 1);
      seen |= letter->shuffled ? (guint64) 1 << name : 0;
      if (seen + 1 == (guint64) 1 << letter->texts->len)
        seen = 0;
      letter->shuffled &= !is_last || seen == 0;
      seen = letter->shuffled ? seen : 0;
    }
}

ClewEncoding *
clew_encoding_new (ClewTrace *trace, ClewAlphabet *alphabet)
{
  ClewEncoding *spelling = g_new (ClewEncoding, 1);
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autoptr (ClewTable) sighted = clew_table_new ();
  g_autoptr (GPtrArray) shapes =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autofree guint32 *probe_flags = g_new0 (guint32, trace->n_ranks);
  Speller speller = { spelling, table, sighted, shapes, probe_flags };

  *spelling = (ClewEncoding){
    .trace = clew_trace_ref (trace),
    .origins = g_array_new (FALSE, FALSE, sizeof (ClewOrigin)),
    .origin_of = g_new0 (guint32, trace->n_events),
    .letter_of = g_new (guint32, trace->n_events),
  };
  for (guint i = 0; i < clew_trace_n_asides (trace); i++)
    if (clew_trace_aside (trace, i)->kind == CLEW_ASIDE_PROBE)
      {
        const ClewShape *probe = clew_trace_nth_shape (trace, clew_trace_aside (trace, i)->shape);

        probe_flags[probe->rank] |= probe->flags;
      }
  find_origins (&speller);
  for (guint i = 0; i < shapes->len; i++)
    g_array_index (spelling->origins, ClewOrigin, i).letter =
        add_letter (alphabet, shapes->pdata[i]);
  for (guint32 event = 0; event < trace->n_events; event++)
    spelling->letter_of[event] = clew_encoding_origin (spelling, event)->letter;
  check_shuffles (spelling, alphabet);
  return spelling;
}

void
clew_encoding_free (ClewEncoding *spelling)
{
  clew_trace_unref (spelling->trace);
  g_array_unref (spelling->origins);
  g_free (spelling->origin_of);
  g_free (spelling->letter_of);
  g_free (spelling);
}
