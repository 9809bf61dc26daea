/* Collectives of all the ranks cut the run into stretches. Where timing decides nothing in a
 * stretch, its messages say what belongs together. Elsewhere they would say something else in each
 * run, so only the ranks' own loops count. */
#include "clew-phases.h"

#include "clew-fold.h"
#include "clew-levels.h"
#include "clew-meter.h"

/* A level with fewer rounds than this is an exchange with several neighbours, and no main loop. */
#define LEAST_FIXED_ROUNDS 8

typedef struct
{
  const ClewEncoding *encoding;
  GArray *phases;
  GArray *slices;
  ClewGrammar *grammar;
  ClewFolder *folder;
  ClewLeveller *leveller;
} Cutter;

/* The loop that holds most of a slice. */
typedef struct
{
  ClewSlice slice;
  guint32 count;
  gboolean converses; /* it both sends and receives */
} Loop;

static void
add_slice (Cutter *cutter, guint32 rank, guint32 first, guint32 end)
{
  ClewSlice slice = { rank, first, end };

  if (first < end)
    g_array_append_val (cutter->slices, slice);
}

/* Makes a phase of the slices that have been added since the last one, if any. */
static void
end_phase (Cutter *cutter, ClewPhaseKind kind)
{
  ClewPhase phase = { kind };

  if (cutter->phases->len > 0)
    {
      const ClewPhase *last = &g_array_index (cutter->phases, ClewPhase, cutter->phases->len - 1);

      phase.first_slice = last->first_slice + last->n_slices;
    }
  phase.n_slices = cutter->slices->len - phase.first_slice;
  if (phase.n_slices > 0)
    g_array_append_val (cutter->phases, phase);
}

static void
add_phase (Cutter *cutter, ClewPhaseKind kind, const ClewSlice *slices, guint n_slices)
{
  g_array_append_vals (cutter->slices, slices, n_slices);
  end_phase (cutter, kind);
}

static Loop
find_loop (Cutter *cutter, ClewSlice slice)
{
  Loop loop = { { slice.rank, slice.first, slice.first }, .count = 1 };
  guint32 at = slice.first;
  guint kinds = 0;
  const GArray *terms;

  for (guint32 event = slice.first; event < slice.end; event++)
    clew_folder_add (cutter->folder, cutter->encoding->origin_of[event], NULL);
  terms = clew_grammar_terms (cutter->grammar, clew_folder_finish (cutter->folder));
  for (guint i = 0; i < terms->len; i++)
    {
      ClewTerm term = CLEW_TERM (terms, i);
      guint32 length = term.count * clew_grammar_length (cutter->grammar, term.what);

      if (term.count > 1 && length > loop.slice.end - loop.slice.first)
        loop = (Loop){ { slice.rank, at, at + length }, term.count };
      at += length;
    }
  for (guint32 i = 0; i < (loop.slice.end - loop.slice.first) / loop.count; i++)
    kinds |= 1 << clew_trace_shape (cutter->encoding->trace, loop.slice.first + i)->kind;
  loop.converses = (kinds & 1 << CLEW_KIND_SEND) && (kinds & 1 << CLEW_KIND_RECEIVE);
  return loop;
}

static guint32
greatest_divisor (guint32 a, guint32 b)
{
  return b == 0 ? a : greatest_divisor (b, a % b);
}

/* Returns: how many rounds all the ranks' loops can be cut into alike, which may be 1. */
static guint32
count_rounds (const ClewSlice *slices, const Loop *loops, guint n_slices)
{
  guint32 rounds = 0;
  gboolean converse = FALSE;
  gboolean differ = FALSE;

  for (guint i = 0; i < n_slices; i++)
    {
      guint64 inside = loops[i].slice.end - loops[i].slice.first;

      if (3 * inside < 2 * (guint64) (slices[i].end - slices[i].first))
        return 1;
      rounds = greatest_divisor (loops[i].count, rounds);
      converse |= loops[i].converses;
      differ |= loops[i].count != loops[0].count;
    }
  /* In a task farm, a common divisor is chance. */
  return converse && differ ? 1 : rounds;
}

