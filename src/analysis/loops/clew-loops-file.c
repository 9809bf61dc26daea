#include "clew-loops-file.h"

#include "clew-save.h"

#include <glib/gstdio.h>
#include <math.h>

#define MAGIC "CLEWLOOP"
#define VERSION 2

/* The items stand in pre-order. A loop says how many it holds; a call has the last part. */
#define SPREAD "(tdddddu)"
#define EVENT "(yyiiis)"
#define CALL "(ssssuuua" EVENT "t" SPREAD SPREAD SPREAD ")"
#define ITEM "(uua(uuu)m" CALL ")"
#define SUMMARY "(ua" ITEM ")"

/* Version 1 is the summary alone. Version 2 adds the library's entry of each of its calls, and the
 * checksums of the source files. */
#define SOURCE "(^&ay&sb)"
#define SOURCES "a(aysb)"
#define FILE_2 "(" SUMMARY "as" SOURCES ")"

/* Each loop at least doubles the calls of a rank. */
#define DEEPEST 32

typedef struct
{
  char magic[8];
  guint32 version; /* little-endian, like all that follows */
  guint8 digest[20];
} Header;

static void
digest_of (gconstpointer data, gsize size, guint8 digest[20])
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);

  g_checksum_update (checksum, data, size);
  g_checksum_get_digest (checksum, digest, &(gsize){ 20 });
}

static GVariant *
swap_if_big_endian (GVariant *value)
{
  return G_BYTE_ORDER == G_BIG_ENDIAN ? g_variant_byteswap (value) : g_variant_ref (value);
}

static const char *
or_empty (const char *text)
{
  return text != NULL ? text : "";
}

static GVariant *
encode_spread (const ClewSpread *spread)
{
  return g_variant_new (SPREAD, spread->n, spread->min, spread->max, spread->sum, spread->least,
                        spread->most, spread->most_rank);
}

static GVariant *
encode_call (const ClewLoopItem *item)
{
  GVariantBuilder events = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" EVENT));

  CLEW_FOREACH (const ClewCallEvent, event, item->events)
    g_variant_builder_add (&events, EVENT, CLEW_KIND_LETTERS[event->kind], event->forms,
                           event->peer, event->offset, event->tag, or_empty (event->word));
  return g_variant_new ("(ssssuuua" EVENT "t@r@r@r)", item->call, or_empty (item->site.file),
                        or_empty (item->site.function), or_empty (item->site.module),
                        item->site.line, item->thread, item->flags, &events, item->totals.count,
                        encode_spread (&item->totals.duration), encode_spread (&item->totals.gap),
                        encode_spread (&item->totals.size));
}

static void
encode_items (GVariantBuilder *builder, const GPtrArray *items)
{
  CLEW_FOREACH_POINTER (const ClewLoopItem, item, items)
    {
      gboolean is_loop = item->repeat > 0;

      g_variant_builder_add (builder, "(uu@a(uuu)m@" CALL ")", item->repeat,
                             is_loop ? item->items->len : 0,
                             g_variant_new_fixed_array (G_VARIANT_TYPE ("(uuu)"), item->ranks->data,
                                                        item->ranks->len, sizeof (ClewStride)),
                             is_loop ? NULL : encode_call (item));
      if (is_loop)
        encode_items (builder, item->items);
    }
}

/* Adds the calls among @items to @calls, in pre-order. */
static GPtrArray *
list_calls (GPtrArray *calls, const GPtrArray *items)
{
  CLEW_FOREACH_POINTER (ClewLoopItem, item, items)
    {
      if (item->repeat > 0)
        list_calls (calls, item->items);
      else
        g_ptr_array_add (calls, item);
    }
  return calls;
}

static GVariant *
encode_entries (const ClewLoops *loops)
{
  g_autoptr (GPtrArray) calls = list_calls (g_ptr_array_new (), loops->items);
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_STRING_ARRAY);

  for (guint i = 0; i < calls->len; i++)
    g_variant_builder_add (&entries, "s",
                           or_empty (((ClewLoopItem *) calls->pdata[i])->site.entry));
  return g_variant_builder_end (&entries);
}

static GVariant *
encode_source_files (const GArray *source_files)
{
  GVariantBuilder sources = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (SOURCES));

  CLEW_FOREACH (const ClewSourceFile, source, source_files)
    g_variant_builder_add (&sources, SOURCE, source->file, source->checksum, source->is_newer);
  return g_variant_builder_end (&sources);
}

