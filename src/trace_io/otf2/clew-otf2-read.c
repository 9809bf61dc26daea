#include "clew-clocks.h"
#include "clew-otf2-reader.h"
#include "clew-ranks.h"

#define MAX_RANK_PARTS 8

static void
comm_free (gpointer data)
{
  g_array_unref (((ClewOtf2Comm *) data)->members);
  g_free (data);
}

static ClewOtf2Import *
import_new (GCancellable *cancellable)
{
  ClewOtf2Import *import = g_new0 (ClewOtf2Import, 1);

  import->cancellable = cancellable;
  import->strings = g_hash_table_new (NULL, NULL);
  import->regions = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  import->contexts = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  import->comms = g_hash_table_new_full (NULL, NULL, NULL, comm_free);
  import->attributes = g_hash_table_new (NULL, NULL);
  import->sources = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  import->functions = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  import->threads = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  import->damaged_ranks = clew_indices_new ();
  g_mutex_init (&import->mutex);
  return import;
}

static void
import_free (ClewOtf2Import *import)
{
  g_free (import->anchor);
  g_clear_pointer (&import->builder, clew_builder_free);
  g_hash_table_unref (import->strings);
  g_hash_table_unref (import->regions);
  g_hash_table_unref (import->contexts);
  g_hash_table_unref (import->comms);
  g_hash_table_unref (import->attributes);
  g_hash_table_unref (import->sources);
  g_hash_table_unref (import->functions);
  g_ptr_array_unref (import->threads);
  g_array_unref (import->damaged_ranks);
  g_mutex_clear (&import->mutex);
  g_free (import);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewOtf2Import, import_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OTF2_Reader, OTF2_Reader_Close)

/* Returns: (transfer none) (nullable): the property's value, interned. */
static const char *
get_property (OTF2_Reader *reader, const char *name)
{
  char *value = NULL;
  const char *interned;

  OTF2_Reader_GetProperty (reader, name, &value);
  interned = clew_intern (value);
  free (value);
  return interned;
}

/* Returns: the number that follows @prefix in @name, or -1. */
static gint32
number_after (const char *name, const char *prefix)
{
  if (!g_str_has_prefix (name, prefix))
    return -1;
  return (gint32) MIN (g_ascii_strtoull (name + strlen (prefix), NULL, 10), G_MAXINT32);
}

static void
read_property (ClewBuilder *builder, OTF2_Reader *reader, const char *name)
{
  gint32 note = number_after (name, CLEW_OTF2_NOTE_PROPERTY);
  gint32 tag = MAX (number_after (name, CLEW_OTF2_TAG_PROPERTY),
                    number_after (name, CLEW_OTF2_MULTICAST_PROPERTY));

  /* Ordering the trace finds its disorder again. */
  if (note >= 0 && note < CLEW_OTF2_N_NOTE_KINDS
      && clew_otf2_note_kinds[note] != CLEW_NOTE_DISORDER)
    clew_builder_add_note (builder, clew_otf2_note_kinds[note], "%s", get_property (reader, name));
  if (tag >= 0)
    {
      g_autofree char *naming = g_strdup_printf (CLEW_OTF2_TAG_PROPERTY "%d", tag);
      g_autofree char *marking = g_strdup_printf (CLEW_OTF2_MULTICAST_PROPERTY "%d", tag);

      clew_builder_name_tag (builder, tag, get_property (reader, naming),
                             get_property (reader, marking) != NULL);
    }
}

static gboolean
read_properties (ClewOtf2Import *import, OTF2_Reader *reader, GError **error)
{
  const char *version = get_property (reader, CLEW_OTF2_VERSION_PROPERTY);
  uint32_t n_names = 0;
  char **names = NULL;

  import->is_own = version != NULL;
  if (version != NULL
      && !g_ascii_string_to_unsigned (version, 10, 1, CLEW_OTF2_VERSION, NULL, NULL))
    return clew_fail_with (
        error, CLEW_ERROR_TRACE,
        _ ("Clew's additions to this archive are of version %.20s, and this Clew reads "
           "only version %s"),
        version, G_STRINGIFY (CLEW_OTF2_VERSION));
  import->is_untimed =
      import->ticks_per_second == 0 || get_property (reader, CLEW_OTF2_UNTIMED_PROPERTY) != NULL;
  clew_builder_set_command (import->builder, get_property (reader, CLEW_OTF2_COMMAND_PROPERTY));
  OTF2_Reader_GetPropertyNames (reader, &n_names, &names);
  for (uint32_t i = 0; i < n_names; i++)
    read_property (import->builder, reader, names[i]);
  free (names);
  clew_otf2_take_error ();
  return TRUE;
}

/* One call may have had no peer, but a function that never has a record is left out by the tracer.
 */
static void
note_silent_functions (ClewOtf2Import *import)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autofree char *list = NULL;
  GHashTableIter iter;
  gpointer value;

  g_hash_table_iter_init (&iter, import->functions);
  while (g_hash_table_iter_next (&iter, NULL, &value))
    {
      const ClewOtf2Function *function = value;

      if (function->communicates && function->was_called && !function->has_records)
        g_ptr_array_add (names, (gpointer) function->name);
    }
  if (names->len == 0)
    return;
  g_ptr_array_sort (names, clew_compare_strings);
  list = g_strjoinv (", ", (char **) names->pdata);
  clew_builder_add_note (
      import->builder, CLEW_NOTE_LACKS_RECORDS,
      _ ("The trace lacks records of what these calls communicated, so they make "
         "no events: %s."),
      list);
}

