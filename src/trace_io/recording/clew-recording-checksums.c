/* The checksums of the source files that a recording's sites name. Whoever first finds a file
 * takes its checksum: as a rule that is `clew record`, as the job ends. By then the file may have
 * been edited, which only its times can tell. */
#include "clew-recording-private.h"
#include "clew-source-files.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct
{
  const char *file;
  GPtrArray *modules; /* that have its code */
} Use;

static void
clear_use (gpointer use)
{
  g_ptr_array_unref (((Use *) use)->modules);
}

/* Returns: (transfer full) (element-type Use): one for each file that @trace names. */
static GArray *
list_uses (const ClewTrace *trace)
{
  g_autoptr (GHashTable) modules_by_file = g_hash_table_new (NULL, NULL);
  GArray *uses = g_array_new (FALSE, FALSE, sizeof (Use));

  g_array_set_clear_func (uses, clear_use);
  for (guint32 i = 0; i < clew_trace_n_sites (trace); i++)
    {
      const ClewSite *site = clew_trace_site (trace, i);
      GPtrArray *modules = g_hash_table_lookup (modules_by_file, site->file);

      if (site->file == NULL)
        continue;
      if (modules == NULL)
        {
          modules = g_ptr_array_new ();
          g_hash_table_insert (modules_by_file, (gpointer) site->file, modules);
          g_array_append_vals (uses, &(Use){ site->file, modules }, 1);
        }
      if (site->module != NULL && !g_ptr_array_find (modules, site->module, NULL))
        g_ptr_array_add (modules, (gpointer) site->module);
    }
  return uses;
}

static gint64
to_microseconds (struct timespec time)
{
  return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* A file that is moved into place keeps its time of modification, but not that of its status. */
static gboolean
is_newer (const Use *use, const char *path, gint64 started)
{
  GStatBuf status;

  CLEW_FOREACH_POINTER (const char, module, use->modules)
    {
      if (clew_source_is_newer (path, module))
        return TRUE;
      /* The recorded command may itself have built the program. */
      if (g_stat (module, &status) == 0)
        started = MAX (started, to_microseconds (status.st_mtim));
    }
  return g_stat (path, &status) != 0 || to_microseconds (status.st_ctim) > started;
}

static gboolean
take_checksum (const Use *use, const ClewManifest *manifest, ClewSourceFile *source)
{
  g_autofree char *path = clew_manifest_locate (manifest, use->file);
  g_autoptr (GBytes) contents = clew_source_load (path);

  if (contents != NULL)
    *source = (ClewSourceFile){ use->file, clew_source_checksum (contents),
                                is_newer (use, path, manifest->started) };
  return contents != NULL;
}

/* Another user's recording must not learn anything of this one's files. */
static gboolean
is_own (const char *folder)
{
  GStatBuf status;

  return g_stat (folder, &status) == 0 && status.st_uid == geteuid ();
}

void
clew_reading_merge_checksums (ClewReading *reading, ClewLines *lines)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (reading->path);
  g_autoptr (GArray) uses = list_uses (clew_builder_peek (reading->builder));
  gboolean can_take = manifest != NULL && manifest->directory != NULL && manifest->started != 0
                      && is_own (reading->path);

  CLEW_FOREACH (const Use, use, uses)
    {
      ClewSourceFile source;

      if (!clew_lines_get_source_file (lines, use->file, &source))
        {
          if (!can_take || !take_checksum (use, manifest, &source))
            continue;
          clew_lines_set_source_file (lines, &source);
        }
      clew_builder_add_source_file (reading->builder, &source);
    }
}
