/* The XML reader's declarations, and the attributes that refer to them. */
#include "clew-xml-ends.h"

#define SPACES " \t\r\n"

/* Whether the words in @list, which may be NULL, include @word. */
static gboolean
lists_word (const char *list, const char *word)
{
  for (gsize length; list != NULL && *(list += strspn (list, SPACES)) != '\0'; list += length)
    if ((length = strcspn (list, SPACES)) == strlen (word) && memcmp (list, word, length) == 0)
      return TRUE;
  return FALSE;
}

/* GLib would warn of it. */
static gboolean
ends_inside_escape (const char *text)
{
  gboolean is_inside = FALSE;

  for (; *text != '\0'; text++)
    is_inside = !is_inside && *text == '\\';
  return is_inside;
}

static const char *
intern (ClewXmlReader *reader, const char *text)
{
  const char **recent = &reader->recent_names[g_str_hash (text) % CLEW_XML_N_RECENT_NAMES];

  if (*recent == NULL || strcmp (*recent, text) != 0)
    *recent = clew_intern (text);
  return *recent;
}

const char *
clew_xml_get_name (ClewXmlReader *reader, const char *attribute)
{
  const char *text = clew_xml_text (reader->xml, attribute);
  g_autofree char *unescaped = NULL;

  if (text == NULL)
    return NULL;
  if (lists_word (clew_xml_text (reader->xml, "escaped"), attribute))
    {
      if (ends_inside_escape (text))
        clew_xml_fail (reader->xml, attribute,
                       _ ("an escaped text cannot end with a lone backslash"));
      else
        text = unescaped = g_strcompress (text);
    }
  return intern (reader, text);
}

static gint32
parse_rank (ClewXmlReader *reader, const char *attribute, const char *text, gsize length)
{
  char *end;
  guint64 rank = g_ascii_strtoull (text, &end, 10);

  if (length > 0 && end == text + length && rank < reader->n_ranks)
    return (gint32) rank;
  clew_xml_fail (reader->xml, attribute,
                 _ ("there is no rank \"%.*s\": the trace has ranks 0 to %u"),
                 (int) MIN (length, 40), text, reader->n_ranks - 1);
  return 0;
}

gint32
clew_xml_get_rank (ClewXmlReader *reader, const char *attribute)
{
  const char *text = clew_xml_text (reader->xml, attribute);
  gsize length;

  if (text == NULL)
    return CLEW_NO_PEER;
  text += strspn (text, SPACES);
  for (length = strlen (text); length > 0 && g_ascii_isspace (text[length - 1]); length--)
    ;
  return parse_rank (reader, attribute, text, length);
}

/* Returns: (transfer full) (element-type guint32): the ranks, as they stand. */
static GArray *
get_ranks (ClewXmlReader *reader, const char *attribute)
{
  const char *at = clew_xml_text (reader->xml, attribute);
  GArray *ranks = clew_indices_new ();

  while (at != NULL && *(at += strspn (at, SPACES)) != '\0' && !clew_xml_failed (reader->xml))
    {
      gsize length = strcspn (at, SPACES);

      clew_indices_add (ranks, parse_rank (reader, attribute, at, length));
      at += length;
    }
  return ranks;
}

GArray *
clew_xml_get_rank_set (ClewXmlReader *reader, const char *attribute)
{
  GArray *ranks = get_ranks (reader, attribute);

  clew_sort_by_index (ranks);
  for (guint i = 1; i < ranks->len; i++)
    if (CLEW_INDEX (ranks, i) == CLEW_INDEX (ranks, i - 1))
      {
        clew_xml_fail (reader->xml, attribute, _ ("rank %u is listed twice"),
                       CLEW_INDEX (ranks, i));
        break;
      }
  return ranks;
}

static guint32
get_id (ClewXmlReader *reader, const char *attribute)
{
  return (guint32) clew_xml_integer (reader->xml, attribute, 0, G_MAXUINT32, 0);
}

static guint32
look_up_site (ClewXmlReader *reader, const char *attribute)
{
  guint32 id = get_id (reader, attribute);
  gpointer index = NULL;

  if (id != 0 && !g_hash_table_lookup_extended (reader->sites, GUINT_TO_POINTER (id), NULL, &index))
    {
      reader->needs_passes = TRUE;
      clew_xml_fail (reader->xml, attribute, _ ("site %u has not been declared"), id);
    }
  return GPOINTER_TO_UINT (index);
}

static void
comm_free (gpointer data)
{
  ClewXmlComm *comm = data;

  g_clear_pointer (&comm->members, g_array_unref);
  g_free (comm);
}

