/* Text and simple shapes in a palette and a typeface. Sizes do not depend on the surface or its
 * scale, so a picture is measured once and painted anywhere. One thread may use a pen. */
#pragma once

#include "clew-palette.h"

#include <pango/pangocairo.h>

/* The size of ordinary text, in the pixels that all pictures are measured in. */
#define CLEW_FONT_SIZE 13.0

typedef struct
{
  double x;
  double y;
  double width;
  double height;
} ClewRect;

typedef enum
{
  CLEW_FONT_PLAIN,
  CLEW_FONT_BOLD,
  CLEW_FONT_BOLD_ITALIC,
  CLEW_FONT_SMALL,
  CLEW_FONT_SMALL_BOLD,
  CLEW_FONT_TITLE,
  CLEW_FONT_HEADING,
  CLEW_FONT_CODE,
  CLEW_N_FONTS,
} ClewFont;

typedef enum
{
  CLEW_ALIGN_LEFT,
  CLEW_ALIGN_CENTRE,
  CLEW_ALIGN_RIGHT,
} ClewAlign;

typedef struct
{
  ClewPalette palette;
  char *family;

  /*< private >*/
  PangoContext *context;
  GHashTable *layouts[CLEW_N_FONTS];
} ClewPen;

/* @family is nullable. */
ClewPen *clew_pen_new (ClewPalette palette, const char *family);
void clew_pen_free (ClewPen *pen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewPen, clew_pen_free)

/* Spaces letters by whole pixels, which is more even on a bitmap at the natural size and less so
 * on anything else. Call it before measuring. */
void clew_pen_snap_letters (ClewPen *pen);

/* Returns: the width of @text on one line, shortened if it is very long; 0 for NULL. */
double clew_pen_measure (ClewPen *pen, ClewFont font, const char *text);

/* Writes that line in the current colour, with its middle at @y. Returns: its width. */
double clew_pen_write (ClewPen *pen, cairo_t *cr, ClewFont font, const char *text, double x,
                       double y, ClewAlign align);

/* Writes wrapped lines from @y down, or with no @cr only measures them. Returns: their height. */
double clew_pen_write_lines (ClewPen *pen, cairo_t *cr, ClewFont font, const char *text, double x,
                             double y, double width);

void clew_path_rounded (cairo_t *cr, ClewRect rect, double radius);

/* Fills a rounded rectangle, and draws its border just inside @rect. */
void clew_paint_card (cairo_t *cr, ClewRect rect, double radius, ClewColour fill, ClewColour border,
                      double border_width);

void clew_paint_dot (cairo_t *cr, double x, double y, double radius);
void clew_paint_line (cairo_t *cr, double x1, double y1, double x2, double y2);

static inline ClewRect
clew_rect_grow (ClewRect rect, double margin)
{
  return (ClewRect){ rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                     rect.height + 2 * margin };
}

static inline void
clew_path_rect (cairo_t *cr, ClewRect rect)
{
  cairo_rectangle (cr, rect.x, rect.y, rect.width, rect.height);
}

static inline gboolean
clew_rect_contains (ClewRect rect, double x, double y)
{
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

static inline gboolean
clew_rects_overlap (ClewRect a, ClewRect b)
{
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

static inline double
clew_rect_centre_x (ClewRect rect)
{
  return rect.x + rect.width / 2;
}

static inline double
clew_rect_centre_y (ClewRect rect)
{
  return rect.y + rect.height / 2;
}
