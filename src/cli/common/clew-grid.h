/* Aligned tables on standard output, of any length. */
#pragma once

#include "clew-base.h"

typedef struct _ClewGrid ClewGrid;

typedef struct
{
  const char *title; /* marked with N_; NULL ends the columns */
  gboolean is_number;
} ClewGridColumn;

/* Adds every row. It is called twice, to measure and to print, so that no row need be kept. */
typedef void (*ClewGridFill) (ClewGrid *grid, gconstpointer data);

/* Leaves out the columns that stay empty, and prints nothing if there is no row. */
void clew_grid_print (const ClewGridColumn *columns, ClewGridFill fill, gconstpointer data);

/* Returns: (transfer none): the row's next cell, empty. */
GString *clew_grid_cell (ClewGrid *grid);

/* Fill the next cell. @text may be NULL. */
void clew_grid_text (ClewGrid *grid, const char *text);
void clew_grid_number (ClewGrid *grid, guint64 number);
void clew_grid_seconds (ClewGrid *grid, gint64 nanoseconds);

/* Leaves a 0 out, so that a column of nothing else goes. */
void clew_grid_unless_zero (ClewGrid *grid, guint64 number);

void clew_grid_end_row (ClewGrid *grid);
