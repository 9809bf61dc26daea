#include "clew-clocks.h"
#include "clew-export.h"
#include "clew-meter.h"
#include "clew-otf2-writer.h"
#include "clew-redact.h"

/* A group's definition must fit a chunk, and a member takes fewer bytes than this. */
#define BYTES_PER_MEMBER 8

/* Whether @shape is a whole broadcast or scatter, or a receive that may be part of one. */
static gboolean
fits_collective (const ClewTrace *trace, const ClewShape *shape)
{
  const ClewComm *comm = clew_trace_comm (trace, shape->comm);
  OTF2_CollectiveOp operation = clew_otf2_find_operation (shape->word);
  guint32 n_members = clew_trace_list (trace, comm->members)->len;
  const GArray *list = clew_trace_list (trace, shape->list);

  if (!clew_otf2_is_multicast (operation) || shape->word[0] == 'i')
    return FALSE;
  if (shape->kind == CLEW_KIND_RECEIVE)
    return shape->peer != (gint32) shape->rank;
  if (shape->kind != CLEW_KIND_MULTICAST
      || g_array_binary_search ((GArray *) list, &shape->rank, clew_compare_indices, NULL))
    return FALSE;
  return comm->first_group > 0 || list->len + 1 == n_members;
}

/* Gives each tag that has only a name a number that is not in use. */
static GHashTable *
number_words (const ClewTrace *trace, const ClewTags *tags)
{
  g_autoptr (GHashTable) used = g_hash_table_new (NULL, NULL);
  GHashTable *numbers = g_hash_table_new (NULL, NULL);
  gint32 next = 0;

  for (guint32 i = 0; i < trace->n_shapes; i++)
    g_hash_table_add (used, GINT_TO_POINTER (clew_trace_nth_shape (trace, i)->tag));
  for (guint32 i = 0; i < trace->n_shapes; i++)
    {
      const ClewShape *shape = clew_trace_nth_shape (trace, i);

      if (shape->kind == CLEW_KIND_COLLECTIVE || shape->kind == CLEW_KIND_USER
          || shape->tag != CLEW_NO_TAG || shape->word == NULL || fits_collective (trace, shape)
          || g_hash_table_contains (numbers, shape->word))
        continue;
      while (g_hash_table_contains (used, GINT_TO_POINTER (next))
             || clew_tags_lookup (tags, next) != NULL)
        next++;
      g_hash_table_insert (numbers, (gpointer) shape->word, GINT_TO_POINTER (next++));
    }
  return numbers;
}

/* Returns: the time that tick 0 stands for, or CLEW_NO_TIME if some call has none. */
static gint64
find_origin (const ClewTrace *trace)
{
  gint64 origin = 0;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    for (guint32 call = 0; call < clew_trace_n_calls (trace, rank); call++)
      origin = MIN (origin, clew_trace_call (trace, rank, call).begin);
  return origin;
}

G_GNUC_PRINTF (3, 4)
static void
set_property (OTF2_Archive *archive, const char *value, const char *name_format, ...)
{
  g_autofree char *name = NULL;
  va_list arguments;

  va_start (arguments, name_format);
  name = g_strdup_vprintf (name_format, arguments);
  va_end (arguments);
  if (value != NULL && *value != '\0')
    OTF2_Archive_SetProperty (archive, name, value, true);
}

static void
name_word (gpointer word, gpointer number, gpointer archive)
{
  set_property (archive, word, CLEW_OTF2_TAG_PROPERTY "%d", GPOINTER_TO_INT (number));
}

