#include "clew-xml-parser.h"

#include "clew-meter.h"
#include "clew-stack.h"

#include <errno.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <unistd.h>

#define MAX_DEPTH 256

/* libxml2 takes time by the square of each of these. */
#define MAX_ATTRIBUTES 256     /* of an element; likewise the namespaces in force */
#define MAX_EQUALS_SIGNS 32768 /* in a tag, which bounds its attributes before they are parsed */
#define MAX_NAMES 65536        /* that differ, of elements and attributes */
#define MAX_DTD_KIB 64
#define MAX_DEFAULTS 64 /* of attributes, in the DTD; likewise the bytes of each */

#define N_BUCKETS 256

/* With no entity declared, NOENT does no more than turn "&amp;" into "&". */
#define OPTIONS (XML_PARSE_NONET | XML_PARSE_NOENT)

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
  gsize offset; /* of its value in .values */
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
  FILE *file;
  ClewXmlPiece unread;
  goffset n_given; /* bytes, to libxml2 */
  xmlParserCtxt *context;
  guint depth;
  int n_namespaces[MAX_DEPTH + 1]; /* in force at each depth */
  guint skipped_depth;             /* how many skipped elements are open */
  const char *element;
  CLEW_STACK (Attribute) attributes;
  guint16 buckets[N_BUCKETS]; /* as Attribute.next */
  CLEW_STACK (char) values;
  guint n_equals_signs; /* since the last "<" */
  gboolean is_in_dtd;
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

static ClewXmlPlace
get_position (const ClewXmlParser *xml)
{
  return (ClewXmlPlace){ xmlSAX2GetLineNumber (xml->context),
                         xmlSAX2GetColumnNumber (xml->context) };
}

/* Returns: where @attribute's value starts in @tag, or else @tag. */
static const char *
find_value (const char *tag, const char *attribute)
{
  for (const char *at = tag; attribute != NULL && (at = strstr (at + 1, attribute)) != NULL;)
    {
      const char *quote = at + strlen (attribute);

      quote += strspn (quote, "= \t\r\n");
      if (g_ascii_isspace (at[-1]) && (*quote == '"' || *quote == '\''))
        return quote + 1;
    }
  return tag;
}

/* libxml2 tells only where it stands, at the end of the tag, so count back from there in the file.
 * In a very long tag, or in UTF-16, that end has to do. */
