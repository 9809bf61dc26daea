#include "clew-xml-parser.h"

#include "clew-stack.h"

#include <libxml/parser.h>

/* libxml2 takes time by the square of each of these. */
#define MAX_ATTRIBUTES 256 /* of an element; likewise the namespaces in force */
#define MAX_NAMES 65536    /* that differ, of elements and attributes */
#define MAX_DTD_KIB 64
#define MAX_DEFAULTS 64 /* of attributes, in the DTD; likewise the bytes of each */

#define N_BUCKETS 256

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
  gsize length;
  guint16 next; /* one more than the index of the next in its bucket, or 0 */
  gboolean was_read;
} Attribute;

struct _ClewXmlParser
{
  const char *path;
  gboolean is_piece;
  const ClewXmlHandlers *handlers;
  gpointer data;
  GCancellable *cancellable;
  GError *error;
  ClewXmlInput *input;
  xmlParserCtxt *context;
  guint skipped_depth; /* how many skipped elements are open */
  const char *element;
  CLEW_STACK (Attribute) attributes;
  guint16 buckets[N_BUCKETS]; /* as Attribute.next */
  CLEW_STACK (char) values;
  gsize dtd_size;
  guint n_defaults;
};

/* Three letters tell most of a trace's names apart. @name is not empty. */
static inline guint16 *
find_bucket (ClewXmlParser *xml, const char *name)
{
  const guchar *letters = (const guchar *) name;

  return &xml->buckets[(letters[0] * 73 + letters[1] * 11 + (letters[1] != '\0' ? letters[2] : 0))
                       % N_BUCKETS];
}

