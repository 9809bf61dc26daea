#include "clew-links.h"

ClewLinks *
clew_links_new (guint32 n_nodes)
{
  ClewLinks *links = g_new0 (ClewLinks, 1);

  links->words = (ClewIndexStack){ g_new (guint32, n_nodes + 1), n_nodes, n_nodes + 1 };
  memset (links->words.items, 0xFF, n_nodes * sizeof (guint32));
  return links;
}

void
clew_links_free (ClewLinks *links)
{
  g_free (links->words.items);
  g_free (links->first.items);
  g_free (links->listed);
  g_free (links->loose.items);
  g_free (links);
}

guint32
clew_links_add_node (ClewLinks *links)
{
  g_assert (links->words.length < CLEW_LINKS_APART);
  CLEW_PUSH (links->words, CLEW_NONE);
  return links->words.length - 1;
}

/* Until the links are sealed, .first holds the lists' lengths. */
static void
add_to_list (ClewLinks *links, guint32 list, guint32 node)
{
  CLEW_PUSH (links->loose, ((ClewLooseLink){ list, node }));
  links->first.items[list]++;
}

void
clew_links_add_another (ClewLinks *links, guint32 node, guint32 other)
{
  guint32 *word = &links->words.items[node];

  if (!(*word & CLEW_LINKS_APART))
    {
      guint32 list = links->first.length;

      CLEW_PUSH (links->first, 0);
      add_to_list (links, list, *word);
      *word = CLEW_LINKS_APART | list;
    }
  add_to_list (links, *word & ~CLEW_LINKS_APART, other);
}

void
clew_links_seal (ClewLinks *links)
{
  guint32 *first;

  CLEW_PUSH (links->first, 0);
  first = links->first.items;
  for (guint32 list = 1; list < links->first.length; list++)
    first[list] += first[list - 1];
  links->listed = g_new (guint32, links->loose.length);
  while (links->loose.length > 0)
    {
      ClewLooseLink link = links->loose.items[--links->loose.length];

      links->listed[--first[link.list]] = link.node;
    }
  g_clear_pointer (&links->loose.items, g_free);
  CLEW_TRIM (links->words);
}

ClewLinks *
clew_links_reverse (const ClewLinks *links)
{
  ClewLinks *reversed = clew_links_new (links->words.length);

  for (guint32 node = 0; node < links->words.length; node++)
    CLEW_FOREACH_LINK (other, links, node)
      clew_links_add (reversed, other, node);
  clew_links_seal (reversed);
  return reversed;
}
