/* The band that names the phases of logical time. */
#include "clew-timeline-paint-private.h"

#include <math.h>

#define NARROWEST_PHASE 5.0

static void
paint_phase (const ClewCanvas *canvas, const ClewPhaseSteps *phase, ClewRect card)
{
  double left = fmax (card.x, 0);
  double room = fmin (card.x + card.width, canvas->framing->width) - left;
  g_autofree char *numbered = clew_timeline_name_phase (canvas->timeline, phase);
  const char *choices[] = { numbered, clew_tree_name (canvas->timeline->tree, phase->node) };

  clew_path_rounded (canvas->cr, card, 3);
  clew_set_colour (canvas->cr, clew_tint (canvas->palette, canvas->palette->accent, 0.14));
  cairo_fill (canvas->cr);
  clew_set_colour (canvas->cr, canvas->palette->text);
  for (gsize i = 0; i < G_N_ELEMENTS (choices) && room > 20; i++)
    if (clew_pen_measure (canvas->pen, CLEW_FONT_SMALL, choices[i]) + 4 <= room)
      {
        clew_pen_write (canvas->pen, canvas->cr, CLEW_FONT_SMALL, choices[i], left + room / 2,
                        clew_rect_centre_y (card), CLEW_ALIGN_CENTRE);
        break;
      }
}

void
clew_canvas_paint_phases (const ClewCanvas *canvas)
{
  const ClewFraming *framing = canvas->framing;
  const GArray *phases = canvas->timeline->phases;
  guint first = clew_timeline_find_phase (canvas->timeline, framing->viewport.begin);
  guint end =
      MIN (clew_timeline_find_phase (canvas->timeline, framing->viewport.end) + 1, phases->len);

  if ((end - first) * NARROWEST_PHASE > framing->width)
    {
      g_autofree char *text =
          g_strdup_printf (ngettext ("%u phase", "%u phases", end - first), end - first);

      clew_path_rounded (canvas->cr, (ClewRect){ 0, 1, framing->width, CLEW_PHASES_HEIGHT - 3 }, 3);
      clew_set_colour (canvas->cr, clew_grey (canvas->palette, 0.06));
      cairo_fill (canvas->cr);
      clew_set_colour (canvas->cr, clew_grey (canvas->palette, CLEW_GREY_MUTED));
      clew_pen_write (canvas->pen, canvas->cr, CLEW_FONT_SMALL, text, framing->width / 2,
                      CLEW_PHASES_HEIGHT / 2, CLEW_ALIGN_CENTRE);
      return;
    }
  for (guint i = first; i < end; i++)
    {
      const ClewPhaseSteps *phase = &g_array_index (phases, ClewPhaseSteps, i);
      double left = round (clew_canvas_x (framing, phase->begin));
      double width = round (clew_canvas_x (framing, phase->end)) - left;

      paint_phase (canvas, phase,
                   (ClewRect){ left + 1, 1, fmax (width - 2, 1), CLEW_PHASES_HEIGHT - 3 });
      clew_set_colour_alpha (canvas->cr, canvas->palette->accent, i % 2 == 1 ? 0.07 : 0);
      cairo_rectangle (canvas->cr, left, CLEW_PHASES_HEIGHT, width, framing->height);
      cairo_fill (canvas->cr);
    }
}
