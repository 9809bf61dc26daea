/* Events stand directly in their rank and spell out their call, so that a reader which knows
 * nothing else can use them. No element refers to an event, so any one can be deleted by hand. */
#include "clew-export.h"
#include "clew-meter.h"
#include "clew-polling.h"
#include "clew-redact.h"
#include "clew-user-site.h"
#include "clew-xml-ends.h"

#include <errno.h>

typedef struct
{
  ClewXmlOutput out;
  const ClewTrace *trace;
  GHashTable *tag_names;

  guint32 rank;
  guint32 n_calls_written;
  guint8 *references; /* to each call: 0, 1, or 2 for more */
  guint8 *needs_seq;  /* for each shape */
} Writer;

static gboolean
needs_declaration (const ClewSite *site)
{
  return site->module != NULL || site->caller != 0;
}

static void
spell_site (ClewXmlOutput *out, const ClewSite *site)
{
  clew_xml_put_text (out, "file", site->file);
  clew_xml_put_count (out, "line", site->line, 0);
  clew_xml_put_text (out, "function", site->function);
}

static void
write_sites (Writer *writer)
{
  const GArray *sites = writer->trace->sites;
  g_autofree guint8 *is_cited = g_new0 (guint8, sites->len);

  for (guint32 i = 0; i < sites->len; i++)
    is_cited[clew_trace_site (writer->trace, i)->caller] = TRUE;
  for (guint32 i = 0; i < clew_trace_n_comms (writer->trace); i++)
    is_cited[clew_trace_whole_stack (writer->trace, clew_trace_comm (writer->trace, i)->site)] =
        TRUE;
  for (guint32 i = 1; i < sites->len; i++)
    {
      const ClewSite *site = clew_trace_site (writer->trace, i);

      /* Reading chooses the user's frames again. */
      if (site->innermost != 0 || (!is_cited[i] && !needs_declaration (site)))
        continue;
      clew_xml_put_start (&writer->out, "site");
      clew_xml_put_count (&writer->out, "id", i, 0);
      spell_site (&writer->out, site);
      clew_xml_put_text (&writer->out, "module", site->module);
      clew_xml_put_count (&writer->out, "caller", site->caller, 0);
      clew_xml_put_end (&writer->out);
    }
}

static void
write_sources (ClewXmlOutput *out, const GArray *sources)
{
  CLEW_FOREACH (const ClewSourceFile, source, sources)
    {
      clew_xml_put_start (out, "source");
      clew_xml_put_text (out, "file", source->file);
      clew_xml_put_text (out, "sha256", source->checksum);
      clew_xml_put_yes (out, "newer", source->is_newer);
      clew_xml_put_end (out);
    }
}

static void
write_notes (ClewXmlOutput *out, const GArray *notes)
{
  CLEW_FOREACH (const ClewNote, note, notes)
    {
      /* Reading finds these again. */
      if (note->kind == CLEW_NOTE_DISORDER)
        continue;
      clew_xml_put_start (out, "note");
      clew_xml_put_text (out, "kind", clew_xml_note_kinds[note->kind]);
      clew_xml_put_text (out, "text", note->text);
      clew_xml_put_end (out);
    }
}

static void
write_tags (Writer *writer, const ClewTags *tags)
{
  g_autoptr (GArray) list = clew_tags_list (tags);

  CLEW_FOREACH (const ClewTag, tag, list)
    {
      g_hash_table_add (writer->tag_names, (gpointer) tag->name);
      clew_xml_put_start (&writer->out, "tag");
      clew_xml_put_integer (&writer->out, "id", tag->number, CLEW_NO_TAG);
      clew_xml_put_text (&writer->out, "name", tag->name);
      clew_xml_put_yes (&writer->out, "multicast", tag->multicast);
      clew_xml_put_end (&writer->out);
    }
}

static void
write_comms (ClewXmlOutput *out, const ClewTrace *trace)
{
  for (guint32 i = clew_trace_comm (trace, 0)->name == NULL; i < clew_trace_n_comms (trace); i++)
    {
      const ClewComm *comm = clew_trace_comm (trace, i);

      clew_xml_put_start (out, "comm");
      clew_xml_put_integer (out, "id", comm->id, -1);
      clew_xml_put_ranks (out, "members", clew_trace_list (trace, comm->members));
      clew_xml_put_count (out, "first-group", comm->first_group, 0);
      clew_xml_put_text (out, "name", comm->name);
      clew_xml_put_count (out, "site", clew_trace_whole_stack (trace, comm->site), 0);
      clew_xml_put_end (out);
    }
}

