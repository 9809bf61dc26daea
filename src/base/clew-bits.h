/* Plain bitsets, freed with g_free. */
#pragma once

#include <glib.h>

static inline guint64 *
clew_bits_new (gsize n_bits)
{
  return g_new0 (guint64, n_bits / 64 + 1);
}

static inline gboolean
clew_bits_get (const guint64 *bits, guint32 bit)
{
  return bits[bit / 64] >> (bit % 64) & 1;
}

static inline void
clew_bits_set (guint64 *bits, guint32 bit)
{
  bits[bit / 64] |= (guint64) 1 << (bit % 64);
}

static inline void
clew_bits_set_below (guint64 *bits, guint32 limit)
{
  memset (bits, 0xFF, limit / 64 * sizeof *bits);
  bits[limit / 64] |= ((guint64) 1 << (limit % 64)) - 1;
}

static inline void
clew_bits_clear (guint64 *bits, guint32 bit)
{
  bits[bit / 64] &= ~((guint64) 1 << (bit % 64));
}
