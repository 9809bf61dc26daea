/* The report on a match. */

#include "clew-ranks.h"
#include "clew-report.h"
#include "clew-table.h"
#include "clew-wording.h"

#define MOST_HOPS 10
#define MOST_ATTEMPTS 4
#define MOST_GROUPS 5

static void
append_path_event (GString *out, const ClewTrace *trace, const char *verb, guint32 event)
{
  g_string_append_printf (out, _ ("    rank %u, event %u: %s"), clew_trace_rank_of (trace, event),
                          clew_trace_index_of (trace, event), verb);
  clew_append_event_and_site (out, trace, event);
  g_string_append_c (out, '\n');
}

static void
append_path (GString *out, const ClewTrace *trace, const GArray *path)
{
  guint32 latest = CLEW_NONE;

  for (guint i = 0; i < path->len; i++)
    {
      ClewHop hop = g_array_index (path, ClewHop, i);

      /* Both ends of a long path matter, and its middle does not. */
      if (i >= MOST_HOPS / 2 && i + MOST_HOPS / 2 < path->len)
        {
          if (i == MOST_HOPS / 2)
            clew_report_rest (out, "    ", MOST_HOPS, path->len);
          continue;
        }
      if (hop.from != latest)
        append_path_event (out, trace, latest == CLEW_NONE ? "" : _ ("then "), hop.from);
      if (hop.to != hop.from)
        append_path_event (out, trace, _ ("reaches "), hop.to);
      latest = hop.to;
    }
}

static void
append_relation (GString *out, const ClewMatch *match)
{
  static const char *const findings[] = {
    [CLEW_PARALLEL] = N_ ("they are parallel: no chain of messages leads from one to the other"),
    [CLEW_PRECEDES] = N_ ("the first precedes the second"),
    [CLEW_FOLLOWS] = N_ ("the first follows the second"),
    [CLEW_OVERLAPS] = N_ ("they overlap: each has an event that happened before one of the other"),
  };
  g_autofree char *earlier = clew_tree_place (match->tree, match->earlier);
  g_autofree char *later = clew_tree_place (match->tree, match->later);
  gboolean precedes = match->broken == CLEW_ASSERTS_PRECEDES;
  gboolean backwards = precedes || match->found == CLEW_FOLLOWS;

  g_string_append (out, precedes ? _ ("Precedes failed between highlighted abstract events\n")
                                 : _ ("Parallel failed between highlighted abstract events\n"));
  g_string_append_printf (out,
                          precedes ? _ ("  %s should precede %s, but %s.\n")
                                   : _ ("  %s should be parallel to %s, but %s.\n"),
                          earlier, later, _ (findings[match->found]));
  if (match->path == NULL)
    return;
  g_string_append_printf (out, _ ("  The shortest path from %s to %s:\n"),
                          backwards ? later : earlier, backwards ? earlier : later);
  append_path (out, match->tree->trace, match->path);
}

/* Why `@` could not go on from @event. */
static const char *
explain_follow (const ClewTrace *trace, guint32 event)
{
  guint32 n_receives;

  clew_trace_receives (trace, event, &n_receives);
  if (n_receives == 0)
    return _ ("it sends to nobody");
  return clew_trace_is_paired (trace, event) ? _ ("its receive has already been taken")
                                             : _ ("it was never received");
}

/* With @in_detail the miss is one rank's, and can name peers and places. */
static void
append_miss (GString *out, const ClewTrace *trace, const ClewMiss *miss, gboolean in_detail)
{
  g_autoptr (GString) found = g_string_new (NULL);

  if (miss->found == CLEW_NONE)
    g_string_append (found, _ ("no more events"));
  else if (in_detail)
    clew_append_event_and_site (found, trace, miss->found);
  else
    clew_append_at_site (g_string_append (found, clew_trace_shape (trace, miss->found)->name),
                         trace, clew_trace_event_call (trace, miss->found).signature->site);
  if (miss->found != CLEW_NONE && in_detail)
    g_string_append_printf (found, _ (" (event %u)"), clew_trace_index_of (trace, miss->found));

  if (miss->at_rank != miss->rank && in_detail)
    g_string_append_printf (out, _ ("on the receiver, rank %u, "), miss->at_rank);
  else if (miss->at_rank != miss->rank)
    g_string_append (out, _ ("on a receiver, "));

  if (miss->kind == CLEW_MISS_EVENT)
    g_string_append_printf (out, _ ("expected %s, but found %s"), miss->expected, found->str);
  else if (miss->kind == CLEW_MISS_TAKEN)
    g_string_append_printf (out, _ ("expected %s, but found %s, which a lower rank had just taken"),
                            miss->expected, found->str);
  else if (miss->kind == CLEW_MISS_LEFTOVER)
    g_string_append_printf (out, _ ("expected the end, but found %s"), found->str);
  else if (miss->kind == CLEW_MISS_EMPTY)
    g_string_append (out, _ ("the chain matched, but took no event"));
  else if (miss->found == CLEW_NONE)
    g_string_append (out, _ ("\"@\" had no send before it to follow"));
  else
    g_string_append_printf (out, _ ("could not follow %s: %s"), found->str,
                            explain_follow (trace, miss->found));
}