/* A reader asks each element for some thirty attributes, most of them absent. */
static inline Attribute *
find_attribute (ClewXmlParser *xml, const char *name)
{
  for (guint link = *find_bucket (xml, name); link > 0; link = xml->attributes.items[link - 1].next)
    if (strcmp (xml->attributes.items[link - 1].name, name) == 0)
      return &xml->attributes.items[link - 1];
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
static ClewXmlPlace
find_place (ClewXmlParser *xml, const char *attribute)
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

ClewXmlPlace
clew_xml_place (ClewXmlParser *xml, const char *attribute)
{
  return xml->is_piece ? (ClewXmlPlace){ 0 } : find_place (xml, attribute);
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
  return xml->values.items + found->offset;
}

const char *
clew_xml_token (ClewXmlParser *xml, const char *attribute)
{
  Attribute *found = find_attribute (xml, attribute);
  char *text;

  if (found == NULL)
    return NULL;
  found->was_read = TRUE;
  text = xml->values.items + found->offset;
  if (found->length > 0 && (g_ascii_isspace (*text) || g_ascii_isspace (text[found->length - 1])))
    found->length = strlen (g_strstrip (text));
  return text;
}

const char *
clew_xml_next_unread (ClewXmlParser *xml)
{
  for (guint i = 0; i < xml->attributes.length; i++)
    {
      Attribute *attribute = &xml->attributes.items[i];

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

static void
keep_attribute (ClewXmlParser *xml, const RawAttribute *raw)
{
  guint16 *bucket = find_bucket (xml, raw->name);
  gsize length = raw->value_end - raw->value;
  Attribute attribute = { raw->name, raw->value, xml->values.length, length, *bucket };

  CLEW_PUSH (xml->attributes, attribute);
  *bucket = xml->attributes.length;
  CLEW_RESERVE (xml->values, length + 1);
  *(char *) mempcpy (xml->values.items + attribute.offset, raw->value, length) = '\0';
  xml->values.length += length + 1;
}

static void
keep_attributes (ClewXmlParser *xml, const RawAttribute *raw, int n_raw)
{
  memset (xml->buckets, 0, sizeof xml->buckets);
  xml->attributes.length = 0;
  xml->values.length = 0;
  for (int i = 0; i < n_raw; i++)
    if (raw[i].prefix == NULL)
      keep_attribute (xml, &raw[i]);
}

static ClewXmlPlace
get_position (const ClewXmlParser *xml)
{
  return (ClewXmlPlace){ xml->context->input->line, xml->context->input->col };
}

/* Returns: whether the element that is being read, which has at least @n_attributes, is in bounds.
 */
static gboolean
check_attributes (ClewXmlParser *xml, int n_attributes)
{
  if (n_attributes <= MAX_ATTRIBUTES && xml->context->nsNr / 2 <= MAX_ATTRIBUTES)
    return TRUE;
  clew_xml_fail_at (xml, get_position (xml),
                    _ ("an element may have at most %d attributes, and as many namespaces"),
                    MAX_ATTRIBUTES);
  return FALSE;
}

static void
on_start (void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
          int n_namespaces, const xmlChar **namespaces, int n_attributes, int n_defaulted,
          const xmlChar **attributes)
{
  ClewXmlParser *xml = data;

  if (!check_attributes (xml, n_attributes))
    return;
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

static void
on_doctype (void *data, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
  ClewXmlParser *xml = data;

  if (xml->is_piece)
    clew_xml_fail (xml, NULL, "a DTD bears on all pieces");
}

static void
on_attribute_declaration (void *data, const xmlChar *element, const xmlChar *name, int type,
                          int presence, const xmlChar *value, xmlEnumeration *choices)
{
  ClewXmlParser *xml = data;

  xmlFreeEnumeration (choices);
  if (value != NULL && (++xml->n_defaults > MAX_DEFAULTS || xmlStrlen (value) > MAX_DEFAULTS))
    clew_xml_fail (xml, NULL, _ ("a DTD may give at most %d defaults, each of at most %d bytes"),
                   MAX_DEFAULTS, MAX_DEFAULTS);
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

/* libxml2 does its slow work on a tag or a DTD before any handler hears of it, so look at what it
 * has gathered whenever it asks for @size more bytes. */
static void
check_unfinished (ClewXmlParser *xml, int size)
{
  const xmlParserCtxt *context = xml->context;

  if (context == NULL || context->input == NULL)
    return;
  /* Its array has five slots for an attribute, and doubles. */
  check_attributes (xml, context->maxatts / 5 / 2 - 1);
  if (xmlDictSize (context->dict) > MAX_NAMES)
    clew_xml_fail_at (xml, get_position (xml),
                      _ ("elements and attributes may have at most %d different names"), MAX_NAMES);
  if (context->inSubset && (xml->dtd_size += size) > (gsize) MAX_DTD_KIB * 1024)
    clew_xml_fail_at (xml, get_position (xml), _ ("a DTD must be under %d KiB"), MAX_DTD_KIB);
}

/* After a failure the input ends, which is the gentlest way to stop libxml2. */
static int
on_read (void *data, char *buffer, int size)
{
  ClewXmlParser *xml = data;
  gssize n_read = 0;

  check_unfinished (xml, size);
  if (xml->error == NULL)
    {
      n_read = clew_xml_input_read (xml->input, buffer, size, xml->cancellable, &xml->error);
      g_prefix_error (&xml->error, "%s: ", xml->path);
    }
  return (int) MAX (0, n_read);
}

gboolean
clew_xml_parse (const char *path, const ClewXmlPiece *piece, const ClewXmlHandlers *handlers,
                gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (ClewXmlInput) input = clew_xml_input_open (path, piece, error);
  ClewXmlParser xml = { path, piece != NULL, handlers, data, cancellable, .input = input };
  xmlSAXHandler sax = { .initialized = XML_SAX2_MAGIC,
                        .startElementNs = on_start,
                        .endElementNs = on_end,
                        .internalSubset = on_doctype,
                        .attributeDecl = on_attribute_declaration,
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
  if (xml.is_piece && xml.context->input->cur < xml.context->input->end)
    clew_xml_fail (&xml, NULL, "a zero byte after the root ends the whole file");
  xmlFreeDoc (xml.context->myDoc);
  xmlFreeParserCtxt (xml.context);
  g_free (xml.attributes.items);
  g_free (xml.values.items);
  if (xml.error != NULL)
    g_propagate_error (error, xml.error);
  return xml.error == NULL;
}
