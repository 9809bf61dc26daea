#include "clew-loops-text.h"

#include "clew-ranks.h"

#define MOST_DEEDS 4
#define MOST_RANK_PARTS 6
#define LEAST_IMBALANCE 0.1

static void
append_deed (GString *out, const ClewCallEvent *deed)
{
  static const char *const prepositions[CLEW_N_KINDS] = {
    [CLEW_KIND_SEND] = N_ ("to"),
    [CLEW_KIND_RECEIVE] = N_ ("from"),
    [CLEW_KIND_COLLECTIVE] = N_ ("root"),
  };

  if (deed->forms != 0 && prepositions[deed->kind] != NULL)
    {
      g_string_append_printf (out, " %s ", _ (prepositions[deed->kind]));
      if (deed->forms & CLEW_PEER_FIXED)
        g_string_append_printf (out, "%d", deed->peer);
      else
        g_string_append_printf (out, "pid%+d", deed->offset);
    }
  if (deed->tag != CLEW_NO_TAG)
    g_string_append_printf (out, _ (" tag %d"), deed->tag);
  else if (deed->kind == CLEW_KIND_USER && deed->word != NULL)
    g_string_append_printf (out, " %s", deed->word);
}

void
clew_loop_item_append_title (GString *out, const ClewLoopItem *item)
{
  gsize bare;

  if (item->repeat > 0)
    {
      g_string_append_printf (out, _ ("repeat %u"), item->repeat);
      return;
    }
  bare = g_string_append (out, item->call)->len;
  for (guint i = 0; i < MIN (item->deeds->len, MOST_DEEDS); i++)
    {
      if (out->len > bare && out->str[out->len - 1] != ',')
        g_string_append_c (out, ',');
      append_deed (out, &g_array_index (item->deeds, ClewCallEvent, i));
    }
  clew_append_rest (out, MOST_DEEDS, item->deeds->len);
  if (item->flags & CLEW_CALL_FAILED_POLL)
    g_string_append (out, _ (" (found nothing)"));
  if (item->flags & CLEW_CALL_OPEN)
    g_string_append (out, _ (" (never returned)"));
  if (item->thread != 0)
    g_string_append_printf (out, _ (" (thread %u)"), item->thread);
}

void
clew_loop_item_append_ranks (GString *out, const ClewLoopItem *item)
{
  g_autoptr (GArray) ranks = clew_strides_expand (item->ranks);

  clew_ranks_append_folded (out, CLEW_INDICES (ranks), ranks->len, MOST_RANK_PARTS);
}

void
clew_loop_item_append_place (GString *out, const ClewLoopItem *item)
{
  g_autofree char *file = item->site.file != NULL ? g_path_get_basename (item->site.file) : NULL;

  if (file != NULL && item->site.line != 0)
    g_string_append_printf (out, "%s:%u", file, item->site.line);
  else if (item->site.function != NULL)
    g_string_append (out, item->site.function);
}

void
clew_loop_item_append_sizes (GString *out, const ClewLoopItem *item)
{
  const ClewSpread *size = &item->tally.size;

  if (size->n > 0)
    g_string_append_printf (out, "%.0f", size->min);
  if (size->max > size->min)
    g_string_append_printf (out, "..%.0f", size->max);
}

/* Appends @times in the unit that suits @typical. */
static void
append_times (GString *out, const double *times, gsize n_times, double typical)
{
  static const char *const units[] = { "ns", "us", "ms", "s" };
  double scale = 1;
  gsize unit = 0;

  for (; unit + 1 < G_N_ELEMENTS (units) && typical >= 1000 * scale; unit++)
    scale *= 1000;
  for (gsize i = 0; i < n_times; i++)
    g_string_append_printf (out, "%s%.*f", i > 0 ? " / " : "",
                            unit > 0 && times[i] < 10 * scale ? 1 : 0, times[i] / scale);
  g_string_append_printf (out, " %s", units[unit]);
}

void
clew_spread_append_times (GString *out, const ClewSpread *times)
{
  double mean = clew_spread_mean (times);

  if (times->n > 0)
    append_times (out, (double[]){ times->min, mean, times->max }, 3, mean);
}

void
clew_loop_item_append_load (GString *out, const ClewLoopItem *item, const ClewSpread *times)
{
  double mean = times->sum / clew_strides_count (item->ranks);

  if (times->n > 0)
    append_times (out, &mean, 1, mean);
  if (times->most > mean * (1 + LEAST_IMBALANCE))
    g_string_append_printf (out, _ (", +%.0f%% on %u"), 100 * (times->most / mean - 1),
                            times->most_rank);
}
