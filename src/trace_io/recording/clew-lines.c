#include "clew-lines.h"

#include "clew-builder.h"
#include "clew-debug-info.h"
#include "clew-format.h"
#include "clew-recording-keys.h"

#define SOURCES_GROUP "Sources"
#define NEWER "newer"

struct _ClewModule
{
  ClewLines *lines;
  char *path;
  char *identity;
  char *group;        /* in the key file */
  GHashTable *frames; /* address → GArray of ClewSite */
  ClewDebugInfo *info;
  gboolean is_lost;
};

struct _ClewLines
{
  char *path;
  GKeyFile *keys;
  GHashTable *modules_by_name;
  GPtrArray *modules;
  gboolean has_news;
};

static void
free_module (gpointer data)
{
  ClewModule *module = data;

  g_clear_pointer (&module->info, clew_debug_info_free);
  g_hash_table_unref (module->frames);
  g_free (module->group);
  g_free (module->identity);
  g_free (module->path);
  g_free (module);
}

/* Returns: (transfer full): a sum of all the modules' keys and values. */
static char *
sum_keys (GKeyFile *keys)
{
  g_auto (GStrv) groups = g_key_file_get_groups (keys, NULL);
  guint64 sum = 0;

  for (char **group = groups; *group != NULL; group++)
    {
      g_auto (GStrv) names = g_key_file_get_keys (keys, *group, NULL, NULL);

      for (char **name = names; !g_str_equal (*group, CLEW_LINES_GROUP) && *name != NULL; name++)
        {
          g_autofree char *value = g_key_file_get_value (keys, *group, *name, NULL);
          g_autofree char *line = g_strjoin (" ", *group, *name, value, NULL);

          sum += clew_checksum (0, line, strlen (line));
        }
    }
  return g_strdup_printf ("%016" G_GINT64_MODIFIER "x", sum);
}

static GKeyFile *
load_keys (const char *path)
{
  g_autoptr (GKeyFile) keys = clew_recording_load_keys (path, CLEW_LINES_GROUP);
  g_autofree char *stated = NULL;
  g_autofree char *actual = NULL;

  if (keys == NULL)
    return g_key_file_new ();
  stated = g_key_file_get_value (keys, CLEW_LINES_GROUP, "Checksum", NULL);
  actual = sum_keys (keys);
  return g_strcmp0 (stated, actual) == 0 ? g_steal_pointer (&keys) : g_key_file_new ();
}

ClewLines *
clew_lines_new (const char *path)
{
  ClewLines *lines = g_new0 (ClewLines, 1);

  lines->path = g_strdup (path);
  lines->keys = load_keys (path);
  lines->modules_by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  lines->modules = g_ptr_array_new_with_free_func (free_module);
  g_key_file_set_integer (lines->keys, CLEW_LINES_GROUP, "Version", CLEW_FORMAT_VERSION);
  return lines;
}

void
clew_lines_free (ClewLines *lines)
{
  g_ptr_array_unref (lines->modules);
  g_hash_table_unref (lines->modules_by_name);
  g_key_file_unref (lines->keys);
  g_free (lines->path);
  g_free (lines);
}

ClewModule *
clew_lines_get_module (ClewLines *lines, const char *path, const char *identity)
{
  g_autofree char *escaped = g_uri_escape_string (identity, NULL, FALSE);
  g_autofree char *name = g_strconcat (escaped, " ", path, NULL);
  ClewModule *module = g_hash_table_lookup (lines->modules_by_name, name);

  if (module != NULL)
    return module;
  module = g_new0 (ClewModule, 1);
  module->lines = lines;
  module->path = g_strdup (path);
  module->identity = g_strdup (identity);
  module->group = g_strconcat ("Module ", escaped, NULL);
  module->frames =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) g_array_unref);
  g_hash_table_insert (lines->modules_by_name, g_steal_pointer (&name), module);
  g_ptr_array_add (lines->modules, module);
  return module;
}

static const char *
intern_unless_empty (const char *text)
{
  return text[0] != '\0' ? clew_intern (text) : NULL;
}

static const char *
unescape_name (const char *escaped)
{
  g_autofree char *name = g_uri_unescape_string (escaped, NULL);

  return intern_unless_empty (name != NULL ? name : escaped);
}

