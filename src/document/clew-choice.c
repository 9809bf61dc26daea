#include "clew-choice.h"

#include "clew-loops-text.h"
#include "clew-meter.h"
#include "clew-ranks.h"

#define MAX_RANK_PARTS 6

ClewChoice
clew_choice_make (ClewSelectionKind kind, gconstpointer numbers, guint n_numbers, const char *text)
{
  return (ClewChoice){ kind, g_array_append_vals (clew_indices_new (), numbers, n_numbers),
                       text != NULL ? clew_intern (text) : NULL };
}

ClewChoice
clew_choice_copy (const ClewChoice *choice)
{
  return (ClewChoice){ choice->kind, choice->numbers != NULL ? g_array_ref (choice->numbers) : NULL,
                       choice->text };
}

void
clew_choice_clear (ClewChoice *choice)
{
  g_clear_pointer (&choice->numbers, g_array_unref);
  *choice = (ClewChoice){ CLEW_SELECTED_NODE };
}

ClewChoice
clew_choice_at_site (const ClewTrace *trace, guint32 site)
{
  ClewChoice choice = clew_choice_make (CLEW_SELECTED_PLACES, NULL, 0, NULL);

  for (ClewPlace place = { 0, 0, CLEW_NONE }; place.rank < trace->n_ranks; place.rank++)
    for (place.call = 0; place.call < clew_trace_n_calls (trace, place.rank); place.call++)
      if (clew_trace_line_of (trace, clew_place_site (trace, place))
          == clew_trace_line_of (trace, site))
        {
          g_array_append_vals (choice.numbers, &place, CLEW_NUMBERS_PER_PLACE);
          break;
        }
  return choice;
}

/* Each kind adds to the subset, and returns whether its numbers suit the trace. */

typedef struct
{
  const ClewChoice *choice;
  const guint32 *numbers;
  guint n_numbers;
  const ClewChoiceContext *context;
  ClewSubset *subset;
  GString *title;
  GCancellable *cancellable;
} Resolving;

static gboolean
has_place (const ClewTrace *trace, ClewPlace place)
{
  return place.rank < trace->n_ranks && place.call < clew_trace_n_calls (trace, place.rank)
         && (place.event == CLEW_NONE
             || (place.event >= clew_trace_first_event (trace, place.rank)
                 && place.event < clew_trace_events_end (trace, place.rank)));
}

static gboolean
add_places (const Resolving *job)
{
  for (guint i = 0; i + CLEW_NUMBERS_PER_PLACE <= job->n_numbers; i += CLEW_NUMBERS_PER_PLACE)
    {
      ClewPlace place = { job->numbers[i], job->numbers[i + 1], job->numbers[i + 2] };

      if (!has_place (job->subset->trace, place))
        return FALSE;
      clew_subset_add_place (job->subset, place);
    }
  g_string_append (job->title, job->choice->text != NULL ? job->choice->text : "");
  return job->n_numbers % CLEW_NUMBERS_PER_PLACE == 0;
}

static gboolean
read_range (const Resolving *job, guint index, ClewRankRange *range)
{
  *range = (ClewRankRange){ job->numbers[index], job->numbers[index + 1] };
  return range->first < range->end && range->end <= job->subset->trace->n_ranks;
}

static gboolean
add_pair (const Resolving *job)
{
  g_autofree char *from = NULL;
  g_autofree char *to = NULL;
  ClewRankRange senders, receivers;

  if (job->n_numbers != 4 || !read_range (job, 0, &senders) || !read_range (job, 2, &receivers))
    return FALSE;
  from = clew_rank_range_to_text (senders);
  to = clew_rank_range_to_text (receivers);
  g_string_printf (job->title, _ ("Messages from %s to %s"), from, to);
  clew_subset_add_messages (job->subset, senders, receivers);
  return TRUE;
}

static gboolean
add_line (const Resolving *job)
{
  g_autofree char *name = NULL;

  if (job->n_numbers != 1 || job->choice->text == NULL)
    return FALSE;
  name = g_path_get_basename (job->choice->text);
  g_string_printf (job->title, _ ("Calls at %s:%u"), name, job->numbers[0]);
  clew_subset_add_line (job->subset, job->choice->text, job->numbers[0]);
  return TRUE;
}

