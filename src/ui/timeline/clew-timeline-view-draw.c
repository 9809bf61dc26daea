#include "clew-timeline-text.h"
#include "clew-timeline-view-private.h"

#include <math.h>

static void
add_line (GString *text, gboolean applies, const char *line)
{
  if (applies)
    g_string_append_printf (text, "\n%s", line);
}

static void
describe (ClewTimelineView *self)
{
  const ClewFraming *framing = &self->framing;
  g_autofree char *frame = clew_timeline_frame_describe (clew_timeline_view_get_frame (self));
  g_autofree char *subset = framing->subset != NULL ? clew_subset_describe (framing->subset) : NULL;
  g_autoptr (GString) text = g_string_new (frame);
  gboolean is_clock = !framing->timeline->is_logical;

  add_line (text, self->landmarks.cut != NULL, _ ("The breakpoint is marked"));
  add_line (text, self->landmarks.blame != NULL, _ ("The failed relation’s path is marked"));
  add_line (text, self->landmarks.critical != NULL && is_clock, _ ("The critical path is marked"));
  add_line (text, !clew_period_is_whole (self->landmarks.period) && is_clock,
            _ ("A period is selected"));
  add_line (text, subset != NULL, _ ("Selected:"));
  add_line (text, subset != NULL, subset);
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)), text->str);
}

/* The playhead moves over a kept picture, and so costs no frame. */
static void
make_picture (ClewTimelineView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int factor = gtk_widget_get_scale_factor (widget);
  cairo_t *cr;

  self->picture = gdk_window_create_similar_image_surface (
      gtk_widget_get_window (widget), CAIRO_FORMAT_RGB24,
      gtk_widget_get_allocated_width (widget) * factor,
      gtk_widget_get_allocated_height (widget) * factor, factor);
  cr = cairo_create (self->picture);
  clew_set_colour (cr, self->pen->palette.background);
  cairo_paint (cr);
  cairo_scale (cr, self->scale, self->scale);
  clew_timeline_paint (clew_timeline_view_get_frame (self), &self->landmarks, &self->layout,
                       self->pen, cr);
  cairo_destroy (cr);
  describe (self);
}

static void
draw_cursors (ClewTimelineView *self, cairo_t *cr)
{
  const ClewPalette *palette = &self->pen->palette;
  const ClewFraming *framing = &self->framing;
  double top = self->layout.ruler.y - self->layout.lanes.y;
  double x = round (clew_framing_x (framing, self->playhead.position));

  cairo_scale (cr, self->scale, self->scale);
  cairo_translate (cr, self->layout.lanes.x, self->layout.lanes.y);
  if (!isnan (self->anchor))
    {
      double from = CLAMP (clew_framing_x (framing, self->anchor), 0, framing->width);
      double to = CLAMP (clew_framing_x (framing, self->reach), 0, framing->width);

      cairo_rectangle (cr, round (fmin (from, to)), top, fmax (round (fabs (to - from)), 2),
                       framing->height - top);
      clew_set_colour_alpha (cr, palette->accent, 0.3);
      cairo_fill (cr);
    }
  if (x >= 0 && x <= framing->width)
    {
      cairo_rectangle (cr, x - 1, top + CLEW_RULER_HEIGHT, 2,
                       framing->height - top - CLEW_RULER_HEIGHT);
      cairo_move_to (cr, x - 5, top + CLEW_RULER_HEIGHT - 5);
      cairo_rel_line_to (cr, 10, 0);
      cairo_rel_line_to (cr, -5, 7);
      clew_set_colour (cr, palette->text);
      cairo_fill (cr);
    }
}

gboolean
clew_timeline_view_draw (GtkWidget *widget, cairo_t *cr)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);

  if (self->framing.timeline == NULL)
    return GDK_EVENT_PROPAGATE;
  if (self->owes_a_reveal)
    clew_timeline_view_reveal_subset (self);
  self->owes_a_reveal = FALSE;
  if (self->picture == NULL)
    make_picture (self);
  cairo_set_source_surface (cr, self->picture, 0, 0);
  cairo_paint (cr);
  if (gtk_widget_has_visible_focus (widget))
    gtk_render_focus (gtk_widget_get_style_context (widget), cr, 1, 1,
                      gtk_widget_get_allocated_width (widget) - 2,
                      gtk_widget_get_allocated_height (widget) - 2);
  draw_cursors (self, cr);
  return GDK_EVENT_PROPAGATE;
}
