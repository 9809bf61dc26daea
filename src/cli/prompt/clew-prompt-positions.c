/* Prints where ranks are, and what they answer. */
#include "clew-cli.h"
#include "clew-position-text.h"
#include "clew-prompt.h"
#include "clew-ranks.h"

void
clew_prompt_print_groups (const GPtrArray *groups)
{
  CLEW_FOREACH_POINTER (const ClewValueGroup, group, groups)
    {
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
  g_autoptr (GPtrArray) groups = clew_positions_describe (positions);

  clew_prompt_print_groups (groups);
}