static ClewXmlComm *
keep_comm (ClewXmlReader *reader, guint32 id, guint32 index)
{
  ClewXmlComm *comm = g_new0 (ClewXmlComm, 1);

  comm->index = index;
  g_hash_table_insert (reader->comms, GUINT_TO_POINTER (id), comm);
  return comm;
}

void
clew_xml_start_trace (ClewXmlReader *reader)
{
  gint64 version = clew_xml_integer (reader->xml, "version", 1, G_MAXINT32, CLEW_XML_VERSION);
  const char *command = clew_xml_get_name (reader, "command");
  ClewJobEnd job = clew_xml_get_job_end (reader->xml);

  if (version > CLEW_XML_VERSION)
    clew_xml_fail (reader->xml, "version",
                   _ ("this is an XML trace of version %d, and this Clew reads only version %d"),
                   (int) version, CLEW_XML_VERSION);
  clew_xml_require (reader->xml, "ranks");
  reader->n_ranks = (guint32) clew_xml_integer (reader->xml, "ranks", 1, CLEW_MAX_RANKS, 1);
  if (reader->builder != NULL || clew_xml_failed (reader->xml))
    return;

  reader->builder = clew_builder_new (reader->n_ranks, "XML");
  if (command != NULL)
    clew_builder_set_command (reader->builder, command);
  clew_builder_set_job (reader->builder, job);
  reader->tags = clew_tags_new ();
  reader->comms = g_hash_table_new_full (NULL, NULL, NULL, comm_free);
  reader->sites = g_hash_table_new (NULL, NULL);
  reader->seen_ranks = g_new0 (guint, reader->n_ranks / 32 + 1);
  keep_comm (reader, 0, 0);
  clew_builder_finalize_all (reader->builder);
}

void
clew_xml_forget_declarations (ClewXmlReader *reader)
{
  g_clear_pointer (&reader->tags, clew_tags_free);
  g_clear_pointer (&reader->tag_numbers, g_hash_table_unref);
  g_clear_pointer (&reader->comms, g_hash_table_unref);
  g_clear_pointer (&reader->sites, g_hash_table_unref);
  g_clear_pointer (&reader->seen_ranks, g_free);
}

void
clew_xml_start_note (ClewXmlReader *reader)
{
  ClewNoteKind kind = clew_xml_choice (reader->xml, "kind", clew_xml_note_kinds, CLEW_NOTE_REMARK);
  const char *text = clew_xml_get_name (reader, "text");

  clew_xml_require (reader->xml, "text");
  if (!clew_xml_failed (reader->xml))
    clew_builder_add_note (reader->builder, kind, "%s", text);
}

void
clew_xml_start_tag (ClewXmlReader *reader)
{
  gint32 number = (gint32) clew_xml_integer (reader->xml, "id", 0, G_MAXINT32, 0);
  const char *name = clew_xml_get_name (reader, "name");
  gboolean multicast = clew_xml_boolean (reader->xml, "multicast", FALSE);

  clew_xml_require (reader->xml, "id");
  clew_tags_set (reader->tags, number, name, multicast);
  clew_builder_name_tag (reader->builder, number, name, multicast);
}

static GHashTable *
number_tags (const ClewTags *tags)
{
  g_autoptr (GArray) list = clew_tags_list (tags);
  GHashTable *numbers = g_hash_table_new (NULL, NULL);

  for (guint i = list->len; i-- > 0;)
    {
      const ClewTag *tag = &g_array_index (list, ClewTag, i);

      g_hash_table_insert (numbers, (gpointer) tag->name, GINT_TO_POINTER (tag->number));
    }
  return numbers;
}

void
clew_xml_close_declarations (ClewXmlReader *reader)
{
  if (reader->tag_numbers == NULL)
    reader->tag_numbers = number_tags (reader->tags);
}

void
clew_xml_get_tag (ClewXmlReader *reader, ClewShape *shape, gboolean is_optional)
{
  const char *text = clew_xml_text (reader->xml, "tag");
  gpointer number;

  shape->tag = CLEW_NO_TAG;
  shape->word = clew_xml_get_name (reader, "op");
  if (shape->word != NULL || (text == NULL && is_optional))
    return;
  if (text == NULL || clew_xml_is_numeric (text))
    {
      shape->tag = (gint32) clew_xml_integer (reader->xml, "tag", 0, G_MAXINT32, 0);
      return;
    }
  shape->word = clew_xml_get_name (reader, "tag");
  if (g_hash_table_lookup_extended (reader->tag_numbers, shape->word, NULL, &number))
    {
      shape->tag = GPOINTER_TO_INT (number);
      shape->word = NULL;
    }
}

