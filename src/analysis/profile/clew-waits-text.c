#include "clew-waits-text.h"

#include "clew-ranks.h"
#include "clew-wording.h"

#define MOST_RANK_PARTS 6

/* It is set against the idlest of the others, since more would not fit a row. */
#define MOST_OTHERS 8

void
clew_waits_append_place (GString *out, const ClewWaits *waits, const ClewLineTimes *line)
{
  g_autoptr (GArray) others = clew_indices_new ();

  for (guint i = 0; i < waits->lines->len && others->len < MOST_OTHERS; i++)
    {
      const ClewLineTimes *other = clew_waits_line (waits, i);

      if (other->call == line->call && other->path != line->path
          && clew_trace_line_of (waits->trace, other->site)
                 == clew_trace_line_of (waits->trace, line->site))
        clew_indices_add (others, other->path);
    }
  if (clew_append_site (out, waits->trace, line->site))
    clew_call_paths_append_fork (out, waits->paths, line->path, others);
}

/* Returns: (transfer full): "MPI_Wait at halo.c:31" */
static char *
phrase_line (const ClewWaits *waits, guint32 index)
{
  const ClewLineTimes *line = clew_waits_line (waits, index);
  GString *text = g_string_new (line->call != NULL ? line->call : _ ("a call"));
  g_autoptr (GString) place = g_string_new (NULL);

  clew_waits_append_place (place, waits, line);
  if (place->len > 0)
    g_string_append_printf (text, _ (" at %s"), place->str);
  return g_string_free (text, FALSE);
}

void
clew_waits_append_waiting (GString *out, const ClewWaits *waits, const ClewWaitCause *cause)
{
  g_autofree char *ranks = clew_ranks_name (cause->ranks, MOST_RANK_PARTS);
  g_autofree char *line = phrase_line (waits, cause->waiting_line);

  /* Translators: here and below, the strings are like "rank 3" and "MPI_Wait at halo.c:31". */
  g_string_append_printf (out, ngettext ("%s waited in %s", "%s waited in %s", cause->ranks->len),
                          ranks, line);
}

void
clew_waits_append_cause (GString *out, const ClewWaits *waits, const ClewWaitCause *cause)
{
  g_autofree char *ranks = clew_ranks_name (cause->late_ranks, MOST_RANK_PARTS);
  g_autofree char *after =
      cause->after != CLEW_NONE ? phrase_line (waits, cause->after) : g_strdup (_ ("the start"));
  g_autofree char *before =
      cause->before != CLEW_NONE ? phrase_line (waits, cause->before) : g_strdup (_ ("the end"));
  guint n = cause->late_ranks->len;

  if (cause->is_inside)
    g_string_append_printf (out, ngettext ("while %s was inside %s", "while %s were inside %s", n),
                            ranks, before);
  else
    g_string_append_printf (
        out,
        ngettext ("while %s computed between %s and %s", "while %s computed between %s and %s", n),
        ranks, after, before);
}
