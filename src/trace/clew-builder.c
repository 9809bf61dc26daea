#include "clew-cython.h"
#include "clew-meter.h"
#include "clew-order.h"
#include "clew-stack.h"
#include "clew-trace-private.h"
#include "clew-user-site.h"

/* In a log's events, the shape of a send that was cancelled. */
#define WITHDRAWN CLEW_NONE

#define LOCK_UNTIL_RETURN(builder)                                                                 \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(builder)->mutex)

struct _ClewLog
{
  guint32 number;
  ClewRank *rank;
  ClewTable *signature_table;
  ClewTable *shape_table;
  GArray *signatures;
  GArray *shapes;
  CLEW_STACK (ClewPackedCall) calls;
  GArray *extents;
  CLEW_STACK (ClewEvent) events;
  GArray *asides;
  GArray *withdrawn;   /* indices of events */
  guint32 first_shape; /* in the trace, once the logs are joined */
};

struct _ClewBuilder
{
  GMutex mutex;
  GCancellable *cancellable;
  ClewTrace *trace;
  ClewLog **logs; /* made on demand, as a sparse trace may declare millions of ranks */
  guint32 n_logs;
  ClewTable *site_table;
  ClewTable *line_table;
  GArray *lines;  /* the first site of each in .line_table */
  GArray *chosen; /* for each site, the user's frame in its stack plus one; 0 until known */
  ClewTable *list_table;
  ClewTable *note_table;
};

static GArray *
array_of (gsize item_size)
{
  return g_array_new (FALSE, FALSE, item_size);
}

/* The rank keeps its calls, signatures and extents. */
static void
free_log (ClewLog *log)
{
  clew_table_free (log->signature_table);
  clew_table_free (log->shape_table);
  log->rank->signatures = (void *) g_array_free (log->signatures, FALSE);
  log->rank->calls = CLEW_TRIM (log->calls);
  log->rank->extents = (void *) g_array_free (log->extents, FALSE);
  g_array_unref (log->shapes);
  g_free (log->events.items);
  g_array_unref (log->asides);
  g_array_unref (log->withdrawn);
  g_free (log);
}

ClewBuilder *
clew_builder_new (guint32 n_ranks, const char *format)
{
  ClewBuilder *builder = g_new0 (ClewBuilder, 1);
  ClewTrace *trace = clew_trace_allocate ();
  g_autofree guint32 *world = g_new (guint32, n_ranks);

  g_assert (n_ranks > 0 && n_ranks <= CLEW_MAX_RANKS);
  trace->plain = trace;
  trace->n_ranks = n_ranks;
  trace->ranks = g_new0 (ClewRank, n_ranks);
  trace->sites = array_of (sizeof (ClewSite));
  trace->source_files = array_of (sizeof (ClewSourceFile));
  trace->comms = array_of (sizeof (ClewComm));
  trace->field_sets = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  trace->sizes = clew_sizes_pool_new ();
  trace->format = clew_intern (format);
  trace->tags = clew_tags_new ();
  trace->lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  trace->notes = array_of (sizeof (ClewNote));
  trace->asides = array_of (sizeof (ClewAside));

  g_mutex_init (&builder->mutex);
  builder->trace = trace;
  builder->logs = g_new0 (ClewLog *, n_ranks);
  builder->n_logs = n_ranks;
  builder->site_table = clew_table_new ();
  builder->line_table = clew_table_new ();
  builder->lines = clew_indices_new ();
  builder->chosen = g_array_new (FALSE, TRUE, sizeof (guint32));
  builder->list_table = clew_table_new ();
  builder->note_table = clew_table_new ();

  for (guint32 rank = 0; rank < n_ranks; rank++)
    world[rank] = rank;
  g_ptr_array_add (trace->field_sets, array_of (sizeof (ClewField)));
  clew_builder_add_site (builder, &(ClewSite){ 0 });
  clew_builder_add_list (builder, NULL, 0);
  clew_builder_add_comm (builder,
                         &(ClewComm){ .members = clew_builder_add_list (builder, world, n_ranks) });
  return builder;
}

