/* The colours of all pictures. */
#pragma once

#include "clew-series.h"

#include <cairo.h>

typedef struct
{
  double red;
  double green;
  double blue;
} ClewColour;

typedef struct
{
  gboolean dark;
  ClewColour background;
  ClewColour text;
  ClewColour accent;
  ClewColour success;
  ClewColour warning;
  ClewColour error;
  ClewColour calm;  /* for computing, which fills most of a timeline */
  ClewColour slack; /* for idle time */
  ClewColour rare;  /* like none of the others, for a line across them */
} ClewPalette;

/* Categories past this many share one grey. */
#define CLEW_N_CATEGORY_COLOURS 10

ClewPalette clew_palette_default (gboolean dark);

/* Returns: @a, moved towards @b by @share. */
ClewColour clew_colour_mix (ClewColour a, ClewColour b, double share);

/* Returns: whether light text reads better on @colour than dark text. */
gboolean clew_colour_is_dark (ClewColour colour);

/* Returns: a colour for text on @fill. */
ClewColour clew_colour_contrast (ClewColour fill);

/* Returns: the colour at @fraction, from 0 to 1, of the scale for numbers. */
ClewColour clew_colour_on_scale (double fraction);

ClewColour clew_colour_of_level (const ClewSeries *series, double level);

/* Returns: the background with some of @colour in it. */
static inline ClewColour
clew_tint (const ClewPalette *palette, ClewColour colour, double share)
{
  return clew_colour_mix (palette->background, colour, share);
}

/* Returns: a grey between the background (0) and the text (1). */
static inline ClewColour
clew_grey (const ClewPalette *palette, double share)
{
  return clew_tint (palette, palette->text, share);
}

#define CLEW_GREY_FAINT 0.10
#define CLEW_GREY_LINE 0.36
#define CLEW_GREY_MUTED 0.68

static inline void
clew_set_colour (cairo_t *cr, ClewColour colour)
{
  cairo_set_source_rgb (cr, colour.red, colour.green, colour.blue);
}

static inline void
clew_set_colour_alpha (cairo_t *cr, ClewColour colour, double alpha)
{
  cairo_set_source_rgba (cr, colour.red, colour.green, colour.blue, alpha);
}
