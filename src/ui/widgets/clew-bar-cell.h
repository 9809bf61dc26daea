/* A cell's text, over a bar that shows how a time differs between ranks. */
#pragma once

#include <gtk/gtk.h>

#define CLEW_TYPE_BAR_CELL (clew_bar_cell_get_type ())
G_DECLARE_FINAL_TYPE (ClewBarCell, clew_bar_cell, CLEW, BAR_CELL, GtkCellRendererText)

/* The bar is solid up to @least, pale up to @most, and ticked at @mean. The cell's width is 1. */
void clew_bar_cell_set (ClewBarCell *self, double least, double mean, double most);
