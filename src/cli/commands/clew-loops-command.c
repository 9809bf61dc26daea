/* clew loops */

#include "clew-commands.h"
#include "clew-grid.h"
#include "clew-json.h"
#include "clew-loops-file.h"
#include "clew-loops-text.h"
#include "clew-trace-io.h"

static gboolean as_json;
static char *output;

static void
add_rows (ClewGrid *grid, const GPtrArray *items, int depth)
{
  CLEW_FOREACH_POINTER (const ClewLoopItem, item, items)
    {
      GString *title = clew_grid_cell (grid);

      g_string_printf (title, "%*s", 2 * depth, "");
      clew_loop_item_append_title (title, item);
      clew_loop_item_append_ranks (clew_grid_cell (grid), item);
      clew_grid_unless_zero (grid, item->totals.count);
      clew_loop_item_append_sizes (clew_grid_cell (grid), item);
      clew_spread_append_times (clew_grid_cell (grid), &item->totals.duration);
      clew_spread_append_times (clew_grid_cell (grid), &item->totals.gap);
      clew_loop_item_append_place (clew_grid_cell (grid), item);
      clew_grid_end_row (grid);
      if (item->repeat > 0)
        add_rows (grid, item->items, depth + 1);
    }
}

static void
fill_grid (ClewGrid *grid, gconstpointer items)
{
  add_rows (grid, items, 0);
}

static void
write_spread (ClewJson *json, const char *key, const ClewSpread *spread, double unit)
{
  clew_json_begin_object (json, key);
  clew_json_real (json, "min", spread->min / unit);
  clew_json_real (json, "mean", clew_spread_mean (spread) / unit);
  clew_json_real (json, "max", spread->max / unit);
  clew_json_unsigned (json, "measured", spread->n);
  clew_json_end_object (json);
}

static void
write_event (ClewJson *json, const ClewCallEvent *event)
{
  clew_json_begin_object (json, NULL);
  clew_json_string (json, "kind", (char[]){ CLEW_KIND_LETTERS[event->kind], '\0' });
  if (event->tag != CLEW_NO_TAG)
    clew_json_integer (json, "tag", event->tag);
  else
    clew_json_string (json, "tag", event->word);
  if (event->forms & CLEW_PEER_FIXED)
    clew_json_integer (json, "peer", event->peer);
  if (event->forms & CLEW_PEER_RELATIVE)
    clew_json_integer (json, "offset", event->offset);
  clew_json_end_object (json);
}

static void
write_call (ClewJson *json, const ClewLoopItem *item)
{
  clew_json_string (json, "call", item->call);
  clew_json_unsigned (json, "count", item->totals.count);
  write_spread (json, "duration", &item->totals.duration, 1e9);
  write_spread (json, "gap", &item->totals.gap, 1e9);
  if (item->totals.size.n > 0)
    write_spread (json, "size", &item->totals.size, 1);
  clew_json_begin_array (json, "events");
  for (guint i = 0; i < item->events->len; i++)
    write_event (json, &g_array_index (item->events, ClewCallEvent, i));
  clew_json_end_array (json);
  if (item->flags & CLEW_CALL_FAILED_POLL)
    clew_json_boolean (json, "failed_poll", TRUE);
  if (item->site.file != NULL)
    clew_json_string (json, "file", item->site.file);
  if (item->site.line != 0)
    clew_json_unsigned (json, "line", item->site.line);
  if (item->site.function != NULL)
    clew_json_string (json, "function", item->site.function);
  if (item->site.entry != NULL)
    clew_json_string (json, "entry", item->site.entry);
}

static void
write_items (ClewJson *json, const GPtrArray *items)
{
  clew_json_begin_array (json, "items");
  CLEW_FOREACH_POINTER (const ClewLoopItem, item, items)
    {
      g_autoptr (GArray) ranks = clew_strides_expand (item->ranks);

      clew_json_begin_object (json, NULL);
      if (item->repeat > 0)
        clew_json_unsigned (json, "repeat", item->repeat);
      else
        write_call (json, item);
      clew_json_indices (json, "ranks", CLEW_INDICES (ranks), ranks->len);
      if (item->repeat > 0)
        write_items (json, item->items);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
print_json (const ClewLoops *loops)
{
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_unsigned (&json, "calls", clew_loop_items_count (loops->items));
  clew_json_unsigned (&json, "ranks", loops->n_ranks);
  write_items (&json, loops->items);
  clew_json_end_object (&json);
}

static ClewLoops *
fold_recording (const char *path, GError **error)
{
  g_autoptr (ClewReading) reading = clew_reading_new (path, clew_ticker (), error);
  ClewLoops *loops = NULL;

  if (reading != NULL)
    loops = clew_loops_new_from_stream (reading, 0, CLEW_MAX_RANKS, clew_ticker (), error);
  clew_ticker_wipe ();
  if (loops != NULL)
    clew_cli_warn_of_notes (path, clew_reading_get_outline (reading));
  return loops;
}

static ClewLoops *
fold_trace (const char *path, GError **error)
{
  g_autoptr (ClewTrace) trace = clew_cli_open_trace (path, error);
  ClewLoops *loops = trace != NULL ? clew_loops_new (trace, clew_ticker (), error) : NULL;

  clew_ticker_wipe ();
  return loops;
}

static ClewLoops *
load_summary (const char *path, GError **error)
{
  ClewLoops *loops = clew_loops_load (path, error);

  if (loops != NULL)
    clew_cli_warn_of_sources (path, loops->source_files);
  return loops;
}

static ClewLoops *
open_loops (const char *path, GError **error)
{
  if (clew_loops_sniff (path))
    return load_summary (path, error);
  return clew_recording_sniff (path) ? fold_recording (path, error) : fold_trace (path, error);
}

static int
run (char **operands)
{
  static const ClewGridColumn columns[] = {
    { N_ ("call") },
    { N_ ("ranks") },
    { N_ ("count"), TRUE },
    { N_ ("bytes"), TRUE },
    { N_ ("duration min / mean / max"), TRUE },
    { N_ ("computing before it"), TRUE },
    { N_ ("source") },
    { NULL },
  };
  g_autoptr (GError) error = NULL;
  g_autofree char *path = clew_trace_locate (operands[0]);
  g_autoptr (ClewLoops) loops = open_loops (path, &error);

  if (loops == NULL || (output != NULL && !clew_loops_save (loops, output, &error)))
    return clew_cli_fail (error);
  if (as_json)
    print_json (loops);
  else if (output == NULL && loops->items->len == 0)
    puts (_ ("The run has no calls."));
  else if (output == NULL)
    clew_grid_print (columns, fill_grid, loops->items);
  return CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the loops as one JSON object") },
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("Write a summary file in place of the table"), N_ ("FILE") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_loops_command = {
  .name = "loops",
  .arguments = N_ ("TRACE|SUMMARY"),
  .summary = N_ ("Fold a run into nested loops, with their timing"),
  .example = "clew loops ring.trace -o ring.loops",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
