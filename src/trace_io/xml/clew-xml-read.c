/* Reads an XML trace. A large file is cut before <rank> tags, and its pieces are parsed in
 * parallel. A cut inside a comment or the like leaves the piece before it ill-formed, so pieces
 * that are all sound prove their cuts. In any doubt the file is read whole, and only that reports
 * errors. */
#include "clew-meter.h"
#include "clew-parallel.h"
#include "clew-xml-reader.h"

#include <fcntl.h>
#include <libxml/parser.h>
#include <unistd.h>

#define PIECE_SIZE (1 << 20)
#define RANK_TAG "<rank "

/* Returns: (transfer full): the first bytes of the file, padded with zeros. */
static char *
read_start (const char *path)
{
  char *start = g_malloc0 (BUFSIZ);
  FILE *file = fopen (path, "rbe");

  if (file != NULL)
    start[fread (start, 1, BUFSIZ - 1, file)] = '\0';
  g_clear_pointer (&file, fclose);
  return start;
}

typedef struct
{
  int fd;
  gsize stride;
  GCancellable *cancellable;
  goffset *found; /* for each stride; 0 for nowhere */
} Search;

static void
search_stride (guint32 number, gpointer data)
{
  const Search *search = data;
  gsize length = strlen (RANK_TAG);
  gsize end = (number + 1) * search->stride;
  char bytes[65536];

  for (gsize at = end - search->stride, step;
       at < end && !g_cancellable_is_cancelled (search->cancellable); at += step)
    {
      gssize size;
      const char *found;

      step = MIN (sizeof bytes - length, end - at);
      size = pread (search->fd, bytes, step + length - 1, (off_t) at);
      found = memmem (bytes, MAX (size, 0), RANK_TAG, length);
      if (found != NULL)
        {
          search->found[number] = (goffset) at + (found - bytes);
          return;
        }
    }
}

/* Returns: (transfer full) (element-type goffset): the first <rank> tag in each @stride bytes of
 * the file that have one. */
static GArray *
find_cuts (const char *path, gsize stride, GCancellable *cancellable)
{
  GArray *cuts = g_array_new (FALSE, FALSE, sizeof (goffset));
  guint32 n_strides = clew_file_size (path) / stride + 1;
  g_autofree goffset *found = g_new0 (goffset, n_strides);
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return cuts;
  clew_parallel_for (n_strides, search_stride, &(Search){ fd, stride, cancellable, found });
  close (fd);
  for (guint32 i = 0; i < n_strides; i++)
    if (found[i] > 0)
      g_array_append_val (cuts, found[i]);
  return cuts;
}

/* Each piece opens with the file's XML declaration, so that libxml2 decodes them all alike.
 * Returns: (transfer full) (nullable): that, "" if there is none, or NULL in doubt. */
static char *
copy_xml_declaration (const char *path)
{
  g_autofree char *start = read_start (path);
  const char *tag = strchr (start, '<');
  const char *end = tag != NULL ? strchr (tag, '>') : NULL;

  if (end == NULL)
    return NULL;
  return g_strndup (start, g_str_has_prefix (tag, "<?xml") ? end + 1 - start : 0);
}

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
read_other_pieces (Pieces *pieces, const char *declaration)
{
  ClewXmlReader *head = &pieces->head;
  g_autofree char *opening = g_strdup_printf ("%s<trace ranks='%u'>", declaration, head->n_ranks);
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
  g_autoptr (GArray) cuts = find_cuts (path, piece_size, cancellable);
  g_autofree char *declaration = copy_xml_declaration (path);
  Pieces pieces = { path, cancellable, cuts, { .culprit = { CLEW_NONE, CLEW_NONE } } };
  ClewXmlPiece head = { "", 0, 0, "</trace>" };

  if (cuts->len == 0 || declaration == NULL)
    return NULL;
  head.end = g_array_index (cuts, goffset, 0);
  begin_stage (path, cancellable);
  if (!clew_xml_run_pass (&pieces.head, CLEW_XML_ALL, path, &head, NULL, cancellable, NULL))
    return end_reading (&pieces.head, FALSE);
  read_other_pieces (&pieces, declaration);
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
  g_autofree char *start = read_start (path);

  return start[strspn (start, " \t\r\n")] == '<'
         || xmlDetectCharEncoding ((const guchar *) start, 4) != XML_CHAR_ENCODING_NONE;
}