static void
name_world (ClewXmlReader *reader, const GArray *members, const char *name)
{
  gboolean is_world = members->len == reader->n_ranks || members->len == 0;

  for (guint i = 0; i < members->len; i++)
    is_world &= CLEW_INDEX (members, i) == i;
  if (!is_world)
    clew_xml_fail (reader->xml, "members", _ ("communicator 0 is the world: all ranks, in order"));
  if (name != NULL)
    clew_builder_name_comm (reader->builder, 0, name);
}

void
clew_xml_start_comm (ClewXmlReader *reader)
{
  g_autoptr (GArray) members = get_ranks (reader, "members");
  g_autoptr (GArray) ascending = clew_xml_get_rank_set (reader, "members");
  ClewComm comm = { .id = get_id (reader, "id"), .name = clew_xml_get_name (reader, "name") };

  comm.first_group = (guint32) clew_xml_integer (reader->xml, "first-group", 0, members->len, 0);
  comm.site = look_up_site (reader, "site");
  clew_xml_require (reader->xml, "id");
  if (comm.id == 0)
    {
      name_world (reader, members, comm.name);
      return;
    }
  clew_xml_require (reader->xml, "members");
  if (g_hash_table_contains (reader->comms, GUINT_TO_POINTER (comm.id)))
    clew_xml_fail (reader->xml, "id", _ ("communicator %u is declared twice"), comm.id);
  if (clew_xml_failed (reader->xml))
    return;
  comm.members = clew_builder_add_list (reader->builder, CLEW_INDICES (members), members->len);
  keep_comm (reader, comm.id, clew_builder_add_comm (reader->builder, &comm))->members =
      g_steal_pointer (&ascending);
}

const ClewXmlComm *
clew_xml_get_comm (ClewXmlReader *reader, ClewShape *shape)
{
  guint32 id = get_id (reader, "comm");
  const ClewXmlComm *comm = g_hash_table_lookup (reader->comms, GUINT_TO_POINTER (id));

  if (comm == NULL && !reader->has_assumed_comms)
    clew_builder_add_note (reader->builder, CLEW_NOTE_REMARK,
                           _ ("Communicators that are not declared are taken to hold all ranks."));
  reader->has_assumed_comms |= comm == NULL;
  shape->comm = id != 0 ? clew_xml_draft_add_comm (reader->draft, id) : 0;
  return comm;
}

/* Messages pair by a communicator's number alone, so they can do without its declaration. */
static guint32
index_comm (guint32 id, gpointer data)
{
  ClewXmlReader *reader = data;
  const ClewXmlComm *comm = g_hash_table_lookup (reader->comms, GUINT_TO_POINTER (id));
  ClewComm assumed = { id, clew_trace_comm (clew_builder_peek (reader->builder), 0)->members };

  if (comm == NULL)
    comm = keep_comm (reader, id, clew_builder_add_comm (reader->builder, &assumed));
  return comm->index;
}

void
clew_xml_commit (ClewXmlReader *reader, ClewXmlDraft *draft)
{
  clew_xml_draft_commit (draft, reader->builder, index_comm, reader);
  clew_xml_draft_free (draft);
}

static ClewSite
spell_site (ClewXmlReader *reader)
{
  return (ClewSite){
    .file = clew_xml_get_name (reader, "file"),
    .function = clew_xml_get_name (reader, "function"),
    .line = get_id (reader, "line"),
  };
}

void
clew_xml_start_site (ClewXmlReader *reader)
{
  guint32 id = (guint32) clew_xml_integer (reader->xml, "id", 1, G_MAXUINT32, 1);
  ClewSite site = spell_site (reader);

  site.module = clew_xml_get_name (reader, "module");
  site.caller = look_up_site (reader, "caller");
  clew_xml_require (reader->xml, "id");
  if (!g_hash_table_insert (reader->sites, GUINT_TO_POINTER (id),
                            GUINT_TO_POINTER (clew_builder_add_site (reader->builder, &site))))
    clew_xml_fail (reader->xml, "id", _ ("site %u is declared twice"), id);
}

void
clew_xml_start_source (ClewXmlReader *reader)
{
  ClewSourceFile source = { clew_xml_get_name (reader, "file"),
                            clew_xml_get_name (reader, "sha256"),
                            clew_xml_boolean (reader->xml, "newer", FALSE) };

  clew_xml_require (reader->xml, "file");
  clew_xml_require (reader->xml, "sha256");
  if (!clew_xml_failed (reader->xml))
    clew_builder_add_source_file (reader->builder, &source);
}

guint32
clew_xml_get_site (ClewXmlReader *reader)
{
  ClewSite site = spell_site (reader);

  if (clew_xml_text (reader->xml, "site") != NULL)
    site = *clew_trace_site (clew_builder_peek (reader->builder), look_up_site (reader, "site"));
  return clew_xml_draft_add_site (reader->draft, &site);
}
