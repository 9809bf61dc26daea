#include "clew-table.h"

#define N_RECENT 32

typedef struct
{
  const guint8 *bytes;
  gsize size;
  guint32 hash;
  guint32 number;
  guint8 copy[];
} Entry;

struct _ClewTable
{
  GHashTable *entries;
  /* By hash. Runs repeat themselves, so most look-ups end here, with no call. */
  const Entry *recent[N_RECENT];
};

static inline guint64
mix (guint64 hash, guint64 word)
{
  hash = (hash + word) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 32;
}

static inline guint32
hash_bytes (const guint8 *bytes, gsize size)
{
  guint64 hash = size;
  guint64 word;
  gsize at = 0;

  for (; at + sizeof word <= size; at += sizeof word)
    {
      memcpy (&word, bytes + at, sizeof word);
      hash = mix (hash, word);
    }
  for (word = 0; at < size; at++)
    word = word << 8 | bytes[at];
  return mix (hash, word);
}

static guint
hash_entry (gconstpointer entry)
{
  return ((const Entry *) entry)->hash;
}

static gboolean
equal_entries (gconstpointer a, gconstpointer b)
{
  const Entry *left = a;
  const Entry *right = b;

  return left->hash == right->hash && left->size == right->size
         && memcmp (left->bytes, right->bytes, left->size) == 0;
}

ClewTable *
clew_table_new (void)
{
  ClewTable *table = g_new0 (ClewTable, 1);

  table->entries = g_hash_table_new_full (hash_entry, equal_entries, g_free, NULL);
  return table;
}

void
clew_table_free (ClewTable *table)
{
  g_hash_table_unref (table->entries);
  g_free (table);
}

guint32
clew_table_size (const ClewTable *table)
{
  return g_hash_table_size (table->entries);
}

static const Entry *
find_or_add (ClewTable *table, const Entry *wanted)
{
  Entry *entry = g_hash_table_lookup (table->entries, wanted);

  if (entry == NULL)
    {
      entry = g_malloc (sizeof *entry + wanted->size);
      *entry = (Entry){ entry->copy, wanted->size, wanted->hash, clew_table_size (table) };
      memcpy (entry->copy, wanted->bytes, wanted->size);
      g_hash_table_add (table->entries, entry);
    }
  return entry;
}

guint32
clew_table_add (ClewTable *table, const void *bytes, gsize size)
{
  Entry wanted = { size > 0 ? bytes : "", size, hash_bytes (bytes, size) };
  const Entry **recent = &table->recent[wanted.hash % N_RECENT];

  if (*recent == NULL || !equal_entries (*recent, &wanted))
    *recent = find_or_add (table, &wanted);
  return (*recent)->number;
}

guint32
clew_table_add_item (ClewTable *table, GArray *items, const void *item)
{
  guint32 index = clew_table_add (table, item, g_array_get_element_size (items));

  if (index == items->len)
    g_array_append_vals (items, item, 1);
  return index;
}