static gboolean
add_loop (const Resolving *job)
{
  ClewLoops loops = { job->context->trace->n_ranks, job->context->loop_items };
  g_autoptr (ClewLoops) folded = NULL;
  const ClewLoopItem *item = NULL;

  if (loops.items == NULL)
    {
      if ((folded = clew_loops_new (job->context->trace, job->cancellable, NULL)) == NULL)
        return FALSE;
      loops = *folded;
    }
  for (guint i = 0; i < job->n_numbers; i++)
    {
      const GPtrArray *items = item != NULL ? item->items : loops.items;

      if (items == NULL || job->numbers[i] >= items->len)
        return FALSE;
      item = items->pdata[job->numbers[i]];
    }
  if (item == NULL)
    return FALSE;
  clew_loop_item_append_title (job->title, item);
  clew_subset_add_loop (job->subset, &loops, (const int *) job->numbers, (int) job->n_numbers,
                        job->cancellable);
  return TRUE;
}

static gboolean
add_ranks (const Resolving *job)
{
  g_autofree char *text = NULL;

  for (guint i = 0; i < job->n_numbers; i++)
    {
      if (job->numbers[i] >= job->subset->trace->n_ranks
          || (i > 0 && job->numbers[i] <= job->numbers[i - 1]))
        return FALSE;
      clew_subset_add_rank (job->subset, job->numbers[i]);
    }
  text = clew_ranks_to_text (job->choice->numbers, MAX_RANK_PARTS);
  g_string_printf (job->title, ngettext ("Rank %s", "Ranks %s", job->n_numbers), text);
  return job->n_numbers > 0;
}

static gboolean
add_steps (const Resolving *job)
{
  const ClewChoiceContext *context = job->context;
  g_autoptr (ClewTimeline) steps = NULL;

  if (job->n_numbers != 2 || job->numbers[0] >= job->numbers[1])
    return FALSE;
  steps = context->steps != NULL
              ? clew_timeline_ref (context->steps)
              : clew_timeline_new_logical (context->trace, context->tree, job->cancellable);
  if (steps == NULL)
    return FALSE;
  g_string_printf (job->title, _ ("Steps %.0f to %.0f"), (double) job->numbers[0],
                   (double) job->numbers[1] - 1);
  clew_meter_begin (job->cancellable, _ ("Finding the calls"), steps->trace->n_ranks);
  for (guint32 rank = 0; rank < steps->trace->n_ranks && clew_meter_reach (job->cancellable, rank);
       rank++)
    for (guint32 item = clew_timeline_count_before (steps, rank, job->numbers[0]),
                 past = clew_timeline_count_before (steps, rank, job->numbers[1]);
         item < past; item++)
      clew_subset_add_place (job->subset, clew_timeline_place (steps, rank, item));
  return TRUE;
}

static const struct
{
  const char *name;
  gboolean (*add) (const Resolving *job);
} kinds[CLEW_N_SELECTION_KINDS] = {
  [CLEW_SELECTED_PLACES] = { "places", add_places }, [CLEW_SELECTED_PAIR] = { "pair", add_pair },
  [CLEW_SELECTED_LINE] = { "line", add_line },       [CLEW_SELECTED_LOOP] = { "loop", add_loop },
  [CLEW_SELECTED_RANKS] = { "ranks", add_ranks },    [CLEW_SELECTED_STEPS] = { "steps", add_steps },
};

ClewSubset *
clew_choice_resolve (const ClewChoice *choice, const ClewChoiceContext *context, char **title,
                     GCancellable *cancellable)
{
  g_autoptr (ClewSubset) subset = clew_subset_new (context->trace);
  g_autoptr (GString) words = g_string_new (NULL);
  Resolving job = {
    choice,     CLEW_INDICES (choice->numbers), choice->numbers->len, context, subset, words,
    cancellable
  };

  *title = NULL;
  if (!kinds[choice->kind].add (&job) || !clew_subset_finish (subset, cancellable))
    return NULL;
  if (words->len > 0)
    *title = g_strdup (words->str);
  return g_steal_pointer (&subset);
}

const char *
clew_selection_kind_to_name (ClewSelectionKind kind)
{
  return kinds[kind].name;
}

ClewSelectionKind
clew_selection_kind_from_name (const char *name)
{
  ClewSelectionKind kind = CLEW_N_SELECTION_KINDS - 1;

  while (kind != CLEW_SELECTED_NODE && g_strcmp0 (name, kinds[kind].name) != 0)
    kind--;
  return kind;
}
