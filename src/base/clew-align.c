/* Myers's difference algorithm. After MOST_EDITS it keeps its furthest path and starts anew. */
#include "clew-align.h"

#define MOST_EDITS 256

typedef struct
{
  ClewPair start;
  gint64 n_a; /* what is left from .start on */
  gint64 n_b;
  ClewAlikeFunc alike;
  gconstpointer data;
  GArray *reach; /* gint64: for each number of edits and diagonal, how far into A; -1 for nowhere */
} Search;

static gint64
reach_of (const Search *search, int edits, int diagonal)
{
  if (ABS (diagonal) > edits)
    return -1;
  return g_array_index (search->reach, gint64, edits * (edits + 1) / 2 + (diagonal + edits) / 2);
}

/* Returns: where the best path stands in A just after its last edit, or -1. */
static gint64
after_edit (const Search *search, int edits, int diagonal, gboolean *skips_b)
{
  gint64 by_a = reach_of (search, edits - 1, diagonal - 1);
  gint64 by_b = reach_of (search, edits - 1, diagonal + 1);

  by_a = by_a >= 0 && by_a < search->n_a ? by_a + 1 : -1;
  by_b = by_b - diagonal <= search->n_b ? by_b : -1;
  *skips_b = by_b >= by_a;
  return edits == 0 ? 0 : MAX (by_a, by_b);
}

/* Returns: the number of edits of the furthest path, which ends on *@best. */
static int
explore (Search *search, int *best)
{
  g_array_set_size (search->reach, 0);
  for (int edits = 0;; edits++)
    {
      gint64 furthest = -1;

      for (int diagonal = -edits; diagonal <= edits; diagonal += 2)
        {
          gint64 a = after_edit (search, edits, diagonal, &(gboolean){ FALSE });

          while (
              a >= 0 && a < search->n_a && a - diagonal < search->n_b
              && search->alike (search->start.a + a, search->start.b + a - diagonal, search->data))
            a++;
          g_array_append_val (search->reach, a);
          if (a >= 0 && 2 * a - diagonal > furthest)
            {
              furthest = 2 * a - diagonal;
              *best = diagonal;
            }
        }
      if (furthest == search->n_a + search->n_b || edits == MOST_EDITS)
        return edits;
    }
}

static void
append_path (const Search *search, int edits, int diagonal, GArray *pairs)
{
  gboolean skips_b;
  gint64 a = after_edit (search, edits, diagonal, &skips_b);
  ClewPair at = { search->start.a + a, search->start.b + a - diagonal };

  if (edits > 0)
    {
      ClewPair edit = { skips_b ? CLEW_NONE : at.a - 1, skips_b ? at.b - 1 : CLEW_NONE };

      append_path (search, edits - 1, diagonal + (skips_b ? 1 : -1), pairs);
      g_array_append_val (pairs, edit);
    }
  for (; a < reach_of (search, edits, diagonal); a++, at.a++, at.b++)
    g_array_append_val (pairs, at);
}

GArray *
clew_align (guint32 n_a, guint32 n_b, ClewAlikeFunc alike, gconstpointer data)
{
  g_autoptr (GArray) reach = g_array_new (FALSE, FALSE, sizeof (gint64));
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (ClewPair));
  Search search = { { 0, 0 }, n_a, n_b, alike, data, reach };

  while (search.n_a + search.n_b > 0)
    {
      int diagonal = 0;
      int edits = explore (&search, &diagonal);
      gint64 a = reach_of (&search, edits, diagonal);

      append_path (&search, edits, diagonal, pairs);
      search.n_a -= a;
      search.n_b -= a - diagonal;
      search.start = (ClewPair){ n_a - search.n_a, n_b - search.n_b };
    }
  return pairs;
}
