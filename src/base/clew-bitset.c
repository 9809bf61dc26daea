#include "clew-bitset.h"

static guint32
count_words (const ClewBitset *set)
{
  return set->n_bits / 64 + 1;
}

void
clew_bitset_init (ClewBitset *set, guint32 n_bits)
{
  *set = (ClewBitset){ n_bits, clew_bits_new (n_bits) };
}

void
clew_bitset_clear (ClewBitset *set)
{
  g_clear_pointer (&set->bits, g_free);
  g_clear_pointer (&set->before, g_free);
}

void
clew_bitset_seal (ClewBitset *set)
{
  set->before = g_renew (guint32, set->before, count_words (set) + 1);
  set->before[0] = 0;
  for (guint32 word = 0; word < count_words (set); word++)
    set->before[word + 1] = set->before[word] + __builtin_popcountll (set->bits[word]);
}

guint32
clew_bitset_nth (const ClewBitset *set, guint32 n_below)
{
  guint32 word;
  guint64 bits;

  if (n_below >= set->before[count_words (set)])
    return CLEW_NONE;
  word = clew_count_below (set->before, count_words (set), n_below + 1) - 1;
  bits = set->bits[word];
  for (guint32 skipped = set->before[word]; skipped < n_below; skipped++)
    bits &= bits - 1;
  return word * 64 + __builtin_ctzll (bits);
}
