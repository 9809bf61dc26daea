/* Reads an XML trace. A large file is cut before <rank> tags, and its pieces are parsed in
 * parallel. A cut inside a comment or the like leaves the piece before it ill-formed, so pieces
 * that are all sound prove their cuts. In any doubt the file is read whole, and only that reports
 * errors. */
#include "clew-meter.h"
#include "clew-parallel.h"
#include "clew-xml-reader.h"

#define PIECE_SIZE (1 << 20)

static void
begin_stage (const char *path, GCancellable *cancellable)
{
  clew_meter_begin (cancellable, _ ("Reading the calls"), clew_file_size (path));
}

/* Returns: (transfer full) (nullable): @reader's builder, if all @is_sound. */
static ClewBuilder *
end_reading (ClewXmlReader *reader, gboolean is_sound)
{
  clew_xml_forget_declarations (reader);
  g_clear_pointer (&reader->draft, clew_xml_draft_free);
  if (!is_sound)
    g_clear_pointer (&reader->builder, clew_builder_free);
  return g_steal_pointer (&reader->builder);
}

typedef struct
{
  const char *path;
  GCancellable *cancellable;
  GArray *cuts;        /* goffset: where each piece after the head starts */
  ClewXmlReader head;  /* which holds the declarations */
  const char *opening; /* of each other piece */
  ClewXmlDraft **drafts;
  gboolean is_in_doubt; /* atomic */
} Pieces;

static void
read_piece (guint32 number, gpointer data)
{
  Pieces *pieces = data;
  const goffset *cuts = &g_array_index (pieces->cuts, goffset, number);
  gboolean is_last = number + 1 == pieces->cuts->len;
  ClewXmlPiece piece = { pieces->opening, cuts[0], is_last ? G_MAXINT64 : cuts[1],
                         is_last ? "" : "</trace>" };
  ClewXmlReader reader = pieces->head;

  reader.draft = NULL;
  if (g_atomic_int_get (&pieces->is_in_doubt)
      || !clew_xml_run_pass (&reader, CLEW_XML_ALL, pieces->path, &piece, NULL, pieces->cancellable,
                             NULL))
    g_atomic_int_set (&pieces->is_in_doubt, TRUE);
  pieces->drafts[number] = reader.draft;
}

static void
read_other_pieces (Pieces *pieces)
{
  ClewXmlReader *head = &pieces->head;
  g_autofree char *opening = g_strdup_printf ("<trace ranks='%u'>", head->n_ranks);
  g_autofree ClewXmlDraft **drafts = g_new (ClewXmlDraft *, pieces->cuts->len);

  pieces->opening = opening;
  pieces->drafts = drafts;
  clew_xml_close_declarations (head);
  clew_parallel_for (pieces->cuts->len, read_piece, pieces);

  clew_xml_commit (head, g_steal_pointer (&head->draft));
  for (guint i = 0; i < pieces->cuts->len; i++)
    if (pieces->is_in_doubt)
      g_clear_pointer (&drafts[i], clew_xml_draft_free);
    else
      clew_xml_commit (head, drafts[i]);
}

ClewBuilder *
clew_xml_build_in_pieces (const char *path, gsize piece_size, GCancellable *cancellable)
{
  g_autoptr (GArray) cuts = clew_xml_input_find (path, "<rank ", piece_size, cancellable);
  Pieces pieces = { path, cancellable, cuts, { .culprit = { CLEW_NONE, CLEW_NONE } } };
  ClewXmlPiece head = { "", 0, 0, "</trace>" };

  if (cuts->len == 0)
    return NULL;
  head.end = g_array_index (cuts, goffset, 0);
  begin_stage (path, cancellable);
  if (!clew_xml_run_pass (&pieces.head, CLEW_XML_ALL, path, &head, NULL, cancellable, NULL))
    return end_reading (&pieces.head, FALSE);
  read_other_pieces (&pieces);
  return end_reading (&pieces.head, !pieces.is_in_doubt);
}

static gboolean
read_parts (ClewXmlReader *reader, ClewXmlParts parts, const char *path, GHashTable *unknown_names,
            GCancellable *cancellable, GError **error)
{
  begin_stage (path, cancellable);
  return clew_xml_run_pass (reader, parts, path, NULL, unknown_names, cancellable, error);
}

/* Reads the file in one pass or, if @reader needs them, with its declarations in a pass before.
 * Returns: (transfer full) (nullable) */
static ClewBuilder *
build (ClewXmlReader *reader, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) unknown = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean ok;

  reader->has_assumed_comms = FALSE;
  if (reader->needs_passes)
    ok = read_parts (reader, CLEW_XML_DECLARATIONS, path, unknown, cancellable, error)
         && read_parts (reader, CLEW_XML_RANKS, path, unknown, cancellable, error);
  else
    ok = read_parts (reader, CLEW_XML_ALL, path, unknown, cancellable, error);
  if (ok)
    clew_xml_commit (reader, g_steal_pointer (&reader->draft));
  return end_reading (reader, ok);
}

ClewTrace *
clew_xml_read (const char *path, GCancellable *cancellable, GError **error)
{
  ClewXmlReader reader = { .culprit = { CLEW_NONE, CLEW_NONE } };
  g_autoptr (GError) cause = NULL;
  g_autoptr (ClewBuilder) builder = NULL;
  ClewTrace *trace;

  if (clew_file_size (path) > PIECE_SIZE)
    builder = clew_xml_build_in_pieces (path, PIECE_SIZE, cancellable);
  if (builder == NULL)
    builder = build (&reader, path, cancellable, &cause);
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
  input = clew_xml_input_open (path, NULL, NULL);
  if (input == NULL)
    return TRUE;
  clew_xml_input_read (input, head, sizeof head - 1, NULL, NULL);
  if (g_str_has_prefix (head, "\uFEFF"))
    start = g_utf8_next_char (start);
  return start[strspn (start, " \t\r\n")] == '<';
}
