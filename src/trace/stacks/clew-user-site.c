#include "clew-user-site.h"

/* Returns: whether @frame is in a program or a library, as opposed to what those run on. */
static gboolean
is_application (const ClewSite *frame)
{
  return (frame->file != NULL || frame->function != NULL || frame->module != NULL)
         && clew_site_owner (frame) <= CLEW_OWNER_LIBRARY;
}

static gboolean
has_owner (const ClewSite *frame, ClewOwner owner)
{
  return is_application (frame) && clew_site_owner (frame) == owner;
}

static gboolean
is_main (const char *function)
{
  return g_str_equal (function, "main") || g_str_equal (function, "MAIN__");
}

/* An installed program is often only a `main` that calls a shared library, as `lmp` calls
 * liblammps. So its own code is the module of the outermost other function. */
static guint
choose_installed (const ClewSite *frames, guint n_frames)
{
  const ClewSite *outermost = NULL;
  guint innermost = n_frames;

  for (guint i = n_frames; i-- > 0;)
    {
      const ClewSite *frame = &frames[i];

      if (!has_owner (frame, CLEW_OWNER_INSTALLED))
        continue;
      if (outermost == NULL && frame->function != NULL && !is_main (frame->function))
        outermost = frame;
      if (outermost == NULL
          || (frame->function != NULL && g_strcmp0 (frame->module, outermost->module) == 0))
        innermost = i;
    }
  return innermost;
}

static guint
choose (const ClewSite *frames, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    if (clew_site_is_users (&frames[i]))
      return i;
  for (guint i = 0; i < n_frames; i++)
    if (has_owner (&frames[i], CLEW_OWNER_USER))
      return i;
  return choose_installed (frames, n_frames);
}

/* Returns: (transfer full): "libhdf5.so", or "mpi4py" for a compiled part of that Python package.
 */
static char *
name_module (const char *path)
{
  const char *package = g_strrstr (path, "-packages/");

  if (package == NULL || strstr (package, ".cpython-") == NULL)
    return g_path_get_basename (path);
  package += strlen ("-packages/");
  return g_strndup (package, strcspn (package, "/."));
}

/* A stripped library names only what it exports, and may have no name to give but its own. */
static const char *
find_entry (const ClewSite *frames, guint chosen)
{
  g_autofree char *module = NULL;

  for (guint i = chosen; i-- > 0 && clew_site_owner (&frames[i]) != CLEW_OWNER_MPI;)
    {
      if (!is_application (&frames[i]))
        continue;
      if (frames[i].function != NULL)
        return frames[i].function;
      if (module == NULL && frames[i].module != NULL
          && g_strcmp0 (frames[i].module, frames[chosen].module) != 0)
        module = name_module (frames[i].module);
    }
  return clew_intern (module);
}

/* Above libc's start is only the program's `_start`, which has no name once it is stripped. */
static guint
count_below_start (const ClewSite *frames, guint n_frames)
{
  for (guint i = 0; i < n_frames; i++)
    if (frames[i].function != NULL && g_str_has_prefix (frames[i].function, "__libc_start_"))
      return i;
  return n_frames;
}

guint
clew_frames_choose (const ClewSite *frames, guint n_frames, const char **entry)
{
  guint n_candidates = count_below_start (frames, n_frames);
  guint chosen = choose (frames, n_candidates);

  *entry = chosen < n_candidates ? find_entry (frames, chosen) : NULL;
  return chosen < n_candidates ? chosen : n_frames;
}

ClewSite
clew_frames_get_site (const GArray *frames)
{
  const char *entry;
  guint chosen = clew_frames_choose ((const void *) frames->data, frames->len, &entry);
  ClewSite site = { NULL };

  if (frames->len > 0)
    site = g_array_index (frames, ClewSite, chosen < frames->len ? chosen : 0);
  site.entry = entry;
  return site;
}

guint32
clew_trace_choose_frame (const ClewTrace *trace, guint32 stack, const char **entry, guint32 *callee)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (ClewSite));
  guint32 inner = 0;
  guint chosen;

  for (guint32 site = stack; site != 0; site = clew_trace_site (trace, site)->caller)
    {
      g_array_append_vals (frames, clew_trace_site (trace, site), 1);
      /* No frame further out could be preferred. */
      if (clew_site_is_users (clew_trace_site (trace, site)))
        break;
    }
  chosen = clew_frames_choose ((const void *) frames->data, frames->len, entry);
  for (guint i = 0; i < chosen; i++)
    {
      inner = stack;
      stack = clew_trace_site (trace, stack)->caller;
    }
  if (callee != NULL)
    *callee = chosen < frames->len ? inner : 0;
  return chosen < frames->len ? stack : 0;
}