static void
put_flags (ClewXmlOutput *out, const ClewXmlFlag *table, guint32 flags)
{
  for (; table->attribute != NULL; table++)
    clew_xml_put_yes (out, table->attribute, (flags & table->flag) != 0);
}

static void
put_site (Writer *writer, guint32 number)
{
  guint32 stack = clew_trace_whole_stack (writer->trace, number);

  spell_site (&writer->out, clew_trace_site (writer->trace, number));
  if (needs_declaration (clew_trace_site (writer->trace, stack)))
    clew_xml_put_count (&writer->out, "site", stack, 0);
}

static void
put_call (Writer *writer, guint32 index, const char *name_attribute)
{
  ClewXmlOutput *out = &writer->out;
  ClewCall call = clew_trace_call (writer->trace, writer->rank, index);

  clew_xml_put_text (out, name_attribute, call.signature->name);
  clew_xml_put_seconds (out, "time", call.begin);
  clew_xml_put_seconds (out, "duration", call.duration);
  clew_xml_put_count (out, "thread", call.signature->thread, 0);
  put_flags (out, clew_xml_call_flags, call.signature->flags);
  clew_xml_put_count (out, "repeats", call.repeats, 1);
  clew_xml_put_integer (out, "detail", call.signature->detail, 0);
  clew_xml_put_text (out, "class", call.signature->error);
  clew_xml_put_text (out, "arguments", call.signature->arguments);
  put_site (writer, call.signature->site);
}

static void
write_calls_below (Writer *writer, guint32 limit)
{
  for (; writer->n_calls_written < limit; writer->n_calls_written++)
    {
      guint32 call = writer->n_calls_written;

      clew_xml_put_start (&writer->out, "call");
      if (writer->references[call] > 0)
        clew_xml_put_count (&writer->out, "id", call, CLEW_NONE);
      put_call (writer, call, "name");
      clew_xml_put_end (&writer->out);
    }
}

/* Writes the calls that must come before an event or aside of @call.
 * Returns: whether @call is among them; if not, that element is to stand for it. */
static gboolean
lead_up_to (Writer *writer, guint32 call)
{
  gboolean stands_apart = writer->references[call] > 1 || call < writer->n_calls_written;

  write_calls_below (writer, call + stands_apart);
  writer->n_calls_written += !stands_apart;
  return stands_apart;
}

static void
put_calls (Writer *writer, guint32 call, guint32 other_call, gboolean stands_apart)
{
  if (stands_apart)
    clew_xml_put_count (&writer->out, "in", call, CLEW_NONE);
  if (other_call == CLEW_NONE)
    clew_xml_put_text (&writer->out, "other", "none");
  else
    clew_xml_put_count (&writer->out, "other", other_call, call);
  put_call (writer, call, "call");
}

static void
put_tag (Writer *writer, const ClewShape *shape, gboolean is_aside)
{
  if (shape->tag != CLEW_NO_TAG)
    clew_xml_put_integer (&writer->out, "tag", shape->tag, is_aside ? CLEW_NO_TAG : 0);
  else if (shape->word != NULL)
    {
      /* As a "tag", these would be read back as numbers. */
      gboolean is_op = shape->kind == CLEW_KIND_COLLECTIVE || clew_xml_is_numeric (shape->word)
                       || g_hash_table_contains (writer->tag_names, shape->word);

      clew_xml_put_text (&writer->out, is_op ? "op" : "tag", shape->word);
    }
}

static void
put_shape (Writer *writer, const ClewShape *shape, gboolean is_aside)
{
  ClewXmlOutput *out = &writer->out;
  guint32 flags = shape->flags;

  if (shape->kind == CLEW_KIND_USER)
    {
      clew_xml_put_text (out, "name", shape->word);
      return;
    }
  if (shape->kind == CLEW_KIND_MULTICAST)
    clew_xml_put_ranks (out, "to", clew_trace_list (writer->trace, shape->list));
  else
    clew_xml_put_integer (out, clew_xml_partners[shape->kind], shape->peer, CLEW_NO_PEER);
  put_tag (writer, shape, is_aside);
  clew_xml_put_count (out, "comm", clew_trace_comm (writer->trace, shape->comm)->id, 0);
  clew_xml_put_count (out, "size", shape->size, 0);
  if (shape->sizes != NULL)
    {
      g_autofree char *sizes = clew_sizes_to_text (shape->sizes);

      clew_xml_put_text (out, "sizes", sizes);
    }
  if (shape->kind == CLEW_KIND_COLLECTIVE && shape->list != 0)
    clew_xml_put_ranks (out, "neighbours", clew_trace_list (writer->trace, shape->list));
  clew_xml_put_yes (out, "wildcard", (flags & CLEW_SHAPE_WILDCARD) != 0);
  if ((flags & CLEW_SHAPE_WILDCARD) == CLEW_SHAPE_ANY_SOURCE)
    flags &= ~CLEW_SHAPE_ANY_SOURCE;
  put_flags (out, clew_xml_shape_flags, flags);
}

