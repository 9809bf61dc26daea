/* For each node of a graph, the nodes that it is linked to.
 *
 * Most have one link or none, which takes one word. The others share a list. */
#pragma once

#include "clew-stack.h"

#define CLEW_LINKS_APART (1u << 31)

typedef struct
{
  guint32 list;
  guint32 node;
} ClewLooseLink;

typedef struct
{
  /* For each node: CLEW_NONE, its only link, or with CLEW_LINKS_APART the number of its list. */
  ClewIndexStack words;
  ClewIndexStack first; /* for each list and one past the last, its place in .listed */
  guint32 *listed;
  CLEW_STACK (ClewLooseLink) loose; /* those of .listed, until the links are sealed */
} ClewLinks;

/* Returns: (transfer full): @n_nodes with no links. */
ClewLinks *clew_links_new (guint32 n_nodes);
void clew_links_free (ClewLinks *links);

/* Returns: a new node. */
guint32 clew_links_add_node (ClewLinks *links);

/* Adds a link to a @node that has one already. */
void clew_links_add_another (ClewLinks *links, guint32 node, guint32 other);

static inline void
clew_links_add (ClewLinks *links, guint32 node, guint32 other)
{
  if (links->words.items[node] == CLEW_NONE)
    links->words.items[node] = other;
  else
    clew_links_add_another (links, node, other);
}

/* Ends the adding. Reading needs it. */
void clew_links_seal (ClewLinks *links);

/* Returns: (transfer none): the links of @node, in the order in which they were added. */
static inline const guint32 *
clew_links_of (const ClewLinks *links, guint32 node, guint32 *n_links)
{
  const guint32 *word = &links->words.items[node];
  const guint32 *first;

  *n_links = *word != CLEW_NONE;
  if (*word == CLEW_NONE || !(*word & CLEW_LINKS_APART))
    return word;
  first = &links->first.items[*word & ~CLEW_LINKS_APART];
  *n_links = first[1] - first[0];
  return links->listed + first[0];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): @other is a name to declare */
#define CLEW_FOREACH_LINK(other, links, node)                                                      \
  for (guint32 n_links_left, other,                                                                \
       *next_link = (guint32 *) clew_links_of (links, node, &n_links_left);                        \
       n_links_left-- > 0 && ((other) = *next_link++, TRUE);)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns: (transfer full): the same links, sealed, each turned round. */
ClewLinks *clew_links_reverse (const ClewLinks *links);
