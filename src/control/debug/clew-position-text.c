#include "clew-position-text.h"

#include "clew-wording.h"

static void
append_site (GString *text, const ClewSite *site)
{
  g_autofree char *file = site->file != NULL ? g_path_get_basename (site->file) : NULL;

  if (file != NULL && site->line != 0)
    g_string_append_printf (text, ", %s:%u", file, site->line);
  if (site->function != NULL)
    g_string_append_printf (text, " (%s)", site->function);
  clew_site_append_entry (text, site);
}

static void
append_number (GString *text, const char *label, int number)
{
  char digits[16];

  if (number == CLEW_STOP_NONE)
    return;
  g_snprintf (digits, sizeof digits, "%d", number);
  g_string_append_printf (text, ", %s %s", label, number == CLEW_STOP_ANY ? _ ("any") : digits);
}

static void
append_stop (GString *text, const ClewPosition *stop)
{
  if (g_str_equal (stop->name, "HOLD"))
    g_string_append (text, _ ("held at the end of MPI_Init"));
  else if (g_str_equal (stop->name, "BREAKPOINT"))
    g_string_append (text, _ ("stopped at the breakpoint"));
  else
    g_string_append_printf (text, _ ("stopped by handler %u at %s"), stop->handler, stop->name);
  append_site (text, &stop->site);
  append_number (text, _ ("peer"), stop->peer);
  append_number (text, _ ("tag"), stop->tag);
  if (stop->buffer == 0 || g_str_has_prefix (stop->name, "USER"))
    return;
  g_string_append (text, ", ");
  g_string_append_printf (text,
                          ngettext ("%llu byte at %#llx", "%llu bytes at %#llx", stop->length),
                          (unsigned long long) stop->length, (unsigned long long) stop->buffer);
}

static void
append_death (GString *text, const ClewPosition *death)
{
  int number = (int) death->number;
  const char *cause = death->cause != NULL ? death->cause : "?";

  if (g_str_equal (death->name, "DEATH:SIGNAL"))
    g_string_append_printf (text, _ ("about to die of %s (%s)"), cause, g_strsignal (number));
  else if (g_str_equal (death->name, "DEATH:ABORT"))
    g_string_append_printf (text, _ ("about to end the job with MPI_Abort and code %d"), number);
  else if (g_str_equal (death->name, "DEATH:EXIT"))
    g_string_append_printf (text, _ ("about to exit with status %d, without MPI_Finalize"), number);
  else if (g_str_equal (death->name, "DEATH:EXCEPTION"))
    g_string_append_printf (text, _ ("about to die of an uncaught %s"), cause);
  else
    g_string_append_printf (text, _ ("about to die of the error %s"), cause);
  append_site (text, &death->site);
}

static void
append_pause (GString *text, const ClewPosition *pause)
{
  if (pause->name != NULL)
    g_string_append_printf (text, _ ("stopped inside %s"), pause->name);
  else
    g_string_append (text, _ ("stopped outside MPI"));
  append_site (text, &pause->site);
}

char *
clew_position_describe (const ClewPosition *position)
{
  static const char *const states[] = {
    [CLEW_POSITION_COMPUTING] = N_ ("running outside MPI"),
    [CLEW_POSITION_SILENT] = N_ ("no answer"),
    [CLEW_POSITION_ENDED] = N_ ("ended"),
  };
  GString *text = g_string_new (NULL);

  if (position->thread != 0)
    g_string_append_printf (text, _ ("thread %u: "), position->thread);
  if (position->kind == CLEW_POSITION_STOPPED)
    append_stop (text, position);
  else if (position->kind == CLEW_POSITION_DYING)
    append_death (text, position);
  else if (position->kind == CLEW_POSITION_PAUSED)
    append_pause (text, position);
  else if (position->kind == CLEW_POSITION_INSIDE)
    {
      g_string_append_printf (text, _ ("inside %s"), position->name);
      append_site (text, &position->site);
    }
  else
    {
      g_string_append (text, _ (states[position->kind]));
      append_site (text, &position->site);
    }
  return g_string_free (text, FALSE);
}

GPtrArray *
clew_positions_describe (const GArray *positions)
{
  GPtrArray *groups = clew_value_groups_new ();

  CLEW_FOREACH (const ClewPosition, position, positions)
    {
      g_autofree char *text = clew_position_describe (position);

      clew_value_groups_add (groups, position->rank, NULL, text, FALSE);
    }
  return groups;
}
