/* Where the callers part, for ranks that reach one of a finding's lines in different ways. */
#include "clew-check-private.h"

#define MOST_LINES 2
#define MOST_PATHS 4

void
clew_finding_note_site (ClewFinding *finding, guint32 rank, guint32 site)
{
  GArray *ranks;

  if (finding->ranks_at == NULL)
    finding->ranks_at = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  if ((ranks = g_hash_table_lookup (finding->ranks_at, GUINT_TO_POINTER (site))) == NULL)
    g_hash_table_insert (finding->ranks_at, GUINT_TO_POINTER (site), ranks = clew_indices_new ());
  if (ranks->len == 0 || CLEW_INDEX (ranks, ranks->len - 1) != rank)
    clew_indices_add (ranks, rank);
}

/* The ranks that came by one call path. */
typedef struct
{
  guint32 site; /* the lowest, which keeps the order of the lines the same from run to run */
  guint32 path;
  GArray *ranks;
} Way;

static void
clear_way (gpointer way)
{
  g_array_unref (((Way *) way)->ranks);
}

static int
fewest_ranks_first (gconstpointer a, gconstpointer b)
{
  const Way *left = a;
  const Way *right = b;

  if (left->ranks->len != right->ranks->len)
    return clew_compare_indices (&left->ranks->len, &right->ranks->len);
  if (CLEW_INDEX (left->ranks, 0) != CLEW_INDEX (right->ranks, 0))
    return clew_compare_indices (left->ranks->data, right->ranks->data);
  return clew_compare_indices (&left->site, &right->site);
}

/* Returns: (transfer full) (element-type Way): the ways to @line, the odd ones first. */
static GArray *
list_ways (const ClewFinding *finding, const ClewChecker *checker, guint32 line)
{
  GArray *ways = g_array_new (FALSE, FALSE, sizeof (Way));
  g_autoptr (ClewTable) table = clew_table_new ();
  GHashTableIter iter;
  gpointer key;
  GArray *ranks;

  g_array_set_clear_func (ways, clear_way);
  g_hash_table_iter_init (&iter, finding->ranks_at);
  while (g_hash_table_iter_next (&iter, &key, (gpointer *) &ranks))
    {
      guint32 site = GPOINTER_TO_UINT (key);
      guint32 path, index;
      Way *way;

      if (clew_trace_line_of (checker->trace, site) != line)
        continue;
      path = clew_call_paths_add (checker->paths, site);
      if ((index = clew_table_add (table, &path, sizeof path)) == ways->len)
        g_array_append_vals (ways, (&(Way){ site, path, clew_indices_new () }), 1);
      way = &g_array_index (ways, Way, index);
      way->site = MIN (way->site, site);
      g_array_append_vals (way->ranks, ranks->data, ranks->len);
    }
  for (guint i = 0; i < ways->len; i++)
    clew_indices_sort_unique (g_array_index (ways, Way, i).ranks);
  g_array_sort (ways, fewest_ranks_first);
  return ways;
}

/* Ranks that all come by each of several paths do not part. */
static gboolean
ranks_differ (const GArray *ways)
{
  for (guint i = 1; i < ways->len; i++)
    {
      const GArray *first = g_array_index (ways, Way, 0).ranks;
      const GArray *own = g_array_index (ways, Way, i).ranks;

      if (own->len != first->len
          || memcmp (own->data, first->data, own->len * sizeof (guint32)) != 0)
        return TRUE;
    }
  return FALSE;
}

static void
say_ways (ClewFinding *finding, const ClewChecker *checker, const GArray *ways)
{
  g_autoptr (GArray) shown = clew_indices_new ();

  for (guint i = 0; i < MIN (ways->len, MOST_PATHS); i++)
    clew_indices_add (shown, g_array_index (ways, Way, i).path);
  for (guint i = 0; i < shown->len; i++)
    {
      const Way *way = &g_array_index (ways, Way, i);
      g_autofree char *ranks = clew_phrase_ranks (way->ranks);
      g_autoptr (GString) place = g_string_new (NULL);

      clew_append_site (place, checker->trace, way->site);
      clew_call_paths_append_fork (place, checker->paths, way->path, shown);
      /* Translators: the strings are like "rank 3" and "halo.c:10, from main.c:16". */
      clew_finding_say (finding, ngettext ("%s came to %s", "%s came to %s", way->ranks->len),
                        ranks, place->str);
    }
  if (ways->len > shown->len)
    clew_finding_say (finding, _ ("there are yet other callers"));
}

void
clew_finding_say_forks (ClewFinding *finding, const ClewChecker *checker)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  guint n_said = 0;

  for (guint i = 0; finding->ranks_at != NULL && i < finding->sites->len && n_said < MOST_LINES;
       i++)
    {
      guint32 line = clew_trace_line_of (checker->trace, CLEW_INDEX (finding->sites, i));
      g_autoptr (GArray) ways = NULL;

      if (!g_hash_table_add (seen, GUINT_TO_POINTER (line)))
        continue;
      ways = list_ways (finding, checker, line);
      if (ranks_differ (ways))
        {
          say_ways (finding, checker, ways);
          n_said++;
        }
    }
}
