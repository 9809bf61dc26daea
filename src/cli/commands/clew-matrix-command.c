/* clew matrix */

#include "clew-commands.h"
#include "clew-grid.h"
#include "clew-json.h"
#include "clew-scene.h"
#include "clew-script-options.h"
#include "clew-ticker.h"
#include "clew-traffic.h"
#include "clew-utilization.h"

#define MOST_COLUMNS 16
#define MOST_PAIRS 20
#define MOST_SLICES 100000

static gboolean as_json;
static char *time_range;
static char *measure_name;
static int n_slices = 100;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print everything as one JSON object") },
  { "measure", 0, 0, G_OPTION_ARG_STRING, &measure_name,
    N_ ("What the matrix shows: count (the default), bytes or idle"), N_ ("WORD") },
  { "time", 0, 0, G_OPTION_ARG_STRING, &time_range, N_ ("Only this range of seconds"),
    N_ ("FROM..TO") },
  { "slices", 0, 0, G_OPTION_ARG_INT, &n_slices,
    N_ ("Give the utilization in so many slices of time (default 100)"), N_ ("N") },
  CLEW_SCRIPT_OPTION_ENTRIES,
  G_OPTION_ENTRY_NULL,
};

typedef struct
{
  const ClewTraffic *traffic;
  const ClewUtilization *utilization; /* nullable */
  ClewMeasure measure;
} Report;

static void
write_load (ClewJson *json, const ClewTraffic *traffic, const ClewLoad *load)
{
  clew_json_unsigned (json, "count", load->of[CLEW_MEASURE_COUNT]);
  clew_json_unsigned (json, "bytes", load->of[CLEW_MEASURE_BYTES]);
  clew_json_seconds (json, "idle",
                     traffic->idle_index->has_times
                         ? (gint64) MIN (load->of[CLEW_MEASURE_IDLE], G_MAXINT64)
                         : CLEW_NO_TIME);
}

static gboolean
has_any (const ClewSizeClass *class)
{
  return class->load.of[CLEW_MEASURE_COUNT] > 0 || class->load.of[CLEW_MEASURE_IDLE] > 0;
}

static void
write_sizes (ClewJson *json, const ClewTraffic *traffic)
{
  clew_json_begin_array (json, "sizes");
  for (guint class = 0; class < CLEW_N_SIZE_CLASSES; class ++)
    if (has_any (&traffic->sizes[class]))
      {
        guint64 least = clew_size_class_least (class);

        clew_json_begin_object (json, NULL);
        clew_json_unsigned (json, "min", least);
        clew_json_unsigned (json, "max", least > 0 ? least + (least - 1) : 0);
        write_load (json, traffic, &traffic->sizes[class].load);
        clew_json_end_object (json);
      }
  clew_json_end_array (json);
}

