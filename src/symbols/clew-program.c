#include "clew-program.h"

#include "clew-cython.h"
#include "clew-user-site.h"

struct _ClewBuilds
{
  GHashTable *by_name; /* "identity path" to a nullable ClewDebugInfo */
};

struct _ClewProgram
{
  ClewBuilds *builds;
  GArray *modules; /* clew_module_info, with interned texts */
};

static void
close_build (gpointer info)
{
  if (info != NULL)
    clew_debug_info_free (info);
}

ClewBuilds *
clew_builds_new (void)
{
  ClewBuilds *builds = g_new (ClewBuilds, 1);

  builds->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, close_build);
  return builds;
}

void
clew_builds_free (ClewBuilds *builds)
{
  g_hash_table_unref (builds->by_name);
  g_free (builds);
}

ClewProgram *
clew_program_new (ClewBuilds *builds)
{
  ClewProgram *program = g_new (ClewProgram, 1);

  *program = (ClewProgram){ builds, g_array_new (FALSE, FALSE, sizeof (clew_module_info)) };
  return program;
}

void
clew_program_free (ClewProgram *program)
{
  g_array_unref (program->modules);
  g_free (program);
}

void
clew_program_add_module (const clew_module_info *module, void *program)
{
  clew_module_info copy = *module;

  copy.path = g_intern_string (module->path);
  copy.identity = g_intern_string (module->identity);
  g_array_append_val (((ClewProgram *) program)->modules, copy);
}

const clew_module_info *
clew_program_get_module (const ClewProgram *program, guint index)
{
  return index < program->modules->len ? &g_array_index (program->modules, clew_module_info, index)
                                       : NULL;
}

const clew_module_info *
clew_program_find_module (const ClewProgram *program, guint64 address)
{
  const clew_module_info *module;

  for (guint i = 0; (module = clew_program_get_module (program, i)) != NULL; i++)
    if (address >= module->start && address < module->end)
      break;
  return module;
}

ClewDebugInfo *
clew_program_open (const ClewProgram *program, const clew_module_info *module)
{
  g_autofree char *name = g_strjoin (" ", module->identity, module->path, NULL);
  gpointer info;

  if (!g_hash_table_lookup_extended (program->builds->by_name, name, NULL, &info))
    {
      info = clew_debug_info_open (module->path, module->identity);
      g_hash_table_insert (program->builds->by_name, g_steal_pointer (&name), info);
    }
  return info;
}

void
clew_program_look_up (const ClewProgram *program, guint64 address, GArray *sites)
{
  const clew_module_info *module = clew_program_find_module (program, address);
  ClewSite bare = { .module = module != NULL ? module->path : NULL };
  ClewDebugInfo *info = NULL;
  guint first = sites->len;

  /* These are never shown, and their debug information can be large. */
  if (module != NULL && clew_site_owner (&bare) < CLEW_OWNER_RUNTIME)
    info = clew_program_open (program, module);
  if (info != NULL)
    clew_debug_info_look_up (info, address - 1 - module->bias, sites);
  else
    g_array_append_val (sites, bare);
  for (guint i = first; i < sites->len; i++)
    {
      ClewSite *site = &g_array_index (sites, ClewSite, i);

      site->module = bare.module;
      site->function = clew_demangle_cython (site->function);
    }
}

/* @origins (nullable) gets the index in @frames for each site. */
static GArray *
look_up_stack (const ClewProgram *program, const guint64 *frames, guint n_frames, GArray *origins)
{
  GArray *sites = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  gboolean has_users = FALSE;

  for (guint i = 0, next = 0; i < n_frames && !has_users; i++)
    for (clew_program_look_up (program, frames[i], sites); next < sites->len; next++)
      {
        has_users |= clew_site_is_users (&g_array_index (sites, ClewSite, next));
        if (origins != NULL)
          clew_indices_add (origins, i);
      }
  return sites;
}

GArray *
clew_program_look_up_stack (const ClewProgram *program, const guint64 *frames, guint n_frames)
{
  return look_up_stack (program, frames, n_frames, NULL);
}

gboolean
clew_program_is_foreign (const ClewProgram *program, const clew_module_info *module)
{
  return module != clew_program_get_module (program, 0)
         && clew_site_owner (&(ClewSite){ .module = module->path }) != CLEW_OWNER_USER;
}

guint
clew_program_choose_frame (const ClewProgram *program, const guint64 *frames, guint n_frames)
{
  g_autoptr (GArray) origins = clew_indices_new ();
  g_autoptr (GArray) sites = look_up_stack (program, frames, n_frames, origins);
  const char *entry;
  guint chosen = clew_frames_choose ((const void *) sites->data, sites->len, &entry);

  return chosen < sites->len && g_array_index (sites, ClewSite, chosen).line != 0
             ? CLEW_INDEX (origins, chosen)
             : n_frames;
}

GArray *
clew_program_find_line (const ClewProgram *program, const char *file, guint64 line)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (ClewAddressRange));
  const clew_module_info *module;

  /* The system's libraries may have a great deal to read, so they come second. */
  for (int is_foreign = FALSE; is_foreign <= TRUE && ranges->len == 0; is_foreign++)
    for (guint i = 0; (module = clew_program_get_module (program, i)) != NULL; i++)
      if (clew_program_is_foreign (program, module) == is_foreign
          && clew_program_open (program, module) != NULL)
        clew_debug_info_find_line (clew_program_open (program, module), file, line, module->bias,
                                   ranges);
  return ranges;
}