static void
write_field (ClewXmlOutput *out, const ClewField *field)
{
  g_autoptr (GString) value = g_string_new (NULL);

  clew_scalar_append (value, field->value);
  clew_xml_put_start (out, "field");
  clew_xml_put_text (out, "name", field->name);
  clew_xml_put_text (out, "value", value->str);
  if (clew_scalar_parse (value->str).type != field->value.type)
    clew_xml_put_text (out, "type", clew_xml_scalar_types[field->value.type]);
  clew_xml_put_end (out);
}

static void
write_event (Writer *writer, guint32 id)
{
  const ClewEvent *event = clew_trace_event (writer->trace, id);
  const ClewShape *shape = clew_trace_shape (writer->trace, id);
  const GArray *fields = clew_trace_fields (writer->trace, shape);
  gboolean stands_apart = lead_up_to (writer, event->call);

  clew_xml_put_start (&writer->out, clew_xml_kinds[shape->kind]);
  put_shape (writer, shape, FALSE);
  if (writer->needs_seq[event->shape])
    clew_xml_put_count (&writer->out, "seq", writer->trace->places[id], CLEW_NONE);
  put_calls (writer, event->call, event->other_call, stands_apart);
  if (fields->len == 0)
    {
      clew_xml_put_end (&writer->out);
      return;
    }
  clew_xml_put_open (&writer->out);
  for (guint i = 0; i < fields->len; i++)
    write_field (&writer->out, &g_array_index (fields, ClewField, i));
  clew_xml_put_close (&writer->out, "user");
}

static void
write_aside (Writer *writer, const ClewAside *aside)
{
  const ClewShape *shape = clew_trace_nth_shape (writer->trace, aside->shape);
  gboolean stands_apart = lead_up_to (writer, aside->call);

  clew_xml_put_start (&writer->out, "aside");
  clew_xml_put_text (&writer->out, "kind", clew_xml_aside_kinds[aside->kind]);
  clew_xml_put_text (&writer->out, "of", clew_xml_kinds[shape->kind]);
  put_shape (writer, shape, TRUE);
  clew_xml_put_count (&writer->out, "seq", aside->order, CLEW_NONE);
  put_calls (writer, aside->call, aside->other_call, stands_apart);
  clew_xml_put_end (&writer->out);
}

static void
write_gaps (ClewXmlOutput *out, const GArray *gaps)
{
  for (guint i = 0; gaps != NULL && i < gaps->len; i++)
    {
      clew_xml_put_start (out, "gap");
      clew_xml_put_count (out, "before", CLEW_INDEX (gaps, i), CLEW_NONE);
      clew_xml_put_end (out);
    }
}

static void
write_queues (ClewXmlOutput *out, const GArray *samples)
{
  for (guint i = 0; samples != NULL && i < samples->len; i++)
    {
      const ClewQueueSample *sample = &g_array_index (samples, ClewQueueSample, i);

      clew_xml_put_start (out, "queues");
      clew_xml_put_count (out, "in", sample->call, CLEW_NONE);
      clew_xml_put_count (out, "unexpected", sample->unexpected, 0);
      clew_xml_put_count (out, "posted", sample->posted, 0);
      clew_xml_put_end (out);
    }
}

static void
write_ends (Writer *writer, const GArray *ends)
{
  for (guint i = 0; ends != NULL && i < ends->len; i++)
    {
      clew_xml_put_start (&writer->out, "end");
      clew_xml_put_end_attributes (&writer->out, &g_array_index (ends, ClewEnd, i));
      put_site (writer, g_array_index (ends, ClewEnd, i).site);
      clew_xml_put_end (&writer->out);
    }
}

static void
write_work (ClewXmlOutput *out, const ClewRank *rank)
{
  for (guint i = 0; rank->work != NULL && i < rank->work->len; i++)
    {
      const ClewWork *work = &g_array_index (rank->work, ClewWork, i);

      clew_xml_put_start (out, "work");
      clew_xml_put_seconds (out, "time", clew_work_begin (rank, work));
      clew_xml_put_seconds (out, "duration", work->duration);
      clew_xml_put_seconds (out, "compute", work->compute);
      clew_xml_put_seconds (out, "overhead", work->overhead);
      clew_xml_put_end (out);
    }
}

