#include "clew-scene-page.h"

#include "clew-diagram.h"
#include "clew-legend.h"
#include "clew-plot.h"
#include "clew-tree-text.h"

#include <math.h>

#define MARGIN 28
#define SECTION_GAP 24
#define PADDING 14
#define ICON_RADIUS 10
#define REPORT_INDENT (2 * ICON_RADIUS + 10)
#define PLOT_HEIGHT 250
#define MAX_REPORT_LINES 10
#define MAX_CLASS_LINES 25
#define MAX_ASSERTIONS 3

struct _ClewScenePage
{
  ClewPen *pen;
  ClewOutline *outline;
  ClewDiagram *diagram;
  const ClewScene *scene;
  ClewDiagramPart selected;
  double width;
  double height;
  double natural_height;
};

/* Paints from @y down, or with no @cr only measures. Returns: the height, 0 for none. */
typedef double (*Section) (const ClewScenePage *scene_page, cairo_t *cr, double y);

static double
inner_width (const ClewScenePage *scene_page)
{
  return scene_page->width - 2 * MARGIN;
}

/* Returns: (transfer full): the first line of @text. @body gets up to @max_lines more, moved
 * left as far as the first of them allows. */
static char *
split_report (const char *text, guint max_lines, GString *body)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", max_lines + 2);
  gsize indent = lines[0] != NULL && lines[1] != NULL ? strspn (lines[1], " ") : 0;

  for (guint i = 1; lines[0] != NULL && lines[i] != NULL; i++)
    if (*lines[i] != '\0')
      g_string_append_printf (body, "%s%s", body->len > 0 ? "\n" : "",
                              i > max_lines ? "…"
                                            : lines[i] + MIN (strspn (lines[i], " "), indent));
  return g_strdup (lines[0] != NULL ? lines[0] : "");
}

/* A tick or an exclamation mark, so that the colour is not alone. */
static void
paint_icon (const ClewPalette *palette, cairo_t *cr, double x, double y, gboolean failed)
{
  clew_set_colour (cr, failed ? palette->error : palette->success);
  clew_paint_dot (cr, x, y, ICON_RADIUS);
  clew_set_colour (cr, palette->background);
  cairo_set_line_width (cr, 2.2);
  if (failed)
    {
      clew_paint_line (cr, x, y - 5.5, x, y + 1.5);
      clew_paint_dot (cr, x, y + 4.6, 1.4);
      return;
    }
  cairo_move_to (cr, x - 4.5, y);
  cairo_line_to (cr, x - 1.2, y + 3.4);
  cairo_line_to (cr, x + 4.6, y - 3.6);
  cairo_stroke (cr);
}

static double
paint_report (const ClewScenePage *scene_page, cairo_t *cr, double y, const ClewResult *result)
{
  ClewPen *pen = scene_page->pen;
  g_autofree char *report = clew_result_report (result);
  g_autoptr (GString) body = g_string_new (NULL);
  g_autofree char *verdict = split_report (report, MAX_REPORT_LINES, body);
  double width = inner_width (scene_page) - REPORT_INDENT;
  double height;

  if (cr != NULL)
    {
      paint_icon (&pen->palette, cr, MARGIN + ICON_RADIUS, y + ICON_RADIUS + 1,
                  clew_result_fails (result, FALSE));
      clew_set_colour (cr, pen->palette.text);
    }
  height =
      clew_pen_write_lines (pen, cr, CLEW_FONT_HEADING, verdict, MARGIN + REPORT_INDENT, y, width);
  if (body->len == 0)
    return height;
  if (cr != NULL)
    clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
  height += 5;
  return height
         + clew_pen_write_lines (pen, cr, CLEW_FONT_PLAIN, body->str, MARGIN + REPORT_INDENT,
                                 y + height, width);
}

static double
count_other_assertions (const ClewScenePage *scene_page, cairo_t *cr, double y, guint count)
{
  g_autofree char *text = g_strdup_printf (
      ngettext ("%u more assertion failed.", "%u more assertions failed.", count), count);

  if (cr != NULL)
    clew_set_colour (cr, scene_page->pen->palette.text);
  return clew_pen_write_lines (scene_page->pen, cr, CLEW_FONT_BOLD, text, MARGIN + REPORT_INDENT, y,
                               inner_width (scene_page) - REPORT_INDENT);
}

static double
paint_verdicts (const ClewScenePage *scene_page, cairo_t *cr, double y)
{
  const GPtrArray *assertions = scene_page->scene->assertions;
  double height = paint_report (scene_page, cr, y, scene_page->scene->verdict);

  for (guint i = 0; i < MIN (assertions->len, MAX_ASSERTIONS); i++)
    height += PADDING + paint_report (scene_page, cr, y + height + PADDING, assertions->pdata[i]);
  if (assertions->len > MAX_ASSERTIONS)
    height += PADDING
              + count_other_assertions (scene_page, cr, y + height + PADDING,
                                        assertions->len - MAX_ASSERTIONS);
  return height;
}

static double
paint_tree (const ClewScenePage *scene_page, cairo_t *cr, double y)
{
  const ClewDiagram *diagram = scene_page->diagram;
  double scale = MIN (1, inner_width (scene_page) / diagram->width);

  if (cr != NULL)
    {
      cairo_save (cr);
      cairo_translate (cr, floor ((scene_page->width - scale * diagram->width) / 2), y);
      cairo_scale (cr, scale, scale);
      clew_diagram_paint (diagram, scene_page->pen, cr,
                          (ClewHighlights){ scene_page->selected, CLEW_NO_SPOT, CLEW_NO_SPOT });
      cairo_restore (cr);
    }
  return ceil (scale * diagram->height);
}