void
clew_builder_free (ClewBuilder *builder)
{
  for (guint32 rank = 0; rank < builder->n_logs; rank++)
    g_clear_pointer (&builder->logs[rank], free_log);
  g_free (builder->logs);
  clew_table_free (builder->site_table);
  clew_table_free (builder->line_table);
  g_array_unref (builder->lines);
  g_array_unref (builder->chosen);
  clew_table_free (builder->list_table);
  clew_table_free (builder->note_table);
  clew_trace_unref (builder->trace);
  g_mutex_clear (&builder->mutex);
  g_free (builder);
}

static guint32
add_site (ClewBuilder *builder, ClewSite site)
{
  ClewSite line = { site.file, site.function, site.module, site.line, .entry = site.entry };
  guint32 index = clew_table_add (builder->line_table, &line, sizeof line);

  if (index == builder->lines->len)
    clew_indices_add (builder->lines, builder->trace->sites->len);
  site.alike = CLEW_INDEX (builder->lines, index);
  return clew_table_add_item (builder->site_table, builder->trace->sites, &site);
}

guint32
clew_builder_add_site (ClewBuilder *builder, const ClewSite *site)
{
  LOCK_UNTIL_RETURN (builder);

  return add_site (builder, (ClewSite){ site->file, clew_demangle_cython (site->function),
                                        site->module, site->line, site->caller, site->entry });
}

/* Returns: the user's frame in @stack, or 0. */
static guint32
add_user_site (ClewBuilder *builder, guint32 stack)
{
  const char *entry;
  guint32 frame;

  if (stack >= builder->chosen->len)
    g_array_set_size (builder->chosen, builder->trace->sites->len);
  if (CLEW_INDEX (builder->chosen, stack) != 0)
    return CLEW_INDEX (builder->chosen, stack) - 1;
  frame = clew_trace_choose_frame (builder->trace, stack, &entry, NULL);
  if (frame != 0 && frame != stack)
    {
      ClewSite copy = *clew_trace_site (builder->trace, frame);

      copy.entry = entry;
      copy.innermost = stack;
      frame = add_site (builder, copy);
    }
  CLEW_INDEX (builder->chosen, stack) = frame + 1;
  return frame;
}

guint32
clew_builder_choose_site (ClewBuilder *builder, guint32 stack)
{
  LOCK_UNTIL_RETURN (builder);
  guint32 site = add_user_site (builder, stack);

  return site != 0 ? site : stack;
}

void
clew_builder_add_source_file (ClewBuilder *builder, const ClewSourceFile *source)
{
  LOCK_UNTIL_RETURN (builder);

  g_array_append_vals (builder->trace->source_files, source, 1);
}

guint32
clew_builder_add_list (ClewBuilder *builder, const guint32 *ranks, guint32 n_ranks)
{
  LOCK_UNTIL_RETURN (builder);

  return clew_trace_add_list (builder->trace, builder->list_table, ranks, n_ranks);
}

guint32
clew_builder_add_fields (ClewBuilder *builder, const ClewField *fields, guint32 n_fields)
{
  LOCK_UNTIL_RETURN (builder);
  GPtrArray *sets = builder->trace->field_sets;

  if (n_fields == 0)
    return 0;
  g_ptr_array_add (sets, g_array_append_vals (array_of (sizeof (ClewField)), fields, n_fields));
  return sets->len - 1;
}

guint32
clew_builder_add_comm (ClewBuilder *builder, const ClewComm *comm)
{
  LOCK_UNTIL_RETURN (builder);

  return g_array_append_vals (builder->trace->comms, comm, 1)->len - 1;
}

void
clew_builder_name_comm (ClewBuilder *builder, guint32 comm, const char *name)
{
  LOCK_UNTIL_RETURN (builder);

  g_array_index (builder->trace->comms, ClewComm, comm).name = clew_intern (name);
}

void
clew_builder_place_comm (ClewBuilder *builder, guint32 comm, guint32 site)
{
  LOCK_UNTIL_RETURN (builder);
  ClewComm *own = &g_array_index (builder->trace->comms, ClewComm, comm);

  if (own->site == 0)
    own->site = site;
}