static void
note_flaws (ClewOtf2Import *import)
{
  ClewBuilder *builder = import->builder;
  unsigned long n_lost = import->flaws[CLEW_OTF2_LOST_COMPLETIONS];
  unsigned long n_bad = import->flaws[CLEW_OTF2_BAD_RECORDS];

  if (n_lost > 0)
    clew_builder_add_note (
        builder, CLEW_NOTE_LACKS_RECORDS,
        ngettext ("The trace lacks the completion of %lu nonblocking receive or collective, so a "
                  "send that looks unpaired may well have been received.",
                  "The trace lacks the completions of %lu nonblocking receives or collectives, so "
                  "sends that look unpaired may well have been received.",
                  n_lost),
        n_lost);
  if (import->flaws[CLEW_OTF2_OPEN_CALLS] > 0)
    clew_builder_add_note (builder, CLEW_NOTE_LACKS_RECORDS,
                           _ ("The trace lacks the arguments of the calls that never returned."));
  if (n_bad > 0)
    clew_builder_add_note (builder, CLEW_NOTE_DAMAGED,
                           ngettext ("%lu record is left out: it names a region, communicator, "
                                     "rank or tag that does not exist.",
                                     "%lu records are left out: they name regions, communicators, "
                                     "ranks or tags that do not exist.",
                                     n_bad),
                           n_bad);
}

static void
note_gaps (ClewOtf2Import *import)
{
  static const char *const texts[CLEW_OTF2_N_FLAWS] = {
    [CLEW_OTF2_PAUSES] =
        N_ ("The trace lacks whatever happened while measurement was switched off."),
    [CLEW_OTF2_FREED_RECEIVES] =
        N_ ("The trace lacks the messages of the receives that were freed."),
    [CLEW_OTF2_UNSURE_FREES] = N_ (
        "The trace does not say which requests were freed, so some may have been left unfinished."),
    [CLEW_OTF2_SILENT_BYSTANDERS] =
        N_ ("The trace lacks the communicators of some broadcasts or scatters."),
  };

  /* Clew writes every kind of gap as a pause, beside the note that explains it. */
  if (import->is_own)
    import->flaws[CLEW_OTF2_PAUSES] = 0;
  for (ClewOtf2Flaw flaw = 0; flaw < CLEW_OTF2_N_FLAWS; flaw++)
    if (import->flaws[flaw] > 0 && texts[flaw] != NULL)
      clew_builder_add_note (import->builder, CLEW_NOTE_GAP, "%s", _ (texts[flaw]));
}

static void
add_notes (ClewOtf2Import *import)
{
  GArray *damaged = import->damaged_ranks;
  g_autofree char *ranks = NULL;

  clew_indices_sort_unique (damaged);
  ranks = clew_ranks_to_text (damaged, MAX_RANK_PARTS);
  if (damaged->len > 0)
    clew_builder_add_note (import->builder, CLEW_NOTE_DAMAGED,
                           ngettext ("The events of rank %s are missing, cut short or damaged.",
                                     "The events of ranks %s are missing, cut short or damaged.",
                                     damaged->len),
                           ranks);
  note_flaws (import);
  note_gaps (import);
  if (import->is_own)
    return;
  note_silent_functions (import);
  clew_builder_add_note (
      import->builder, CLEW_NOTE_REMARK,
      _ ("OTF2 does not say which receives were wildcards, nor what probes found."));
  if (g_hash_table_size (import->sources) == 0)
    clew_builder_add_note (
        import->builder, CLEW_NOTE_REMARK,
        _ ("The trace lacks source lines. A call's function is the region around it."));
}

/* Some tracers start each rank's clock at 0. */
static void
align_clocks (ClewTrace *plain)
{
  g_autoptr (GArray) clock_of = clew_ranks_parse ("all", plain->n_ranks, NULL);
  g_autofree gint64 *offsets = g_new0 (gint64, plain->n_ranks);
  g_autofree char *note = NULL;
  gint64 largest = 0;

  clew_clocks_fit_offsets (plain, CLEW_INDICES (clock_of), offsets);
  for (guint32 rank = 0; rank < plain->n_ranks; rank++)
    largest = MAX (largest, offsets[rank]);
  if (largest == 0)
    return;
  clew_clocks_shift (plain, offsets);
  note = g_strdup_printf (_ ("The ranks' clocks are about %.3g ms apart. Their times were moved so "
                             "that no receive ends before its send."),
                          (double) largest / 1e6);
  clew_trace_add_note (plain, CLEW_NOTE_REMARK, note);
}

static ClewTrace *
read_archive (ClewOtf2Import *import, GError **error)
{
  g_autoptr (OTF2_Reader) reader = NULL;
  ClewTrace *trace;

  clew_otf2_take_error ();
  reader = OTF2_Reader_Open (import->anchor);
  if (reader == NULL)
    {
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, _ ("cannot read this OTF2 archive: %s"),
                   clew_otf2_take_error ());
      return NULL;
    }
  OTF2_Reader_SetSerialCollectiveCallbacks (reader);
  if (!clew_otf2_read_definitions (import, reader, error)
      || !read_properties (import, reader, error))
    return NULL;
  clew_otf2_read_ranks (import);
  if (g_cancellable_set_error_if_cancelled (import->cancellable, error))
    return NULL;
  add_notes (import);
  clew_builder_set_cancellable (import->builder, import->cancellable);
  trace = clew_builder_finish (import->builder, NULL, error);
  if (trace != NULL && !import->is_own && !import->is_untimed)
    align_clocks (trace->plain);
  return trace;
}

ClewTrace *
clew_otf2_read (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (ClewOtf2Import) import = import_new (cancellable);
  ClewTrace *trace = NULL;

  import->anchor = clew_otf2_find_anchor (path, error);
  if (import->anchor != NULL)
    trace = read_archive (import, error);
  if (trace == NULL)
    g_prefix_error (error, "%s: ", path);
  return trace;
}
