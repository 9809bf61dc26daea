#include "clew-tags.h"

/* A ClewTags is a table from a number to its ClewTag. */
#define TABLE(tags) ((GHashTable *) (tags))

ClewTags *
clew_tags_new (void)
{
  return (ClewTags *) g_hash_table_new_full (g_int_hash, g_int_equal, NULL, g_free);
}

ClewTags *
clew_tags_copy (const ClewTags *tags)
{
  g_autoptr (GArray) list = clew_tags_list (tags);
  ClewTags *copy = clew_tags_new ();

  CLEW_FOREACH (const ClewTag, tag, list)
    clew_tags_set (copy, tag->number, tag->name, tag->multicast);
  return copy;
}

void
clew_tags_free (ClewTags *tags)
{
  g_hash_table_unref (TABLE (tags));
}

void
clew_tags_set (ClewTags *tags, gint32 number, const char *name, gboolean multicast)
{
  ClewTag *tag = g_new (ClewTag, 1);

  *tag = (ClewTag){ .number = number, .multicast = multicast, .name = clew_intern (name) };
  g_hash_table_replace (TABLE (tags), &tag->number, tag);
}

const ClewTag *
clew_tags_lookup (const ClewTags *tags, gint32 number)
{
  return g_hash_table_lookup (TABLE (tags), &number);
}

static int
compare_tags (gconstpointer a, gconstpointer b)
{
  const ClewTag *left = a;
  const ClewTag *right = b;

  return (left->number > right->number) - (left->number < right->number);
}

GArray *
clew_tags_list (const ClewTags *tags)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (ClewTag));
  GHashTableIter iter;
  gpointer tag;

  g_hash_table_iter_init (&iter, TABLE (tags));
  while (g_hash_table_iter_next (&iter, NULL, &tag))
    g_array_append_vals (list, tag, 1);
  g_array_sort (list, compare_tags);
  return list;
}
