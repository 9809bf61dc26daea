/* Walks the second run through the phases of the first. What timing decides in the first run may
 * differ: the sources of wildcard receives, the replies to them, and a worker's number of tasks. */
#include "clew-diff.h"

#include "clew-roles.h"
#include "clew-wording.h"
#include "clew-write-chain.h"

typedef struct
{
  guint32 at;       /* its next event in the second run */
  guint32 good_at;  /* and in the first */
  guint32 previous; /* the last phase that it came through, or CLEW_NONE */
  guint32 left_in;  /* the phase in which it left the pattern, or CLEW_NONE */
  guint32 symbol;   /* what was expected there if it was not .good_at, or else CLEW_NONE */
  gboolean is_lost; /* its event is as expected, but has no partner */
} Rank;

typedef struct
{
  const ClewStructure *structure;
  const ClewPhasedRun *run;
  const ClewTrace *good;
  const ClewTrace *bad;
  Rank *ranks;
  GHashTable *heard; /* gint64: ranks and the sources that timing gave them, since a collective */
} Comparison;

static gint64
pair_of (const ClewShape *shape)
{
  return (gint64) shape->rank << 32 | (guint32) shape->peer;
}

static void
hear (Comparison *comparison, const ClewShape *receive)
{
  gint64 pair = pair_of (receive);

  if (!g_hash_table_contains (comparison->heard, &pair))
    g_hash_table_add (comparison->heard, g_memdup2 (&pair, sizeof pair));
}

static gboolean
is_reply (const Comparison *comparison, const ClewShape *shape)
{
  return g_hash_table_contains (comparison->heard, &(gint64){ pair_of (shape) });
}

static gboolean
have_same_destinations (const Comparison *comparison, const ClewShape *good, const ClewShape *bad)
{
  const GArray *a = clew_trace_list (comparison->good, good->list);
  const GArray *b = clew_trace_list (comparison->bad, bad->list);

  return a->len == b->len
         && (a->len == 0 || memcmp (a->data, b->data, a->len * sizeof (guint32)) == 0);
}

static gboolean
are_alike (Comparison *comparison, guint32 good_event, guint32 bad_event)
{
  const ClewShape *good = clew_trace_shape (comparison->good, good_event);
  const ClewShape *bad = clew_trace_shape (comparison->bad, bad_event);
  const ClewOrigin *origin = clew_encoding_origin (comparison->run->encoding, good_event);
  gboolean has_same_tag = good->kind == bad->kind && good->tag == bad->tag
                          && (good->tag != CLEW_NO_TAG || good->word == bad->word);

  if (origin->timing != CLEW_TIMING_EFFECT_DECIDES_NOTHING)
    {
      hear (comparison, good);
      hear (comparison, bad);
      return has_same_tag
             || (origin->timing == CLEW_TIMING_EFFECT_DECIDES_TAG
                 && clew_event_symbol_fits (
                     clew_alphabet_symbol (comparison->structure->alphabet, origin->symbol),
                     comparison->bad, bad_event));
    }
  if (!has_same_tag || (good->comm == 0) != (bad->comm == 0))
    return FALSE;
  if (good->kind == CLEW_KIND_MULTICAST)
    return have_same_destinations (comparison, good, bad);
  return good->peer == bad->peer || (is_reply (comparison, good) && is_reply (comparison, bad));
}

static gboolean
has_ended (const ClewTrace *trace, guint32 rank, guint32 at)
{
  return at == clew_trace_events_end (trace, rank);
}

static gboolean
follow_events (Comparison *comparison, ClewSlice slice)
{
  Rank *rank = &comparison->ranks[slice.rank];

  for (; rank->good_at < slice.end; rank->good_at++, rank->at++)
    if (has_ended (comparison->bad, slice.rank, rank->at)
        || !are_alike (comparison, rank->good_at, rank->at))
      return FALSE;
  return TRUE;
}

