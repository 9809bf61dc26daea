/* Keeps the model of an irregular run small. Costs are rough numbers of characters. */
#include "clew-structure.h"

#define BUDGET 20000
#define TERM_COST 12
#define STATEMENT_COST 50
#define SYMBOL_COST 8
#define DEAREST_CHAIN 500

/* Each term that is kept may split a stretch with no structure in two. */
#define SPLIT_COST 200

/* A term of the run's outermost sequence. */
typedef struct
{
  ClewTerm term;
  guint32 first_phase;
  guint32 end_phase;
  guint64 n_events;
  double worth;
  gboolean is_kept;
} Piece;

/* Returns: the cost of the definitions that @what needs and @paid lacks, which it gains. */
static guint64
pay_for (const ClewStructure *structure, guint32 what, GHashTable *paid)
{
  const ClewMotif *motif;
  guint64 cost = 0;

  if (!g_hash_table_add (paid, GUINT_TO_POINTER (what)))
    return 0;
  if (what & CLEW_BODY)
    {
      const GArray *terms = clew_grammar_terms (structure->grammar, what);

      for (guint i = 0; i < terms->len; i++)
        cost += TERM_COST + pay_for (structure, CLEW_TERM (terms, i).what, paid);
      return STATEMENT_COST + cost;
    }
  motif = structure->motifs->pdata[what];
  for (guint i = 0; i < motif->roles->len; i++)
    cost += (guint64) SYMBOL_COST
            * clew_grammar_size (structure->chains, clew_motif_role (motif, i)->body);
  return STATEMENT_COST + MIN (cost, DEAREST_CHAIN);
}

static guint64
cost_of (const ClewStructure *structure, guint32 what)
{
  g_autoptr (GHashTable) paid = g_hash_table_new (NULL, NULL);

  return pay_for (structure, what, paid);
}

/* Returns: how many events the piece has. Each rank's are added to @lengths (nullable). */
static guint64
count_events (const ClewPhasedRun *run, const Piece *piece, GArray *lengths)
{
  guint64 n_events = 0;

  for (guint32 phase = piece->first_phase; phase < piece->end_phase; phase++)
    {
      guint n_slices;
      const ClewSlice *slices = clew_phased_run_slices (run, phase, &n_slices);

      for (guint i = 0; i < n_slices; i++)
        {
          n_events += slices[i].end - slices[i].first;
          if (lengths != NULL)
            CLEW_INDEX (lengths, slices[i].rank) += slices[i].end - slices[i].first;
        }
    }
  return n_events;
}

static GArray *
list_pieces (const ClewStructure *structure, const ClewPhasedRun *run)
{
  const GArray *terms = clew_grammar_terms (structure->grammar, run->body);
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  Piece piece = { 0 };

  for (guint i = 0; i < terms->len; i++)
    {
      piece.term = CLEW_TERM (terms, i);
      piece.first_phase = piece.end_phase;
      piece.end_phase +=
          piece.term.count * clew_grammar_length (structure->grammar, piece.term.what);
      piece.n_events = count_events (run, &piece, NULL);
      piece.worth =
          (double) piece.n_events / (double) (SPLIT_COST + cost_of (structure, piece.term.what));
      g_array_append_val (pieces, piece);
    }
  return pieces;
}

static int
compare_worth (gconstpointer a, gconstpointer b)
{
  const Piece *left = *(Piece *const *) a;
  const Piece *right = *(Piece *const *) b;

  return (left->worth < right->worth) - (left->worth > right->worth);
}

static void
choose_pieces (const ClewStructure *structure, GArray *pieces)
{
  g_autoptr (GPtrArray) best = g_ptr_array_new ();
  g_autoptr (GHashTable) paid = g_hash_table_new (NULL, NULL);
  guint64 spent = 0;

  for (guint i = 0; i < pieces->len; i++)
    g_ptr_array_add (best, &g_array_index (pieces, Piece, i));
  g_ptr_array_sort (best, compare_worth);
  for (guint i = 0; i < best->len && spent < BUDGET; i++)
    {
      Piece *piece = best->pdata[i];
      const Piece *first = &g_array_index (pieces, Piece, 0);
      gboolean has_neighbour = (piece > first && piece[-1].is_kept)
                               || (piece + 1 < first + pieces->len && piece[1].is_kept);

      piece->is_kept = cost_of (structure, piece->term.what) < BUDGET / 2;
      if (piece->is_kept)
        spent +=
            (has_neighbour ? TERM_COST : SPLIT_COST) + pay_for (structure, piece->term.what, paid);
    }
}

static void
coarsen_run (ClewStructure *structure, ClewPhasedRun *run)
{
  guint32 n_ranks = run->encoding->trace->n_ranks;
  g_autoptr (GArray) pieces = list_pieces (structure, run);
  g_autoptr (GArray) terms = clew_terms_new ();
  ClewMotif *rough = NULL;

  choose_pieces (structure, pieces);
  CLEW_FOREACH (const Piece, piece, pieces)
    {
      if (piece->is_kept)
        {
          g_array_append_val (terms, piece->term);
          rough = NULL;
          continue;
        }
      if (rough == NULL)
        {
          const ClewMotif *first =
              structure->motifs->pdata[CLEW_INDEX (run->motifs, piece->first_phase)];

          g_array_append_vals (terms, &(ClewTerm){ structure->motifs->len, 1 }, 1);
          rough = clew_structure_add_motif (structure, CLEW_PHASE_LOOSE, n_ranks);
          rough->function = first->function;
          rough->lengths = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint32)), n_ranks);
        }
      count_events (run, piece, rough->lengths);
    }
  run->body = clew_grammar_add (structure->grammar, &CLEW_TERM (terms, 0), terms->len);
}

void
clew_structure_coarsen (ClewStructure *structure)
{
  CLEW_FOREACH_POINTER (ClewPhasedRun, run, structure->runs)
    if (cost_of (structure, run->body) > BUDGET)
      coarsen_run (structure, run);
}