ClewXmlPlace
clew_xml_place (ClewXmlParser *xml, const char *attribute)
{
  ClewXmlPlace place = get_position (xml);
  char text[4096];
  long offset = xml->is_piece ? 0 : MAX (0, xmlByteConsumed (xml->context));
  long size = MIN (offset, (long) sizeof text - 1);
  const char *target;
  const char *newline;

  text[size] = '\0';
  if (size == 0 || pread (fileno (xml->file), text, size, offset - size) != size
      || strlen (text) != (gsize) size || (target = strrchr (text, '<')) == NULL)
    return place;
  target = find_value (target, attribute);
  newline = memrchr (text, '\n', target - text);
  if (strchr (target, '\n') == NULL)
    place.column = MAX (1, place.column - g_utf8_strlen (target, text + size - target));
  else
    place.column = newline != NULL ? g_utf8_strlen (newline, target - newline) : target - text + 1;
  for (const char *at = target; *at != '\0'; at++)
    place.line -= *at == '\n';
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
  Attribute attribute = { raw->name, xml->values.length, length, *bucket };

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

static void
refuse_attributes (ClewXmlParser *xml)
{
  clew_xml_fail_at (xml, get_position (xml),
                    _ ("an element may have at most %d attributes, and as many namespaces"),
                    MAX_ATTRIBUTES);
}

static void
on_start (void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
          int n_namespaces, const xmlChar **namespaces, int n_attributes, int n_defaulted,
          const xmlChar **attributes)
{
  ClewXmlParser *xml = data;

  if (xml->depth == MAX_DEPTH)
    clew_xml_fail (xml, NULL, _ ("this is nested more than %d deep"), MAX_DEPTH);
  if (xml->error != NULL)
    return;
  n_namespaces += xml->n_namespaces[xml->depth++];
  xml->n_namespaces[xml->depth] = n_namespaces;
  if (MAX (n_attributes, n_namespaces) > MAX_ATTRIBUTES)
    refuse_attributes (xml);
  else if (xml->skipped_depth > 0)
    xml->skipped_depth++;
  else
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

  if (xml->error != NULL)
    return;
  xml->depth--;
  if (xml->skipped_depth > 0)
    xml->skipped_depth--;
  else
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

  xml->is_in_dtd = TRUE;
  if (xml->is_piece)
    clew_xml_fail (xml, NULL, "a DTD bears on all pieces");
}

static void
on_doctype_end (void *data, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
  ((ClewXmlParser *) data)->is_in_dtd = FALSE;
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
  int length = (int) strcspn (cause->message, "\n");

  if (cause->level < XML_ERR_ERROR)
    return;
  if (cause->domain == XML_FROM_I18N || cause->code == XML_ERR_INVALID_ENCODING
      || cause->code == XML_ERR_UNSUPPORTED_ENCODING)
    clew_xml_fail_at (
        data, get_position (data),
        _ ("the file cannot be read in the encoding that it declares (%.*s); save and "
           "declare it as UTF-8"),
        length, cause->message);
  else
    clew_xml_fail_at (data, get_position (data), _ ("not well-formed XML: %.*s"), length,
                      cause->message);
}

/* libxml2 does its slow work on a tag or a DTD before any handler hears of it, so those are
 * measured on their way in. It reads a few kilobytes at a time, which is exact enough. */
static void
check_input (ClewXmlParser *xml, const char *bytes, gsize size)
{
  if (memchr (bytes, '<', size) != NULL)
    xml->n_equals_signs = 0;
  else
    for (gsize i = 0; i < size; i++)
      xml->n_equals_signs += bytes[i] == '=';
  if (xml->n_equals_signs > MAX_EQUALS_SIGNS)
    refuse_attributes (xml);
  if (xmlDictSize (xml->context->dict) > MAX_NAMES)
    clew_xml_fail_at (xml, get_position (xml),
                      _ ("elements and attributes may have at most %d different names"), MAX_NAMES);
  if (xml->is_in_dtd && (xml->dtd_size += size) > (gsize) MAX_DTD_KIB * 1024)
    clew_xml_fail_at (xml, get_position (xml), _ ("a DTD must be under %d KiB"), MAX_DTD_KIB);
}

static gsize
take_text (const char **text, char *buffer, gsize size)
{
  size = strnlen (*text, size);
  memcpy (buffer, *text, size);
  *text += size;
  return size;
}

static void
fail_to_read (ClewXmlParser *xml)
{
  g_set_error (&xml->error, CLEW_ERROR, CLEW_ERROR_TRACE, "%s: %s", xml->path, g_strerror (errno));
}

/* After a failure the input ends, which is the gentlest way to stop libxml2. */
static int
on_read (void *data, char *buffer, int room)
{
  ClewXmlParser *xml = data;
  ClewXmlPiece *unread = &xml->unread;
  gsize size;
  gsize n_read;

  if (xml->error != NULL || g_cancellable_set_error_if_cancelled (xml->cancellable, &xml->error))
    return 0;
  size = take_text (&unread->opening, buffer, room);
  n_read = fread (buffer + size, 1, MIN ((goffset) (room - size), unread->end - unread->start),
                  xml->file);
  if (ferror (xml->file))
    fail_to_read (xml);
  unread->start += (goffset) n_read;
  clew_meter_advance (xml->cancellable, n_read);
  size += n_read;
  size += take_text (&unread->closing, buffer + size, room - size);
  /* An editor that adds a byte order mark leaves the old declaration, which libxml2 would believe.
   */
  if (xml->n_given == 0 && size > 0 && (guchar) buffer[0] >= 0xEF)
    xmlCtxtUseOptions (xml->context, OPTIONS | XML_PARSE_IGNORE_ENC);
  xml->n_given += (goffset) size;
  check_input (xml, buffer, size);
  return (int) size;
}

static void
run_parser (ClewXmlParser *xml)
{
  xmlSAXHandler sax = { .initialized = XML_SAX2_MAGIC,
                        .startElementNs = on_start,
                        .endElementNs = on_end,
                        .internalSubset = on_doctype,
                        .externalSubset = on_doctype_end,
                        .attributeDecl = on_attribute_declaration,
                        .entityDecl = on_entity,
                        .serror = (xmlStructuredErrorFunc) on_error };

  xmlInitParser ();
  xml->context = xmlCreateIOParserCtxt (&sax, xml, on_read, NULL, xml, XML_CHAR_ENCODING_NONE);
  xmlCtxtUseOptions (xml->context, OPTIONS);
  /* The decoders report to the thread's handler, not to the parser's. */
  xmlSetStructuredErrorFunc (xml, sax.serror);
  xmlParseDocument (xml->context);
  xmlSetStructuredErrorFunc (NULL, NULL);
  if (xml->is_piece && xmlByteConsumed (xml->context) != xml->n_given)
    clew_xml_fail (xml, NULL, "a zero byte after the root ends the whole file");
  xmlFreeDoc (xml->context->myDoc);
  xmlFreeParserCtxt (xml->context);
}

gboolean
clew_xml_parse (const char *path, const ClewXmlPiece *piece, const ClewXmlHandlers *handlers,
                gpointer data, GCancellable *cancellable, GError **error)
{
  static const ClewXmlPiece whole = { "", 0, G_MAXINT64, "" };
  ClewXmlParser xml = { path,
                        piece != NULL,
                        handlers,
                        data,
                        cancellable,
                        .file = fopen (path, "rbe"),
                        .unread = piece != NULL ? *piece : whole };

  if (xml.file != NULL && fseeko (xml.file, xml.unread.start, SEEK_SET) == 0)
    run_parser (&xml);
  else
    fail_to_read (&xml);
  g_clear_pointer (&xml.file, fclose);
  g_free (xml.attributes.items);
  g_free (xml.values.items);
  if (xml.error != NULL)
    g_propagate_error (error, xml.error);
  return xml.error == NULL;
}
