#include "clew-xml-parser.h"

#include "clew-xml-input.h"

#include <libxml/parser.h>

/* What libxml2 gives for each attribute. */
typedef struct
{
  const char *name;
  const char *prefix;
  const char *uri;
  const char *value;
  const char *value_end;
} RawAttribute;

typedef struct
{
  const char *name;
  const char *source; /* its value, where libxml2 holds it */
  gsize offset;       /* of its value in .values */
  gboolean was_read;
} Attribute;

struct _ClewXmlParser
{
  const char *path;
  const ClewXmlHandlers *handlers;
  gpointer data;
  GCancellable *cancellable;
  GError *error;
  ClewXmlInput *input;
  xmlParserCtxt *context;
  guint skipped_depth; /* how many skipped elements are open */
  const char *element;
  GArray *attributes;
  GString *values;
};

static Attribute *
find_attribute (ClewXmlParser *xml, const char *name)
{
  for (guint i = 0; i < xml->attributes->len; i++)
    {
      Attribute *attribute = &g_array_index (xml->attributes, Attribute, i);

      if (attribute->name[0] == name[0] && g_str_equal (attribute->name, name))
        return attribute;
    }
  return NULL;
}

/* Returns: the last @c in [@start, @end), or else @start. */
static const char *
search_back (const char *start, const char *end, char c)
{
  const char *found = memrchr (start, c, end - start);

  return found != NULL ? found : start;
}

/* libxml2 knows only where it stands, at the end of the tag, so count back from there. */
ClewXmlPlace
clew_xml_place (ClewXmlParser *xml, const char *attribute)
{
  const xmlParserInput *input = xml->context->input;
  const char *base = (const char *) input->base;
  const char *here = (const char *) input->cur;
  const Attribute *found = attribute != NULL ? find_attribute (xml, attribute) : NULL;
  const char *target = search_back (base, here, '<');
  ClewXmlPlace place = { input->line, 0 };
  const char *newline;

  if (found != NULL && found->source > target && found->source <= here)
    target = found->source;
  for (const char *at = target; at < here; at++)
    place.line -= *at == '\n';
  newline = search_back (base, target, '\n');
  if (*newline != '\n' && (int) place.line == input->line)
    place.column = MAX (1, input->col - g_utf8_strlen (target, here - target));
  else
    place.column = g_utf8_strlen (newline, target - newline) + (*newline != '\n');
  return place;
}

void
clew_xml_fail_at (ClewXmlParser *xml, ClewXmlPlace place, const char *format, ...)
{
  va_list arguments;

  if (xml->error != NULL)
    return;
  va_start (arguments, format);
  xml->error = g_error_new_valist (CLEW_ERROR, CLEW_ERROR_TRACE, format, arguments);
  va_end (arguments);
  g_prefix_error (&xml->error, "%s:%u:%u: ", xml->path, place.line, place.column);
}

gboolean
clew_xml_failed (const ClewXmlParser *xml)
{
  return xml->error != NULL;
}

const char *
clew_xml_element (const ClewXmlParser *xml)
{
  return xml->element;
}

void
clew_xml_skip (ClewXmlParser *xml)
{
  xml->skipped_depth = 1;
}

const char *
clew_xml_text (ClewXmlParser *xml, const char *attribute)
{
  Attribute *found = find_attribute (xml, attribute);

  if (found == NULL)
    return NULL;
  found->was_read = TRUE;
  return xml->values->str + found->offset;
}

const char *
clew_xml_next_unread (ClewXmlParser *xml)
{
  for (guint i = 0; i < xml->attributes->len; i++)
    {
      Attribute *attribute = &g_array_index (xml->attributes, Attribute, i);

      if (!attribute->was_read)
        {
          attribute->was_read = TRUE;
          return attribute->name;
        }
    }
  return NULL;
}

void
clew_xml_require (ClewXmlParser *xml, const char *attribute)
{
  if (find_attribute (xml, attribute) == NULL)
    clew_xml_fail (xml, NULL, _ ("<%s> lacks its attribute \"%s\""), xml->element, attribute);
}

/* Returns: (transfer none) (nullable): the attribute's text, with no spaces around it. */
static const char *
get_token (ClewXmlParser *xml, const char *attribute)
{
  char *text = (char *) clew_xml_text (xml, attribute);

  return text != NULL ? g_strstrip (text) : NULL;
}

gint64
clew_xml_integer (ClewXmlParser *xml, const char *attribute, gint64 min, gint64 max,
                  gint64 fallback)
{
  const char *text = get_token (xml, attribute);
  gint64 value = fallback;

  if (text != NULL && !g_ascii_string_to_signed (text, 10, min, max, &value, NULL))
    clew_xml_fail (xml, attribute, _ ("%s=\"%.40s\" is not a whole number from %lld to %lld"),
                   attribute, text, (long long) min, (long long) max);
  return value;
}