/* A role that ends early is seen by what follows it. */
static gboolean
follow_role (Comparison *comparison, guint32 number, const ClewRole *role)
{
  Rank *rank = &comparison->ranks[number];
  ClewWalk walk = { comparison->bad, rank->at, clew_trace_events_end (comparison->bad, number), 0,
                    CLEW_NONE };
  gboolean fits = clew_role_follow (comparison->structure, role, &walk);

  if (fits && (walk.at == walk.end || has_ended (comparison->good, number, rank->good_at)))
    fits = walk.at == walk.end;
  else if (fits)
    fits = clew_trace_shape (comparison->bad, walk.at)->name
           == clew_trace_shape (comparison->good, rank->good_at)->name;
  rank->at = walk.at;
  if (!fits && walk.missed != CLEW_NONE && walk.missed_at >= walk.at)
    {
      rank->at = walk.missed_at;
      rank->symbol = walk.missed;
    }
  return fits;
}

/* Returns: the first event from @first to before @end that lacks a partner, or CLEW_NONE. */
static guint32
find_unpaired (const ClewTrace *trace, guint32 first, guint32 end)
{
  for (guint32 event = first; event < end; event++)
    if (!clew_trace_is_paired (trace, event))
      return event;
  return CLEW_NONE;
}

/* Free counts can hide a lost message, so that is looked for where nothing else is wrong. */
static void
compare_elastic (Comparison *comparison, guint32 phase, const ClewMotif *motif)
{
  guint n_slices;
  const ClewSlice *slices = clew_phased_run_slices (comparison->run, phase, &n_slices);
  guint32 lost = CLEW_NONE;
  gboolean is_sound = TRUE;

  for (guint i = 0; i < n_slices; i++)
    {
      is_sound &= find_unpaired (comparison->good, slices[i].first, slices[i].end) == CLEW_NONE;
      if (comparison->ranks[slices[i].rank].left_in == CLEW_NONE)
        comparison->ranks[slices[i].rank].good_at = slices[i].end;
    }
  for (guint i = 0; i < motif->assignments->len; i++)
    {
      ClewRoleAssignment assignments = g_array_index (motif->assignments, ClewRoleAssignment, i);
      Rank *rank = &comparison->ranks[assignments.rank];
      guint32 start = rank->at;

      if (rank->left_in == CLEW_NONE
          && !follow_role (comparison, assignments.rank, clew_motif_role (motif, assignments.role)))
        rank->left_in = phase;
      is_sound &= rank->left_in == CLEW_NONE;
      lost = MIN (lost, find_unpaired (comparison->bad, start, rank->at));
    }
  if (is_sound && lost != CLEW_NONE)
    comparison->ranks[clew_trace_rank_of (comparison->bad, lost)] =
        (Rank){ lost, .left_in = phase, .is_lost = TRUE };
}

/* An extra event between two phases belongs to the earlier if its line lies below that one's. */
static gboolean
trails (const Comparison *comparison, ClewSlice slice)
{
  const Rank *rank = &comparison->ranks[slice.rank];
  const ClewSite *before, *found, *expected;

  if (rank->good_at != slice.first || rank->previous == CLEW_NONE
      || has_ended (comparison->bad, slice.rank, rank->at))
    return FALSE;
  before = clew_trace_event_site (comparison->bad, rank->at - 1);
  found = clew_trace_event_site (comparison->bad, rank->at);
  expected = clew_trace_event_site (comparison->good, slice.first);
  return found->function == before->function && found->line > before->line
         && expected->function == before->function
         && expected->line <= clew_trace_event_site (comparison->good, slice.first - 1)->line;
}

