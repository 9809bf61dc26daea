/* The XML parser's typed attributes. */
#include "clew-xml-parser.h"

#define SAFE_DIGITS 18

/* Nearly all numbers are a few digits, for which the C library is slow.
 * Returns: the value of @text (nullable), or -1 if it is anything else. */
static gint64
parse_plain (const char *text)
{
  gint64 value = 0;
  int n_digits = 0;

  if (text == NULL)
    return -1;
  for (; n_digits < SAFE_DIGITS && g_ascii_isdigit (text[n_digits]); n_digits++)
    value = value * 10 + (text[n_digits] - '0');
  return n_digits > 0 && text[n_digits] == '\0' ? value : -1;
}

gint64
clew_xml_integer (ClewXmlParser *xml, const char *attribute, gint64 min, gint64 max,
                  gint64 fallback)
{
  const char *text = clew_xml_token (xml, attribute);
  gint64 value = fallback;
  gint64 plain = parse_plain (text);

  if (plain >= MAX (min, 0) && plain <= max)
    return plain;
  if (text != NULL && !g_ascii_string_to_signed (text, 10, min, max, &value, NULL))
    clew_xml_fail (xml, attribute, _ ("%s=\"%.40s\" is not a whole number from %lld to %lld"),
                   attribute, text, (long long) min, (long long) max);
  return value;
}

guint64
clew_xml_count (ClewXmlParser *xml, const char *attribute, guint64 fallback)
{
  const char *text = clew_xml_token (xml, attribute);
  guint64 value = fallback;
  gint64 plain = parse_plain (text);

  if (plain >= 0)
    return plain;
  if (text != NULL && !g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, &value, NULL))
    clew_xml_fail (xml, attribute, _ ("%s=\"%.40s\" is not a whole number from 0 to 2^64 - 1"),
                   attribute, text);
  return value;
}

guint
clew_xml_choice (ClewXmlParser *xml, const char *attribute, const char *const *words,
                 guint fallback)
{
  const char *text = clew_xml_token (xml, attribute);
  g_autofree char *choices = NULL;

  if (text == NULL)
    return fallback;
  for (guint i = 0; words[i] != NULL; i++)
    if (g_ascii_strcasecmp (text, words[i]) == 0)
      return i;
  choices = g_strjoinv (", ", (char **) words);
  clew_xml_fail (xml, attribute, _ ("%s=\"%.40s\" is none of: %s"), attribute, text, choices);
  return fallback;
}

gboolean
clew_xml_boolean (ClewXmlParser *xml, const char *attribute, gboolean fallback)
{
  static const char *const words[] = { "no", "yes", "false", "true", "0", "1", NULL };

  return clew_xml_choice (xml, attribute, words, fallback) % 2 == 1;
}
