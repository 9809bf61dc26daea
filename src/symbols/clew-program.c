#include "clew-program.h"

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

gboolean
clew_source_is_own (const char *file)
{
  return file != NULL && !g_str_has_prefix (file, "/usr/include/")
         && !g_str_has_prefix (file, "/usr/lib/") && !g_str_has_suffix (file, "/clew.h");
}

ClewSite
clew_program_locate (const ClewProgram *program, guint64 address)
{
  const clew_module_info *module = clew_program_find_module (program, address);
  ClewDebugInfo *info = module != NULL ? clew_program_open (program, module) : NULL;
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ClewSite));

  if (info == NULL)
    return (ClewSite){ 0 };
  clew_debug_info_look_up (info, address - 1 - module->bias, sites);
  for (guint i = 0; i < sites->len; i++)
    if (clew_source_is_own (g_array_index (sites, ClewSite, i).file))
      return g_array_index (sites, ClewSite, i);
  return g_array_index (sites, ClewSite, 0);
}

gboolean
clew_program_is_foreign (const ClewProgram *program, const clew_module_info *module)
{
  static const char *const patterns[] = {
    "/usr/lib*", "/lib*", "*/libclew-*", "*/libmpi*", "*/libopen-*", "*/libpmix*", "*/mca_*",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (g_pattern_match_simple (patterns[i], module->path))
      return module != clew_program_get_module (program, 0);
  return FALSE;
}

guint
clew_program_choose_frame (const ClewProgram *program, const guint64 *frames, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    {
      const clew_module_info *module = clew_program_find_module (program, frames[i]);

      if (module != NULL && !clew_program_is_foreign (program, module)
          && clew_source_is_own (clew_program_locate (program, frames[i]).file))
        return i;
    }
  return n_frames;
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
