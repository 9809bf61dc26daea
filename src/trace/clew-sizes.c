#include "clew-sizes.h"

#include "clew-format.h"

struct _ClewSizesPool
{
  GMutex mutex;
  GHashTable *all;
};

typedef struct
{
  ClewSizes sizes;
  guint64 list[];
} Copy;

gboolean
clew_sizes_equal (const ClewSizes *a, const ClewSizes *b)
{
  return a->sent == b->sent && a->expected == b->expected && a->checksum == b->checksum
         && a->length == b->length
         && (a->length == 0 || memcmp (a->list, b->list, a->length * sizeof *a->list) == 0);
}

guint
clew_sizes_hash (const ClewSizes *sizes)
{
  guint64 hash = sizes->sent * CLEW_GOLDEN_RATIO + sizes->expected + sizes->checksum;

  for (gsize i = 0; i < sizes->length; i++)
    hash = hash * CLEW_GOLDEN_RATIO + sizes->list[i];
  return clew_hash (hash, 32);
}

static void
append_number (GString *text, guint64 number)
{
  if (text->len > 0)
    g_string_append_c (text, ' ');
  if (number == CLEW_UNKNOWN_SIZE)
    g_string_append_c (text, '-');
  else
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, number);
}

char *
clew_sizes_to_text (const ClewSizes *sizes)
{
  GString *text = g_string_new (NULL);

  append_number (text, sizes->sent);
  append_number (text, sizes->expected);
  if (sizes->checksum != 0 || sizes->length > 0)
    append_number (text, sizes->checksum);
  for (gsize i = 0; i < sizes->length; i++)
    append_number (text, sizes->list[i]);
  return g_string_free (text, FALSE);
}

ClewSizesPool *
clew_sizes_pool_new (void)
{
  ClewSizesPool *pool = g_new (ClewSizesPool, 1);

  g_mutex_init (&pool->mutex);
  pool->all = g_hash_table_new_full ((GHashFunc) clew_sizes_hash, (GEqualFunc) clew_sizes_equal,
                                     g_free, NULL);
  return pool;
}

void
clew_sizes_pool_free (ClewSizesPool *pool)
{
  g_hash_table_unref (pool->all);
  g_mutex_clear (&pool->mutex);
  g_free (pool);
}

const ClewSizes *
clew_sizes_pool_add (ClewSizesPool *pool, const ClewSizes *sizes)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->mutex);
  Copy *copy = g_hash_table_lookup (pool->all, sizes);

  if (copy != NULL)
    return &copy->sizes;
  copy = g_malloc (sizeof *copy + sizes->length * sizeof *copy->list);
  copy->sizes = *sizes;
  copy->sizes.list = copy->list;
  for (gsize i = 0; i < sizes->length; i++)
    copy->list[i] = sizes->list[i];
  g_hash_table_add (pool->all, copy);
  return &copy->sizes;
}

const ClewSizes *
clew_sizes_pool_parse (ClewSizesPool *pool, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  guint n_words = g_strv_length (words);
  guint n_numbers = MAX (n_words, 3);
  g_autofree guint64 *numbers = g_new0 (guint64, n_numbers);

  if (n_words < 2)
    return NULL;
  for (guint i = 0; i < n_words; i++)
    if (g_str_equal (words[i], "-"))
      numbers[i] = CLEW_UNKNOWN_SIZE;
    else if (!g_ascii_string_to_unsigned (words[i], 10, 0, G_MAXUINT64, &numbers[i], NULL))
      return NULL;
  return clew_sizes_pool_add (
      pool, &(ClewSizes){ numbers[0], numbers[1], numbers[2], n_numbers - 3, numbers + 3 });
}
