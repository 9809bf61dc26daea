#include "clew-grid.h"

#include "clew-amount.h"
#include "clew-decimal.h"
#include "clew-trace.h"

#include <stdio.h>

#define GAP 2

/* One very long cell pushes the rest of its own row aside, and no other. */
#define MAX_WIDTH 60

typedef struct
{
  GString *text;
  int column_width; /* 0 for a column that stays empty */
} Cell;

struct _ClewGrid
{
  const ClewGridColumn *columns;
  Cell *cells;
  guint n_columns;
  guint n_filled;
  gboolean is_printing;
};

/* Makes @text safe for one line of a terminal. Returns: its width there. */
static int
tidy (GString *text)
{
  g_autofree char *printable = NULL;
  gsize n_plain = 0;
  int width = 0;

  while (g_ascii_isprint (text->str[n_plain]))
    n_plain++;
  if (n_plain == text->len)
    return (int) n_plain;
  printable = g_strdelimit (clew_printable (text->str), "\t\n", ' ');
  g_string_assign (text, printable);
  for (const char *at = printable; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      width += g_unichar_iszerowidth (c) ? 0 : 1 + g_unichar_iswide (c);
    }
  return width;
}

GString *
clew_grid_cell (ClewGrid *grid)
{
  g_assert (grid->n_filled < grid->n_columns);
  return g_string_truncate (grid->cells[grid->n_filled++].text, 0);
}

void
clew_grid_text (ClewGrid *grid, const char *text)
{
  g_string_append (clew_grid_cell (grid), text != NULL ? text : "");
}

void
clew_grid_number (ClewGrid *grid, guint64 number)
{
  clew_grid_text (grid, clew_decimal_unsigned (&(ClewDecimal){ 0 }, number));
}

void
clew_grid_seconds (ClewGrid *grid, gint64 nanoseconds)
{
  GString *cell = clew_grid_cell (grid);

  if (nanoseconds != CLEW_NO_TIME)
    g_string_append (cell, clew_amount_seconds (nanoseconds).text);
}

void
clew_grid_unless_zero (ClewGrid *grid, guint64 number)
{
  if (number != 0)
    clew_grid_number (grid, number);
  else
    clew_grid_text (grid, NULL);
}

static void
print_row (ClewGrid *grid)
{
  int owed = 0; /* spaces, put off so that no line ends with any */

  for (guint i = 0; i < grid->n_filled; i++)
    {
      Cell *cell = &grid->cells[i];
      int width = tidy (cell->text);
      int slack = MAX (0, cell->column_width - width);
      int before = grid->columns[i].is_number ? slack : 0;

      if (cell->column_width == 0)
        continue;
      for (owed += before; width > 0 && owed > 0; owed--)
        putc_unlocked (' ', stdout);
      fputs_unlocked (cell->text->str, stdout);
      owed += slack - before + GAP;
    }
  putc_unlocked ('\n', stdout);
}

static void
measure_row (ClewGrid *grid)
{
  for (guint i = 0; i < grid->n_filled; i++)
    {
      Cell *cell = &grid->cells[i];
      int width = tidy (cell->text);

      cell->column_width = CLAMP (width, cell->column_width, MAX_WIDTH);
    }
}

void
clew_grid_end_row (ClewGrid *grid)
{
  (grid->is_printing ? print_row : measure_row) (grid);
  grid->n_filled = 0;
}

void
clew_grid_print (const ClewGridColumn *columns, ClewGridFill fill, gconstpointer data)
{
  ClewGrid grid = { columns };

  do
    grid.n_columns++;
  while (columns[grid.n_columns].title != NULL);
  grid.cells = g_new0 (Cell, grid.n_columns);
  for (guint i = 0; i < grid.n_columns; i++)
    grid.cells[i].text = g_string_new (NULL);

  fill (&grid, data);
  for (guint i = 0; i < grid.n_columns; i++)
    {
      gboolean is_used = grid.cells[i].column_width > 0;

      clew_grid_text (&grid, is_used ? _ (columns[i].title) : NULL);
      grid.is_printing |= is_used;
    }
  if (grid.is_printing)
    {
      measure_row (&grid);
      clew_grid_end_row (&grid);
      fill (&grid, data);
    }

  for (guint i = 0; i < grid.n_columns; i++)
    g_string_free (grid.cells[i].text, TRUE);
  g_free (grid.cells);
}
