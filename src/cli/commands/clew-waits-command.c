/* clew waits */

#include "clew-call-tree.h"
#include "clew-commands.h"
#include "clew-grid.h"
#include "clew-json.h"
#include "clew-waits-text.h"
#include "clew-wording.h"

#define MOST_RANKS 32
#define MOST_ROWS 10
#define MOST_CAUSES 5

#define NO_DEPTH G_MININT

static gboolean as_json;
static int depth = NO_DEPTH;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print everything as one JSON object") },
  { "depth", 0, 0, G_OPTION_ARG_INT, &depth,
    N_ ("Unfold the call tree to this depth, or with 0 all of it"), N_ ("N") },
  { NULL },
};

static void
write_times (ClewJson *json, const ClewTimes *times)
{
  static const char *const reasons[CLEW_N_DELAYS] = { "late_sender", "late_receiver",
                                                      "collective" };

  clew_json_seconds (json, "idle", times->idle);
  clew_json_seconds (json, "overhead", times->overhead);
  clew_json_seconds (json, "compute", times->compute);
  for (int kind = 0; kind < CLEW_N_DELAYS; kind++)
    clew_json_seconds (json, reasons[kind], times->delays[kind]);
}

static void
write_site (ClewJson *json, const ClewWaits *waits, guint32 number)
{
  const ClewSite *site = clew_trace_site (waits->trace, number);

  clew_json_string (json, "file", site->file);
  clew_json_integer (json, "line", site->line);
  clew_json_string (json, "function", site->function);
  if (site->entry != NULL)
    clew_json_string (json, "entry", site->entry);
}