GBytes *
clew_loops_encode (const ClewLoops *loops)
{
  GVariantBuilder items = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" ITEM));
  Header header = { .version = GUINT32_TO_LE (VERSION) };
  g_autoptr (GVariant) native = NULL;
  g_autoptr (GVariant) stored = NULL;
  gsize size;
  guint8 *bytes;

  encode_items (&items, loops->items);
  native = g_variant_ref_sink (g_variant_new ("(" SUMMARY "@as@" SOURCES ")", loops->n_ranks,
                                              &items, encode_entries (loops),
                                              encode_source_files (loops->source_files)));
  stored = swap_if_big_endian (native);
  size = g_variant_get_size (stored);
  bytes = g_malloc (sizeof header + size);
  g_variant_store (stored, bytes + sizeof header);
  memcpy (header.magic, MAGIC, sizeof header.magic);
  digest_of (bytes + sizeof header, size, header.digest);
  memcpy (bytes, &header, sizeof header);
  return g_bytes_new_take (bytes, sizeof header + size);
}

static const char *
or_null (const char *text)
{
  return *text != '\0' ? clew_intern (text) : NULL;
}

static gboolean
decode_spread (GVariant *call, gsize index, ClewSpread *spread)
{
  g_variant_get_child (call, index, SPREAD, &spread->n, &spread->min, &spread->max, &spread->sum,
                       &spread->least, &spread->most, &spread->most_rank);
  return spread->min >= 0 && spread->min <= spread->max && spread->least >= 0
         && spread->least <= spread->most && spread->most <= spread->sum
         && isfinite (spread->max + spread->sum);
}

static gboolean
decode_call (GVariant *call, ClewLoopItem *item)
{
  g_autoptr (GVariantIter) events = NULL;
  const char *name, *file, *function, *module, *word;
  guchar letter, forms;
  ClewCallEvent event;

  g_variant_get (call, "(&s&s&s&suuua" EVENT "t@r@r@r)", &name, &file, &function, &module,
                 &item->site.line, &item->thread, &item->flags, &events, &item->totals.count, NULL,
                 NULL, NULL);
  item->call = clew_intern (name);
  item->site = (ClewSite){ or_null (file), or_null (function), or_null (module), item->site.line };
  while (g_variant_iter_next (events, "(yyiii&s)", &letter, &forms, &event.peer, &event.offset,
                              &event.tag, &word))
    {
      event.kind = strcspn (CLEW_KIND_LETTERS, (char[]){ (char) letter, '\0' });
      event.forms = forms;
      event.word = or_null (word);
      if (event.kind == CLEW_N_KINDS)
        return FALSE;
      g_array_append_val (item->events, event);
    }
  return decode_spread (call, 9, &item->totals.duration)
         && decode_spread (call, 10, &item->totals.gap)
         && decode_spread (call, 11, &item->totals.size);
}

static gboolean
decode_ranks (GVariantIter *strides, guint32 n_ranks, GArray *ranks)
{
  guint64 lowest = 0;
  ClewStride stride;

  while (g_variant_iter_next (strides, "(uuu)", &stride.first, &stride.count, &stride.step))
    {
      if (stride.first < lowest || stride.count == 0 || stride.step == 0
          || clew_stride_last (stride) >= n_ranks)
        return FALSE;
      lowest = clew_stride_last (stride) + 1;
      g_array_append_val (ranks, stride);
    }
  return ranks->len > 0;
}

/* Takes the next item from @stored, with all that it holds, and counts them off *@n_left. */
static gboolean
decode_item (GVariantIter *stored, gsize *n_left, guint32 n_ranks, guint depth, GPtrArray *items)
{
  g_autoptr (GVariantIter) strides = NULL;
  g_autoptr (GVariant) call = NULL;
  guint32 repeat, n_items;
  ClewLoopItem *item;

  if (*n_left == 0 || depth > DEEPEST)
    return FALSE;
  (*n_left)--;
  g_variant_iter_next (stored, "(uua(uuu)m@" CALL ")", &repeat, &n_items, &strides, &call);
  item = clew_loop_items_add (items, repeat);
  if (!decode_ranks (strides, n_ranks, item->ranks))
    return FALSE;
  if (repeat == 0)
    return call != NULL && decode_call (call, item);
  while (item->items->len < n_items)
    if (!decode_item (stored, n_left, n_ranks, depth + 1, item->items))
      return FALSE;
  return TRUE;
}

