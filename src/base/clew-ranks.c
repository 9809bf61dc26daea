#include "clew-ranks.h"

void
clew_append_rest (GString *out, guint n_shown, guint n_items)
{
  guint n_left = n_items - MIN (n_shown, n_items);

  if (n_left > 0)
    g_string_append_printf (out, ngettext (" and %u more", " and %u more", n_left), n_left);
}

#define SHORTEST_RANGE 5

/* Returns: how many of @ranks, from the first, are @step apart. */
static guint
run_length (const guint32 *ranks, guint n_ranks, guint32 step)
{
  guint length = 1;

  while (length < n_ranks && ranks[length] - ranks[length - 1] == step)
    length++;
  return length;
}

static void
append_parts (GString *out, const guint32 *ranks, guint n_ranks, gboolean strides, guint max_parts)
{
  guint at = 0;

  for (guint part = 0; at < n_ranks && part < max_parts; part++)
    {
      guint32 step = strides && at + 1 < n_ranks ? ranks[at + 1] - ranks[at] : 1;
      guint length = run_length (ranks + at, n_ranks - at, step);

      g_string_append_printf (out, "%s%u", part > 0 ? "," : "", ranks[at]);
      if (length < SHORTEST_RANGE)
        length = 1;
      else
        g_string_append_printf (out, "..%u", ranks[at + length - 1]);
      if (length > 1 && step > 1)
        g_string_append_printf (out, " by %u", step);
      at += length;
    }
  clew_append_rest (out, at, n_ranks);
}

void
clew_ranks_append (GString *out, const guint32 *ranks, guint n_ranks)
{
  append_parts (out, ranks, n_ranks, FALSE, G_MAXUINT);
}

void
clew_ranks_append_folded (GString *out, const guint32 *ranks, guint n_ranks, guint max_parts)
{
  append_parts (out, ranks, n_ranks, TRUE, max_parts);
}

char *
clew_ranks_to_text (const GArray *ranks, guint max_parts)
{
  GString *out = g_string_new (NULL);

  clew_ranks_append_folded (out, CLEW_INDICES (ranks), ranks->len, max_parts);
  return g_string_free (out, FALSE);
}

char *
clew_ranks_name (const GArray *ranks, guint max_parts)
{
  g_autofree char *list = clew_ranks_to_text (ranks, max_parts);

  return g_strdup_printf (ngettext ("rank %s", "ranks %s", ranks->len), list);
}

char *
clew_rank_range_to_text (ClewRankRange range)
{
  if (range.end - range.first == 1)
    return g_strdup_printf ("%u", range.first);
  return g_strdup_printf ("%u..%u", range.first, range.end - 1);
}

static guint64
fetch_number (const GMatchInfo *match, int group, guint64 otherwise)
{
  g_autofree char *digits = g_match_info_fetch (match, group);

  return digits != NULL && *digits != '\0' ? g_ascii_strtoull (digits, NULL, 10) : otherwise;
}

static gboolean
add_range (GArray *ranks, const char *text, guint32 n_ranks, GError **error)
{
  g_autoptr (GRegex) range = g_regex_new (
      "^[{ ]*([0-9]{1,18})(?: *\\.\\. *([0-9]{1,18})(?: *by *([1-9][0-9]{0,17}))?)?[} ]*$", 0, 0,
      NULL);
  g_autoptr (GMatchInfo) match = NULL;
  guint64 first, last, step;

  if (!g_regex_match (range, text, 0, &match))
    return clew_fail_with (error, CLEW_ERROR_USAGE,
                           _ ("\"%s\" is not a set of ranks, such as 3, 0,2,4..9 or all"), text);
  first = fetch_number (match, 1, 0);
  last = fetch_number (match, 2, first);
  step = fetch_number (match, 3, 1);
  if (first > last || last >= n_ranks)
    return clew_fail_with (error, CLEW_ERROR_USAGE,
                           _ ("\"%s\" is not within the ranks of this run, 0..%u"), text,
                           n_ranks - 1);
  for (guint64 rank = first; rank <= last; rank += step)
    clew_indices_add (ranks, rank);
  return TRUE;
}

GArray *
clew_ranks_parse (const char *text, guint32 n_ranks, GError **error)
{
  g_autofree char *all = g_strdup_printf ("0..%u", n_ranks - 1);
  g_autofree char *valid = g_utf8_make_valid (*text != '\0' ? text : " ", -1);
  g_auto (GStrv) parts = g_strsplit (g_str_equal (text, "all") ? all : valid, ",", -1);
  g_autoptr (GArray) ranks = clew_indices_new ();

  for (char **part = parts; *part != NULL; part++)
    if (!add_range (ranks, *part, n_ranks, error))
      return NULL;
  clew_indices_sort_unique (ranks);
  return g_steal_pointer (&ranks);
}