static void
write_call (ClewJson *json, const ClewWaits *waits, const ClewLineTimes *line)
{
  clew_json_string (json, "call", line->call);
  write_site (json, waits, line->site);
  clew_json_begin_array (json, "callers");
  for (guint32 path = line->path; (path = clew_call_paths_get_caller (waits->paths, path)) != 0;)
    {
      clew_json_begin_object (json, NULL);
      write_site (json, waits, clew_call_paths_get_site (waits->paths, path));
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
write_lines (ClewJson *json, const ClewWaits *waits)
{
  clew_json_begin_array (json, "lines");
  for (guint i = 0; i < waits->lines->len; i++)
    {
      const ClewLineTimes *line = clew_waits_line (waits, i);

      clew_json_begin_object (json, NULL);
      write_call (json, waits, line);
      clew_json_unsigned (json, "count", line->n_calls);
      write_times (json, &line->times);
      clew_json_seconds (json, "critical", line->critical);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
write_children (ClewJson *json, const char *key, const ClewWaits *waits, const ClewCallNode *parent)
{
  clew_json_begin_array (json, key);
  CLEW_FOREACH_POINTER (const ClewCallNode, node, parent->children)
    {
      clew_json_begin_object (json, NULL);
      clew_json_string (json, "call", node->callee);
      write_site (json, waits, node->site);
      clew_json_unsigned (json, "count", node->n_calls);
      write_times (json, &node->times);
      write_children (json, "children", waits, node);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
write_line_if_any (ClewJson *json, const char *key, const ClewWaits *waits, guint32 line)
{
  if (line == CLEW_NONE)
    {
      clew_json_null (json, key);
      return;
    }
  clew_json_begin_object (json, key);
  write_call (json, waits, clew_waits_line (waits, line));
  clew_json_end_object (json);
}

static void
write_causes (ClewJson *json, const ClewWaits *waits)
{
  clew_json_begin_array (json, "causes");
  CLEW_FOREACH (const ClewWaitCause, cause, waits->causes)
    {
      clew_json_begin_object (json, NULL);
      clew_json_seconds (json, "idle", cause->idle);
      clew_json_indices (json, "ranks", CLEW_INDICES (cause->ranks), cause->ranks->len);
      write_line_if_any (json, "waiting_in", waits, cause->waiting_line);
      clew_json_indices (json, "late_ranks", CLEW_INDICES (cause->late_ranks),
                         cause->late_ranks->len);
      write_line_if_any (json, "after", waits, cause->after);
      write_line_if_any (json, "before", waits, cause->is_inside ? CLEW_NONE : cause->before);
      write_line_if_any (json, "inside", waits, cause->is_inside ? cause->before : CLEW_NONE);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
write_waits (const ClewWaits *waits)
{
  g_autoptr (ClewCallNode) tree = clew_call_tree_new (waits);
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_begin_array (&json, "ranks");
  for (guint32 rank = 0; rank < waits->trace->n_ranks; rank++)
    {
      clew_json_begin_object (&json, NULL);
      clew_json_integer (&json, "rank", rank);
      write_times (&json, &waits->ranks[rank]);
      clew_json_end_object (&json);
    }
  clew_json_end_array (&json);
  write_lines (&json, waits);
  write_children (&json, "tree", waits, tree);
  write_causes (&json, waits);
  clew_json_begin_array (&json, "waited_for");
  CLEW_FOREACH (const ClewWaitPair, pair, waits->pairs)
    {
      clew_json_begin_object (&json, NULL);
      clew_json_integer (&json, "rank", pair->rank);
      clew_json_integer (&json, "for", pair->late_rank);
      clew_json_seconds (&json, "idle", pair->idle);
      clew_json_end_object (&json);
    }
  clew_json_end_array (&json);
  clew_json_begin_array (&json, "critical_path");
  CLEW_FOREACH (const ClewPathSegment, segment, waits->path)
    {
      clew_json_begin_object (&json, NULL);
      clew_json_integer (&json, "rank", segment->rank);
      clew_json_seconds (&json, "begin", segment->begin);
      clew_json_seconds (&json, "end", segment->end);
      clew_json_end_object (&json);
    }
  clew_json_end_array (&json);
  clew_json_end_object (&json);
}

static void
add_line (ClewGrid *grid, const ClewWaits *waits, const ClewLineTimes *line)
{
  clew_grid_text (grid, line->call);
  clew_waits_append_place (clew_grid_cell (grid), waits, line);
  clew_grid_end_row (grid);
}

static int
idlest_first (gconstpointer a, gconstpointer b, gpointer data)
{
  const ClewTimes *ranks = data;
  gint64 left = ranks[*(const guint32 *) a].idle;
  gint64 right = ranks[*(const guint32 *) b].idle;

  return (left < right) - (left > right);
}

static void
fill_ranks (ClewGrid *grid, gconstpointer data)
{
  const ClewWaits *waits = data;
  g_autoptr (GArray) shown = clew_indices_new ();

  for (guint32 rank = 0; rank < waits->trace->n_ranks; rank++)
    clew_indices_add (shown, rank);
  /* Of many ranks, the idlest and the busiest. */
  if (shown->len > MOST_RANKS)
    {
      g_array_sort_with_data (shown, idlest_first, waits->ranks);
      g_array_remove_range (shown, MOST_RANKS / 2, shown->len - MOST_RANKS);
    }
  CLEW_FOREACH_INDEX (rank, shown)
    {
      const ClewTimes *times = &waits->ranks[rank];

      clew_grid_number (grid, rank);
      clew_grid_seconds (grid, times->compute);
      clew_grid_seconds (grid, times->overhead);
      clew_grid_seconds (grid, times->idle);
      for (int kind = 0; kind < CLEW_N_DELAYS; kind++)
        clew_grid_seconds (grid, times->delays[kind]);
      clew_grid_seconds (grid, waits->critical[rank]);
      clew_grid_end_row (grid);
    }
}

static void
fill_lines (ClewGrid *grid, gconstpointer data)
{
  const ClewWaits *waits = data;

  for (guint i = 0; i < MIN (waits->lines->len, MOST_ROWS); i++)
    {
      const ClewLineTimes *line = &g_array_index (waits->lines, ClewLineTimes, i);

      if (line->times.idle + line->times.overhead == 0)
        break;
      clew_grid_seconds (grid, line->times.idle);
      clew_grid_seconds (grid, line->times.overhead);
      clew_grid_number (grid, line->n_calls);
      add_line (grid, waits, line);
    }
}

static void
add_tree_row (ClewGrid *grid, const ClewCallNode *node, guint level, const char *mark)
{
  clew_grid_seconds (grid, node->times.idle);
  clew_grid_seconds (grid, node->times.overhead);
  clew_grid_number (grid, node->n_calls);
  g_string_append_printf (clew_grid_cell (grid), "%*s%s %s", 2 * (int) level, "", mark,
                          node->callee != NULL ? node->callee : _ ("a call"));
}

/* With no --depth, minor calls share a row. */
static void
add_children (ClewGrid *grid, const ClewWaits *waits, const ClewCallNode *root,
              const ClewCallNode *parent, guint level)
{
  ClewCallNode rest = { NULL };
  guint n_rest = 0;

  for (guint i = 0; i < parent->children->len; i++)
    {
      const ClewCallNode *node = parent->children->pdata[i];
      gboolean is_minor = depth == NO_DEPTH && !clew_call_node_is_major (node, root);
      gboolean is_folded = is_minor || (int) level + 1 == depth;

      if (is_minor && (n_rest > 0 || i + 1 < parent->children->len))
        {
          rest.times.idle += node->times.idle;
          rest.times.overhead += node->times.overhead;
          rest.n_calls += node->n_calls;
          n_rest++;
          continue;
        }
      add_tree_row (grid, node, level, node->children->len == 0 ? " " : is_folded ? "+" : "-");
      clew_call_node_append_site (clew_grid_cell (grid), waits->trace, node);
      clew_grid_end_row (grid);
      if (!is_folded)
        add_children (grid, waits, root, node, level + 1);
    }
  if (n_rest > 0)
    {
      g_autofree char *name = g_strdup_printf (ngettext ("%u other", "%u others", n_rest), n_rest);

      rest.callee = name;
      add_tree_row (grid, &rest, level, "+");
      clew_grid_end_row (grid);
    }
}

static void
fill_tree (ClewGrid *grid, gconstpointer waits)
{
  g_autoptr (ClewCallNode) root = clew_call_tree_new (waits);

  add_children (grid, waits, root, root, 0);
}

static void
fill_causes (ClewGrid *grid, gconstpointer data)
{
  const ClewWaits *waits = data;

  for (guint i = 0; i < MIN (waits->causes->len, MOST_CAUSES); i++)
    {
      const ClewWaitCause *cause = &g_array_index (waits->causes, ClewWaitCause, i);

      clew_grid_seconds (grid, cause->idle);
      clew_waits_append_waiting (clew_grid_cell (grid), waits, cause);
      clew_grid_end_row (grid);
      clew_grid_text (grid, NULL);
      clew_waits_append_cause (g_string_append (clew_grid_cell (grid), "  "), waits, cause);
      clew_grid_end_row (grid);
    }
}

static void
fill_pairs (ClewGrid *grid, gconstpointer data)
{
  const GArray *pairs = ((const ClewWaits *) data)->pairs;

  for (guint i = 0; i < MIN (pairs->len, MOST_ROWS); i++)
    {
      clew_grid_seconds (grid, g_array_index (pairs, ClewWaitPair, i).idle);
      clew_grid_number (grid, g_array_index (pairs, ClewWaitPair, i).rank);
      clew_grid_number (grid, g_array_index (pairs, ClewWaitPair, i).late_rank);
      clew_grid_end_row (grid);
    }
}

static void
fill_path (ClewGrid *grid, gconstpointer data)
{
  const ClewWaits *waits = data;
  g_autoptr (GPtrArray) lines = clew_waits_list_critical_lines (waits);

  for (guint i = 0; i < MIN (lines->len, MOST_ROWS); i++)
    {
      const ClewLineTimes *line = lines->pdata[i];

      clew_grid_seconds (grid, line->critical);
      add_line (grid, waits, line);
    }
}

static void
print_waits (const ClewWaits *waits)
{
  static const ClewGridColumn ranks[] = {
    { N_ ("rank"), TRUE },       { N_ ("compute"), TRUE },       { N_ ("overhead"), TRUE },
    { N_ ("idle"), TRUE },       { N_ ("late sender"), TRUE },   { N_ ("late receiver"), TRUE },
    { N_ ("collective"), TRUE }, { N_ ("critical path"), TRUE }, { NULL },
  };
  static const ClewGridColumn lines[] = {
    { N_ ("idle"), TRUE }, { N_ ("overhead"), TRUE }, { N_ ("count"), TRUE },
    { N_ ("call") },       { N_ ("source") },         { NULL },
  };
  static const ClewGridColumn causes[] = { { N_ ("idle"), TRUE }, { N_ ("cause") }, { NULL } };
  static const ClewGridColumn pairs[] = {
    { N_ ("idle"), TRUE }, { N_ ("rank"), TRUE }, { N_ ("waited for"), TRUE }, { NULL }
  };
  static const ClewGridColumn path[] = {
    { N_ ("compute"), TRUE }, { N_ ("before") }, { N_ ("source") }, { NULL }
  };

  puts (waits->trace->n_ranks > MOST_RANKS ? _ ("Seconds, for the idlest and the busiest ranks:")
                                           : _ ("Seconds by rank:"));
  clew_grid_print (ranks, fill_ranks, waits);
  puts (_ ("\nThe lines that wait longest:"));
  clew_grid_print (lines, fill_lines, waits);
  puts (_ ("\nTime inside MPI by call path (+ is folded; --depth unfolds it):"));
  clew_grid_print (lines, fill_tree, waits);
  puts (waits->pairs->len > 0 ? _ ("\nWho waited for whom:") : _ ("\nNo rank waited for another."));
  clew_grid_print (pairs, fill_pairs, waits);
  if (waits->causes->len > 0)
    puts (_ ("\nWhat they waited for:"));
  clew_grid_print (causes, fill_causes, waits);
  puts (_ ("\nComputing on the critical path:"));
  clew_grid_print (path, fill_path, waits);
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewWaits) waits = NULL;

  if (depth < 0 && depth != NO_DEPTH)
    return clew_cli_refuse (_ ("--depth must not be negative"));
  if ((trace = clew_cli_open_trace (operands[0], &error)) == NULL)
    return clew_cli_fail (error);
  if ((waits = clew_waits_new (trace, clew_ticker (), &error)) == NULL)
    {
      g_prefix_error (&error, "%s: ", operands[0]);
      return clew_cli_fail (error);
    }
  clew_ticker_wipe ();
  (as_json ? write_waits : print_waits) (waits);
  return CLEW_EXIT_OK;
}

const ClewCommand clew_waits_command = {
  .name = "waits",
  .arguments = N_ ("TRACE"),
  .summary = N_ ("Split each rank's time into computing, idle time and overhead"),
  .example = "clew waits melt.trace",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