static void
add_rounds (Cutter *cutter, ClewPhaseKind kind, const ClewSlice *slices, const Loop *loops,
            guint n_slices, guint32 rounds)
{
  for (guint i = 0; i < n_slices; i++)
    add_slice (cutter, slices[i].rank, slices[i].first, loops[i].slice.first);
  end_phase (cutter, kind);
  for (guint32 round = 0; round < rounds; round++)
    {
      for (guint i = 0; i < n_slices; i++)
        {
          ClewSlice loop = loops[i].slice;
          guint32 length = (loop.end - loop.first) / rounds;

          add_slice (cutter, loop.rank, loop.first + round * length,
                     loop.first + (round + 1) * length);
        }
      end_phase (cutter, kind);
    }
  for (guint i = 0; i < n_slices; i++)
    add_slice (cutter, slices[i].rank, loops[i].slice.end, slices[i].end);
  end_phase (cutter, kind);
}

static gboolean
hears_from_several (const ClewEncoding *encoding, ClewSlice slice)
{
  gint32 heard = CLEW_NO_PEER;

  for (guint32 event = slice.first; event < slice.end; event++)
    if (clew_encoding_origin (encoding, event)->timing != CLEW_TIMING_EFFECT_DECIDES_NOTHING)
      {
        gint32 source = clew_trace_shape (encoding->trace, event)->peer;

        if (heard != CLEW_NO_PEER && source != heard)
          return TRUE;
        heard = source;
      }
  return FALSE;
}

guint32
clew_find_collector (const ClewEncoding *encoding, const ClewSlice *slices, guint n_slices)
{
  guint32 collector = CLEW_NONE;

  for (guint i = 0; i < n_slices; i++)
    if (hears_from_several (encoding, slices[i]))
      {
        if (collector != CLEW_NONE)
          return CLEW_NONE;
        collector = i;
      }
  return collector;
}

/* A `*` must stop at the collective that follows. */
static gboolean
ends_plainly (const ClewEncoding *encoding, ClewSlice slice)
{
  if (slice.end == clew_trace_events_end (encoding->trace, slice.rank))
    return TRUE;
  for (guint32 event = slice.first; event < slice.end; event++)
    if (encoding->symbol_of[event] == encoding->symbol_of[slice.end])
      return FALSE;
  return TRUE;
}

/* Returns: whether all that a round of @loop sends is received as timing decides. */
static gboolean
sends_only_to_races (const ClewEncoding *encoding, Loop loop)
{
  guint32 end = loop.slice.first + (loop.slice.end - loop.slice.first) / loop.count;

  for (guint32 event = loop.slice.first; event < end; event++)
    {
      guint32 receive = clew_trace_event (encoding->trace, event)->partner;

      if (clew_trace_shape (encoding->trace, event)->kind == CLEW_KIND_SEND && receive != CLEW_NONE
          && clew_encoding_origin (encoding, receive)->timing == CLEW_TIMING_EFFECT_DECIDES_NOTHING)
        return FALSE;
    }
  return TRUE;
}

/* A worker that asks for one task after another gets more of them the faster it is. */
static gboolean
is_elastic (const Cutter *cutter, const ClewSlice *slices, const Loop *loops, guint n_slices)
{
  guint32 collector = clew_find_collector (cutter->encoding, slices, n_slices);
  gboolean converse = FALSE;

  for (guint i = 0; i < n_slices; i++)
    {
      if (!ends_plainly (cutter->encoding, slices[i]))
        return FALSE;
      converse |=
          i != collector && loops[i].converses && sends_only_to_races (cutter->encoding, loops[i]);
    }
  return converse;
}

static void
cut_by_loops (Cutter *cutter, ClewPhaseKind kind, const ClewSlice *slices, guint n_slices)
{
  g_autofree Loop *loops = g_new (Loop, n_slices);
  guint32 rounds;

  for (guint i = 0; i < n_slices; i++)
    loops[i] = find_loop (cutter, slices[i]);
  rounds = count_rounds (slices, loops, n_slices);
  if (rounds >= (kind == CLEW_PHASE_FIXED ? LEAST_FIXED_ROUNDS : 2))
    add_rounds (cutter, kind, slices, loops, n_slices, rounds);
  else if (kind == CLEW_PHASE_LOOSE && is_elastic (cutter, slices, loops, n_slices))
    add_phase (cutter, CLEW_PHASE_ELASTIC, slices, n_slices);
  else
    add_phase (cutter, kind, slices, n_slices);
}

