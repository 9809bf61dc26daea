#include "clew-roles.h"

/* A longer role only reflects the timing of one run, and would not fit the next. */
#define LONGEST_ROLE 16

/* What one rank did in one elastic phase. */
typedef struct
{
  guint32 motif;
  const ClewPhasedRun *run;
  ClewSlice slice;
  gboolean is_collector;
} Sample;

/* All the samples of one rank in one motif, the longest first. */
typedef struct
{
  const Sample *samples;
  guint n_samples;
} RankSamples;

static guint
kinds_in (const ClewStructure *structure, guint32 what)
{
  const GArray *terms;
  guint kinds = 0;

  if (!(what & CLEW_BODY))
    return 1 << clew_alphabet_symbol (structure->alphabet, what)->kind;
  terms = clew_grammar_terms (structure->chains, what);
  for (guint i = 0; i < terms->len; i++)
    kinds |= kinds_in (structure, CLEW_TERM (terms, i).what);
  return kinds;
}

gboolean
clew_term_is_free (const ClewStructure *structure, ClewTerm term, ClewRepetitionRule repetition)
{
  const guint both = 1 << CLEW_KIND_SEND | 1 << CLEW_KIND_RECEIVE;

  if (term.count == 1 || repetition == CLEW_REPETITION_RULE_EXACT)
    return FALSE;
  return repetition == CLEW_REPETITION_RULE_LOOPS
         || (kinds_in (structure, term.what) & both) == both;
}

static gboolean
follow_symbol (const ClewStructure *structure, guint32 symbol, ClewWalk *walk)
{
  if (walk->at < walk->end
      && clew_event_symbol_fits (clew_alphabet_symbol (structure->alphabet, symbol), walk->trace,
                                 walk->at))
    {
      walk->at++;
      return TRUE;
    }
  if (walk->missed == CLEW_NONE || walk->at > walk->missed_at)
    {
      walk->missed_at = walk->at;
      walk->missed = symbol;
    }
  return FALSE;
}

static gboolean
follow (const ClewStructure *structure, guint32 what, ClewRepetitionRule repetition, ClewWalk *walk)
{
  const GArray *terms;

  if (!(what & CLEW_BODY))
    return follow_symbol (structure, what, walk);
  terms = clew_grammar_terms (structure->chains, what);
  for (guint i = 0; i < terms->len; i++)
    {
      ClewTerm term = CLEW_TERM (terms, i);
      gboolean is_free = clew_term_is_free (structure, term, repetition);
      guint32 start = walk->at;

      for (guint32 round = 0; !is_free && round < term.count; round++)
        if (!follow (structure, term.what, repetition, walk))
          return FALSE;
      while (is_free && follow (structure, term.what, repetition, walk) && walk->at > start)
        start = walk->at;
      walk->at = is_free ? start : walk->at;
    }
  return TRUE;
}

gboolean
clew_role_follow (const ClewStructure *structure, const ClewRole *role, ClewWalk *walk)
{
  const GArray *terms = clew_grammar_terms (structure->chains, role->body);

  if (role->repetition != CLEW_REPETITION_RULE_BAG)
    return follow (structure, role->body, role->repetition, walk);
  for (guint i = 0; i < terms->len;)
    i = follow_symbol (structure, CLEW_TERM (terms, i).what, walk) ? 0 : i + 1;
  return TRUE;
}

static gboolean
fits_role (const ClewStructure *structure, RankSamples own, const ClewRole *role)
{
  for (const Sample *sample = own.samples; sample < own.samples + own.n_samples; sample++)
    {
      const ClewTrace *trace = sample->run->encoding->trace;
      ClewWalk walk = { trace, sample->slice.first,
                        clew_trace_events_end (trace, sample->slice.rank) };

      if (!clew_role_follow (structure, role, &walk) || walk.at != sample->slice.end)
        return FALSE;
    }
  return TRUE;
}

static guint32
fill_bag (ClewStructure *structure, RankSamples own)
{
  g_autoptr (GArray) symbols = clew_indices_new ();
  g_autoptr (GArray) terms = clew_terms_new ();

  for (const Sample *sample = own.samples; sample < own.samples + own.n_samples; sample++)
    g_array_append_vals (symbols, sample->run->encoding->symbol_of + sample->slice.first,
                         sample->slice.end - sample->slice.first);
  clew_indices_sort_unique (symbols);
  for (guint i = 0; i < symbols->len; i++)
    g_array_append_vals (terms, &(ClewTerm){ CLEW_INDEX (symbols, i), 1 }, 1);
  return clew_grammar_add (structure->chains, (ClewTerm *) (void *) terms->data, terms->len);
}

