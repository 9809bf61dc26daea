/* clew render */

#include "clew-render-command.h"

#include "clew-commands.h"
#include "clew-scene-page.h"
#include "clew-script-options.h"
#include "clew-ticker.h"

#define MIN_WIDTH 300
#define MIN_HEIGHT 100
#define MAX_SIZE 20000
#define MIN_SCALE 0.1
#define MAX_SCALE 16.0

static char *output;
static char *view_name;
static char *measure_name;
static char *time_range;
static int width = 1200;
static int height;
static double scale = 1;
static gboolean dark;

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("The file to write, ending in .svg, .png or .pdf"), N_ ("FILE") },
  { "view", 0, 0, G_OPTION_ARG_STRING, &view_name,
    N_ ("What to draw: tree (the default), timeline, matrix, graph, sizes or utilization"),
    N_ ("NAME") },
  { "measure", 0, 0, G_OPTION_ARG_STRING, &measure_name,
    N_ ("What to show of messages: count (the default), bytes or idle"), N_ ("WORD") },
  { "logical", 0, 0, G_OPTION_ARG_NONE, &clew_timeline_options.is_logical,
    N_ ("Draw the timeline in steps of happened-before, and not in seconds") },
  { "group", 0, 0, G_OPTION_ARG_STRING, &clew_timeline_options.group,
    N_ ("What orders the timeline's lanes: rank (the default), class or host"), N_ ("WORD") },
  { "critical-path", 0, 0, G_OPTION_ARG_NONE, &clew_timeline_options.has_critical_path,
    N_ ("Mark the critical path on the timeline") },
  CLEW_SCRIPT_OPTION_ENTRIES,
  { "time", 0, 0, G_OPTION_ARG_STRING, &time_range,
    N_ ("Draw only this stretch of the run, in seconds; either end may be left out"),
    N_ ("FROM..TO") },
  { "width", 0, 0, G_OPTION_ARG_INT, &width, N_ ("A wider picture shows more nodes (default 1200)"),
    N_ ("PIXELS") },
  { "height", 0, 0, G_OPTION_ARG_INT, &height, N_ ("Shrink the picture to fit this height"),
    N_ ("PIXELS") },
  { "scale", 0, 0, G_OPTION_ARG_DOUBLE, &scale, N_ ("Magnify the whole picture"), N_ ("FACTOR") },
  { "dark", 0, 0, G_OPTION_ARG_NONE, &dark, N_ ("Draw light on dark") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
check_range (const char *option, double value, double least, double most, GError **error)
{
  if (value >= least && value <= most)
    return TRUE;
  return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("%s must be from %g to %g"), option, least,
                         most);
}

static gboolean
check_options (GError **error)
{
  return clew_picture_check_path (output, error)
         && check_range ("--width", width, MIN_WIDTH, MAX_SIZE, error)
         && (height == 0 || check_range ("--height", height, MIN_HEIGHT, MAX_SIZE, error))
         && check_range ("--scale", scale, MIN_SCALE, MAX_SCALE, error);
}

typedef struct
{
  const ClewPalette *palette;
  ClewPaintFunc paint;
  gpointer data;
} Page;

static void
paint_page (cairo_t *cr, gpointer data)
{
  const Page *page = data;

  clew_set_colour (cr, page->palette->background);
  cairo_paint (cr);
  page->paint (cr, page->data);
}

gboolean
clew_rendering_save (const ClewRendering *rendering, double page_height, ClewPaintFunc paint,
                     gpointer data, GError **error)
{
  clew_ticker_wipe ();
  return clew_picture_save (rendering->path, rendering->width, page_height, rendering->scale,
                            paint_page, &(Page){ &rendering->pen->palette, paint, data }, error);
}

static gboolean
render_tree (const ClewRendering *rendering, GError **error)
{
  g_autoptr (ClewScenePage) scene_page =
      clew_scene_page_new (rendering->scene, rendering->pen, rendering->width, rendering->height);

  return clew_rendering_save (rendering, clew_scene_page_get_height (scene_page),
                              clew_scene_page_paint, scene_page, error);
}

typedef struct
{
  const char *name;
  gboolean (*render) (const ClewRendering *rendering, GError **error);
  gboolean needs_match;
} View;

