#include "clew-diff.h"
#include "clew-ranks.h"

#define MOST_LINES 8
#define MOST_RANK_PARTS 8

GArray *
clew_diff_list_ranks (const ClewDiff *diff)
{
  GArray *ranks = clew_indices_new ();

  for (guint i = 0; i < diff->departures->len; i++)
    clew_indices_add (ranks, g_array_index (diff->departures, ClewDifference, i).rank);
  clew_indices_sort_unique (ranks);
  return ranks;
}

static void
append_place (GString *out, const ClewDiff *diff)
{
  g_autoptr (GArray) ranks = clew_diff_list_ranks (diff);
  g_autofree char *list = clew_ranks_name (ranks, MOST_RANK_PARTS);

  if (diff->phase == NULL)
    g_string_append_printf (out, _ ("The runs first differ after the last phase, on %s.\n"), list);
  else
    g_string_append_printf (out, _ ("The runs first differ at %s[%u], on %s.\n"), diff->phase,
                            diff->ordinal, list);
  for (guint i = 0; i < diff->rounds->len; i++)
    {
      ClewRound round = g_array_index (diff->rounds, ClewRound, i);

      g_string_append_printf (out,
                              i == 0 ? _ ("That is in step %u of %u, counting from 0")
                                     : _ (", and there in step %u of %u"),
                              round.number, round.count);
    }
  g_string_append (out, diff->rounds->len > 0 ? ".\n" : "");
}

/* Ranks with the same sentence share a line. */
static void
append_differences (GString *out, const GArray *departures)
{
  g_autofree gboolean *is_told = g_new0 (gboolean, departures->len);
  guint n_left = departures->len;

  for (guint i = 0, n_lines = 0; i < departures->len && n_lines < MOST_LINES; i++)
    {
      const ClewDifference *first = &g_array_index (departures, ClewDifference, i);
      g_autoptr (GArray) ranks = NULL;
      g_autofree char *list = NULL;

      if (is_told[i])
        continue;
      ranks = clew_indices_new ();
      for (guint j = i; j < departures->len; j++)
        if (first[j - i].expected == first->expected && first[j - i].found == first->found)
          {
            clew_indices_add (ranks, first[j - i].rank);
            is_told[j] = TRUE;
          }
      list = clew_ranks_to_text (ranks, MOST_RANK_PARTS);
      g_string_append_printf (out,
                              ngettext ("  Rank %s: expected %s, found %s.\n",
                                        "  Ranks %s: expected %s, found %s.\n", ranks->len),
                              list, first->expected, first->found);
      n_left -= ranks->len;
      n_lines++;
    }
  if (n_left > 0)
    g_string_append_printf (
        out, ngettext ("  And %u more rank.\n", "  And %u more ranks.\n", n_left), n_left);
}

void
clew_diff_append_verdict (GString *out, const ClewDiff *diff)
{
  if (!diff->differs)
    g_string_append (out, _ ("No difference: the run keeps to the good one's pattern.\n"));
  else if (diff->good_ranks != diff->trace->n_ranks)
    g_string_append_printf (out, _ ("The runs differ in their number of ranks: %u and %u.\n"),
                            diff->good_ranks, diff->trace->n_ranks);
  else
    append_place (out, diff);
}

char *
clew_diff_report (const ClewDiff *diff)
{
  GString *out = g_string_new (NULL);

  clew_diff_append_verdict (out, diff);
  append_differences (out, diff->departures);
  return g_string_free (out, FALSE);
}
