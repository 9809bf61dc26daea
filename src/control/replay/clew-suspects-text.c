#include "clew-suspects-text.h"

#include "clew-debug-info.h"
#include "clew-user-site.h"

/* Returns: (transfer full): a clause on what the code at @place does with @name. */
static char *
describe (ClewSuspectKind kind, const char *place, const char *name)
{
  switch (kind)
    {
    case CLEW_SUSPECT_LOOP:
      /* Translators: here and below, the strings are like "app.c:41" and "clock_gettime". */
      return g_strdup_printf (
          _ ("%s reads a clock or random numbers (%s) so often that the recording left some out"),
          place, name);
    case CLEW_SUSPECT_NEW_READING:
      return g_strdup_printf (
          _ ("%s reads a clock or random numbers (%s), and the recording has no value for that"),
          place, name);
    case CLEW_SUSPECT_THREAD:
      return g_strdup_printf (_ ("%s reads a clock or random numbers (%s) off the main thread, "
                                 "where nothing is forced"),
                              place, name);
    case CLEW_SUSPECT_COUNTER:
      return g_strdup_printf (_ ("%s reads the processor's own clock (%s), which cannot be forced"),
                              place, name);
    case CLEW_SUSPECT_DEVICE:
      return g_strdup_printf (_ ("%s may read random numbers from %s, which are not forced"), place,
                              name);
    case CLEW_SUSPECT_PROCESS_ID:
      return g_strdup_printf (
          _ ("%s may seed its random numbers with its process ID (%s), which is not forced"), place,
          name);
    default:
      return g_strdup_printf (_ ("%s reads a clock or random numbers (%s), which are not forced in "
                                 "a library that makes no MPI call"),
                              place, name);
    }
}

/* Returns: (transfer full): @suspect's line, or else its function and module. */
static char *
name_place (const ClewSuspect *suspect, const char *module)
{
  g_autofree char *identity = g_strndup (suspect->identity, sizeof suspect->identity);
  ClewDebugInfo *info =
      suspect->kind <= CLEW_SUSPECT_COUNTER ? clew_debug_info_open (module, identity) : NULL;
  g_autoptr (GArray) frames = g_array_new (FALSE, TRUE, sizeof (ClewSite));

  if (info == NULL)
    return g_strdup (module);
  clew_debug_info_look_up (info, suspect->address - 1, frames);
  clew_debug_info_free (info);
  /* The instruction is often inlined from a header of the compiler's. */
  CLEW_FOREACH (const ClewSite, site, frames)
    if (clew_site_is_users (site) && !g_str_has_suffix (site->file, "intrin.h"))
      return g_strdup_printf ("%s:%u", site->file, site->line);
  if (frames->len > 0 && g_array_index (frames, ClewSite, 0).function != NULL)
    /* Translators: a function, and its program or library. */
    return g_strdup_printf (_ ("%s in %s"), g_array_index (frames, ClewSite, 0).function, module);
  return g_strdup (module);
}

void
clew_suspects_append (GString *out, const ClewDeparture *departure)
{
  for (gsize i = 0; i < CLEW_MAX_SUSPECTS; i++)
    {
      const ClewSuspect *suspect = &departure->suspects[i];
      g_autofree char *module = g_strndup (suspect->module, sizeof suspect->module);
      g_autofree char *name = g_strndup (suspect->name, sizeof suspect->name);
      g_autofree char *place = NULL;
      g_autofree char *text = NULL;

      if (suspect->kind == CLEW_SUSPECT_NONE || suspect->kind > CLEW_SUSPECT_LIBRARY)
        return;
      place = name_place (suspect, module);
      text = describe (suspect->kind, place, name);
      /* Translators: these follow "the replay departs from the recording on rank 1". */
      g_string_append_printf (out, i == 0 ? _ (", perhaps because %s") : _ ("; or because %s"),
                              text);
    }
}
