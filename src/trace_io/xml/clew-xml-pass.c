/* The XML reader's grammar: one pass over a file, or over a piece of one. */
#include "clew-xml-reader.h"

#define MAX_UNKNOWN_NAMES 8

typedef enum
{
  IN_FILE,
  IN_TRACE,
  IN_RANK,
  IN_USER,
  IN_LEAF,
} Context;

typedef struct
{
  const char *name;
  Context parent;
  Context context;
  void (*start) (ClewXmlReader *reader);
  void (*end) (ClewXmlReader *reader);
  ClewXmlParts part;
} Element;

static const Element elements[] = {
  { "send", IN_RANK, IN_LEAF, clew_xml_start_event, clew_xml_end_event },
  { "recv", IN_RANK, IN_LEAF, clew_xml_start_event, clew_xml_end_event },
  { "multicast", IN_RANK, IN_LEAF, clew_xml_start_event, clew_xml_end_event },
  { "coll", IN_RANK, IN_LEAF, clew_xml_start_event, clew_xml_end_event },
  { "user", IN_RANK, IN_USER, clew_xml_start_event, clew_xml_end_event },
  { "field", IN_USER, IN_LEAF, clew_xml_start_field },
  { "call", IN_RANK, IN_LEAF, clew_xml_start_call },
  { "aside", IN_RANK, IN_LEAF, clew_xml_start_aside },
  { "gap", IN_RANK, IN_LEAF, clew_xml_start_gap },
  { "queues", IN_RANK, IN_LEAF, clew_xml_start_queues },
  { "end", IN_RANK, IN_LEAF, clew_xml_start_end },
  { "work", IN_RANK, IN_LEAF, clew_xml_start_work },
  { "rank", IN_TRACE, IN_RANK, clew_xml_start_rank, clew_xml_end_rank, CLEW_XML_RANKS },
  { "tag", IN_TRACE, IN_LEAF, clew_xml_start_tag, NULL, CLEW_XML_DECLARATIONS },
  { "comm", IN_TRACE, IN_LEAF, clew_xml_start_comm, NULL, CLEW_XML_DECLARATIONS },
  { "site", IN_TRACE, IN_LEAF, clew_xml_start_site, NULL, CLEW_XML_DECLARATIONS },
  { "source", IN_TRACE, IN_LEAF, clew_xml_start_source, NULL, CLEW_XML_DECLARATIONS },
  { "note", IN_TRACE, IN_LEAF, clew_xml_start_note, NULL, CLEW_XML_DECLARATIONS },
  { "trace", IN_FILE, IN_TRACE, clew_xml_start_trace },
};

static const char *const context_names[] = {
  [IN_TRACE] = "trace",
  [IN_RANK] = "rank",
  [IN_USER] = "user",
};

typedef struct
{
  ClewXmlReader *reader;
  ClewXmlParts parts;
  const Element *open[IN_LEAF];
  guint depth;
  GHashTable *unknown_names;
} Pass;

static const Element *
find_element (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++)
    if (elements[i].name[0] == name[0] && g_str_equal (elements[i].name, name))
      return &elements[i];
  return NULL;
}

/* Later versions may add names, so they are no error. But they may be slips, so they are told. */
static void
note_unknown (Pass *pass, const char *element, const char *attribute)
{
  ClewXmlReader *reader = pass->reader;
  guint line;

  if (pass->unknown_names == NULL)
    clew_xml_fail (reader->xml, NULL, "a piece cannot tell the line of an unknown name");
  if (clew_xml_failed (reader->xml) || g_hash_table_size (pass->unknown_names) == MAX_UNKNOWN_NAMES
      || !g_hash_table_add (pass->unknown_names, g_strjoin (" ", element, attribute, NULL)))
    return;
  line = clew_xml_place (reader->xml, attribute).line;
  if (attribute != NULL)
    clew_builder_add_note (
        reader->builder, CLEW_NOTE_DAMAGED,
        _ ("The unknown attribute \"%s\" of <%s>, first on line %u, is ignored."), attribute,
        element, line);
  else
    clew_builder_add_note (reader->builder, CLEW_NOTE_DAMAGED,
                           _ ("The unknown element <%s>, first on line %u, is ignored."), element,
                           line);
}

/* Returns: whether this pass is to read @element, named @name, where it stands. */
static gboolean
admit (Pass *pass, const char *name, const Element *element)
{
  ClewXmlReader *reader = pass->reader;
  Context context = pass->depth > 0 ? pass->open[pass->depth - 1]->context : IN_FILE;

  if (context == IN_FILE && (element == NULL || element->parent != IN_FILE))
    clew_xml_fail (reader->xml, NULL, _ ("not a trace: it starts with <%.40s>, not <trace>"), name);
  else if (element == NULL)
    note_unknown (pass, name, NULL);
  else if (element->parent == IN_FILE && context != IN_FILE)
    clew_xml_fail (reader->xml, NULL, _ ("a trace cannot stand inside another"));
  else if (element->parent != context)
    clew_xml_fail (reader->xml, NULL, _ ("<%s> belongs directly inside <%s>"), name,
                   context_names[element->parent]);
  else if (element->part & pass->parts & CLEW_XML_DECLARATIONS && reader->tag_numbers != NULL)
    {
      reader->needs_passes = TRUE;
      clew_xml_fail (reader->xml, NULL, "a declaration after a rank");
    }
  else
    return (element->part & ~pass->parts) == 0;
  return FALSE;
}

static void
on_start (ClewXmlParser *xml, const char *name, gpointer data)
{
  Pass *pass = data;
  const Element *element = find_element (name);

  pass->reader->xml = xml;
  if (!admit (pass, name, element))
    {
      clew_xml_skip (xml);
      return;
    }
  pass->open[pass->depth++] = element;
  element->start (pass->reader);
  for (const char *attribute; (attribute = clew_xml_next_unread (xml)) != NULL;)
    note_unknown (pass, name, attribute);
}

static void
on_end (ClewXmlParser *xml, gpointer data)
{
  Pass *pass = data;
  const Element *element = pass->open[--pass->depth];

  if (element->end != NULL)
    element->end (pass->reader);
}

gboolean
clew_xml_run_pass (ClewXmlReader *reader, ClewXmlParts parts, const char *path,
                   const ClewXmlPiece *piece, GHashTable *unknown_names, GCancellable *cancellable,
                   GError **error)
{
  static const ClewXmlHandlers handlers = { on_start, on_end };
  Pass pass = { reader, parts, .unknown_names = unknown_names };
  gboolean ok;

  if (reader->draft == NULL)
    reader->draft = clew_xml_draft_new ();
  ok = clew_xml_parse (path, piece, &handlers, &pass, cancellable, error);
  g_clear_pointer (&reader->rank, clew_xml_rank_free);
  return ok;
}
