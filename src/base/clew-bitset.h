/* A bitset that counts its members in any range in constant time. */
#pragma once

#include "clew-base.h"
#include "clew-bits.h"

typedef struct
{
  guint32 n_bits;
  guint64 *bits;
  guint32 *before; /* for each word and one past the last, the members of the words before it */
} ClewBitset;

void clew_bitset_init (ClewBitset *set, guint32 n_bits);
void clew_bitset_clear (ClewBitset *set);

/* Ends the setting of bits. The functions below need it. */
void clew_bitset_seal (ClewBitset *set);

/* Returns: the member that has @n_below members below it, or CLEW_NONE. */
guint32 clew_bitset_nth (const ClewBitset *set, guint32 n_below);

static inline guint32
clew_bitset_count_below (const ClewBitset *set, guint32 limit)
{
  return set->before[limit / 64]
         + __builtin_popcountll (set->bits[limit / 64] & (((guint64) 1 << limit % 64) - 1));
}

static inline guint32
clew_bitset_count (const ClewBitset *set, guint32 first, guint32 end)
{
  return clew_bitset_count_below (set, end) - clew_bitset_count_below (set, first);
}

/* Returns: the least member from @first on, or CLEW_NONE. */
static inline guint32
clew_bitset_next (const ClewBitset *set, guint32 first)
{
  guint64 rest = set->bits[first / 64] >> first % 64;

  return rest != 0 ? first + __builtin_ctzll (rest)
                   : clew_bitset_nth (set, set->before[first / 64 + 1]);
}
