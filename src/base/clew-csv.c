#include "clew-csv.h"

static gboolean
looks_like_formula (const char *text)
{
  const char *first = text + strspn (text, " \t\r\n");

  return *text == '\t' || *text == '\r' || (*first != '\0' && strchr ("=+-@", *first) != NULL);
}

/* Text is always quoted: some spreadsheets split at semicolons, and would find a formula there. */
void
clew_csv_append_text (GString *out, const char *text)
{
  g_string_append (out, looks_like_formula (text) ? "\"'" : "\"");
  for (const char *c = text; *c != '\0'; c++)
    {
      if (*c == '"')
        g_string_append_c (out, '"');
      g_string_append_c (out, *c);
    }
  g_string_append_c (out, '"');
}