/* Ranks whose misses read alike. */
typedef struct
{
  const ClewMiss *first;
  GArray *ranks;
} Group;

static void
clear_group (gpointer group)
{
  g_array_unref (((Group *) group)->ranks);
}

/* A small group of ranks is the likelier cause, so it comes first. */
static int
compare_groups (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const Group *) a)->ranks->len, &((const Group *) b)->ranks->len);
}

static GArray *
group_misses (const ClewTrace *trace, const GArray *misses)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (Group));

  g_array_set_clear_func (groups, clear_group);
  CLEW_FOREACH (const ClewMiss, miss, misses)
    {
      guint32 index;

      append_miss (g_string_truncate (text, 0), trace, miss, FALSE);
      index = clew_table_add (table, text->str, text->len);
      if (index == groups->len)
        g_array_append_vals (groups, (&(Group){ miss, clew_indices_new () }), 1);
      clew_indices_add (g_array_index (groups, Group, index).ranks, miss->rank);
    }
  g_array_sort (groups, compare_groups);
  return groups;
}

static void
append_attempt (GString *out, const ClewTrace *trace, const ClewAttempt *attempt)
{
  g_autoptr (GArray) groups = group_misses (trace, attempt->misses);

  g_string_append_printf (out, _ ("  Looking for %s:\n"), attempt->looking_for);
  if (groups->len == 0)
    g_string_append (out, _ ("    its set of ranks is empty\n"));
  for (guint i = 0; i < MIN (groups->len, MOST_GROUPS); i++)
    {
      const Group *group = &g_array_index (groups, Group, i);
      g_autofree char *ranks = clew_ranks_to_text (group->ranks, CLEW_REPORT_PARTS);

      g_string_append_printf (out, _ ("    rank %s: "), ranks);
      append_miss (out, trace, group->first, group->ranks->len == 1);
      g_string_append_c (out, '\n');
    }
  clew_report_rest (out, "    ", MOST_GROUPS, groups->len);
}

static void
append_stopped (GString *out, const ClewMatch *match)
{
  g_autofree char *last = NULL;

  if (match->attempts->len == 0)
    {
      g_string_append (out, _ ("  The model matched without taking any event.\n"));
      return;
    }
  g_string_append_printf (out,
                          ngettext ("  The search stopped after %u instance",
                                    "  The search stopped after %u instances",
                                    match->stopped_after),
                          match->stopped_after);
  if (match->last_instance != CLEW_NONE && match->stopped_after == match->instances)
    g_string_append_printf (out, _ (", the last being %s"),
                            last = clew_tree_place (match->tree, match->last_instance));
  g_string_append (out, ".\n");
  for (guint i = 0; i < MIN (match->attempts->len, MOST_ATTEMPTS); i++)
    append_attempt (out, match->tree->trace, &g_array_index (match->attempts, ClewAttempt, i));
  clew_report_rest (out, "  ", MOST_ATTEMPTS, match->attempts->len);
}

static void
append_first_unpaired (GString *out, const ClewTree *tree)
{
  guint32 node = 0;
  g_autofree char *place = NULL;

  while (tree->nodes[node].type != 0 || clew_trace_is_paired (tree->trace, tree->nodes[node].datum))
    node++;
  place = clew_tree_place (tree, node);
  g_string_append_printf (out, _ ("  The first unpaired event is %s: on rank %u, "), place,
                          clew_trace_rank_of (tree->trace, tree->nodes[node].datum));
  clew_append_event_and_site (out, tree->trace, tree->nodes[node].datum);
  g_string_append (out, ".\n");
}

static void
append_counts (GString *out, const ClewMatch *match)
{
  g_string_append_printf (
      out, ngettext ("  %s has %u instance", "  %s has %u instances", match->instances),
      match->name, match->instances);
  if (match->status == CLEW_SEARCH_FAILED)
    g_string_append_printf (out, _ ("; events unpaired: %u.\n"), match->unpaired);
  else
    g_string_append_printf (out, _ ("; events unmatched: %u, skipped: %u, unpaired: %u.\n"),
                            match->unmatched, match->skipped, match->unpaired);
  if (match->unpaired > 0)
    append_first_unpaired (out, match->tree);
}

void
clew_report_match (GString *out, const ClewMatch *match)
{
  /* A broken relation in a partial tree is the earlier fault, so it comes first. */
  if (match->broken != CLEW_ASSERTS_NOTHING)
    append_relation (out, match);
  if (match->status == CLEW_MATCHED)
    g_string_append (out, _ ("Match succeeded.\n"));
  if (match->status == CLEW_SEARCH_FAILED)
    g_string_append (out, _ ("Match failed: Search failure.\n"));
  append_counts (out, match);
  if (match->attempts != NULL)
    append_stopped (out, match);
}
