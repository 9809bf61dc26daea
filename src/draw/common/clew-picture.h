/* Writes anything that can be painted as an SVG, PNG or PDF file, with no display. */
#pragma once

#include "clew-base.h"

#include <cairo.h>

typedef void (*ClewPaintFunc) (cairo_t *cr, gpointer data);

/* Fails unless @path ends in the name of a format. */
gboolean clew_picture_check_path (const char *path, GError **error);

gboolean clew_picture_is_bitmap (const char *path);

/* Replaces @path atomically with what @paint draws in @width by @height, magnified by @scale. */
gboolean clew_picture_save (const char *path, double width, double height, double scale,
                            ClewPaintFunc paint, gpointer data, GError **error);