static void
count_references (guint8 *references, guint32 call, guint32 other_call)
{
  references[call] = MIN (2, references[call] + 1);
  if (other_call != call && other_call != CLEW_NONE)
    references[other_call] = 2;
}

static int
compare_positions (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const ClewAside *) a)->position,
                               &((const ClewAside *) b)->position);
}

static void
write_rank (Writer *writer, guint32 rank, GArray *asides)
{
  const ClewTrace *trace = writer->trace;
  const ClewRank *own = clew_trace_rank (trace, rank);
  const ClewAside *aside = (const ClewAside *) (void *) asides->data;
  g_autofree guint8 *references = g_new0 (guint8, own->n_calls);
  guint32 first = clew_trace_first_event (trace, rank);
  guint32 n_events = clew_trace_n_events_on (trace, rank);

  writer->rank = rank;
  writer->n_calls_written = 0;
  writer->references = references;
  for (guint32 id = first; id < first + n_events; id++)
    count_references (references, clew_trace_event (trace, id)->call,
                      clew_trace_event (trace, id)->other_call);
  for (guint i = 0; i < asides->len; i++)
    count_references (references, aside[i].call, aside[i].other_call);
  for (guint i = 0; own->queues != NULL && i < own->queues->len; i++)
    references[g_array_index (own->queues, ClewQueueSample, i).call] = 2;
  for (guint i = 0; own->gaps != NULL && i < own->gaps->len; i++)
    if (CLEW_INDEX (own->gaps, i) != CLEW_NONE)
      references[CLEW_INDEX (own->gaps, i)] = 2;
  g_array_sort (asides, compare_positions);

  clew_xml_put_start (&writer->out, "rank");
  clew_xml_put_count (&writer->out, "id", rank, CLEW_NONE);
  clew_xml_put_text (&writer->out, "host", own->host);
  clew_xml_put_text (&writer->out, "finalized", own->finalized ? NULL : "no");
  clew_xml_put_yes (&writer->out, "work-measured", own->work != NULL);
  clew_xml_put_open (&writer->out);
  for (guint32 index = 0, next = 0; index <= n_events; index++)
    {
      while (next < asides->len && aside[next].position == index)
        write_aside (writer, &aside[next++]);
      if (index < n_events)
        write_event (writer, first + index);
    }
  write_calls_below (writer, own->n_calls);
  write_gaps (&writer->out, own->gaps);
  write_queues (&writer->out, own->queues);
  write_ends (writer, own->ends);
  write_work (&writer->out, own);
  clew_xml_put_close (&writer->out, "rank");
}

static void
write_ranks (Writer *writer, GCancellable *cancellable)
{
  const ClewTrace *trace = writer->trace;
  guint32 next_aside = 0;

  clew_meter_begin (cancellable, _ ("Writing the ranks"), trace->n_ranks);
  for (guint32 rank = 0; rank < trace->n_ranks && clew_meter_reach (cancellable, rank); rank++)
    {
      g_autoptr (GArray) asides = clew_export_take_asides (trace, rank, &next_aside);
      const ClewRank *own = clew_trace_rank (trace, rank);

      if (own->n_calls > 0 || own->host != NULL || !own->finalized || own->ends != NULL
          || own->gaps != NULL)
        write_rank (writer, rank, asides);
    }
}

gboolean
clew_xml_write (const ClewTrace *trace, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) tag_names = g_hash_table_new (NULL, NULL);
  g_autofree guint8 *needs_seq = clew_export_find_placed_shapes (trace->plain);
  Writer writer = { { fopen (path, "we") }, trace->plain, tag_names, .needs_seq = needs_seq };
  ClewXmlOutput *out = &writer.out;
  g_autofree char *command = clew_redact_command (trace->command);
  gboolean failed;

  if (out->stream == NULL)
    return clew_fail_with_errno (errno, error);
  fputs ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out->stream);
  clew_xml_put_start (out, "trace");
  clew_xml_put_count (out, "version", CLEW_XML_VERSION, 0);
  clew_xml_put_count (out, "ranks", trace->n_ranks, 0);
  clew_xml_put_text (out, "command", command);
  clew_xml_put_job_end (out, trace->job);
  clew_xml_put_open (out);
  write_notes (out, trace->notes);
  write_tags (&writer, trace->tags);
  write_sources (out, writer.trace->source_files);
  write_sites (&writer);
  write_comms (out, writer.trace);
  write_ranks (&writer, cancellable);
  clew_xml_put_close (out, "trace");

  failed = fflush (out->stream) != 0 || ferror (out->stream) || fsync (fileno (out->stream)) != 0;
  if (fclose (out->stream) != 0 || failed)
    return clew_fail_with_errno (errno, error);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}
