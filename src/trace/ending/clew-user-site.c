#include "clew-user-site.h"

/* Libraries have lines too, wherever their debug information is installed. */
static gboolean
is_in_library (const ClewSite *site)
{
  static const char *const patterns[] = {
    "/lib/*",      "/lib64/*",     "/usr/lib/*",   "/usr/lib64/*", "*/libmpi*",
    "*/libopen-*", "*/mca_*.so",   "*/libuc?.so*", "*/libfabric*", "*/libgfortran*",
    "*/libgomp*",  "*/libstdc++*", "*/libgcc_s*",  "*/libc.so*",
  };

  for (gsize i = 0; site->module != NULL && i < G_N_ELEMENTS (patterns); i++)
    if (g_pattern_match_simple (patterns[i], site->module) && strstr (site->module, ".so") != NULL)
      return TRUE;
  /* Templates and inline functions are compiled into the program. */
  return site->file != NULL
         && (g_str_has_prefix (site->file, "/usr/include/")
             || strstr (site->file, "/include/c++/") != NULL
             || strstr (site->file, "/libsanitizer/") != NULL);
}

gboolean
clew_site_is_users (const ClewSite *site)
{
  return site->file != NULL && site->line != 0 && !is_in_library (site);
}

/* Every program has `_start`, which says nothing. */
static gboolean
is_in_program (const ClewSite *site)
{
  return site->module != NULL && !is_in_library (site) && g_strcmp0 (site->function, "_start") != 0;
}

guint32
clew_trace_find_user_site (const ClewTrace *trace, guint32 site, guint32 *callee)
{
  gboolean (*const tests[]) (const ClewSite *) = { clew_site_is_users, is_in_program };

  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    for (guint32 frame = site, inner = 0; frame != 0;
         inner = frame, frame = clew_trace_site (trace, frame)->caller)
      if (tests[i](clew_trace_site (trace, frame)))
        {
          if (callee != NULL)
            *callee = inner;
          return frame;
        }
  if (callee != NULL)
    *callee = 0;
  return 0;
}
