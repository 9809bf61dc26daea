/* A timeline's legend. It lists what the frame has, the least obvious first where room is short. */
#include "clew-timeline-paint-private.h"

#include <math.h>

#define SWATCH 11.0
#define SAMPLE 18.0
#define GAP 12.0
#define MOST_ENTRIES 10

typedef enum
{
  SHARE,
  LINE,
  DENSITY,
  OUTLINE,
  NOTE,
} Kind;

typedef struct
{
  gboolean is_shown;
  Kind kind;
  guint which;
  const char *text;
  guint rank; /* the entries with the highest go first, if some must */
} Entry;

static double
sample_width (const Entry *entry)
{
  static const double widths[] = {
    [SHARE] = SWATCH, [LINE] = SAMPLE, [DENSITY] = SAMPLE, [OUTLINE] = SWATCH, [NOTE] = -4,
  };

  return widths[entry->kind];
}

static double
measure (const ClewCanvas *canvas, const Entry *entry)
{
  if (!entry->is_shown)
    return 0;
  return sample_width (entry) + 4
         + ceil (clew_pen_measure (canvas->pen, CLEW_FONT_SMALL, entry->text)) + GAP;
}

static void
paint_sample (const ClewCanvas *canvas, const Entry *entry, ClewRect rect)
{
  switch (entry->kind)
    {
    case SHARE:
      clew_path_rect (canvas->cr, rect);
      clew_set_share_source (canvas->cr, canvas->palette, canvas->timeline->is_logical,
                             entry->which);
      cairo_fill (canvas->cr);
      break;
    case LINE:
      clew_canvas_paint_sample (canvas, entry->which, rect);
      break;
    case DENSITY:
      for (int third = 0; third < 3; third++)
        {
          clew_set_colour (canvas->cr, clew_density_colour (canvas->palette, 0.01 + third / 2.02));
          cairo_rectangle (canvas->cr, rect.x + third * SAMPLE / 3, rect.y + 4, SAMPLE / 3, 4);
          cairo_fill (canvas->cr);
        }
      break;
    case OUTLINE:
      clew_path_rect (canvas->cr, clew_rect_grow (rect, -1));
      clew_canvas_outline (canvas);
      break;
    case NOTE:
      break;
    }
}

static void
paint_entries (const ClewCanvas *canvas, Entry *entries, gsize n_entries, ClewRect rect)
{
  double y = round (clew_rect_centre_y (rect));
  double needed = -GAP;

  for (gsize i = 0; i < n_entries; i++)
    needed += measure (canvas, &entries[i]);
  for (guint rank = MOST_ENTRIES; rank > 0; rank--)
    for (gsize i = 0; i < n_entries && needed > rect.width; i++)
      if (entries[i].rank == rank)
        {
          needed -= measure (canvas, &entries[i]);
          entries[i].is_shown = FALSE;
        }
  for (const Entry *entry = entries; entry < entries + n_entries; entry++)
    if (entry->is_shown)
      {
        paint_sample (canvas, entry, (ClewRect){ rect.x, y - 6, sample_width (entry), SWATCH });
        clew_set_colour (canvas->cr, clew_grey (canvas->palette, 0.8));
        clew_pen_write (canvas->pen, canvas->cr, CLEW_FONT_SMALL, entry->text,
                        rect.x + sample_width (entry) + 4, y, CLEW_ALIGN_LEFT);
        rect.x += measure (canvas, entry);
      }
}

void
clew_canvas_paint_legend (const ClewCanvas *canvas, ClewRect rect)
{
  const ClewTimelineFrame *frame = canvas->frame;
  const ClewTimelineMarks *marks = canvas->marks;
  gboolean is_logical = canvas->timeline->is_logical;
  g_autofree char *mean = g_strdup_printf (
      ngettext ("lane: mean of %u rank", "lane: mean of %u ranks", frame->rows_per_lane),
      frame->rows_per_lane);
  Entry entries[] = {
    { !is_logical, SHARE, CLEW_USE_COMPUTING, _ ("computing") },
    { !is_logical, SHARE, CLEW_USE_COMMUNICATING, _ ("in MPI") },
    { !is_logical, SHARE, CLEW_USE_IDLE, _ ("idle") },
    { is_logical, SHARE, CLEW_STEP_SEND, _ ("send") },
    { is_logical, SHARE, CLEW_STEP_RECEIVE, _ ("receive") },
    { is_logical, SHARE, CLEW_STEP_OTHER, _ ("collective or user’s"), 1 },
    { !frame->is_dense && frame->messages->len > 0, LINE, CLEW_LINE_MESSAGE, _ ("message"), 7 },
    { frame->greatest_density > 0, DENSITY, 0, _ ("few to many sends"), 5 },
    { canvas->framing->subset != NULL, OUTLINE, 0, _ ("selected"), 6 },
    { marks->cut != NULL, LINE, CLEW_LINE_CUT, _ ("breakpoint"), 4 },
    { marks->failed_path != NULL, LINE, CLEW_LINE_FAILED_PATH, _ ("failed relation"), 2 },
    { marks->critical != NULL && !is_logical, LINE, CLEW_LINE_CRITICAL, _ ("critical path"), 3 },
    { frame->rows_per_lane > 1, NOTE, 0, mean, 2 },
  };

  paint_entries (canvas, entries, G_N_ELEMENTS (entries), rect);
}
