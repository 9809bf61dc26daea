/* Launchers, shells and containers have many ways to set a variable, so all that looks like one
 * counts. A word loses all that follows the start of a value: in the script of `sh -c`, only a
 * shell could tell where the value ends. */
#include "clew-redact.h"

#include "clew-recording.h"

#define SECRET_OPTION "--?[\\w-]*(?:key|token|secret|passw)[\\w-]*"
#define BLANK "[\\s\\\\]"

/* Each match ends where a value starts. */
static const char value_pattern[] =
    /* -genv NAME VALUE */
    "(?<![\\w-])(?:--?g?env|-{0,2}setenv)(?:=|" BLANK "+)[^\\s=]+" BLANK "+"
    /* --api-key VALUE, --api-key=VALUE */
    "|(?<![\\w-])" SECRET_OPTION "(?:=|" BLANK "+)"
    /* Other long options keep their values, but not --export=NAME=VALUE. */
    "|(?<![\\w-])--(?!g?env=|setenv=)[\\w-]+=(*SKIP)(*FAIL)"
    /* NAME=VALUE */
    "|(?<!-env|-genv|-setenv)=";

/* Returns: where in @text the first value starts that is not before @from, or -1. */
static int
find_value (const GRegex *regex, const char *text, int from)
{
  g_autoptr (GMatchInfo) match = NULL;
  int end;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    if (g_match_info_fetch_pos (match, 0, NULL, &end) && end >= from)
      return end;
  return -1;
}

/* Returns: (transfer full): word number @index, which the two before it may declare a value. */
static char *
redact_word (const GRegex *regex, char **words, guint index)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *word = words[index];
  int start;
  int value;

  for (guint i = MAX (index, 2) - 2; i < index; i++)
    g_string_append_printf (text, "%s ", words[i]);
  start = text->len;
  value = find_value (regex, g_string_append (text, word)->str, start);
  return value >= 0 ? g_strdup_printf ("%.*s...", value - start, word) : g_strdup (word);
}

char *
clew_redact_command (const char *command)
{
  g_autoptr (GRegex) regex = g_regex_new (value_pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  g_auto (GStrv) words = NULL;
  g_auto (GStrv) redacted = NULL;

  if (command == NULL)
    return NULL;
  if (!g_shell_parse_argv (command, NULL, &words, NULL))
    return redact_word (regex, (char *[]){ (char *) command }, 0);
  redacted = g_new0 (char *, g_strv_length (words) + 1);
  for (guint i = 0; words[i] != NULL; i++)
    redacted[i] = redact_word (regex, words, i);
  if (g_strv_equal ((const char *const *) words, (const char *const *) redacted))
    return g_strdup (command);
  return clew_command_to_text ((const char *const *) redacted);
}
