#include "clew-value.h"

#include "clew-ranks.h"

gboolean
clew_value_equal (ClewValue a, ClewValue b)
{
  if (a.length != b.length)
    return FALSE;
  for (guint32 i = 0; i < a.length; i++)
    if (clew_scalar_compare (a.items[i], b.items[i]) != 0)
      return FALSE;
  return TRUE;
}

void
clew_value_append (GString *out, ClewValue value, guint max_items)
{
  guint32 n_shown = MIN (value.length, MAX (max_items, 1));

  if (value.length != 1)
    g_string_append_c (out, '[');
  for (guint32 i = 0; i < n_shown; i++)
    {
      const char *quote = value.items[i].type == CLEW_SCALAR_STRING ? "\"" : "";

      g_string_append_printf (out, "%s%s", i > 0 ? ", " : "", quote);
      clew_scalar_append (out, value.items[i]);
      g_string_append (out, quote);
    }
  clew_append_rest (out, n_shown, value.length);
  if (value.length != 1)
    g_string_append_c (out, ']');
}

ClewColumn *
clew_column_new (void)
{
  ClewColumn *column = g_atomic_rc_box_new (ClewColumn);

  column->nodes = clew_indices_new ();
  column->ends = clew_indices_new ();
  column->scalars = g_array_sized_new (FALSE, FALSE, sizeof (ClewScalar), 1);
  return column;
}

static void
clear_column (gpointer data)
{
  ClewColumn *column = data;

  g_array_unref (column->nodes);
  g_array_unref (column->ends);
  g_array_unref (column->scalars);
}

CLEW_DEFINE_REFERENCES (ClewColumn, column, clew_column, clear_column)

void
clew_column_add (ClewColumn *column, guint32 node, ClewValue value)
{
  g_array_append_vals (column->scalars, value.items, value.length);
  clew_indices_add (column->nodes, node);
  clew_indices_add (column->ends, column->scalars->len);
}

ClewValue
clew_column_value (const ClewColumn *column, guint32 row)
{
  guint32 first = row > 0 ? CLEW_INDEX (column->ends, row - 1) : 0;

  return (ClewValue){ &g_array_index (column->scalars, ClewScalar, first),
                      CLEW_INDEX (column->ends, row) - first };
}

guint32
clew_column_find (const ClewColumn *column, guint32 node)
{
  guint32 row = clew_count_below (CLEW_INDICES (column->nodes), column->nodes->len, node);

  return row < column->nodes->len && CLEW_INDEX (column->nodes, row) == node ? row : CLEW_NONE;
}
