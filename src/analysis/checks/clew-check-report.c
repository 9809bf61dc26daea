/* The names of findings and verdicts, and the text of `clew check`. */
#include "clew-check-private.h"

const char *
clew_finding_kind_name (ClewFindingKind kind)
{
  return clew_check_table[kind].name;
}

const char *
clew_finding_kind_title (ClewFindingKind kind)
{
  return _ (clew_check_table[kind].title);
}

const char *
clew_verdict_name (ClewRunVerdict verdict)
{
  static const char *const names[] = {
    [CLEW_VERDICT_CLEAN] = "clean",
    [CLEW_VERDICT_FAULT] = "fault",
    [CLEW_VERDICT_UNFINISHED] = "unfinished",
    [CLEW_VERDICT_UNKNOWN] = "unknown",
  };

  return names[verdict];
}

char *
clew_finding_to_text (const ClewFinding *finding)
{
  g_autoptr (GString) lines = g_string_new (finding->text->str);

  g_string_replace (lines, "\n", "\n  ", 0);
  return g_strdup_printf ("%s: %s\n  %s\n", finding->is_error ? _ ("error") : _ ("warning"),
                          clew_finding_kind_name (finding->kind), lines->str);
}

char *
clew_checks_to_text (const ClewChecks *checks)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < checks->findings->len; i++)
    {
      g_autofree char *finding = clew_finding_to_text (g_ptr_array_index (checks->findings, i));

      g_string_append_printf (text, "%s%s", i > 0 ? "\n" : "", finding);
    }
  if (text->len > 0 && (checks->note != NULL || checks->summary != NULL))
    g_string_append_c (text, '\n');
  if (checks->note != NULL)
    g_string_append_printf (text, "%s\n", checks->note);
  if (checks->summary != NULL)
    g_string_append_printf (text, "%s\n", checks->summary);
  if (checks->verdict == CLEW_VERDICT_CLEAN && checks->trace->job.status != 0)
    g_string_append_printf (text, _ ("The program itself ended with status %d.\n"),
                            checks->trace->job.status);
  return g_string_free (text, FALSE);
}
