#include "clew-period.h"

#include "clew-trace.h"

/* Leaves @time alone if @text is empty. */
static gboolean
parse_end (const char *text, gint64 *time)
{
  char *rest;
  double nanoseconds = g_ascii_strtod (text, &rest) * 1e9;

  if (*rest != '\0' || !(ABS (nanoseconds) <= (double) CLEW_MAX_TIME))
    return FALSE;
  if (rest > text)
    *time = (gint64) (nanoseconds + (nanoseconds < 0 ? -0.5 : 0.5));
  return TRUE;
}

gboolean
clew_period_parse (const char *text, ClewPeriod *period, GError **error)
{
  g_auto (GStrv) ends = g_strsplit (text, "..", 2);

  *period = CLEW_WHOLE_RUN;
  if (g_strv_length (ends) == 2 && parse_end (ends[0], &period->begin)
      && parse_end (ends[1], &period->end) && period->begin < period->end)
    return TRUE;
  return clew_fail_with (error, CLEW_ERROR_USAGE,
                         _ ("\"%s\" is no stretch of time; give rising seconds, as in 0.5..1.25"),
                         text);
}
