#include "clew-structure.h"

#include "clew-meter.h"
#include "clew-roles.h"

/* A choice among more roles than this is no longer easy to read. */
#define MOST_CHOICES 27

/* The symbols of a slice. */
typedef struct
{
  const guint32 *symbols;
  guint32 length;
  guint32 body;
} Word;

typedef struct
{
  ClewStructure *structure;
  gboolean is_literal;
  ClewFolder *folder;
  ClewTable *word_table;
  GArray *words;
  ClewTable *layouts;    /* of the start of a key, and each slice's rank and word */
  GArray *layout_motifs; /* guint32 */
  ClewTable *motif_table;
  GArray *key; /* guint32 */
} Sorter;

static void
free_motif (gpointer data)
{
  ClewMotif *motif = data;

  g_array_unref (motif->roles);
  g_array_unref (motif->assignments);
  g_array_unref (motif->routes);
  g_clear_pointer (&motif->lengths, g_array_unref);
  g_free (motif);
}

static void
free_run (gpointer data)
{
  ClewPhasedRun *run = data;

  clew_encoding_free (run->encoding);
  g_array_unref (run->phases);
  g_array_unref (run->slices);
  g_array_unref (run->motifs);
  g_free (run);
}

void
clew_structure_free (ClewStructure *structure)
{
  g_ptr_array_unref (structure->runs);
  g_ptr_array_unref (structure->motifs);
  clew_grammar_free (structure->grammar);
  clew_grammar_free (structure->chains);
  clew_alphabet_free (structure->alphabet);
  g_free (structure);
}

ClewMotif *
clew_structure_add_motif (ClewStructure *structure, ClewPhaseKind kind, guint32 n_ranks)
{
  ClewMotif *motif = g_new (ClewMotif, 1);

  *motif = (ClewMotif){
    .kind = kind,
    .roles = g_array_new (FALSE, FALSE, sizeof (ClewRole)),
    .assignments = g_array_new (FALSE, FALSE, sizeof (ClewRoleAssignment)),
    .routes = g_array_new (FALSE, FALSE, sizeof (ClewRoute)),
    .n_ranks = n_ranks,
  };
  g_ptr_array_add (structure->motifs, motif);
  return motif;
}

guint32
clew_fold_slice (ClewFolder *chains, const ClewPhasedRun *run, ClewSlice slice)
{
  for (guint32 event = slice.first; event < slice.end; event++)
    clew_folder_add (chains, run->encoding->symbol_of[event], NULL);
  return clew_folder_finish (chains);
}

static guint32
find_word (Sorter *sorter, const ClewPhasedRun *run, ClewSlice slice)
{
  Word word = { run->encoding->symbol_of + slice.first, slice.end - slice.first };
  guint32 number =
      clew_table_add (sorter->word_table, word.symbols, word.length * sizeof (guint32));

  if (number == sorter->words->len)
    {
      word.body = clew_fold_slice (sorter->folder, run, slice);
      g_array_append_val (sorter->words, word);
    }
  return number;
}

/* Returns: (nullable): the function in which most ranks begin the phase, if most agree. */
static const char *
vote_on_function (const ClewPhasedRun *run, const ClewSlice *slices, guint n_slices)
{
  const char *leader = NULL;
  guint lead = 0;

  for (guint i = 0; i < n_slices; i++)
    {
      const char *function = clew_encoding_origin (run->encoding, slices[i].first)->function;

      leader = lead == 0 ? function : leader;
      lead += function == leader ? 1 : -1;
    }
  return leader;
}

static gboolean
are_plain (const Sorter *sorter, const GArray *words)
{
  if (words->len > MOST_CHOICES)
    return FALSE;
  for (guint i = 0; i < words->len; i++)
    for (guint j = 0; j < i; j++)
      {
        const Word *a = &g_array_index (sorter->words, Word, CLEW_INDEX (words, i));
        const Word *b = &g_array_index (sorter->words, Word, CLEW_INDEX (words, j));

        if (memcmp (a->symbols, b->symbols, MIN (a->length, b->length) * sizeof (guint32)) == 0)
          return FALSE;
      }
  return TRUE;
}

/* What all the phases of a motif have in common comes first in its key. */
enum
{
  KEY_KIND,
  KEY_FUNCTION,
  KEY_HAS_EVERYONE,
  KEY_REST,
};

