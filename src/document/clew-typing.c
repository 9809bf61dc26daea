#include "clew-typing.h"

static const char *
skip_past (const char *text, const char *closer)
{
  const char *found = strstr (text, closer);

  return found != NULL ? found + strlen (closer) : text + strlen (text);
}

static const char *
skip_blanks_and_comments (const char *text)
{
  for (;;)
    {
      if (g_ascii_isspace (*text))
        text++;
      else if (*text == '#' || strncmp (text, "//", 2) == 0)
        text = skip_past (text, "\n");
      else if (strncmp (text, "/*", 2) == 0)
        text = skip_past (text + 2, "*/");
      else
        return text;
    }
}

static const char *
skip_character_or_string (const char *text)
{
  return *text == '"' ? skip_past (text + 1, "\"") : text + 1;
}

GStrv
clew_split_statements (const char *text)
{
  g_autoptr (GStrvBuilder) statements = g_strv_builder_new ();

  for (text = skip_blanks_and_comments (text); *text != '\0';
       text = skip_blanks_and_comments (text + (*text == ';')))
    {
      const char *start = text;
      const char *end = text;
      g_autofree char *statement = NULL;

      for (; *text != '\0' && *text != ';'; text = skip_blanks_and_comments (end))
        end = skip_character_or_string (text);
      statement = g_strdup_printf ("%.*s;", (int) (end - start), start);
      if (end > start)
        g_strv_builder_add (statements, statement);
    }
  return g_strv_builder_end (statements);
}

gboolean
clew_lacks_last_semicolon (const char *text)
{
  char last = ';';

  for (; *(text = skip_blanks_and_comments (text)) != '\0'; text = skip_character_or_string (text))
    last = *text;
  return last != ';';
}

gboolean
clew_needs_selection (const char *text)
{
  return g_regex_match_simple ("\\bbreak\\b[^;]*\\bselect\\b", text, 0, 0);
}

const char *
clew_last_word (const char *text)
{
  const char *start = text + strlen (text);

  while (start > text && (g_ascii_isalnum (start[-1]) || start[-1] == '_'))
    start--;
  return start;
}

static void
add_defined_names (GHashTable *found, const char *prefix, const char *script)
{
  static const char *const kinds[] = { "W_", "R_", "M_" };
  g_autoptr (GRegex) definition = g_regex_new (
      "\\b(tag|let|set|ch|pch|ptch|match|compute|partition)\\s+(\\w+)\\s*(=|wrt\\b)", 0, 0, NULL);
  g_autoptr (GMatchInfo) info = NULL;

  for (g_regex_match (definition, script, 0, &info); g_match_info_matches (info);
       g_match_info_next (info, NULL))
    {
      g_autofree char *keyword = g_match_info_fetch (info, 1);
      g_autofree char *name = g_match_info_fetch (info, 2);
      gboolean is_tag = g_str_equal (keyword, "tag");

      for (gsize i = 0; i < (is_tag ? G_N_ELEMENTS (kinds) : 1); i++)
        {
          g_autofree char *word = g_strconcat (is_tag ? kinds[i] : "", name, NULL);

          if (g_str_has_prefix (word, prefix))
            g_hash_table_add (found, (gpointer) clew_intern (word));
        }
    }
}

GPtrArray *
clew_complete (const char *prefix, const GPtrArray *words, const char *script)
{
  g_autoptr (GHashTable) found = g_hash_table_new (NULL, NULL);
  GPtrArray *completions = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer word;

  for (guint i = 0; i < words->len; i++)
    if (g_str_has_prefix (words->pdata[i], prefix))
      g_hash_table_add (found, (gpointer) clew_intern (words->pdata[i]));
  add_defined_names (found, prefix, script);

  g_hash_table_iter_init (&iter, found);
  while (g_hash_table_iter_next (&iter, &word, NULL))
    g_ptr_array_add (completions, word);
  g_ptr_array_sort (completions, clew_compare_strings);
  return completions;
}

char *
clew_common_prefix (const GPtrArray *words)
{
  char *common = g_strdup (words->pdata[0]);
  char *valid_end;

  for (guint i = 1; i < words->len; i++)
    {
      const char *word = words->pdata[i];
      gsize length = 0;

      while (common[length] != '\0' && common[length] == word[length])
        length++;
      common[length] = '\0';
    }
  /* Words may part in the middle of a character. */
  g_utf8_validate (common, -1, (const char **) &valid_end);
  *valid_end = '\0';
  return common;
}
