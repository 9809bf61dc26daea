/* A set of numbers that finds its next member at once, however far off: a bitset, above which
 * stand ever smaller ones that say which words below them have any bit. */
#pragma once

#include "clew-base.h"

#define CLEW_SET_MAX_LEVELS 6

typedef struct
{
  guint n_levels;
  guint64 *levels[CLEW_SET_MAX_LEVELS];
} ClewSet;

/* The set is empty. Its members must be below @limit, and a search may start at @limit. */
static inline void
clew_set_init (ClewSet *set, guint32 limit)
{
  gsize n_words = limit;

  set->n_levels = 0;
  do
    {
      n_words = n_words / 64 + 1;
      set->levels[set->n_levels++] = g_new0 (guint64, n_words + 1);
    }
  while (n_words > 1);
}

static inline void
clew_set_clear (ClewSet *set)
{
  while (set->n_levels > 0)
    g_free (set->levels[--set->n_levels]);
}

static inline void
clew_set_add (ClewSet *set, guint32 member)
{
  for (guint level = 0; level < set->n_levels; level++, member /= 64)
    {
      guint64 before = set->levels[level][member / 64];

      set->levels[level][member / 64] = before | (guint64) 1 << member % 64;
      if (before != 0)
        return;
    }
}

/* Adds the @members of the @index-th 64 numbers. */
static inline void
clew_set_add_word (ClewSet *set, guint32 index, guint64 members)
{
  if (members == 0)
    return;
  clew_set_add (set, index * 64 + __builtin_ctzll (members));
  set->levels[0][index] |= members;
}

static inline void
clew_set_remove (ClewSet *set, guint32 member)
{
  for (guint level = 0; level < set->n_levels; level++, member /= 64)
    if ((set->levels[level][member / 64] &= ~((guint64) 1 << member % 64)) != 0)
      return;
}

/* Returns: the first member at or after @from, or CLEW_NONE. */
static inline guint32
clew_set_next (const ClewSet *set, guint32 from)
{
  guint level = 0;
  guint64 word;

  while ((word = set->levels[level][from / 64] >> from % 64) == 0)
    {
      if (++level == set->n_levels)
        return CLEW_NONE;
      from = from / 64 + 1;
    }
  from += __builtin_ctzll (word);
  while (level-- > 0)
    from = from * 64 + __builtin_ctzll (set->levels[level][from]);
  return from;
}