static void
set_properties (const ClewOtf2Export *export, const ClewTags *all_tags)
{
  g_autoptr (GArray) tags = clew_tags_list (all_tags);
  g_autofree char *command = clew_redact_command (export->trace->command);
  const GArray *notes = export->trace->notes;
  OTF2_Archive *archive = export->archive;

  OTF2_Archive_SetCreator (archive, "Clew " CLEW_VERSION);
  set_property (archive, G_STRINGIFY (CLEW_OTF2_VERSION), CLEW_OTF2_VERSION_PROPERTY);
  set_property (archive, command, CLEW_OTF2_COMMAND_PROPERTY);
  set_property (archive, export->steps != NULL ? "true" : NULL, CLEW_OTF2_UNTIMED_PROPERTY);
  g_hash_table_foreach (export->word_tags, name_word, archive);
  CLEW_FOREACH (const ClewTag, tag, tags)
    {
      set_property (archive, tag->name, CLEW_OTF2_TAG_PROPERTY "%d", tag->number);
      set_property (archive, tag->multicast ? "true" : NULL, CLEW_OTF2_MULTICAST_PROPERTY "%d",
                    tag->number);
    }
  for (guint i = 0; i < notes->len; i++)
    {
      const ClewNote *note = &g_array_index (notes, ClewNote, i);

      for (int kind = 0; kind < CLEW_OTF2_N_NOTE_KINDS; kind++)
        if (clew_otf2_note_kinds[kind] == note->kind)
          set_property (archive, note->text, CLEW_OTF2_NOTE_PROPERTY "%d_%u", kind, i);
    }
}

static OTF2_FlushType
on_full_buffer (void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                bool is_last)
{
  return OTF2_FLUSH;
}

static gboolean
fill_archive (ClewOtf2Export *export, GCancellable *cancellable, GError **error)
{
  OTF2_Archive *archive = export->archive;

  OTF2_Archive_OpenEvtFiles (archive);
  clew_meter_begin (cancellable, _ ("Writing the ranks"), export->trace->n_ranks);
  for (guint32 rank = 0; rank < export->trace->n_ranks && clew_meter_reach (cancellable, rank);
       rank++)
    if (!clew_otf2_write_rank (export, rank, error))
      return FALSE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  OTF2_Archive_CloseEvtFiles (archive);

  /* Readers expect each location's own definitions, even if there are none. */
  OTF2_Archive_OpenDefFiles (archive);
  for (guint location = 0; location < export->locations->len; location++)
    OTF2_Archive_CloseDefWriter (archive, OTF2_Archive_GetDefWriter (archive, location));
  OTF2_Archive_CloseDefFiles (archive);
  clew_otf2_write_definitions (export);
  return TRUE;
}

static OTF2_Archive *
open_archive (const char *path, guint32 n_ranks)
{
  static const OTF2_FlushCallbacks flushing = { .otf2_pre_flush = on_full_buffer };
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *file = g_path_get_basename (path);
  g_autofree char *name = clew_otf2_stem (file);
  guint64 definitions_size =
      MIN (OTF2_CHUNK_SIZE_MIN + (guint64) n_ranks * BYTES_PER_MEMBER, OTF2_CHUNK_SIZE_MAX);
  OTF2_Archive *archive =
      OTF2_Archive_Open (folder, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, definitions_size,
                         OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

  if (archive != NULL)
    {
      OTF2_Archive_SetFlushCallbacks (archive, &flushing, NULL);
      OTF2_Archive_SetSerialCollectiveCallbacks (archive);
    }
  return archive;
}

gboolean
clew_otf2_write (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                 GError **error)
{
  const ClewTrace *plain = trace->plain;
  gint64 origin = find_origin (plain);
  g_autofree guint32 *steps = origin == CLEW_NO_TIME ? clew_clocks_count_steps (plain) : NULL;
  g_autofree guint8 *is_placed = clew_export_find_placed_shapes (plain);
  g_autoptr (GHashTable) word_tags = number_words (plain, trace->tags);
  g_autoptr (GArray) locations = g_array_new (FALSE, TRUE, sizeof (ClewOtf2Location));
  ClewOtf2Export export = { plain, NULL, steps, origin, 0, is_placed, word_tags, locations };
  const char *cause;
  gboolean ok = TRUE;

  /* libotf2 reports every failure to a callback, so there is no need to check each call. */
  clew_otf2_take_error ();
  export.archive = open_archive (path, plain->n_ranks);
  if (export.archive != NULL)
    {
      g_array_set_size (locations, plain->n_ranks);
      clew_otf2_open_catalogs (&export);
      set_properties (&export, trace->tags);
      ok = fill_archive (&export, cancellable, error);
      OTF2_Archive_Close (export.archive);
      clew_otf2_free_catalogs (&export);
    }
  cause = clew_otf2_take_error ();
  if (ok && cause != NULL)
    g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_TRACE, cause);
  return ok && cause == NULL;
}
