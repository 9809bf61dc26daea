#include "clew-xml-output.h"

#include "clew-decimal.h"
#include "clew-trace.h"

static void
put (ClewXmlOutput *out, const char *text)
{
  fputs_unlocked (text, out->stream);
}

static void
indent (ClewXmlOutput *out)
{
  for (guint i = 0; i < out->depth; i++)
    put (out, "  ");
}

void
clew_xml_put_start (ClewXmlOutput *out, const char *element)
{
  indent (out);
  put (out, "<");
  put (out, element);
}

static void
end_tag (ClewXmlOutput *out, const char *ending)
{
  if (out->escaped != NULL)
    {
      fprintf (out->stream, " escaped=\"%s\"", out->escaped->str + 1);
      g_string_free (g_steal_pointer (&out->escaped), TRUE);
    }
  put (out, ending);
}

void
clew_xml_put_end (ClewXmlOutput *out)
{
  end_tag (out, "/>\n");
}

void
clew_xml_put_open (ClewXmlOutput *out)
{
  end_tag (out, ">\n");
  out->depth++;
}

void
clew_xml_put_close (ClewXmlOutput *out, const char *element)
{
  out->depth--;
  indent (out);
  fprintf (out->stream, "</%s>\n", element);
}

static void
start_attribute (ClewXmlOutput *out, const char *attribute)
{
  put (out, " ");
  put (out, attribute);
  put (out, "=\"");
}

/* XML 1.0 has no way at all to write most control characters, U+FFFE and U+FFFF. */
static gboolean
fits_xml (const char *text)
{
  for (const guchar *at = (const guchar *) text; *at != '\0'; at++)
    if ((*at < ' ' && strchr ("\t\n\r", *at) == NULL)
        || (at[0] == 0xEF && at[1] == 0xBF && at[2] >= 0xBE))
      return FALSE;
  return TRUE;
}

/* Returns: (transfer full): @text with its backslashes and all but ASCII as octal escapes. */
static char *
escape (ClewXmlOutput *out, const char *attribute, const char *text)
{
  GString *escaped = g_string_new (NULL);

  for (const char *at = text; *at != '\0'; at++)
    g_string_append_printf (escaped, g_ascii_isprint (*at) && *at != '\\' ? "%c" : "\\%03o",
                            (guchar) *at);
  if (out->escaped == NULL)
    out->escaped = g_string_new (NULL);
  g_string_append_printf (out->escaped, " %s", attribute);
  return g_string_free (escaped, FALSE);
}

void
clew_xml_put_text (ClewXmlOutput *out, const char *attribute, const char *text)
{
  static const char *const references[] = {
    ['&'] = "&amp;", ['<'] = "&lt;",   ['>'] = "&gt;",   ['"'] = "&quot;",
    ['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;",
  };
  g_autofree char *escaped = NULL;

  if (text == NULL)
    return;
  if (!fits_xml (text))
    text = escaped = escape (out, attribute, text);
  start_attribute (out, attribute);
  for (const guchar *at = (const guchar *) text; *at != '\0'; at++)
    if (*at < G_N_ELEMENTS (references) && references[*at] != NULL)
      put (out, references[*at]);
    else
      putc_unlocked (*at, out->stream);
  put (out, "\"");
}

void
clew_xml_put_integer (ClewXmlOutput *out, const char *attribute, gint64 value, gint64 usual)
{
  if (value != usual)
    clew_xml_put_text (out, attribute, clew_decimal_signed (&(ClewDecimal){ 0 }, value));
}

void
clew_xml_put_count (ClewXmlOutput *out, const char *attribute, guint64 value, guint64 usual)
{
  if (value != usual)
    clew_xml_put_text (out, attribute, clew_decimal_unsigned (&(ClewDecimal){ 0 }, value));
}

void
clew_xml_put_yes (ClewXmlOutput *out, const char *attribute, gboolean value)
{
  clew_xml_put_text (out, attribute, value ? "yes" : NULL);
}

void
clew_xml_put_seconds (ClewXmlOutput *out, const char *attribute, gint64 nanoseconds)
{
  if (nanoseconds != CLEW_NO_TIME)
    clew_xml_put_text (out, attribute, clew_decimal_seconds (&(ClewDecimal){ 0 }, nanoseconds));
}

void
clew_xml_put_ranks (ClewXmlOutput *out, const char *attribute, const GArray *ranks)
{
  start_attribute (out, attribute);
  for (guint i = 0; i < ranks->len; i++)
    {
      put (out, i > 0 ? " " : "");
      put (out, clew_decimal_unsigned (&(ClewDecimal){ 0 }, CLEW_INDEX (ranks, i)));
    }
  put (out, "\"");
}
