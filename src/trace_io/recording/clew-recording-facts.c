/* A rank's facts, and the sites and tag names among them. */
#include "clew-mpi-calls.h"
#include "clew-recording-private.h"

static void
look_for_init (ClewRankSource *source, ClewItems items, gboolean *found)
{
  ClewItem item;

  if (!clew_items_next (&items, &item) || item.kind != CLEW_ITEM_ENTER)
    return;
  *found = clew_mpi_call_starts_mpi (item.arguments[1]);
  if (*found)
    source->main_thread = item.arguments[0];
}

/* Queue lengths come as often as calls do, and are read with them. */
static gboolean
is_lasting (ClewItems fact)
{
  ClewItem item;

  return clew_items_next (&fact, &item) && item.kind != CLEW_ITEM_QUEUES;
}

void
clew_rank_source_gather_facts (ClewRankSource *source, ClewReading *reading)
{
  g_auto (ClewDecoder) decoder;
  gboolean found_init = FALSE;
  ClewFrame frame;

  clew_decoder_init (&decoder, &source->file);
  decoder.cancellable = reading->cancellable;
  source->facts = g_array_sized_new (FALSE, FALSE, sizeof (ClewWord), 64);
  while (clew_decoder_next (&decoder, &frame))
    if (frame.kind == CLEW_FRAME_FACT && is_lasting (frame.items))
      g_array_append_vals (source->facts, frame.items.next, frame.items.end - frame.items.next);
    else if (!found_init && frame.kind == CLEW_FRAME_RECORD)
      look_for_init (source, frame.items, &found_init);
    else if (found_init)
      clew_decoder_skip_records (&decoder);
}

ClewModule *
clew_lines_get_item_module (ClewLines *lines, const ClewItem *item)
{
  gsize index = 0;
  g_autofree char *path = clew_item_dup_text (item, &index);
  g_autofree char *identity = clew_item_dup_text (item, &index);

  return clew_lines_get_module (lines, path, identity);
}

/* An address stands for several sites where functions were inlined. Returns: the innermost. */
static guint32
add_site (ClewReading *reading, const ClewRankSource *source, GPtrArray *modules,
          const ClewItem *item)
{
  guint64 module = item->arguments[0];
  guint64 caller = item->arguments[2];
  guint32 site = caller < source->sites->len ? CLEW_INDEX (source->sites, caller) : 0;
  const GArray *frames;

  if (module == 0 || module > modules->len)
    return site;
  frames = clew_module_look_up (g_ptr_array_index (modules, module - 1), item->arguments[1]);
  for (guint i = frames->len; i > 0; i--)
    {
      ClewSite frame = g_array_index (frames, ClewSite, i - 1);

      frame.caller = site;
      site = clew_builder_add_site (reading->builder, &frame);
    }
  return site;
}

ClewSite
clew_item_get_python_site (const ClewItem *item)
{
  ClewSite site = { .line = CLAMP (item->arguments[0], 0, G_MAXINT32) };
  gsize index = 2;
  g_autofree char *file = clew_item_dup_text (item, &index);
  g_auto (GStrv) parts = g_strsplit (file, "/./", -1); /* as in `python ./app.py` */
  g_autofree char *plain = g_strjoinv ("/", parts);

  site.file = plain[0] != '\0' ? clew_intern (plain) : NULL;
  site.function = clew_item_optional_text (item, &index);
  site.module = clew_item_optional_text (item, &index);
  return site;
}

static guint32
add_python_site (ClewReading *reading, const ClewRankSource *source, const ClewItem *item)
{
  ClewSite site = clew_item_get_python_site (item);
  guint64 caller = item->arguments[1];

  site.caller = caller < source->sites->len ? CLEW_INDEX (source->sites, caller) : 0;
  return clew_builder_add_site (reading->builder, &site);
}

static void
merge_sites (ClewReading *reading, ClewRankSource *source, ClewLines *lines)
{
  g_autoptr (GPtrArray) modules = g_ptr_array_new ();
  ClewItems facts = clew_rank_source_facts (source);
  ClewItem item;

  g_clear_pointer (&source->sites, g_array_unref);
  source->sites = clew_indices_new ();
  clew_indices_add (source->sites, 0);
  while (clew_items_next (&facts, &item))
    if (item.kind == CLEW_ITEM_MODULE)
      g_ptr_array_add (modules, clew_lines_get_item_module (lines, &item));
    else if (item.kind == CLEW_ITEM_SITE)
      clew_indices_add (source->sites, add_site (reading, source, modules, &item));
    else if (item.kind == CLEW_ITEM_PYTHON_SITE)
      clew_indices_add (source->sites, add_python_site (reading, source, &item));
}

void
clew_reading_merge_sites (ClewReading *reading)
{
  g_autofree char *path = g_build_filename (reading->path, CLEW_LINES_FILE, NULL);
  g_autoptr (ClewLines) lines = clew_lines_new (path);
  g_autoptr (GPtrArray) lost = NULL;

  CLEW_FOREACH_SOURCE (source, reading)
    merge_sites (reading, source, lines);
  CLEW_FOREACH_SOURCE (source, reading)
    clew_rank_source_merge_ends (source, reading, lines);
  clew_reading_merge_checksums (reading, lines);
  clew_lines_save (lines);

  lost = clew_lines_list_lost (lines);
  for (guint i = 0; i < lost->len; i++)
    clew_builder_add_note (reading->builder, CLEW_NOTE_REMARK,
                           _ ("Some source lines are unknown: %s is missing, or has been rebuilt."),
                           (const char *) g_ptr_array_index (lost, i));
}

void
clew_reading_merge_tags (ClewReading *reading)
{
  CLEW_FOREACH_SOURCE (source, reading)
    {
      ClewItems facts = clew_rank_source_facts (source);
      ClewItem item;

      while (clew_items_next (&facts, &item))
        if (item.kind == CLEW_ITEM_TAG_NAME && (guint64) item.arguments[0] <= G_MAXINT32)
          {
            const char *name = clew_item_text (&item, &(gsize){ 2 });

            clew_builder_name_tag (reading->builder, item.arguments[0],
                                   name[0] != '\0' ? name : NULL, item.arguments[1] != 0);
          }
    }
}