static void
compare_phase (Comparison *comparison, guint32 phase)
{
  const ClewMotif *motif =
      comparison->structure->motifs->pdata[CLEW_INDEX (comparison->run->motifs, phase)];
  guint n_slices;
  const ClewSlice *slices = clew_phased_run_slices (comparison->run, phase, &n_slices);

  if (motif->kind == CLEW_PHASE_COLLECTIVE && g_hash_table_size (comparison->heard) > 0)
    g_hash_table_remove_all (comparison->heard);
  if (motif->kind == CLEW_PHASE_ELASTIC)
    compare_elastic (comparison, phase, motif);
  for (guint i = 0; i < n_slices && motif->kind != CLEW_PHASE_ELASTIC; i++)
    {
      Rank *rank = &comparison->ranks[slices[i].rank];

      if (rank->left_in == CLEW_NONE && !follow_events (comparison, slices[i]))
        rank->left_in = trails (comparison, slices[i]) ? rank->previous : phase;
      rank->previous = phase;
    }
}

static const char *
describe_expected (const Comparison *comparison, guint32 number)
{
  const Rank *rank = &comparison->ranks[number];
  g_autoptr (GString) text = g_string_new (NULL);

  if (rank->is_lost)
    g_string_append (text, _ ("a message with both its ends"));
  else if (rank->symbol != CLEW_NONE)
    clew_event_symbol_append (text,
                              clew_alphabet_symbol (comparison->structure->alphabet, rank->symbol));
  else if (has_ended (comparison->good, number, rank->good_at))
    g_string_append (text, _ ("the end of the rank's events"));
  else if (clew_encoding_origin (comparison->run->encoding, rank->good_at)->timing
           != CLEW_TIMING_EFFECT_DECIDES_NOTHING)
    g_string_append (text, clew_trace_shape (comparison->good, rank->good_at)->name);
  else
    clew_append_event_and_site (text, comparison->good, rank->good_at);
  return g_intern_string (text->str);
}

static ClewDifference
describe_difference (const Comparison *comparison, guint32 number)
{
  const ClewTrace *bad = comparison->bad;
  guint32 at = comparison->ranks[number].at;
  ClewDifference difference = { number, CLEW_NONE, 0, describe_expected (comparison, number) };
  g_autoptr (GString) text = g_string_new (NULL);

  if (!has_ended (bad, number, at))
    {
      difference.event = at;
      difference.site = clew_trace_event_call (bad, at).signature->site;
      clew_append_event (text, bad, at);
    }
  else if (clew_trace_n_calls (bad, number) > 0)
    {
      const ClewSignature *last =
          clew_trace_call (bad, number, clew_trace_n_calls (bad, number) - 1).signature;

      difference.site = last->site;
      if (last->name != NULL && last->flags & CLEW_CALL_OPEN)
        g_string_printf (text, _ ("the rank waiting in %s"), last->name);
    }
  if (text->len == 0)
    g_string_append (text, _ ("no further event"));
  clew_append_at_site (text, bad, difference.site);
  difference.found = g_intern_string (text->str);
  return difference;
}

/* The other end of an unexpected message may only be noticed in a later phase. */
static gboolean
meets_difference_in (const Comparison *comparison, guint32 number, guint32 phase)
{
  const ClewTrace *bad = comparison->bad;
  guint32 at = comparison->ranks[number].at;
  const Rank *peer;

  if (has_ended (bad, number, at) || clew_trace_shape (bad, at)->kind > CLEW_KIND_RECEIVE
      || clew_trace_event (bad, at)->partner == CLEW_NONE)
    return FALSE;
  peer = &comparison->ranks[clew_trace_rank_of (bad, clew_trace_event (bad, at)->partner)];
  return peer->left_in == phase && peer->at == clew_trace_event (bad, at)->partner;
}

static int
compare_differences (gconstpointer a, gconstpointer b)
{
  return (((const ClewDifference *) a)->event == CLEW_NONE)
         - (((const ClewDifference *) b)->event == CLEW_NONE);
}

