/* clew render */

#include "clew-commands.h"
#include "clew-picture.h"
#include "clew-poster.h"
#include "clew-script-options.h"

#define MIN_WIDTH 300
#define MIN_HEIGHT 100
#define MAX_SIZE 20000
#define MIN_SCALE 0.1
#define MAX_SCALE 16.0

static char *output;
static int width = 1200;
static int height;
static double scale = 1;
static gboolean dark;

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("The file to write, ending in .svg, .png or .pdf"), N_ ("FILE") },
  CLEW_SCRIPT_OPTION_ENTRIES,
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
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("%s must be from %g to %g"), option, least,
               most);
  return FALSE;
}

static gboolean
check_options (GError **error)
{
  return clew_picture_check_path (output, error)
         && check_range ("--width", width, MIN_WIDTH, MAX_SIZE, error)
         && (height == 0 || check_range ("--height", height, MIN_HEIGHT, MAX_SIZE, error))
         && check_range ("--scale", scale, MIN_SCALE, MAX_SCALE, error);
}

static gboolean
save (ClewScene *scene, GError **error)
{
  g_autoptr (ClewPen) pen = clew_pen_new (clew_palette_default (dark), NULL);
  g_autoptr (ClewPoster) poster = NULL;

  if (scale == 1 && clew_picture_is_bitmap (output))
    clew_pen_snap_letters (pen);
  poster = clew_poster_new (scene, pen, width, height);
  return clew_picture_save (output, width, clew_poster_get_height (poster), scale,
                            clew_poster_paint, poster, error);
}

static int
run (char **operands)
{
  g_autoptr (ClewScript) script = NULL;
  g_autoptr (ClewScene) scene = NULL;
  g_autoptr (GError) error = NULL;

  if (output == NULL)
    return clew_cli_refuse (_ ("say where to write: -o FILE.svg, FILE.png or FILE.pdf"));
  if (!check_options (&error) || !clew_cli_run_script (operands[0], operands[1], &script, &error))
    return clew_cli_fail (error);
  scene = clew_scene_new (clew_script_get_results (script), NULL, CLEW_SCENE_ALL);
  if (scene == NULL)
    return clew_cli_refuse (
        _ ("%s: the script has no match statement, so there is no tree to draw"),
        operands[1] != NULL ? operands[1] : "-e");
  if (!save (scene, &error))
    return clew_cli_fail (error);
  return scene->match->status == CLEW_MATCHED && scene->assertions->len == 0 ? CLEW_EXIT_OK
                                                                             : CLEW_EXIT_FAILED;
}

const ClewCommand clew_render_command = {
  .name = "render",
  .arguments = N_ ("TRACE [MODEL] -o FILE"),
  .summary = N_ ("Draw the last match tree as SVG, PNG or PDF"),
  .example = "clew render gauss.trace gauss.clew -o gauss.svg",
  .options = options,
  .min_operands = 1,
  .max_operands = 2,
  .run = run,
};
