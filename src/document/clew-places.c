#include "clew-places.h"

#include "clew-user-site.h"

static int
count_callers (const ClewTrace *trace, guint32 site)
{
  int n_callers = 0;

  while ((site = clew_trace_site (trace, site)->caller) != 0)
    n_callers++;
  return n_callers;
}

/* Returns: how many frames of libraries lie below @site. */
static int
count_callees (const ClewTrace *trace, guint32 site)
{
  return count_callers (trace, clew_trace_whole_stack (trace, site)) - count_callers (trace, site);
}

static const ClewSite *
climb (const ClewTrace *trace, guint32 *site, int height)
{
  if (height < 0)
    {
      height += count_callees (trace, *site);
      *site = clew_trace_whole_stack (trace, *site);
    }
  for (; height > 0 && clew_trace_site (trace, *site)->caller != 0; height--)
    *site = clew_trace_site (trace, *site)->caller;
  return clew_trace_site (trace, *site);
}

static guint
hash_line (gconstpointer key)
{
  const ClewSite *site = key;

  return g_direct_hash (site->file != NULL ? site->file : site->function) * 31 + site->line;
}

/* One line is many sites: one for each stack that led to it. */
static gboolean
share_line (gconstpointer key_a, gconstpointer key_b)
{
  const ClewSite *a = key_a;
  const ClewSite *b = key_b;

  return a->file == b->file && a->line == b->line
         && (a->file != NULL || (a->function == b->function && a->module == b->module));
}

GArray *
clew_places_new (const ClewTrace *trace, const GArray *sites, int height)
{
  g_autoptr (GHashTable) ranks_by_line = g_hash_table_new (hash_line, share_line);
  GArray *places = clew_sites_new ();

  CLEW_FOREACH (const ClewSiteRanks, from, sites)
    {
      ClewSiteRanks place = { from->site };
      const ClewSite *line = climb (trace, &place.site, height);

      place.ranks = g_hash_table_lookup (ranks_by_line, line);
      if (place.ranks == NULL)
        {
          place.ranks = clew_indices_new ();
          g_array_append_val (places, place);
          g_hash_table_insert (ranks_by_line, (gpointer) line, place.ranks);
        }
      g_array_append_vals (place.ranks, from->ranks->data, from->ranks->len);
    }
  for (guint i = 0; i < places->len; i++)
    clew_indices_sort_unique (g_array_index (places, ClewSiteRanks, i).ranks);
  return places;
}

ClewHeights
clew_places_find_heights (const ClewTrace *trace, const GArray *sites)
{
  ClewHeights heights = { 0, 0 };

  for (guint i = 0; i < sites->len; i++)
    {
      guint32 site = g_array_index (sites, ClewSiteRanks, i).site;

      heights.lowest = MIN (heights.lowest, -count_callees (trace, site));
      heights.highest = MAX (heights.highest, count_callers (trace, site));
    }
  return heights;
}

int
clew_places_height_of_line (const ClewTrace *trace, const GArray *sites, const char *file,
                            guint32 line)
{
  guint32 first = g_array_index (sites, ClewSiteRanks, 0).site;
  const ClewSite *site = clew_trace_site (trace, clew_trace_whole_stack (trace, first));
  int height = -count_callees (trace, first);

  for (; site->caller != 0 && (site->file != file || site->line != line); height++)
    site = clew_trace_site (trace, site->caller);
  return height;
}

char *
clew_find_source (const char *file, const char *folder)
{
  for (const char *end = file; end != NULL && *end != '\0'; end = strchr (end + 1, '/'))
    {
      g_autofree char *path = g_build_filename (folder, end, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }
  return NULL;
}