void
clew_builder_name_tag (ClewBuilder *builder, gint32 tag, const char *name, gboolean multicast)
{
  LOCK_UNTIL_RETURN (builder);

  clew_tags_set (builder->trace->tags, tag, name, multicast);
}

void
clew_builder_set_job (ClewBuilder *builder, ClewJobEnd job)
{
  builder->trace->job = job;
}

void
clew_builder_set_command (ClewBuilder *builder, const char *command)
{
  LOCK_UNTIL_RETURN (builder);

  builder->trace->command = clew_intern (command);
}

void
clew_builder_add_note (ClewBuilder *builder, ClewNoteKind kind, const char *format, ...)
{
  LOCK_UNTIL_RETURN (builder);
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (clew_table_add (builder->note_table, text, strlen (text)) == builder->trace->notes->len)
    clew_trace_add_note (builder->trace, kind, text);
}

void
clew_builder_set_cancellable (ClewBuilder *builder, GCancellable *cancellable)
{
  builder->cancellable = cancellable;
}

const ClewTrace *
clew_builder_peek (const ClewBuilder *builder)
{
  return builder->trace;
}

void
clew_builder_finalize_all (ClewBuilder *builder)
{
  for (guint32 rank = 0; rank < builder->n_logs; rank++)
    builder->trace->ranks[rank].finalized = TRUE;
}

ClewLog *
clew_builder_get_log (ClewBuilder *builder, guint32 rank)
{
  g_assert (rank < builder->n_logs);
  if (builder->logs[rank] == NULL)
    {
      builder->logs[rank] = g_new (ClewLog, 1);
      *builder->logs[rank] = (ClewLog){
        .number = rank,
        .rank = &builder->trace->ranks[rank],
        .signature_table = clew_table_new (),
        .shape_table = clew_table_new (),
        .signatures = array_of (sizeof (ClewSignature)),
        .shapes = array_of (sizeof (ClewShape)),
        .extents = array_of (sizeof (ClewExtent)),
        .asides = array_of (sizeof (ClewAside)),
        .withdrawn = clew_indices_new (),
      };
    }
  return builder->logs[rank];
}

ClewRank *
clew_log_get_rank (ClewLog *log)
{
  return log->rank;
}

const ClewMpiCallInfo *
clew_find_call_info (const char *name)
{
  static GHashTable *rows;
  const ClewMpiCallInfo *info;

  if (g_once_init_enter (&rows))
    {
      GHashTable *table = g_hash_table_new (NULL, NULL);

      for (info = clew_mpi_calls; info < clew_mpi_calls + CLEW_N_MPI_CALLS; info++)
        if (info->name != NULL)
          g_hash_table_insert (table, (gpointer) clew_intern (info->name), (gpointer) info);
      g_once_init_leave (&rows, table);
    }
  info = g_hash_table_lookup (rows, name);
  return info != NULL ? info : &clew_unlisted_call;
}

guint32
clew_log_add_signature (ClewLog *log, const ClewSignature *signature)
{
  ClewSignature own = *signature;

  own.info = clew_find_call_info (own.name);
  return clew_table_add_item (log->signature_table, log->signatures, &own);
}

guint32
clew_log_add_shape (ClewLog *log, const ClewShape *shape)
{
  ClewShape own = *shape;

  own.rank = log->number;
  own.name = NULL;
  return clew_table_add_item (log->shape_table, log->shapes, &own);
}

guint32
clew_log_begin_call (ClewLog *log, guint32 signature, gint64 begin)
{
  ClewPackedCall call = { .begin = begin, .signature = signature, .extent = CLEW_EXTENT_UNKNOWN };

  CLEW_PUSH (log->calls, call);
  log->rank->calls = log->calls.items;
  return log->rank->n_calls++;
}

static guint32
add_extent (ClewLog *log, ClewExtent extent)
{
  return g_array_append_val (log->extents, extent)->len - 1;
}

