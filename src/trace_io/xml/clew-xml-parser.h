/* Streams an XML file's elements, with typed attributes and errors that give their place.
 *
 * It reads no other file, uses no network, and refuses entities. The first failure sticks and ends
 * the parse, so a handler reads all its attributes and then asks clew_xml_failed once. */
#pragma once

#include "clew-base.h"

typedef struct _ClewXmlParser ClewXmlParser;

typedef struct
{
  void (*start) (ClewXmlParser *xml, const char *element, gpointer data);
  void (*end) (ClewXmlParser *xml, gpointer data);
} ClewXmlHandlers;

typedef struct
{
  guint line;
  guint column;
} ClewXmlPlace;

/* A stretch of a file, with the tags that make it a document. */
typedef struct
{
  const char *opening;
  goffset start;
  goffset end;
  const char *closing;
} ClewXmlPiece;

/* Parses @piece (nullable) or else the whole file. A piece knows no places, and fails on whatever
 * would change the meaning of the other pieces. */
gboolean clew_xml_parse (const char *path, const ClewXmlPiece *piece,
                         const ClewXmlHandlers *handlers, gpointer data, GCancellable *cancellable,
                         GError **error);

/* Returns: where the current element's @attribute stands or, without one, where it starts. */
ClewXmlPlace clew_xml_place (ClewXmlParser *xml, const char *attribute);

void clew_xml_fail_at (ClewXmlParser *xml, ClewXmlPlace place, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
#define clew_xml_fail(xml, attribute, ...)                                                         \
  clew_xml_fail_at (xml, clew_xml_place (xml, attribute), __VA_ARGS__)
gboolean clew_xml_failed (const ClewXmlParser *xml);

/* Returns: (transfer none): the name of the element that started last. */
const char *clew_xml_element (const ClewXmlParser *xml);

/* Passes over what the current element holds, and over its end. */
void clew_xml_skip (ClewXmlParser *xml);

/* Returns: (transfer none) (nullable): the attribute's text, until the handler returns. */
const char *clew_xml_text (ClewXmlParser *xml, const char *attribute);

/* The same with no spaces around it, which clew_xml_text then gives too. */
const char *clew_xml_token (ClewXmlParser *xml, const char *attribute);

/* Returns: (transfer none) (nullable): an attribute that nothing has asked for yet. */
const char *clew_xml_next_unread (ClewXmlParser *xml);

/* Fails unless the current element has @attribute. */
void clew_xml_require (ClewXmlParser *xml, const char *attribute);

/* These return @fallback for an attribute that is absent or, having failed, wrong. */
gint64 clew_xml_integer (ClewXmlParser *xml, const char *attribute, gint64 min, gint64 max,
                         gint64 fallback);
guint64 clew_xml_count (ClewXmlParser *xml, const char *attribute, guint64 fallback);
gboolean clew_xml_boolean (ClewXmlParser *xml, const char *attribute, gboolean fallback);

/* Returns: the index of the attribute's text in @words, which NULL ends, or @fallback. */
guint clew_xml_choice (ClewXmlParser *xml, const char *attribute, const char *const *words,
                       guint fallback);