/* The one rank that all others report to handles every task, so its counts are fixed. */
static ClewRole
write_role (ClewStructure *structure, ClewFolder *folder, RankSamples own)
{
  const Sample *longest = own.samples;
  ClewRole role = {
    clew_fold_slice (folder, longest->run, longest->slice),
    longest->is_collector ? CLEW_REPETITION_RULE_EXACT : CLEW_REPETITION_RULE_TURNS,
    clew_encoding_origin (longest->run->encoding, longest->slice.first)->function,
  };

  if (clew_grammar_size (structure->chains, role.body) > LONGEST_ROLE)
    role.repetition = CLEW_REPETITION_RULE_BAG;
  while (role.repetition < CLEW_REPETITION_RULE_BAG && !fits_role (structure, own, &role))
    role.repetition++;
  if (role.repetition == CLEW_REPETITION_RULE_BAG)
    role.body = fill_bag (structure, own);
  return role;
}

static void
assign_role (ClewStructure *structure, ClewFolder *folder, RankSamples own)
{
  ClewMotif *motif = structure->motifs->pdata[own.samples->motif];
  ClewRoleAssignment assignments = { own.samples->slice.rank, 0 };

  if (own.samples->slice.first == own.samples->slice.end)
    return;
  while (assignments.role < motif->roles->len
         && !fits_role (structure, own, clew_motif_role (motif, assignments.role)))
    assignments.role++;
  if (assignments.role == motif->roles->len)
    {
      ClewRole role = write_role (structure, folder, own);

      g_array_append_val (motif->roles, role);
    }
  g_array_append_val (motif->assignments, assignments);
}

/* A rank with no part in a phase gives an empty sample, since the next run may give it one. */
static void
add_samples (ClewStructure *structure, const ClewPhasedRun *run, GArray *samples)
{
  const ClewTrace *trace = run->encoding->trace;
  g_autofree guint32 *cursors = g_new (guint32, trace->n_ranks);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    cursors[rank] = clew_trace_first_event (trace, rank);
  for (guint32 phase = 0; phase < run->phases->len; phase++)
    {
      guint32 number = CLEW_INDEX (run->motifs, phase);
      ClewMotif *motif = structure->motifs->pdata[number];
      guint n_slices;
      const ClewSlice *slices = clew_phased_run_slices (run, phase, &n_slices);

      if (motif->kind == CLEW_PHASE_ELASTIC)
        {
          guint32 collector = clew_find_collector (run->encoding, slices, n_slices);

          motif->n_ranks = MAX (motif->n_ranks, trace->n_ranks);
          for (guint32 rank = 0, i = 0; rank < trace->n_ranks; rank++)
            {
              Sample sample = { number, run, { rank, cursors[rank], cursors[rank] } };

              if (i < n_slices && slices[i].rank == rank)
                {
                  sample.is_collector = i == collector;
                  sample.slice = slices[i++];
                }
              g_array_append_val (samples, sample);
            }
        }
      for (guint i = 0; i < n_slices; i++)
        cursors[slices[i].rank] = slices[i].end;
    }
}

static int
compare_lengths (const Sample *a, const Sample *b)
{
  return (int) (b->slice.end - b->slice.first) - (int) (a->slice.end - a->slice.first);
}

static int
compare_actors (const Sample *a, const Sample *b)
{
  return a->motif != b->motif ? (int) a->motif - (int) b->motif
                              : (int) a->slice.rank - (int) b->slice.rank;
}

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  return compare_actors (a, b) != 0 ? compare_actors (a, b) : compare_lengths (a, b);
}

static int
compare_busyness (gconstpointer a, gconstpointer b)
{
  return compare_lengths (((const RankSamples *) a)->samples, ((const RankSamples *) b)->samples);
}

void
clew_structure_assign_elastic_roles (ClewStructure *structure)
{
  g_autoptr (ClewFolder) folder = clew_folder_new (structure->chains, NULL, NULL);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  g_autoptr (GArray) actors = g_array_new (FALSE, FALSE, sizeof (RankSamples));

  for (guint i = 0; i < structure->runs->len; i++)
    add_samples (structure, structure->runs->pdata[i], samples);
  g_array_sort (samples, compare_samples);
  for (guint i = 0; i < samples->len; i++)
    {
      const Sample *sample = &g_array_index (samples, Sample, i);

      if (i == 0 || compare_actors (sample - 1, sample) != 0)
        g_array_append_vals (actors, &(RankSamples){ sample }, 1);
      g_array_index (actors, RankSamples, actors->len - 1).n_samples++;
    }
  /* Ranks with the most events come first: their loops are clearest, and others can reuse their
   * roles. */
  g_array_sort (actors, compare_busyness);
  for (guint i = 0; i < actors->len; i++)
    assign_role (structure, folder, g_array_index (actors, RankSamples, i));
  CLEW_FOREACH_POINTER (ClewMotif, motif, structure->motifs)
    {
      if (motif->kind != CLEW_PHASE_ELASTIC)
        continue;
      clew_sort_by_index (motif->assignments);
      motif->has_everyone = motif->assignments->len == motif->n_ranks;
    }
}