guint64
clew_xml_count (ClewXmlParser *xml, const char *attribute, guint64 fallback)
{
  const char *text = get_token (xml, attribute);
  guint64 value = fallback;

  if (text != NULL && !g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, &value, NULL))
    clew_xml_fail (xml, attribute, _ ("%s=\"%.40s\" is not a whole number from 0 to 2^64 - 1"),
                   attribute, text);
  return value;
}

guint
clew_xml_choice (ClewXmlParser *xml, const char *attribute, const char *const *words,
                 guint fallback)
{
  const char *text = get_token (xml, attribute);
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

static void
keep_attributes (ClewXmlParser *xml, const RawAttribute *raw, int n_raw)
{
  g_array_set_size (xml->attributes, 0);
  g_string_truncate (xml->values, 0);
  for (int i = 0; i < n_raw; i++)
    if (raw[i].prefix == NULL)
      {
        Attribute attribute = { raw[i].name, raw[i].value, xml->values->len };

        g_array_append_val (xml->attributes, attribute);
        g_string_append_len (xml->values, raw[i].value, raw[i].value_end - raw[i].value);
        g_string_append_c (xml->values, '\0');
      }
}

static void
on_start (void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
          int n_namespaces, const xmlChar **namespaces, int n_attributes, int n_defaulted,
          const xmlChar **attributes)
{
  ClewXmlParser *xml = data;

  if (xml->skipped_depth > 0)
    xml->skipped_depth++;
  else if (xml->error == NULL)
    {
      xml->element = (const char *) name;
      keep_attributes (xml, (const RawAttribute *) attributes, n_attributes);
      xml->handlers->start (xml, xml->element, xml->data);
    }
}

static void
on_end (void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
  ClewXmlParser *xml = data;

  if (xml->skipped_depth > 0)
    xml->skipped_depth--;
  else if (xml->error == NULL)
    xml->handlers->end (xml, xml->data);
}

static void
on_entity (void *data, const xmlChar *name, int type, const xmlChar *public_id,
           const xmlChar *system_id, xmlChar *content)
{
  ClewXmlParser *xml = data;

  clew_xml_fail (xml, NULL, _ ("a trace may not declare entities, such as \"%.40s\""), name);
  xmlStopParser (xml->context);
}

/* Its type's constness differs between versions of libxml2, hence the void pointer. */
static void
on_error (void *data, void *details)
{
  const xmlError *cause = details;
  ClewXmlPlace place = { MAX (1, cause->line), MAX (1, cause->int2) };

  if (cause->level < XML_ERR_ERROR)
    return;
  /* libxml2 words its limits for programmers. */
  if (strstr (cause->message, "Excessive depth") != NULL)
    clew_xml_fail_at (data, place, _ ("this is nested more than %d deep"), cause->int1);
  else if (strstr (cause->message, "too long") != NULL)
    clew_xml_fail_at (data, place, _ ("a name or an attribute here is too long"));
  else
    clew_xml_fail_at (data, place, _ ("not well-formed XML: %.*s"),
                      (int) strcspn (cause->message, "\n"), cause->message);
}

/* After a failure the input ends, which is the gentlest way to stop libxml2. */
static int
on_read (void *data, char *buffer, int size)
{
  ClewXmlParser *xml = data;
  gssize n_read = 0;

  if (xml->error == NULL)
    {
      n_read = clew_xml_input_read (xml->input, buffer, size, xml->cancellable, &xml->error);
      g_prefix_error (&xml->error, "%s: ", xml->path);
    }
  return (int) MAX (0, n_read);
}

gboolean
clew_xml_parse (const char *path, const ClewXmlHandlers *handlers, gpointer data,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (ClewXmlInput) input = clew_xml_input_open (path, error);
  g_autoptr (GArray) attributes = g_array_new (FALSE, FALSE, sizeof (Attribute));
  g_autoptr (GString) values = g_string_new (NULL);
  ClewXmlParser xml = {
    path, handlers, data, cancellable, .input = input, .attributes = attributes, .values = values
  };
  xmlSAXHandler sax = { .initialized = XML_SAX2_MAGIC,
                        .startElementNs = on_start,
                        .endElementNs = on_end,
                        .entityDecl = on_entity,
                        .serror = (xmlStructuredErrorFunc) on_error };

  if (input == NULL)
    {
      g_prefix_error (error, "%s: ", path);
      return FALSE;
    }
  xmlInitParser ();
  xml.context = xmlCreateIOParserCtxt (&sax, &xml, on_read, NULL, &xml, XML_CHAR_ENCODING_NONE);
  /* With no entity declared, NOENT does no more than turn "&amp;" into "&". */
  xmlCtxtUseOptions (xml.context, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_IGNORE_ENC);
  xmlParseDocument (xml.context);
  xmlFreeDoc (xml.context->myDoc);
  xmlFreeParserCtxt (xml.context);
  if (xml.error != NULL)
    g_propagate_error (error, xml.error);
  return xml.error == NULL;
}
