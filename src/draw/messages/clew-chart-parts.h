/* Scales, axes and fills that charts have in common. */
#pragma once

#include "clew-amount.h"
#include "clew-pen.h"
#include "clew-utilization.h"

/* The room that the parts take beside a chart's frame. */
#define CLEW_COLOUR_BAR_WIDTH 84.0
#define CLEW_LEVELS_WIDTH 56.0
#define CLEW_SECONDS_HEIGHT 20.0

/* Colours for amounts above 0. It is logarithmic where they lie far apart. */
typedef struct
{
  ClewUnit unit;
  double least;
  double most;
} ClewColourScale;

void clew_colour_scale_include (ClewColourScale *scale, guint64 amount);

/* Returns: where @amount lies on @scale, from 0 to 1. */
double clew_colour_scale_place (const ClewColourScale *scale, guint64 amount);

void clew_paint_colour_bar (const ClewColourScale *scale, ClewPen *pen, cairo_t *cr,
                            const char *title, double x, double y, double height);

/* Rules @frame, whose top stands for @top of @unit, and writes the levels to its left. */
void clew_paint_levels (ClewPen *pen, cairo_t *cr, ClewRect frame, ClewUnit unit, double top,
                        gboolean integral);

/* Writes the @seconds that @frame spans under it. */
void clew_paint_seconds (ClewPen *pen, cairo_t *cr, ClewRect frame, ClewSpan seconds);

/* Fills the path. Idle time is hatched, so that the uses differ by more than their colours. */
void clew_fill_use (const ClewPalette *palette, cairo_t *cr, ClewUse use);

/* Writes a swatch and one of @names for each use, with their middle at @y. */
void clew_paint_use_legend (ClewPen *pen, cairo_t *cr, const char *const *names, double x,
                            double y);