static void
write_utilization (ClewJson *json, const ClewUtilization *utilization)
{
  static const char *const keys[CLEW_N_USES] = { "computing", "communicating", "idle" };

  clew_json_begin_array (json, "utilization");
  for (guint slice = 0; utilization != NULL && slice < utilization->n_slices; slice++)
    {
      clew_json_begin_object (json, NULL);
      clew_json_seconds (json, "begin", clew_utilization_time (utilization, slice));
      clew_json_seconds (json, "end", clew_utilization_time (utilization, slice + 1));
      for (ClewUse use = 0; use < CLEW_N_USES; use++)
        clew_json_real (json, keys[use], utilization->slices[slice].ranks[use]);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

static void
write_report (const Report *report)
{
  const ClewTraffic *traffic = report->traffic;
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_unsigned (&json, "ranks", traffic->idle_index->trace->n_ranks);
  write_load (&json, traffic, &traffic->total);
  clew_json_begin_array (&json, "pairs");
  for (guint i = 0; i < traffic->links->len; i++)
    {
      const ClewTrafficEdge *link = clew_traffic_link (traffic, i);

      clew_json_begin_object (&json, NULL);
      clew_json_unsigned (&json, "from", link->from);
      clew_json_unsigned (&json, "to", link->to);
      write_load (&json, traffic, &link->load);
      clew_json_end_object (&json);
    }
  clew_json_end_array (&json);
  clew_json_begin_object (&json, "collectives");
  clew_json_unsigned (&json, "count", traffic->collectives.of[CLEW_MEASURE_COUNT]);
  clew_json_unsigned (&json, "bytes", traffic->collectives.of[CLEW_MEASURE_BYTES]);
  clew_json_end_object (&json);
  write_sizes (&json, traffic);
  write_utilization (&json, report->utilization);
  clew_json_end_object (&json);
}

static void
add_measure (ClewGrid *grid, const ClewLoad *load, ClewMeasure measure)
{
  if (measure == CLEW_MEASURE_IDLE)
    clew_grid_seconds (grid, (gint64) MIN (load->of[measure], G_MAXINT64));
  else
    clew_grid_number (grid, load->of[measure]);
}

static void
add_load (ClewGrid *grid, const ClewTraffic *traffic, const ClewLoad *load)
{
  add_measure (grid, load, CLEW_MEASURE_COUNT);
  add_measure (grid, load, CLEW_MEASURE_BYTES);
  if (traffic->idle_index->has_times)
    add_measure (grid, load, CLEW_MEASURE_IDLE);
  else
    clew_grid_text (grid, NULL);
  clew_grid_end_row (grid);
}

static void
fill_matrix (ClewGrid *grid, gconstpointer data)
{
  const Report *report = data;
  guint32 n_ranks = report->traffic->idle_index->trace->n_ranks;
  guint next = 0;

  for (guint32 from = 0; from < n_ranks; from++)
    {
      clew_grid_number (grid, from);
      for (guint32 to = 0; to < n_ranks; to++)
        if (next < clew_traffic_seek (report->traffic, from, to + 1)
            && clew_traffic_link (report->traffic, next++)->load.of[report->measure] > 0)
          add_measure (grid, &clew_traffic_link (report->traffic, next - 1)->load, report->measure);
        else
          clew_grid_text (grid, ".");
      clew_grid_end_row (grid);
    }
}

static void
print_matrix (const Report *report)
{
  static const char *const titles[CLEW_N_MEASURES] = {
    N_ ("Messages from each row's rank to each column's:"),
    N_ ("Bytes from each row's rank to each column's:"),
    N_ ("Seconds for which each row's rank kept each column's waiting:"),
  };
  ClewGridColumn columns[MOST_COLUMNS + 2] = { { N_ ("rank"), TRUE } };
  char numbers[MOST_COLUMNS][12];

  for (guint32 rank = 0; rank < report->traffic->idle_index->trace->n_ranks; rank++)
    {
      g_snprintf (numbers[rank], sizeof numbers[rank], "%u", rank);
      columns[rank + 1] = (ClewGridColumn){ numbers[rank], TRUE };
    }
  printf ("\n%s\n", _ (titles[report->measure]));
  clew_grid_print (columns, fill_matrix, report);
}

static void
fill_pairs (ClewGrid *grid, gconstpointer data)
{
  const Report *report = data;
  g_autoptr (GArray) heaviest =
      clew_links_find_heaviest (report->traffic->links, report->measure, MOST_PAIRS);

  for (guint i = 0; i < heaviest->len; i++)
    {
      const ClewTrafficEdge *link = clew_traffic_link (report->traffic, CLEW_INDEX (heaviest, i));

      clew_grid_number (grid, link->from);
      clew_grid_number (grid, link->to);
      add_load (grid, report->traffic, &link->load);
    }
}

static void
fill_sizes (ClewGrid *grid, gconstpointer data)
{
  const ClewTraffic *traffic = data;

  for (guint class = 0; class < CLEW_N_SIZE_CLASSES; class ++)
    if (has_any (&traffic->sizes[class]))
      {
        g_autofree char *sizes = clew_size_class_describe (class);

        clew_grid_text (grid, sizes);
        add_load (grid, traffic, &traffic->sizes[class].load);
      }
}

static void
print_report (const Report *report)
{
  static const ClewGridColumn pairs[] = {
    { N_ ("from"), TRUE },  { N_ ("to"), TRUE },   { N_ ("count"), TRUE },
    { N_ ("bytes"), TRUE }, { N_ ("idle"), TRUE }, { NULL },
  };
  static const ClewGridColumn sizes[] = {
    { N_ ("size") }, { N_ ("count"), TRUE }, { N_ ("bytes"), TRUE }, { N_ ("idle"), TRUE }, { NULL }
  };
  const ClewTraffic *traffic = report->traffic;
  g_autofree char *summary = clew_traffic_describe (traffic);

  clew_cli_write (stdout, summary);
  putchar ('\n');
  if (report->utilization != NULL)
    {
      ClewUseMix mean = clew_utilization_mean (report->utilization, 0, n_slices);
      g_autofree char *uses = clew_use_mix_describe (&mean);

      printf (_ ("Ranks on average: %s\n"), uses);
    }
  if (traffic->idle_index->trace->n_ranks <= MOST_COLUMNS)
    print_matrix (report);
  else if (traffic->total.of[report->measure] > 0)
    {
      printf (_ ("\nThe heaviest of %u pairs:\n"), traffic->links->len);
      clew_grid_print (pairs, fill_pairs, report);
    }
  if (traffic->total.of[CLEW_MEASURE_COUNT] > 0)
    putchar ('\n');
  clew_grid_print (sizes, fill_sizes, traffic);
}

/* With a script, it also gives the @subset and the @name of the node that this selects.
 * Returns: (transfer full) (nullable): the trace. */
static ClewTrace *
open_trace (char **operands, ClewSubset **subset, char **name, GError **error)
{
  g_autoptr (ClewScript) script = NULL;
  g_autoptr (ClewScene) scene = NULL;

  if (!clew_cli_has_script (operands[1]))
    return clew_cli_open_trace (operands[0], error);
  if (!clew_cli_run_script (operands[0], operands[1], &script, error))
    return NULL;
  scene = clew_scene_new (clew_script_get_results (script), NULL, CLEW_SCENE_ALL);
  if (scene == NULL || scene->selected == CLEW_NONE)
    {
      g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                           _ ("clew: the script selects no node; add -e 'select PLACE;'"));
      return NULL;
    }
  *name = clew_tree_place (scene->match->tree, scene->selected);
  *subset = clew_subset_new (scene->match->tree->trace);
  clew_subset_add_node (*subset, scene->match->tree, scene->selected);
  clew_subset_finish (*subset, NULL);
  return clew_trace_ref ((*subset)->trace);
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewSubset) subset = NULL;
  g_autofree char *name = NULL;
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewIdleIndex) idle_index = NULL;
  g_autoptr (ClewTraffic) traffic = NULL;
  g_autofree ClewUtilization *utilization = NULL;
  ClewPeriod period = CLEW_WHOLE_RUN;
  ClewMeasure measure = CLEW_MEASURE_COUNT;

  if (time_range != NULL && !clew_period_parse (time_range, &period, &error))
    return clew_cli_refuse ("--time: %s", error->message);
  if (measure_name != NULL && !clew_measure_parse (measure_name, &measure, &error))
    return clew_cli_refuse ("--measure: %s", error->message);
  if (n_slices < 1 || n_slices > MOST_SLICES)
    return clew_cli_refuse (_ ("%s must be from %g to %g"), "--slices", 1.0, (double) MOST_SLICES);
  if ((trace = open_trace (operands, &subset, &name, &error)) == NULL)
    return clew_cli_fail (error);
  idle_index = clew_idle_index_new (trace, clew_ticker ());
  clew_ticker_wipe ();
  if (!idle_index->has_times && (time_range != NULL || measure == CLEW_MEASURE_IDLE))
    return clew_cli_refuse ("%s: %s", operands[0], _ ("the trace has no times"));
  traffic = clew_traffic_new (idle_index, &(ClewRunPart){ period, subset, name }, clew_ticker ());
  utilization = clew_utilization_new (idle_index, &(ClewRunPart){ period, subset, name }, n_slices,
                                      clew_ticker ());
  clew_ticker_wipe ();
  (as_json ? write_report : print_report) (&(Report){ traffic, utilization, measure });
  return CLEW_EXIT_OK;
}

const ClewCommand clew_matrix_command = {
  .name = "matrix",
  .arguments = N_ ("TRACE [MODEL]"),
  .summary = N_ ("Count the messages, bytes and idle time between ranks"),
  .example = "clew matrix melt.trace --measure bytes --time 0.5..2",
  .options = options,
  .min_operands = 1,
  .max_operands = 2,
  .run = run,
};