static void
assign_roles (const Sorter *sorter, ClewMotif *motif, const GArray *words)
{
  for (guint i = 0; i < words->len; i++)
    {
      ClewRole role = { g_array_index (sorter->words, Word, CLEW_INDEX (words, i)).body };

      g_array_append_val (motif->roles, role);
    }
  for (guint i = KEY_REST; i < sorter->key->len; i += 2)
    {
      ClewRoleAssignment assignment = {
        CLEW_INDEX (sorter->key, i),
        clew_count_below (CLEW_INDICES (words), words->len, CLEW_INDEX (sorter->key, i + 1)),
      };

      g_array_append_val (motif->assignments, assignment);
    }
}

/* Returns: the motif for the new layout in the sorter's key. */
static guint32
place_layout (Sorter *sorter, const ClewPhasedRun *run)
{
  const guint32 *layout = CLEW_INDICES (sorter->key);
  g_autoptr (GArray) key = g_array_append_vals (clew_indices_new (), layout, KEY_REST);
  g_autoptr (GArray) words = clew_indices_new ();
  gboolean is_plain;
  ClewMotif *motif;
  guint32 number;

  for (guint i = KEY_REST + 1; i < sorter->key->len; i += 2)
    clew_indices_add (words, layout[i]);
  clew_indices_sort_unique (words);
  is_plain = !sorter->is_literal && are_plain (sorter, words);
  clew_indices_add (key, is_plain ? words->len : 0);
  if (is_plain)
    g_array_append_vals (key, words->data, words->len);
  for (guint i = KEY_REST; i < sorter->key->len && !(is_plain && layout[KEY_HAS_EVERYONE]); i += 2)
    g_array_append_vals (key, layout + i, is_plain ? 1 : 2);
  number = clew_table_add (sorter->motif_table, key->data, key->len * sizeof (guint32));
  if (number < sorter->structure->motifs->len)
    {
      ((ClewMotif *) sorter->structure->motifs->pdata[number])->is_reassigned = TRUE;
      return number;
    }
  motif =
      clew_structure_add_motif (sorter->structure, layout[KEY_KIND], run->encoding->trace->n_ranks);
  motif->function = g_quark_to_string (layout[KEY_FUNCTION]);
  motif->has_everyone = layout[KEY_HAS_EVERYONE];
  motif->is_plain = is_plain;
  assign_roles (sorter, motif, words);
  return number;
}

/* Elastic phases are alike if they have the same symbols. They get their roles last. */
static guint32
place_elastic (Sorter *sorter, const ClewPhasedRun *run, const ClewSlice *slices, guint n_slices)
{
  g_autoptr (GArray) key = clew_indices_new ();
  guint32 number;

  for (guint i = 0; i < n_slices; i++)
    g_array_append_vals (key, run->encoding->symbol_of + slices[i].first,
                         slices[i].end - slices[i].first);
  clew_indices_sort_unique (key);
  g_array_prepend_vals (key, sorter->key->data, KEY_HAS_EVERYONE);
  number = clew_table_add (sorter->motif_table, key->data, key->len * sizeof (guint32));
  if (number == sorter->structure->motifs->len)
    clew_structure_add_motif (sorter->structure, CLEW_PHASE_ELASTIC, 0)->function =
        g_quark_to_string (CLEW_INDEX (key, KEY_FUNCTION));
  return number;
}

static void
note_route (ClewMotif *motif, guint32 symbol, const ClewShape *send, gint32 n_ranks)
{
  gint32 offset = (send->peer - (gint32) send->rank + n_ranks) % n_ranks;
  ClewRoute seen = {
    symbol,
    (1 << CLEW_N_RULES) - 1,
    { send->peer, offset > n_ranks / 2 ? offset - n_ranks : offset,
      send->peer ^ (gint32) send->rank },
  };

  CLEW_FOREACH (ClewRoute, route, motif->routes)
    {
      if (route->symbol != symbol)
        continue;
      for (ClewRule rule = 0; rule < CLEW_N_RULES; rule++)
        route->rules &= ~((route->operands[rule] != seen.operands[rule]) << rule);
      return;
    }
  if (motif->routes->len < MOST_CHOICES)
    g_array_append_val (motif->routes, seen);
}

static void
note_routes (ClewMotif *motif, const ClewEncoding *encoding, ClewSlice slice)
{
  for (guint32 event = slice.first; event < slice.end; event++)
    {
      const ClewShape *shape = clew_trace_shape (encoding->trace, event);

      if (shape->kind == CLEW_KIND_SEND)
        note_route (motif, encoding->symbol_of[event], shape, encoding->trace->n_ranks);
    }
}

