#include "clew-series.h"

#include <math.h>

static const ClewSpan empty_span = { INFINITY, -INFINITY };

static ClewSpan
join (ClewSpan a, ClewSpan b)
{
  return (ClewSpan){ MIN (a.low, b.low), MAX (a.high, b.high) };
}

static const char *
category_of (ClewScalar scalar)
{
  g_autoptr (GString) text = NULL;

  if (scalar.type == CLEW_SCALAR_STRING)
    return scalar.string;
  text = g_string_new (NULL);
  clew_scalar_append (text, scalar);
  return clew_intern (text->str);
}

static guint
look_up (GHashTable *numbers, const char *category)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (numbers, category));
}

static int
compare_counts (gconstpointer a, gconstpointer b, gpointer counts)
{
  guint count_a = look_up (counts, *(const char *const *) a);
  guint count_b = look_up (counts, *(const char *const *) b);

  return (count_a < count_b) - (count_a > count_b);
}

/* The rarest categories get the highest levels, so a bar for many points shows its rarest. */
static void
list_categories (ClewSeries *series)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  const GArray *scalars = series->column->scalars;

  series->categories = g_ptr_array_new ();
  for (guint i = 0; i < scalars->len; i++)
    {
      gpointer name = (gpointer) category_of (g_array_index (scalars, ClewScalar, i));

      if (g_hash_table_insert (counts, name, GUINT_TO_POINTER (look_up (counts, name) + 1)))
        g_ptr_array_add (series->categories, name);
    }
  g_ptr_array_sort_with_data (series->categories, compare_counts, counts);

  series->levels = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < series->categories->len; i++)
    g_hash_table_insert (series->levels, series->categories->pdata[i], GUINT_TO_POINTER (i));
}

static gboolean
has_type (const ClewColumn *column, ClewScalarType type)
{
  for (guint i = 0; i < column->scalars->len; i++)
    if (g_array_index (column->scalars, ClewScalar, i).type == type)
      return TRUE;
  return FALSE;
}

static GArray *
place_nodes (const ClewColumn *column, const ClewTree *tree)
{
  GArray *nodes;

  if (tree->images == NULL)
    return g_array_ref (column->nodes);
  nodes = clew_indices_new ();
  for (guint row = 0; row < column->nodes->len; row++)
    clew_indices_add (nodes, tree->images[CLEW_INDEX (column->nodes, row)]);
  clew_sort_by_index (nodes);
  return nodes;
}

static ClewSpan
span_of_value (const ClewSeries *series, ClewValue value)
{
  ClewSpan span = empty_span;

  for (guint32 i = 0; i < value.length; i++)
    {
      double level = clew_series_level (series, value.items[i]);

      if (isfinite (level))
        span = join (span, (ClewSpan){ level, level });
    }
  return span;
}

/* A segment tree: entry n + p is point p, and entry i joins entries 2i and 2i + 1. */
static void
build_spans (ClewSeries *series)
{
  gsize n = series->nodes->len;

  series->spans = g_new (ClewSpan, 2 * n);
  for (gsize point = 0; point < n; point++)
    series->spans[n + point] = span_of_value (series, clew_series_value (series, point));
  for (gsize i = n; i-- > 1;)
    series->spans[i] = join (series->spans[2 * i], series->spans[2 * i + 1]);
}

ClewSeries *
clew_series_new (ClewColumn *column, const ClewTree *tree)
{
  ClewSeries *series = g_atomic_rc_box_new0 (ClewSeries);

  series->column = clew_column_ref (column);
  series->tree = tree;
  series->nodes = place_nodes (column, tree);
  if (has_type (column, CLEW_SCALAR_STRING))
    list_categories (series);
  series->integral = series->categories != NULL || !has_type (column, CLEW_SCALAR_REAL);
  build_spans (series);
  series->whole = clew_series_span (series, 0, series->nodes->len);
  return series;
}

static void
clear_series (gpointer data)
{
  ClewSeries *series = data;

  clew_column_unref (series->column);
  g_array_unref (series->nodes);
  g_clear_pointer (&series->categories, g_ptr_array_unref);
  g_clear_pointer (&series->levels, g_hash_table_unref);
  g_free (series->spans);
}

CLEW_DEFINE_REFERENCES (ClewSeries, series, clew_series, clear_series)

guint32
clew_series_count_before (const ClewSeries *series, guint32 node)
{
  return clew_count_below (CLEW_INDICES (series->nodes), series->nodes->len, node);
}

guint32
clew_series_find (const ClewSeries *series, guint32 node)
{
  guint32 point = clew_series_count_before (series, node);

  return point < series->nodes->len && CLEW_INDEX (series->nodes, point) == node ? point
                                                                                 : CLEW_NONE;
}

ClewValue
clew_series_value (const ClewSeries *series, guint32 point)
{
  const guint32 *origins = series->tree->origins;
  guint32 row = point;

  if (origins != NULL)
    row = clew_column_find (series->column, origins[CLEW_INDEX (series->nodes, point)]);
  return clew_column_value (series->column, row);
}

double
clew_series_level (const ClewSeries *series, ClewScalar scalar)
{
  if (series->categories != NULL)
    return look_up (series->levels, category_of (scalar));
  return clew_scalar_to_real (scalar);
}

ClewSpan
clew_series_span (const ClewSeries *series, guint32 first, guint32 end)
{
  gsize n = series->nodes->len;
  ClewSpan span = empty_span;

  for (gsize left = n + first, right = n + end; left < right; left /= 2, right /= 2)
    {
      if (left % 2 == 1)
        span = join (span, series->spans[left++]);
      if (right % 2 == 1)
        span = join (span, series->spans[--right]);
    }
  return span;
}

guint32
clew_series_find_extreme (const ClewSeries *series, guint32 first, guint32 end, gboolean highest)
{
  ClewSpan all = clew_series_span (series, first, end);

  while (end - first > 1)
    {
      guint32 middle = first + (end - first) / 2;
      ClewSpan half = clew_series_span (series, first, middle);

      if (highest ? half.high == all.high : half.low == all.low)
        end = middle;
      else
        first = middle;
    }
  return first;
}
