/* The wording of where ranks are. */
#include "clew-cli.h"
#include "clew-prompt.h"
#include "clew-ranks.h"

static void
append_site (GString *text, const ClewSite *site)
{
  g_autofree char *file = site->file != NULL ? g_path_get_basename (site->file) : NULL;

  if (file != NULL && site->line != 0)
    g_string_append_printf (text, ", %s:%u", file, site->line);
  if (site->function != NULL)
    g_string_append_printf (text, " (%s)", site->function);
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

/* Returns: (transfer full) */
static char *
describe (const ClewPosition *position)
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
  else if (position->kind == CLEW_POSITION_INSIDE)
    {
      g_string_append_printf (text, _ ("inside %s"), position->name);
      append_site (text, &position->site);
    }
  else
    g_string_append (text, _ (states[position->kind]));
  return g_string_free (text, FALSE);
}

void
clew_prompt_print_groups (const GPtrArray *groups)
{
  for (guint i = 0; i < groups->len; i++)
    {
      const ClewValueGroup *group = groups->pdata[i];
      g_autofree char *ranks = clew_ranks_to_text (group->ranks, G_MAXUINT);
      g_autoptr (GString) line = g_string_new (NULL);

      g_string_printf (line, ngettext ("rank %s:", "ranks %s:", group->ranks->len), ranks);
      if (group->name != NULL)
        g_string_append_printf (line, " %s =", group->name);
      g_string_append (line, strchr (group->text, '\n') != NULL ? "\n" : " ");
      if (group->is_error)
        g_string_append (line, _ ("error: "));
      g_string_append (line, group->text);
      if (!g_str_has_suffix (line->str, "\n"))
        g_string_append_c (line, '\n');
      clew_cli_write (stdout, line->str);
    }
}

void
clew_prompt_print_positions (const GArray *positions)
{
  g_autoptr (GPtrArray) groups = clew_value_groups_new ();

  for (guint i = 0; i < positions->len; i++)
    {
      const ClewPosition *position = &g_array_index (positions, ClewPosition, i);
      g_autofree char *text = describe (position);

      clew_value_groups_add (groups, position->rank, NULL, text, FALSE);
    }
  clew_prompt_print_groups (groups);
}