void
clew_log_end_call (ClewLog *log, guint32 call, guint32 signature, gint64 duration, guint64 repeats)
{
  ClewPackedCall *packed = &log->rank->calls[call];

  packed->signature = signature;
  if (repeats == 1 && duration == CLEW_NO_TIME)
    packed->extent = CLEW_EXTENT_UNKNOWN;
  else if (repeats == 1 && duration >= 0 && duration < CLEW_EXTENT_APART)
    packed->extent = duration;
  else
    packed->extent = CLEW_EXTENT_APART | add_extent (log, (ClewExtent){ duration, repeats });
}

guint32
clew_log_add_event (ClewLog *log, guint32 shape, guint32 call, guint32 other_call, guint32 order)
{
  ClewEvent event = { .shape = shape, .call = call, .other_call = other_call, .partner = order };

  CLEW_PUSH (log->events, event);
  return log->events.length - 1;
}

void
clew_log_set_other_call (ClewLog *log, guint32 index, guint32 other_call)
{
  log->events.items[index].other_call = other_call;
}

void
clew_log_cancel_send (ClewLog *log, guint32 index, guint32 other_call)
{
  ClewEvent *send = &log->events.items[index];

  if (send->shape == WITHDRAWN)
    return;
  clew_log_add_aside (log, &(ClewAside){ .kind = CLEW_ASIDE_CANCELLED,
                                         .shape = send->shape,
                                         .call = send->call,
                                         .other_call = other_call,
                                         .position = index });
  send->shape = WITHDRAWN;
  clew_indices_add (log->withdrawn, index);
}

void
clew_log_add_aside (ClewLog *log, const ClewAside *aside)
{
  g_array_append_vals (log->asides, aside, 1);
}

void
clew_log_add_gap (ClewLog *log, guint32 call)
{
  GArray *gaps = log->rank->gaps != NULL ? log->rank->gaps : clew_indices_new ();
  guint32 place = clew_count_below (CLEW_INDICES (gaps), gaps->len, call);

  if (place == gaps->len || CLEW_INDEX (gaps, place) != call)
    g_array_insert_val (gaps, place, call);
  log->rank->gaps = gaps;
}

void
clew_log_add_queue_sample (ClewLog *log, ClewQueueSample sample)
{
  if (log->rank->queues == NULL)
    log->rank->queues = array_of (sizeof sample);
  g_array_append_val (log->rank->queues, sample);
}

void
clew_log_add_end (ClewLog *log, const ClewEnd *end)
{
  if (log->rank->ends == NULL)
    log->rank->ends = array_of (sizeof *end);
  g_array_append_vals (log->rank->ends, end, 1);
}

guint32
clew_log_get_n_events (const ClewLog *log)
{
  return log->events.length;
}

void
clew_log_renumber (ClewLog *log, const ClewNumbering *numbering)
{
  CLEW_FOREACH (ClewSignature, signature, log->signatures)
    signature->site = numbering->sites[signature->site];
  for (guint i = 0; log->rank->ends != NULL && i < log->rank->ends->len; i++)
    {
      ClewEnd *end = &g_array_index (log->rank->ends, ClewEnd, i);

      end->site = numbering->sites[end->site];
    }
  CLEW_FOREACH (ClewShape, shape, log->shapes)
    {
      gboolean has_fields = shape->kind == CLEW_KIND_USER;

      shape->list = (has_fields ? numbering->field_sets : numbering->lists)[shape->list];
      shape->comm = numbering->comms[shape->comm];
    }
}

static void
append_asides (ClewTrace *trace, ClewLog *log)
{
  clew_sort_by_index (log->withdrawn);
  for (guint i = 0; i < log->asides->len; i++)
    {
      ClewAside aside = g_array_index (log->asides, ClewAside, i);

      g_assert (aside.position <= log->events.length);
      aside.shape += log->first_shape;
      aside.position -=
          clew_count_below (CLEW_INDICES (log->withdrawn), log->withdrawn->len, aside.position);
      aside.send = CLEW_NONE;
      g_array_append_val (trace->asides, aside);
    }
}

