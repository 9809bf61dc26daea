#include "clew-long-sort.h"

#include "clew-meter.h"

typedef struct
{
  GCompareDataFunc compare;
  gpointer data;
  GCancellable *cancellable;
  guint64 n_compared;
  gboolean goes_on;
} Sorting;

/* GLib's merge sort cannot be left, but it hurries through items that are all equal. */
static int
compare_and_count (gconstpointer a, gconstpointer b, gpointer data)
{
  Sorting *sorting = data;

  if (!sorting->goes_on)
    return 0;
  sorting->goes_on = clew_meter_tick (sorting->cancellable, sorting->n_compared++);
  return sorting->compare (a, b, sorting->data);
}

gboolean
clew_long_sort (GArray *items, GCompareDataFunc compare, gpointer data, GCancellable *cancellable)
{
  Sorting sorting = { compare, data, cancellable, 0, TRUE };

  if (g_cancellable_is_cancelled (cancellable))
    return FALSE;
  clew_meter_begin (cancellable, _ ("Sorting"), (guint64) items->len * g_bit_storage (items->len));
  g_array_sort_with_data (items, compare_and_count, &sorting);
  return sorting.goes_on;
}