static gboolean
decode_entries (const char *const *entries, ClewLoops *loops)
{
  g_autoptr (GPtrArray) calls = list_calls (g_ptr_array_new (), loops->items);

  if (g_strv_length ((char **) entries) != calls->len)
    return FALSE;
  for (guint i = 0; i < calls->len; i++)
    ((ClewLoopItem *) calls->pdata[i])->site.entry = or_null (entries[i]);
  return TRUE;
}

static void
decode_source_files (GVariantIter *sources, GArray *source_files)
{
  ClewSourceFile source;

  while (g_variant_iter_next (sources, SOURCE, &source.file, &source.checksum, &source.is_newer))
    {
      source.file = clew_intern (source.file);
      source.checksum = clew_intern (source.checksum);
      g_array_append_val (source_files, source);
    }
}

static ClewLoops *
decode_summary (GBytes *payload, guint32 version)
{
  g_autofree const char **entries = NULL;
  g_autoptr (GVariant) stored = g_variant_ref_sink (
      g_variant_new_from_bytes (G_VARIANT_TYPE (version == 1 ? SUMMARY : FILE_2), payload, FALSE));
  g_autoptr (GVariant) native = NULL;
  g_autoptr (GVariantIter) items = NULL;
  g_autoptr (GVariantIter) sources = NULL;
  g_autoptr (ClewLoops) loops = clew_loops_new_empty (0);

  if (!g_variant_is_normal_form (stored))
    return NULL;
  native = swap_if_big_endian (stored);
  if (version == 1)
    g_variant_get (native, SUMMARY, &loops->n_ranks, &items);
  else
    g_variant_get (native, "(" SUMMARY "^a&s" SOURCES ")", &loops->n_ranks, &items, &entries,
                   &sources);
  if (sources != NULL)
    decode_source_files (sources, loops->source_files);
  if (loops->n_ranks > CLEW_MAX_RANKS)
    return NULL;
  for (gsize n_left = g_variant_iter_n_children (items); n_left > 0;)
    if (!decode_item (items, &n_left, loops->n_ranks, 0, loops->items))
      return NULL;
  return entries == NULL || decode_entries (entries, loops) ? g_steal_pointer (&loops) : NULL;
}

ClewLoops *
clew_loops_decode (GBytes *bytes, const char *name, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  Header header = { 0 };
  ClewLoops *loops = NULL;

  if (size >= sizeof header)
    memcpy (&header, data, sizeof header);
  if (GUINT32_FROM_LE (header.version) > VERSION)
    {
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                   _ ("%s: the summary has format version %u, and this Clew reads only up to "
                      "version %u"),
                   name, GUINT32_FROM_LE (header.version), VERSION);
      return NULL;
    }
  if (header.version != 0)
    {
      g_autoptr (GBytes) payload =
          g_bytes_new_from_bytes (bytes, sizeof header, size - sizeof header);
      guint8 digest[sizeof header.digest];

      digest_of (data + sizeof header, size - sizeof header, digest);
      if (memcmp (digest, header.digest, sizeof digest) == 0)
        loops = decode_summary (payload, GUINT32_FROM_LE (header.version));
    }
  if (loops == NULL)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, _ ("%s: the summary is damaged or cut short"),
                 name);
  return loops;
}

gboolean
clew_loops_sniff (const char *path)
{
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_fopen (path, "rbe") : NULL;
  char magic[sizeof MAGIC - 1];
  gboolean is_summary;

  if (file == NULL)
    return FALSE;
  is_summary =
      fread (magic, sizeof magic, 1, file) == 1 && memcmp (magic, MAGIC, sizeof magic) == 0;
  fclose (file);
  return is_summary;
}

ClewLoops *
clew_loops_load (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  char *contents;
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, error))
    return NULL;
  bytes = g_bytes_new_take (contents, size);
  return clew_loops_decode (bytes, path, error);
}

gboolean
clew_loops_save (const ClewLoops *loops, const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = clew_loops_encode (loops);

  return clew_save_bytes (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
}
