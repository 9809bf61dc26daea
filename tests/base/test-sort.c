#include "clew-base.h"

typedef struct
{
  guint32 index;
  guint32 place; /* before sorting, which shows whether equal ones kept their order */
  guint32 filler;
} Item;

static void
test_agrees_with_glib (void)
{
  static const guint lengths[] = { 0, 1, 2, 511, 512, 5000 };

  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    for (guint n_bits = 1; n_bits <= 32; n_bits++)
      {
        g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (Item));
        g_autoptr (GArray) expected = NULL;
        guint32 common = g_test_rand_int ();

        for (guint place = 0; place < lengths[i]; place++)
          g_array_append_vals (
              items, &(Item){ common ^ (guint32) g_test_rand_int () >> (32 - n_bits), place }, 1);
        expected = g_array_copy (items);
        g_array_sort (expected, clew_compare_indices);
        clew_sort_by_index (items);
        g_assert_cmpmem (items->data, items->len * sizeof (Item), expected->data,
                         expected->len * sizeof (Item));
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sort/agrees-with-glib", test_agrees_with_glib);
  return g_test_run ();
}