static guint32
find_motif (Sorter *sorter, const ClewPhasedRun *run, guint32 phase)
{
  guint n_slices;
  const ClewSlice *slices = clew_phased_run_slices (run, phase, &n_slices);
  ClewPhaseKind kind = g_array_index (run->phases, ClewPhase, phase).kind;
  guint32 heading[KEY_REST] = {
    [KEY_KIND] = kind == CLEW_PHASE_ELASTIC && sorter->is_literal ? CLEW_PHASE_LOOSE : kind,
    [KEY_FUNCTION] = g_quark_from_static_string (vote_on_function (run, slices, n_slices)),
    [KEY_HAS_EVERYONE] = n_slices == run->encoding->trace->n_ranks,
  };
  guint32 layout, motif;

  g_array_append_vals (g_array_set_size (sorter->key, 0), heading, KEY_REST);
  if (heading[KEY_KIND] == CLEW_PHASE_ELASTIC)
    return place_elastic (sorter, run, slices, n_slices);
  for (guint i = 0; i < n_slices; i++)
    {
      ClewRoleAssignment assignment = { slices[i].rank, find_word (sorter, run, slices[i]) };

      g_array_append_vals (sorter->key, &assignment, 2);
    }
  layout = clew_table_add (sorter->layouts, sorter->key->data, sorter->key->len * sizeof (guint32));
  if (layout == sorter->layout_motifs->len)
    clew_indices_add (sorter->layout_motifs, place_layout (sorter, run));
  motif = CLEW_INDEX (sorter->layout_motifs, layout);
  for (guint i = 0; i < n_slices && kind == CLEW_PHASE_FIXED; i++)
    note_routes (sorter->structure->motifs->pdata[motif], run->encoding, slices[i]);
  return motif;
}

static void
add_run (Sorter *sorter, ClewTrace *trace, GCancellable *cancellable)
{
  g_autoptr (ClewFolder) folder = clew_folder_new (sorter->structure->grammar, NULL, NULL);
  ClewPhasedRun *run = g_new (ClewPhasedRun, 1);

  *run = (ClewPhasedRun){
    .encoding = clew_encoding_new (trace, sorter->structure->alphabet),
    .phases = g_array_new (FALSE, FALSE, sizeof (ClewPhase)),
    .slices = g_array_new (FALSE, FALSE, sizeof (ClewSlice)),
    .motifs = clew_indices_new (),
  };
  g_ptr_array_add (sorter->structure->runs, run);
  clew_find_phases (run->encoding, run->phases, run->slices, cancellable);
  clew_meter_begin (cancellable, _ ("Comparing the phases"), run->phases->len);
  for (guint32 phase = 0; phase < run->phases->len; phase++)
    {
      if (!clew_meter_tick (cancellable, phase))
        break;
      clew_indices_add (run->motifs, find_motif (sorter, run, phase));
      clew_folder_add (folder, CLEW_INDEX (run->motifs, phase), NULL);
    }
  run->body = clew_folder_finish (folder);
}

static ClewStructure *
new_empty (void)
{
  ClewStructure *structure = g_new (ClewStructure, 1);

  *structure = (ClewStructure){
    .alphabet = clew_alphabet_new (),
    .chains = clew_grammar_new (),
    .grammar = clew_grammar_new (),
    .motifs = g_ptr_array_new_with_free_func (free_motif),
    .runs = g_ptr_array_new_with_free_func (free_run),
  };
  return structure;
}

ClewStructure *
clew_structure_new (ClewTrace *const *traces, guint n_traces, gboolean is_literal,
                    GCancellable *cancellable, GError **error)
{
  g_autoptr (ClewStructure) structure = new_empty ();
  g_autoptr (ClewFolder) folder = clew_folder_new (structure->chains, NULL, NULL);
  g_autoptr (ClewTable) word_table = clew_table_new ();
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (Word));
  g_autoptr (ClewTable) layouts = clew_table_new ();
  g_autoptr (GArray) layout_motifs = clew_indices_new ();
  g_autoptr (ClewTable) motif_table = clew_table_new ();
  g_autoptr (GArray) key = clew_indices_new ();
  Sorter sorter = {
    structure, is_literal, folder, word_table, words, layouts, layout_motifs, motif_table, key,
  };

  for (guint i = 0; i < n_traces; i++)
    add_run (&sorter, traces[i], cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  clew_structure_assign_elastic_roles (structure);
  return g_steal_pointer (&structure);
}
