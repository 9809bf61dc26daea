#include "clew-bar-cell.h"

#include "clew-widgets.h"

#define BAR_HEIGHT 6
#define MARGIN 3
#define PALE 0.35

struct _ClewBarCell
{
  GtkCellRendererText parent_instance;
  double least;
  double mean;
  double most;
};

G_DEFINE_FINAL_TYPE (ClewBarCell, clew_bar_cell, GTK_TYPE_CELL_RENDERER_TEXT)

void
clew_bar_cell_set (ClewBarCell *self, double least, double mean, double most)
{
  self->least = MIN (least, 1);
  self->mean = MIN (mean, 1);
  self->most = MIN (most, 1);
}

static void
fill (cairo_t *cr, GdkRGBA colour, double x, double y, double width, double height)
{
  gdk_cairo_set_source_rgba (cr, &colour);
  cairo_rectangle (cr, x, y, width, height);
  cairo_fill (cr);
}

static void
clew_bar_cell_render (GtkCellRenderer *cell, cairo_t *cr, GtkWidget *widget,
                      const GdkRectangle *background, const GdkRectangle *area,
                      GtkCellRendererState state)
{
  ClewBarCell *self = CLEW_BAR_CELL (cell);
  gboolean is_selected = (state & GTK_CELL_RENDERER_SELECTED) != 0;
  const char *bar = is_selected ? "theme_selected_fg_color" : "theme_selected_bg_color";
  GdkRectangle text = { area->x, area->y - BAR_HEIGHT / 2, area->width, area->height };
  double x = area->x + MARGIN;
  double y = area->y + area->height - BAR_HEIGHT - 1;
  double width = area->width - 2 * MARGIN;

  GTK_CELL_RENDERER_CLASS (clew_bar_cell_parent_class)
      ->render (cell, cr, widget, background, &text, state);
  if (self->most <= 0)
    return;
  fill (cr, clew_theme_colour (widget, bar, PALE), x, y, self->most * width, BAR_HEIGHT);
  fill (cr, clew_theme_colour (widget, bar, 1), x, y, self->least * width, BAR_HEIGHT);
  fill (cr, clew_theme_colour (widget, "theme_fg_color", 1), x + (int) (self->mean * width), y - 1,
        1, BAR_HEIGHT + 2);
}

static void
clew_bar_cell_init (ClewBarCell *self)
{
  gtk_cell_renderer_set_padding (GTK_CELL_RENDERER (self), MARGIN, BAR_HEIGHT / 2 + 1);
}

static void
clew_bar_cell_class_init (ClewBarCellClass *class)
{
  GTK_CELL_RENDERER_CLASS (class)->render = clew_bar_cell_render;
}
