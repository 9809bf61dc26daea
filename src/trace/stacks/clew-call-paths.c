#include "clew-call-paths.h"

#include "clew-code-owner.h"
#include "clew-table.h"
#include "clew-wording.h"

#define MOST_FORKS 3

typedef struct
{
  guint32 site;
  guint32 caller;
} Path;

struct _ClewCallPaths
{
  const ClewTrace *trace;
  ClewTable *table;
  GArray *paths;
  guint32 *of_site; /* 0 until it is known */
};

static const Path *
get_path (const ClewCallPaths *paths, guint32 path)
{
  return &g_array_index (paths->paths, Path, path);
}

static guint32
get_line (const ClewCallPaths *paths, guint32 path)
{
  return clew_trace_line_of (paths->trace, get_path (paths, path)->site);
}

static guint32
extend (ClewCallPaths *paths, guint32 caller, guint32 site)
{
  guint32 key[] = { caller, clew_trace_line_of (paths->trace, site) };
  guint32 path = clew_table_add (paths->table, key, sizeof key);

  if (path == paths->paths->len)
    g_array_append_vals (paths->paths, (&(Path){ site, caller }), 1);
  return path;
}

ClewCallPaths *
clew_call_paths_new (const ClewTrace *trace)
{
  ClewCallPaths *paths = g_new (ClewCallPaths, 1);

  *paths = (ClewCallPaths){ trace, clew_table_new (), g_array_new (FALSE, FALSE, sizeof (Path)),
                            g_new0 (guint32, clew_trace_n_sites (trace)) };
  extend (paths, 0, 0);
  return paths;
}

void
clew_call_paths_free (ClewCallPaths *paths)
{
  clew_table_free (paths->table);
  g_array_unref (paths->paths);
  g_free (paths->of_site);
  g_free (paths);
}

/* A caller is shown if it is as much the user's as the @end of the path, and can be named. */
static gboolean
is_shown (const ClewSite *caller, const ClewSite *end)
{
  ClewOwner owner = clew_site_owner (caller);

  return (caller->line != 0 || caller->function != NULL)
         && (owner == CLEW_OWNER_USER
             || (owner == CLEW_OWNER_INSTALLED && clew_site_owner (end) != CLEW_OWNER_USER));
}

guint32
clew_call_paths_add (ClewCallPaths *paths, guint32 site)
{
  const ClewSite *end = clew_trace_site (paths->trace, site);
  g_autoptr (GArray) callers = NULL;
  guint32 path = 0;

  if (site == 0 || paths->of_site[site] != 0)
    return paths->of_site[site];
  callers = clew_indices_new ();
  for (guint32 at = end->caller; at != 0; at = clew_trace_site (paths->trace, at)->caller)
    if (is_shown (clew_trace_site (paths->trace, at), end))
      clew_indices_add (callers, at);
  for (guint i = callers->len; i-- > 0;)
    path = extend (paths, path, CLEW_INDEX (callers, i));
  return paths->of_site[site] = extend (paths, path, site);
}

guint32
clew_call_paths_get_site (const ClewCallPaths *paths, guint32 path)
{
  return get_path (paths, path)->site;
}

guint32
clew_call_paths_get_caller (const ClewCallPaths *paths, guint32 path)
{
  return get_path (paths, path)->caller;
}

/* Returns: the longest start of @path that ends at another line than @other does at that height. */
static guint32
find_fork (const ClewCallPaths *paths, guint32 path, guint32 other)
{
  while (path != 0 && get_line (paths, path) == get_line (paths, other))
    {
      path = get_path (paths, path)->caller;
      other = get_path (paths, other)->caller;
    }
  return path;
}

void
clew_call_paths_append_fork (GString *out, const ClewCallPaths *paths, guint32 path,
                             const GArray *others)
{
  g_autoptr (GArray) forks = clew_indices_new ();
  guint n_said = 0;

  for (guint i = 0; i < others->len; i++)
    if (get_line (paths, CLEW_INDEX (others, i)) == get_line (paths, path))
      clew_indices_add (forks, find_fork (paths, path, CLEW_INDEX (others, i)));
  /* A path has a higher number than its callers. */
  clew_indices_sort_unique (forks);
  for (guint i = forks->len; i-- > 0 && n_said < MOST_FORKS; n_said++)
    {
      g_autoptr (GString) place = g_string_new (NULL);

      if (clew_append_site (place, paths->trace, get_path (paths, CLEW_INDEX (forks, i))->site))
        /* Translators: it follows a source line, and names that of a caller. */
        g_string_append_printf (out, _ (", from %s"), place->str);
    }
}