/* The first is the default. Keep --view's help in step. */
static const View views[] = {
  { "tree", render_tree, .needs_match = TRUE },
  { "timeline", clew_render_timeline },
  { "matrix", clew_render_matrix },
  { "graph", clew_render_graph },
  { "sizes", clew_render_sizes },
  { "utilization", clew_render_utilization },
};

static const View *
find_view (GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (const View *view = views; view < views + G_N_ELEMENTS (views); view++)
    {
      if (view_name == NULL || g_str_equal (view_name, view->name))
        return view;
      g_string_append_printf (names, "%s%s", view > views ? ", " : "", view->name);
    }
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("--view must be one of %s"), names->str);
  return NULL;
}

static gboolean
load (const View *view, char **operands, ClewScript **script, ClewTrace **trace, GError **error)
{
  if (!view->needs_match && !clew_cli_has_script (operands[1]))
    return (*trace = clew_cli_open_trace (operands[0], error)) != NULL;
  if (!clew_cli_run_script (operands[0], operands[1], script, error))
    return FALSE;
  *trace = clew_trace_ref (clew_script_get_trace (*script));
  return TRUE;
}

static ClewStopReport *
find_last_stop (const GPtrArray *results)
{
  for (guint i = results->len; i-- > 0;)
    if (((ClewResult *) results->pdata[i])->kind == CLEW_RESULT_BREAK)
      return ((ClewResult *) results->pdata[i])->stop;
  return NULL;
}

static gboolean
render (const View *view, ClewRendering rendering, GError **error)
{
  g_autoptr (ClewPen) pen = clew_pen_new (clew_palette_default (dark), NULL);
  g_autoptr (ClewSubset) subset = NULL;

  if (scale == 1 && clew_picture_is_bitmap (output))
    clew_pen_snap_letters (pen);
  if (rendering.scene != NULL && rendering.scene->selected != CLEW_NONE)
    {
      subset = clew_subset_new (rendering.trace);
      clew_subset_add_node (subset, rendering.scene->match->tree, rendering.scene->selected);
      clew_subset_finish (subset, NULL);
    }
  rendering.pen = pen;
  rendering.subset = subset;
  return view->render (&rendering, error);
}

static int
run (char **operands)
{
  ClewRendering rendering = {
    .period = CLEW_WHOLE_RUN, .width = width, .height = height, .path = output, .scale = scale
  };
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewScript) script = NULL;
  g_autoptr (ClewScene) scene = NULL;
  g_autoptr (GError) error = NULL;
  const View *view;

  if (output == NULL)
    return clew_cli_refuse (_ ("say where to write: -o FILE.svg, FILE.png or FILE.pdf"));
  if (!check_options (&error) || (view = find_view (&error)) == NULL
      || (time_range != NULL && !clew_period_parse (time_range, &rendering.period, &error))
      || (measure_name != NULL && !clew_measure_parse (measure_name, &rendering.measure, &error))
      || !load (view, operands, &script, &trace, &error))
    return clew_cli_fail (error);
  rendering.trace = trace->plain;
  if (script != NULL)
    {
      rendering.scene = scene =
          clew_scene_new (clew_script_get_results (script), NULL, CLEW_SCENE_ALL);
      rendering.stop = find_last_stop (clew_script_get_results (script));
    }
  if (scene == NULL && view->needs_match)
    return clew_cli_refuse (
        _ ("%s: the script has no match statement, so there is no tree to draw"),
        operands[1] != NULL ? operands[1] : "-e");
  if (!render (view, rendering, &error))
    return clew_cli_fail (error);
  return scene == NULL || (scene->match->status == CLEW_MATCHED && scene->assertions->len == 0)
             ? CLEW_EXIT_OK
             : CLEW_EXIT_FAILED;
}

const ClewCommand clew_render_command = {
  .name = "render",
  .arguments = N_ ("TRACE [MODEL] -o FILE"),
  .summary = N_ ("Draw the match tree, or another view, as SVG, PNG or PDF"),
  .example = "clew render gauss.trace gauss.clew -o gauss.svg",
  .options = options,
  .min_operands = 1,
  .max_operands = 2,
  .run = run,
};
