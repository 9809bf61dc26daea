#include "clew-end-wording.h"

#include "clew-wording.h"

static void
append_death (GString *out, const ClewEnd *death)
{
  /* Translators: each of these tells what became of a rank, and " at FILE:LINE" may follow. */
  if (death->kind == CLEW_END_ABORT)
    g_string_append_printf (out, _ ("aborted with code %d"), death->number);
  else if (death->kind == CLEW_END_EXIT || death->kind == CLEW_END_SCRIPT_EXIT)
    g_string_append_printf (out, _ ("exited with status %d"), death->number);
  else if (death->kind == CLEW_END_VANISHED)
    g_string_append (out, death->flags & CLEW_END_UNSURE ? _ ("may have vanished first")
                                                         : _ ("vanished"));
  else
    g_string_append_printf (out, _ ("died of %s"),
                            death->name != NULL ? death->name : _ ("an error"));
}

guint32
clew_append_rank_end (GString *out, const ClewStandings *standings, guint32 rank)
{
  const ClewStanding *standing = &standings->ranks[rank];
  const ClewThreadStanding *thread = clew_standing_get_main (standing);
  gboolean is_exact;
  guint32 site = clew_standings_find_site (standings, rank, thread, &is_exact);

  if (standing->death != NULL)
    append_death (out, standing->death);
  else if (standing->state == CLEW_STANDING_RUNNING && is_exact && thread->stack != 0
           && !thread->waits)
    g_string_append (out, _ ("was running"));
  else
    return 0;
  if (is_exact)
    clew_append_at_site (out, standings->trace, site);
  return is_exact ? site : 0;
}