/* A value is a list with a function, a file and a line for each frame. */
static gboolean
load_frames (const ClewModule *module, const char *key, GArray *frames)
{
  gsize length = 0;
  g_auto (GStrv) list =
      g_key_file_get_string_list (module->lines->keys, module->group, key, &length, NULL);

  for (gsize i = 0; i + 3 <= length; i += 3)
    {
      ClewSite site = {
        .function = unescape_name (list[i]),
        .file = unescape_name (list[i + 1]),
        .line = g_ascii_strtoull (list[i + 2], NULL, 10),
      };

      g_array_append_val (frames, site);
    }
  return frames->len > 0;
}

static void
store_frames (const ClewModule *module, const char *key, const GArray *frames)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (g_free);

  CLEW_FOREACH (const ClewSite, site, frames)
    {
      g_ptr_array_add (list, clew_recording_escape (site->function != NULL ? site->function : ""));
      g_ptr_array_add (list, clew_recording_escape (site->file != NULL ? site->file : ""));
      g_ptr_array_add (list, g_strdup_printf ("%u", site->line));
    }
  g_key_file_set_string_list (module->lines->keys, module->group, key,
                              (const char *const *) list->pdata, list->len);
  module->lines->has_news = TRUE;
}

static void
find_frames (ClewModule *module, guint64 address, GArray *frames)
{
  g_autofree char *key = g_strdup_printf ("%" G_GINT64_MODIFIER "x", address);

  if (load_frames (module, key, frames))
    return;
  if (module->info == NULL && !module->is_lost)
    module->info = clew_debug_info_open (module->path, module->identity);
  module->is_lost = module->info == NULL;
  if (module->is_lost)
    {
      g_array_set_size (frames, 1);
      return;
    }
  /* A return address may already belong to the next line. */
  clew_debug_info_look_up (module->info, address - 1, frames);
  store_frames (module, key, frames);
}

/* A profiling layer in the program may have had its MPI_Send inlined into the caller. */
static void
drop_wrappers (GArray *frames)
{
  for (guint n_inlined = frames->len; n_inlined-- > 1;)
    if (clew_find_call_info (g_array_index (frames, ClewSite, n_inlined - 1).function)
        != &clew_unlisted_call)
      {
        g_array_remove_range (frames, 0, n_inlined);
        return;
      }
}

const GArray *
clew_module_look_up (ClewModule *module, guint64 address)
{
  GArray *frames = g_hash_table_lookup (module->frames, &address);

  if (frames != NULL)
    return frames;
  frames = g_array_new (FALSE, TRUE, sizeof (ClewSite));
  find_frames (module, address, frames);
  drop_wrappers (frames);
  for (guint i = 0; i < frames->len; i++)
    g_array_index (frames, ClewSite, i).module = intern_unless_empty (module->path);
  g_hash_table_insert (module->frames, g_memdup2 (&address, sizeof address), frames);
  return frames;
}

gboolean
clew_lines_get_source_file (const ClewLines *lines, const char *file, ClewSourceFile *source)
{
  g_autofree char *key = g_uri_escape_string (file, "/", FALSE);
  g_auto (GStrv) list = g_key_file_get_string_list (lines->keys, SOURCES_GROUP, key, NULL, NULL);

  if (list == NULL || list[0] == NULL)
    return FALSE;
  *source = (ClewSourceFile){ file, clew_intern (list[0]), g_strcmp0 (list[1], NEWER) == 0 };
  return TRUE;
}

void
clew_lines_set_source_file (ClewLines *lines, const ClewSourceFile *source)
{
  g_autofree char *key = g_uri_escape_string (source->file, "/", FALSE);
  const char *const list[] = { source->checksum, NEWER };

  g_key_file_set_string_list (lines->keys, SOURCES_GROUP, key, list, source->is_newer ? 2 : 1);
  lines->has_news = TRUE;
}

void
clew_lines_save (ClewLines *lines)
{
  g_autofree char *sum = NULL;

  if (!lines->has_news)
    return;
  sum = sum_keys (lines->keys);
  g_key_file_set_value (lines->keys, CLEW_LINES_GROUP, "Checksum", sum);
  g_key_file_save_to_file (lines->keys, lines->path, NULL);
  lines->has_news = FALSE;
}

GPtrArray *
clew_lines_list_lost (const ClewLines *lines)
{
  GPtrArray *paths = g_ptr_array_new ();

  CLEW_FOREACH_POINTER (const ClewModule, module, lines->modules)
    if (module->is_lost)
      g_ptr_array_add (paths, (gpointer) clew_intern (module->path));
  return paths;
}
