#include "clew-places.h"

static const ClewSite *
climb (const ClewTrace *trace, guint32 *site, guint height)
{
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
clew_places_new (const ClewTrace *trace, const GArray *sites, guint height)
{
  g_autoptr (GHashTable) ranks_by_line = g_hash_table_new (hash_line, share_line);
  GArray *places = clew_sites_new ();

  for (guint i = 0; i < sites->len; i++)
    {
      const ClewSiteRanks *from = &g_array_index (sites, ClewSiteRanks, i);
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

guint
clew_places_max_height (const ClewTrace *trace, const GArray *sites)
{
  guint greatest = 0;

  for (guint i = 0; i < sites->len; i++)
    {
      const ClewSite *site = clew_trace_site (trace, g_array_index (sites, ClewSiteRanks, i).site);
      guint height = 0;

      for (; site->caller != 0; site = clew_trace_site (trace, site->caller))
        height++;
      greatest = MAX (greatest, height);
    }
  return greatest;
}

guint
clew_places_first_height (const ClewTrace *trace, const GArray *sites)
{
  guint greatest = clew_places_max_height (trace, sites);

  for (guint height = 0; height <= greatest; height++)
    for (guint i = 0; i < sites->len; i++)
      {
        guint32 site = g_array_index (sites, ClewSiteRanks, i).site;

        if (clew_site_has_line (climb (trace, &site, height)))
          return height;
      }
  return 0;
}

guint
clew_places_height_of_line (const ClewTrace *trace, const GArray *sites, const char *file,
                            guint32 line)
{
  const ClewSite *site = clew_trace_site (trace, g_array_index (sites, ClewSiteRanks, 0).site);
  guint height = 0;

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
