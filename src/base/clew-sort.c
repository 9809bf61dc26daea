/* Sorting by indices. Traces have millions, so it takes linear time. */
#include "clew-base.h"

#define DIGIT_BITS 11
#define N_DIGITS (1 << DIGIT_BITS)

/* For fewer items, comparing them is quicker than counting digits. */
#define MANY_ITEMS 512

static inline guint32
index_at (const char *item)
{
  guint32 index;

  memcpy (&index, item, sizeof index);
  return index;
}

static void
sort_by_digit (const char *from, char *to, gsize n_bytes, gsize item_size, guint shift)
{
  gsize starts[N_DIGITS + 1] = { 0 };

  for (gsize at = 0; at < n_bytes; at += item_size)
    starts[(index_at (from + at) >> shift) % N_DIGITS + 1] += item_size;
  for (guint digit = 0; digit < N_DIGITS; digit++)
    starts[digit + 1] += starts[digit];
  for (gsize at = 0; at < n_bytes; at += item_size)
    {
      gsize *start = &starts[(index_at (from + at) >> shift) % N_DIGITS];

      memcpy (to + *start, from + at, item_size);
      *start += item_size;
    }
}

/* Returns: how many low bits it takes to put the items in order; 0 if they are. */
static guint
count_deciding_bits (const char *items, gsize n_bytes, gsize item_size)
{
  gboolean is_sorted = TRUE;
  guint32 differing = 0;

  for (gsize at = item_size; at < n_bytes; at += item_size)
    {
      is_sorted &= index_at (items + at - item_size) <= index_at (items + at);
      differing |= index_at (items) ^ index_at (items + at);
    }
  return is_sorted ? 0 : g_bit_storage (differing);
}

void
clew_sort_by_index (GArray *items)
{
  gsize item_size = g_array_get_element_size (items);
  gsize n_bytes = items->len * item_size;
  guint n_bits = count_deciding_bits (items->data, n_bytes, item_size);
  g_autofree char *spare = NULL;

  if (n_bits == 0)
    return;
  if (items->len < MANY_ITEMS)
    {
      g_array_sort (items, clew_compare_indices);
      return;
    }
  spare = g_malloc (n_bytes);
  for (guint shift = 0; shift < n_bits; shift += DIGIT_BITS)
    sort_by_digit (memcpy (spare, items->data, n_bytes), items->data, n_bytes, item_size, shift);
}

void
clew_indices_sort_unique (GArray *indices)
{
  guint kept = 0;

  clew_sort_by_index (indices);
  for (guint i = 0; i < indices->len; i++)
    if (kept == 0 || CLEW_INDEX (indices, i) != CLEW_INDEX (indices, kept - 1))
      CLEW_INDEX (indices, kept++) = CLEW_INDEX (indices, i);
  g_array_set_size (indices, kept);
}