/* Moves a log to its place in the trace's arrays, where its shapes have other numbers. */
static void
move_log (guint32 rank, gpointer data)
{
  ClewBuilder *builder = data;
  ClewLog *log = g_steal_pointer (&builder->logs[rank]);
  guint32 next = builder->trace->first_event[rank];

  if (log == NULL)
    return;
  for (guint i = 0; i < log->shapes->len; i++)
    builder->trace->shapes[log->first_shape + i] = g_array_index (log->shapes, ClewShape, i);
  for (guint32 i = 0; i < log->events.length; i++)
    {
      ClewEvent event = log->events.items[i];

      if (event.shape == WITHDRAWN)
        continue;
      event.shape += log->first_shape;
      builder->trace->events[next++] = event;
    }
  free_log (log);
}

static gboolean
join_logs (ClewBuilder *builder, GError **error)
{
  ClewTrace *trace = builder->trace;
  guint64 n_events = 0;
  guint64 n_shapes = 0;

  trace->first_event = g_new0 (guint32, trace->n_ranks + 1);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      ClewLog *log = builder->logs[rank];

      if (log != NULL)
        {
          log->first_shape = n_shapes;
          append_asides (trace, log);
          n_events += log->events.length - log->withdrawn->len;
          n_shapes += log->shapes->len;
        }
      trace->first_event[rank + 1] = n_events;
    }
  if (MAX (n_events, n_shapes) > CLEW_MAX_EVENTS)
    return clew_fail_with (error, CLEW_ERROR_TRACE, _ ("the trace has more than %u events"),
                           CLEW_MAX_EVENTS);

  trace->n_events = n_events;
  trace->n_shapes = n_shapes;
  trace->events = g_new (ClewEvent, n_events);
  trace->shapes = g_new (ClewShape, n_shapes);
  clew_trace_foreach_rank (trace, move_log, builder);
  return TRUE;
}

static void
choose_sites (ClewBuilder *builder)
{
  for (guint32 rank = 0; rank < builder->n_logs; rank++)
    {
      const ClewLog *log = builder->logs[rank];
      GArray *ends = builder->trace->ranks[rank].ends;

      for (guint i = 0; log != NULL && i < log->signatures->len; i++)
        {
          ClewSignature *signature = &g_array_index (log->signatures, ClewSignature, i);

          signature->site = clew_builder_choose_site (builder, signature->site);
        }
      for (guint i = 0; ends != NULL && i < ends->len; i++)
        {
          ClewEnd *end = &g_array_index (ends, ClewEnd, i);

          end->user_site = add_user_site (builder, end->site);
        }
    }
  CLEW_FOREACH (ClewComm, comm, builder->trace->comms)
    comm->site = clew_builder_choose_site (builder, comm->site);
}

#define N_FINISHING_STEPS 4

static gboolean
may_go_on (const ClewBuilder *builder, guint n_steps_done, GError **error)
{
  clew_meter_reach (builder->cancellable, n_steps_done);
  return !g_cancellable_set_error_if_cancelled (builder->cancellable, error);
}

ClewTrace *
clew_builder_finish (ClewBuilder *builder, ClewImpossibleEvent *culprit, GError **error)
{
  ClewTrace *trace = builder->trace;
  guint32 event = CLEW_NONE;

  clew_meter_begin (builder->cancellable, _ ("Pairing the messages"), N_FINISHING_STEPS);
  choose_sites (builder);
  if (may_go_on (builder, 0, error) && join_logs (builder, error) && may_go_on (builder, 1, error)
      && clew_trace_pair (trace, &event, error) && may_go_on (builder, 2, error)
      && clew_trace_gather_collectives (trace, error) && may_go_on (builder, 3, error)
      && (trace->order = clew_order_new (trace, &event, error)) != NULL)
    {
      clew_trace_name_shapes (trace);
      return clew_trace_new_with_tags (trace, trace->tags);
    }

  if (culprit != NULL && event != CLEW_NONE)
    *culprit = (ClewImpossibleEvent){ clew_trace_rank_of (trace, event),
                                      clew_trace_index_of (trace, event) };
  else if (culprit != NULL)
    *culprit = (ClewImpossibleEvent){ CLEW_NONE, CLEW_NONE };
  return NULL;
}