static double
paint_legend (const ClewScenePage *scene_page, cairo_t *cr, double y)
{
  return clew_legend_paint (scene_page->scene, scene_page->pen, cr, MARGIN, y,
                            inner_width (scene_page));
}

static double
write_classes (const ClewScenePage *scene_page, cairo_t *cr, double y)
{
  guint32 node = CLEW_OUTLINE_ITEM (scene_page->diagram->items, scene_page->selected.item)->node;
  g_autofree char *text = clew_describe_classes (scene_page->scene->tree, node);
  g_autoptr (GString) body = g_string_new (NULL);
  g_autofree char *title = split_report (text, MAX_CLASS_LINES, body);
  double width = inner_width (scene_page) - 2 * PADDING;
  double x = MARGIN + PADDING;
  double height =
      clew_pen_write_lines (scene_page->pen, cr, CLEW_FONT_BOLD, title, x, y, width) + 6;

  return height
         + clew_pen_write_lines (scene_page->pen, cr, CLEW_FONT_CODE, body->str, x, y + height,
                                 width);
}

static double
paint_classes (const ClewScenePage *scene_page, cairo_t *cr, double y)
{
  const ClewPalette *palette = &scene_page->pen->palette;
  ClewRect card = { MARGIN, y, inner_width (scene_page) };

  if (scene_page->selected.part != CLEW_PART_BOX)
    return 0;
  card.height = write_classes (scene_page, NULL, 0) + 2 * PADDING;
  if (cr != NULL)
    {
      clew_paint_card (cr, card, 8, clew_tint (palette, palette->accent, 0.05),
                       clew_tint (palette, palette->accent, 0.35), 1);
      clew_set_colour (cr, palette->text);
      write_classes (scene_page, cr, y + PADDING);
    }
  return card.height;
}

static double
paint_plot (const ClewScenePage *scene_page, cairo_t *cr, double y)
{
  const ClewScene *scene = scene_page->scene;

  if (scene->plot == NULL)
    return 0;
  if (cr != NULL)
    {
      ClewRect bounds = { MARGIN, y, inner_width (scene_page), PLOT_HEIGHT };
      ClewPlot plot = clew_plot_lay_out (scene, scene_page->pen, bounds);

      clew_plot_paint (&plot, scene_page->pen, cr, clew_series_find (scene->plot, scene->selected),
                       CLEW_NONE);
    }
  return PLOT_HEIGHT;
}

static double
paint_sections (const ClewScenePage *scene_page, cairo_t *cr)
{
  static const Section sections[] = {
    paint_verdicts, paint_tree, paint_legend, paint_classes, paint_plot,
  };
  double y = MARGIN;

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      double height = sections[i](scene_page, cr, y);

      if (height > 0)
        y += height + SECTION_GAP;
    }
  return y - SECTION_GAP + MARGIN;
}

/* Nobody can click on paper, so the page opens one box: the selection's, or else that of a marked
 * instance with several classes. */
static ClewDiagramPart
choose_selection (const ClewDiagram *diagram)
{
  guint32 selected = clew_outline_get_selected (diagram->outline);

  if (selected != CLEW_NONE)
    {
      guint32 item = clew_diagram_find (diagram, selected);

      return (ClewDiagramPart){ item, CLEW_OUTLINE_ITEM (diagram->items, item)->boxed
                                          ? CLEW_PART_BOX
                                          : CLEW_PART_BODY };
    }
  for (guint32 i = 0; i < diagram->items->len; i++)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (diagram->items, i);

      if (item->marks != 0 && item->k > 1
          && clew_tree_kind (diagram->scene->tree, item->node) == CLEW_NODE_INSTANCE)
        return (ClewDiagramPart){ i, CLEW_PART_BOX };
    }
  return CLEW_NO_SPOT;
}

ClewScenePage *
clew_scene_page_new (ClewScene *scene, ClewPen *pen, double width, double height)
{
  ClewScenePage *scene_page = g_new (ClewScenePage, 1);

  *scene_page = (ClewScenePage){ pen, clew_outline_new (scene), .scene = scene, .width = width };
  clew_outline_select (scene_page->outline, clew_scene_to_shown (scene, scene->selected));
  scene_page->diagram = clew_diagram_new (scene_page->outline, pen, inner_width (scene_page));
  scene_page->selected = choose_selection (scene_page->diagram);
  scene_page->natural_height = paint_sections (scene_page, NULL);
  scene_page->height = height > 0 ? height : scene_page->natural_height;
  return scene_page;
}

void
clew_scene_page_free (ClewScenePage *scene_page)
{
  clew_diagram_free (scene_page->diagram);
  clew_outline_free (scene_page->outline);
  g_free (scene_page);
}

double
clew_scene_page_get_height (const ClewScenePage *scene_page)
{
  return scene_page->height;
}

void
clew_scene_page_paint (cairo_t *cr, gpointer scene_page)
{
  const ClewScenePage *self = scene_page;
  double scale = MIN (1, self->height / self->natural_height);

  cairo_save (cr);
  clew_set_colour (cr, self->pen->palette.background);
  cairo_paint (cr);
  cairo_translate (cr, self->width * (1 - scale) / 2, 0);
  cairo_scale (cr, scale, scale);
  paint_sections (self, cr);
  cairo_restore (cr);
}
