#include "clew-loops-text.h"

#include "clew-amount.h"
#include "clew-ranks.h"
#include "clew-wording.h"

#define MOST_EVENTS 4
#define MOST_RANK_PARTS 6
#define TIME_FIGURES 2
#define LEAST_IMBALANCE 0.1

static void
append_event (GString *out, const ClewCallEvent *event)
{
  static const char *const prepositions[CLEW_N_KINDS] = {
    [CLEW_KIND_SEND] = N_ ("to"),
    [CLEW_KIND_RECEIVE] = N_ ("from"),
    [CLEW_KIND_COLLECTIVE] = N_ ("root"),
  };

  if (event->forms != 0 && prepositions[event->kind] != NULL)
    {
      g_string_append_printf (out, " %s ", _ (prepositions[event->kind]));
      if (event->forms & CLEW_PEER_FIXED)
        g_string_append_printf (out, "%d", event->peer);
      else
        g_string_append_printf (out, "pid%+d", event->offset);
    }
  if (event->tag != CLEW_NO_TAG)
    g_string_append_printf (out, _ (" tag %d"), event->tag);
  else if (event->kind == CLEW_KIND_USER && event->word != NULL)
    g_string_append_printf (out, " %s", event->word);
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
  for (guint i = 0; i < MIN (item->events->len, MOST_EVENTS); i++)
    {
      if (out->len > bare && out->str[out->len - 1] != ',')
        g_string_append_c (out, ',');
      append_event (out, &g_array_index (item->events, ClewCallEvent, i));
    }
  clew_append_rest (out, MOST_EVENTS, item->events->len);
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
  clew_site_append (out, &item->site);
}

void
clew_loop_item_append_sizes (GString *out, const ClewLoopItem *item)
{
  const ClewSpread *size = &item->totals.size;

  if (size->n > 0)
    clew_append_size_range (out, size->min, size->max);
}

void
clew_spread_append_times (GString *out, const ClewSpread *times)
{
  double mean = clew_spread_mean (times);

  if (times->n > 0)
    clew_append_amounts (out, CLEW_UNIT_NANOSECONDS, (double[]){ times->min, mean, times->max }, 3,
                         mean, TIME_FIGURES);
}

void
clew_loop_item_append_load (GString *out, const ClewLoopItem *item, const ClewSpread *times)
{
  double mean = times->sum / clew_strides_count (item->ranks);

  if (times->n > 0)
    clew_append_amounts (out, CLEW_UNIT_NANOSECONDS, &mean, 1, mean, TIME_FIGURES);
  if (times->most > mean * (1 + LEAST_IMBALANCE))
    g_string_append_printf (out, _ (", +%.0f%% on %u"), 100 * (times->most / mean - 1),
                            times->most_rank);
}
