/* The XML reader's grammar, and its passes over the file. */
#include "clew-meter.h"
#include "clew-xml-input.h"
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

/* Which children of <trace> a pass reads. */
typedef enum
{
  DECLARATIONS = 1 << 0,
  RANKS = 1 << 1,
} Parts;

typedef struct
{
  const char *name;
  Context parent;
  Context context;
  void (*start) (ClewXmlReader *reader);
  void (*end) (ClewXmlReader *reader);
  Parts part;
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
  { "queues", IN_RANK, IN_LEAF, clew_xml_start_queues },
  { "rank", IN_TRACE, IN_RANK, clew_xml_start_rank, clew_xml_end_rank, RANKS },
  { "tag", IN_TRACE, IN_LEAF, clew_xml_start_tag, NULL, DECLARATIONS },
  { "comm", IN_TRACE, IN_LEAF, clew_xml_start_comm, NULL, DECLARATIONS },
  { "site", IN_TRACE, IN_LEAF, clew_xml_start_site, NULL, DECLARATIONS },
  { "note", IN_TRACE, IN_LEAF, clew_xml_start_note, NULL, DECLARATIONS },
  { "trace", IN_FILE, IN_TRACE, clew_xml_start_trace },
};

static const char *const context_names[] = {
  [IN_TRACE] = "trace",
  [IN_RANK] = "rank",
  [IN_USER] = "user",
};

typedef struct
{
  ClewXmlReader reader;
  Parts parts;
  const Element *open[IN_LEAF];
  guint depth;
  GHashTable *unknown_names;
} Pass;

static const Element *
find_element (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++)
    if (g_str_equal (elements[i].name, name))
      return &elements[i];
  return NULL;
}

/* Later versions may add names, so they are no error. But they may be slips, so they are told. */
static void
note_unknown (Pass *pass, const char *element, const char *attribute)
{
  ClewXmlReader *reader = &pass->reader;
  guint line;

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
  ClewXmlReader *reader = &pass->reader;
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
  else if (element->part & pass->parts & DECLARATIONS && g_hash_table_size (reader->seen_ranks) > 0)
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

  pass->reader.xml = xml;
  if (!admit (pass, name, element))
    {
      clew_xml_skip (xml);
      return;
    }
  pass->open[pass->depth++] = element;
  element->start (&pass->reader);
  for (const char *attribute; (attribute = clew_xml_next_unread (xml)) != NULL;)
    note_unknown (pass, name, attribute);
}

static void
on_end (ClewXmlParser *xml, gpointer data)
{
  Pass *pass = data;
  const Element *element = pass->open[--pass->depth];

  if (element->end != NULL)
    element->end (&pass->reader);
}

static gboolean
run_pass (Pass *pass, Parts parts, const char *path, GCancellable *cancellable, GError **error)
{
  static const ClewXmlHandlers handlers = { on_start, on_end };

  pass->parts = parts;
  clew_meter_begin (cancellable, _ ("Reading the calls"), clew_file_size (path));
  return clew_xml_parse (path, &handlers, pass, cancellable, error);
}

/* Reads the file in one pass or, if @reader needs them, with its declarations in a pass before.
 * Returns: (transfer full) (nullable) */
static ClewBuilder *
build (ClewXmlReader *reader, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) unknown_names =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Pass pass = { *reader, .unknown_names = unknown_names };
  gboolean ok = reader->needs_passes
                    ? run_pass (&pass, DECLARATIONS, path, cancellable, error)
                          && run_pass (&pass, RANKS, path, cancellable, error)
                    : run_pass (&pass, DECLARATIONS | RANKS, path, cancellable, error);

  reader->needs_passes = pass.reader.needs_passes;
  g_clear_pointer (&pass.reader.rank, clew_xml_rank_free);
  clew_xml_forget_declarations (&pass.reader);
  if (!ok)
    g_clear_pointer (&pass.reader.builder, clew_builder_free);
  return pass.reader.builder;
}

ClewTrace *
clew_xml_read (const char *path, GCancellable *cancellable, GError **error)
{
  ClewXmlReader reader = { .culprit = { CLEW_NONE, CLEW_NONE } };
  g_autoptr (GError) cause = NULL;
  g_autoptr (ClewBuilder) builder = build (&reader, path, cancellable, &cause);
  ClewTrace *trace;

  if (builder == NULL && reader.needs_passes)
    {
      g_clear_error (&cause);
      builder = build (&reader, path, cancellable, &cause);
    }
  if (builder == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }
  clew_builder_set_cancellable (builder, cancellable);
  trace = clew_builder_finish (builder, &reader.culprit, &cause);
  if (trace != NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
    return trace;

  /* Finding the culprit's line by reading again spares all sound traces a table of lines. */
  reader.accusation = cause->message;
  g_clear_pointer (&builder, clew_builder_free);
  builder = build (&reader, path, cancellable, error);
  if (builder != NULL)
    g_propagate_prefixed_error (error, g_steal_pointer (&cause), "%s: ", path);
  return NULL;
}

gboolean
clew_xml_sniff (const char *path)
{
  g_autoptr (ClewXmlInput) input = NULL;
  char head[4096] = "";
  const char *start = head;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return FALSE;
  /* What fails to open here has an encoding that only an XML declaration can have named. */
  input = clew_xml_input_open (path, NULL);
  if (input == NULL)
    return TRUE;
  clew_xml_input_read (input, head, sizeof head - 1, NULL, NULL);
  if (g_str_has_prefix (head, "\uFEFF"))
    start = g_utf8_next_char (start);
  return start[strspn (start, " \t\r\n")] == '<';
}