/* A loop that always has a message in flight is one long level, and so is cut once more. */
static void
cut_by_levels (Cutter *cutter, const ClewSlice *slices, guint n_slices)
{
  const GArray *parts = clew_leveller_split (cutter->leveller, slices, n_slices);
  g_autoptr (GArray) level = g_array_new (FALSE, FALSE, sizeof (ClewSlice));
  guint32 shortest = G_MAXUINT32;

  for (guint i = 0; i < parts->len; i++)
    {
      const ClewLevelSlice *part = &g_array_index (parts, ClewLevelSlice, i);

      g_array_append_val (level, part->slice);
      shortest = MIN (shortest, part->slice.end - part->slice.first);
      if (i + 1 < parts->len && part[1].level == part->level)
        continue;
      (shortest < LEAST_FIXED_ROUNDS ? add_phase : cut_by_loops) (
          cutter, CLEW_PHASE_FIXED, &g_array_index (level, ClewSlice, 0), level->len);
      g_array_set_size (level, 0);
      shortest = G_MAXUINT32;
    }
}

static void
cut_stretch (Cutter *cutter, const ClewSlice *slices, guint n_slices)
{
  for (guint i = 0; i < n_slices; i++)
    if (hears_from_several (cutter->encoding, slices[i]))
      {
        cut_by_loops (cutter, CLEW_PHASE_LOOSE, slices, n_slices);
        return;
      }
  if (n_slices > 0)
    cut_by_levels (cutter, slices, n_slices);
}

static gboolean
involves_all_ranks (const ClewTrace *trace, guint32 event)
{
  const ClewShape *shape = clew_trace_shape (trace, event);

  if (shape->tag != CLEW_NO_TAG || shape->word == NULL || shape->kind == CLEW_KIND_USER
      || shape->kind == CLEW_KIND_SEND)
    return FALSE;
  return clew_trace_list (trace, clew_trace_comm (trace, shape->comm)->members)->len
             == trace->n_ranks
         && (shape->kind == CLEW_KIND_COLLECTIVE || clew_word_names_multicast (shape->word));
}

/* Cuts up to and through the next collective, and drops the ranks that end from @rest. */
static void
cut_next (Cutter *cutter, GArray *rest, GArray *stretch)
{
  guint n_left = 0;

  g_array_set_size (stretch, 0);
  for (guint i = 0; i < rest->len; i++)
    {
      ClewSlice all = g_array_index (rest, ClewSlice, i);
      ClewSlice slice = { all.rank, all.first, all.first };

      while (slice.end < all.end && !involves_all_ranks (cutter->encoding->trace, slice.end))
        slice.end++;
      if (slice.end > slice.first)
        g_array_append_val (stretch, slice);
      if (slice.end < all.end)
        g_array_index (rest, ClewSlice, n_left++) = (ClewSlice){ all.rank, slice.end + 1, all.end };
    }
  g_array_set_size (rest, n_left);
  cut_stretch (cutter, (ClewSlice *) (void *) stretch->data, stretch->len);
  for (guint i = 0; i < rest->len; i++)
    {
      ClewSlice left = g_array_index (rest, ClewSlice, i);

      add_slice (cutter, left.rank, left.first - 1, left.first);
    }
  end_phase (cutter, CLEW_PHASE_COLLECTIVE);
}

static guint32
count_cut (const ClewTrace *trace, const GArray *rest)
{
  guint32 n_cut = trace->n_events;

  for (guint i = 0; i < rest->len; i++)
    n_cut -= g_array_index (rest, ClewSlice, i).end - g_array_index (rest, ClewSlice, i).first;
  return n_cut;
}

void
clew_find_phases (const ClewEncoding *encoding, GArray *phases, GArray *slices,
                  GCancellable *cancellable)
{
  const ClewTrace *trace = encoding->trace;
  g_autoptr (ClewGrammar) grammar = clew_grammar_new ();
  g_autoptr (ClewFolder) folder = clew_folder_new (grammar, NULL, NULL);
  g_autoptr (ClewLeveller) leveller = clew_leveller_new (encoding);
  g_autoptr (GArray) rest = g_array_new (FALSE, FALSE, sizeof (ClewSlice));
  g_autoptr (GArray) stretch = g_array_new (FALSE, FALSE, sizeof (ClewSlice));
  Cutter cutter = { encoding, phases, slices, grammar, folder, leveller };

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    g_array_append_vals (rest,
                         &(ClewSlice){ rank, clew_trace_first_event (trace, rank),
                                       clew_trace_events_end (trace, rank) },
                         1);
  clew_meter_begin (cancellable, _ ("Finding the phases"), trace->n_events);
  while (rest->len > 0 && clew_meter_reach (cancellable, count_cut (trace, rest)))
    cut_next (&cutter, rest, stretch);
}
