#include "clew-table.h"

typedef struct
{
  const guint8 *bytes;
  gsize size;
  guint32 number;
  guint8 copy[];
} Entry;

static guint
hash_entry (gconstpointer key)
{
  const Entry *entry = key;
  guint64 hash = entry->size;
  gsize at = 0;

  for (guint32 word; at + sizeof word <= entry->size; at += sizeof word)
    {
      memcpy (&word, entry->bytes + at, sizeof word);
      hash = (hash + word) * 0x9E3779B97F4A7C15;
    }
  for (; at < entry->size; at++)
    hash = (hash + entry->bytes[at]) * 0x9E3779B97F4A7C15;
  return hash >> 32;
}

static gboolean
equal_entries (gconstpointer a, gconstpointer b)
{
  const Entry *left = a;
  const Entry *right = b;

  return left->size == right->size && memcmp (left->bytes, right->bytes, left->size) == 0;
}

ClewTable *
clew_table_new (void)
{
  return (ClewTable *) g_hash_table_new_full (hash_entry, equal_entries, g_free, NULL);
}

void
clew_table_free (ClewTable *table)
{
  g_hash_table_unref ((GHashTable *) table);
}

guint32
clew_table_size (const ClewTable *table)
{
  return g_hash_table_size ((GHashTable *) table);
}

guint32
clew_table_add (ClewTable *table, const void *bytes, gsize size)
{
  Entry wanted = { .bytes = size > 0 ? bytes : "", .size = size };
  Entry *entry = g_hash_table_lookup ((GHashTable *) table, &wanted);

  if (entry == NULL)
    {
      entry = g_malloc (sizeof *entry + size);
      entry->bytes = memcpy (entry->copy, wanted.bytes, size);
      entry->size = size;
      entry->number = clew_table_size (table);
      g_hash_table_add ((GHashTable *) table, entry);
    }
  return entry->number;
}

guint32
clew_table_add_item (ClewTable *table, GArray *items, const void *item)
{
  guint32 index = clew_table_add (table, item, g_array_get_element_size (items));

  if (index == items->len)
    g_array_append_vals (items, item, 1);
  return index;
}
