#include "clew-columns.h"

#include "clew-align.h"

typedef struct
{
  const GPtrArray *columns;
  const GArray *terms;
} Sides;

typedef struct
{
  const GArray *terms;
  guint number;
} Row;

static gboolean
are_alike (guint32 column, guint32 term, gconstpointer data)
{
  const Sides *sides = data;

  return ((ClewCountedTerm *) sides->columns->pdata[column])->what
         == CLEW_TERM (sides->terms, term).what;
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  return (int) ((const Row *) b)->terms->len - (int) ((const Row *) a)->terms->len;
}

static void
add_row (GPtrArray *columns, Row row, guint n_rows)
{
  g_autoptr (GArray) pairs =
      clew_align (columns->len, row.terms->len, are_alike, &(Sides){ columns, row.terms });
  g_autofree gpointer *old = g_ptr_array_steal (columns, NULL);

  for (guint i = 0; i < pairs->len; i++)
    {
      ClewPair pair = g_array_index (pairs, ClewPair, i);
      ClewCountedTerm *column = pair.a != CLEW_NONE
                                    ? old[pair.a]
                                    : g_malloc0 (sizeof *column + n_rows * sizeof (guint32));

      if (pair.b != CLEW_NONE)
        {
          column->what = CLEW_TERM (row.terms, pair.b).what;
          column->counts[row.number] = CLEW_TERM (row.terms, pair.b).count;
        }
      g_ptr_array_add (columns, column);
    }
}

GPtrArray *
clew_line_up (const ClewGrammar *grammar, const guint32 *bodies, guint n_bodies)
{
  GPtrArray *columns = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));

  for (guint i = 0; i < n_bodies; i++)
    {
      Row row = { clew_grammar_terms (grammar, bodies[i]), i };

      g_array_append_val (rows, row);
    }
  /* A grid's inner ranks have every term that its edge ranks have, so they set the order. */
  g_array_sort (rows, compare_lengths);
  for (guint i = 0; i < n_bodies; i++)
    add_row (columns, g_array_index (rows, Row, i), n_bodies);
  return columns;
}