static void
locate_phase (ClewDiff *diff, const ClewStructure *structure, const ClewPhasedRun *run,
              guint32 phase)
{
  g_autofree gboolean *has_name = g_new (gboolean, structure->motifs->len);
  guint32 what = run->body;
  guint64 offset = phase;

  diff->phase = g_intern_string (
      clew_motif_name (structure, structure->motifs->pdata[CLEW_INDEX (run->motifs, phase)]));
  for (guint i = 0; i < structure->motifs->len; i++)
    has_name[i] =
        g_str_equal (clew_motif_name (structure, structure->motifs->pdata[i]), diff->phase);
  for (guint32 earlier = 0; earlier < phase; earlier++)
    diff->ordinal += has_name[CLEW_INDEX (run->motifs, earlier)];
  while (what & CLEW_BODY)
    {
      const ClewTerm *term = &CLEW_TERM (clew_grammar_terms (structure->grammar, what), 0);
      guint64 length;

      for (;
           offset >= (length = clew_grammar_length (structure->grammar, term->what)) * term->count;
           term++)
        offset -= length * term->count;
      if (term->count > 1)
        g_array_append_vals (diff->rounds, &(ClewRound){ offset / length, term->count }, 1);
      offset %= length;
      what = term->what;
    }
}

static void
compare (ClewDiff *diff, Comparison *comparison)
{
  const ClewTrace *good = comparison->good, *bad = comparison->bad;
  guint32 n_phases = comparison->run->phases->len;
  guint32 first = CLEW_NONE;

  for (guint32 rank = 0; rank < good->n_ranks; rank++)
    comparison->ranks[rank] =
        (Rank){ clew_trace_first_event (bad, rank), clew_trace_first_event (good, rank), CLEW_NONE,
                CLEW_NONE, CLEW_NONE };
  for (guint32 phase = 0; phase < n_phases; phase++)
    compare_phase (comparison, phase);
  for (guint32 number = 0; number < good->n_ranks; number++)
    {
      Rank *rank = &comparison->ranks[number];

      if (rank->left_in == CLEW_NONE
          && (!has_ended (bad, number, rank->at)
              || clew_trace_rank (good, number)->finalized
                     > clew_trace_rank (bad, number)->finalized))
        rank->left_in = n_phases;
      first = MIN (first, rank->left_in);
    }
  diff->differs = first != CLEW_NONE;
  for (guint32 rank = 0; diff->differs && rank < good->n_ranks; rank++)
    if (comparison->ranks[rank].left_in == first
        || (comparison->ranks[rank].left_in != CLEW_NONE
            && meets_difference_in (comparison, rank, first)))
      {
        ClewDifference difference = describe_difference (comparison, rank);

        g_array_append_val (diff->departures, difference);
      }
  g_array_sort (diff->departures, compare_differences);
  if (first < n_phases)
    locate_phase (diff, comparison->structure, comparison->run, first);
}

ClewDiff *
clew_diff_new (ClewTrace *good, ClewTrace *bad, GCancellable *cancellable, GError **error)
{
  g_autoptr (ClewStructure) structure = clew_structure_new (&good, 1, FALSE, cancellable, error);
  g_autoptr (GHashTable) heard = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autofree Rank *ranks = g_new (Rank, good->n_ranks);
  ClewDiff *diff;

  if (structure == NULL)
    return NULL;
  diff = g_new (ClewDiff, 1);
  *diff = (ClewDiff){
    .trace = clew_trace_ref (bad),
    .differs = good->n_ranks != bad->n_ranks,
    .good_ranks = good->n_ranks,
    .rounds = g_array_new (FALSE, FALSE, sizeof (ClewRound)),
    .departures = g_array_new (FALSE, FALSE, sizeof (ClewDifference)),
  };
  if (!diff->differs)
    compare (diff, &(Comparison){ structure, structure->runs->pdata[0], good, bad, ranks, heard });
  return diff;
}

void
clew_diff_free (ClewDiff *diff)
{
  clew_trace_unref (diff->trace);
  g_array_unref (diff->rounds);
  g_array_unref (diff->departures);
  g_free (diff);
}
