/* Tells the user what a recording lacks. */
#include "clew-mpi-calls.h"
#include "clew-partitioned.h"
#include "clew-ranks.h"
#include "clew-recording-private.h"
#include "clew-table.h"

#define MAX_RANK_PARTS 8
#define MAX_CALL_NAMES 12

/* The nanoseconds within which all ranks of a job make their files. */
#define STARTING_TIME 5e9

static const struct
{
  ClewEnding ending;
  ClewNoteKind kind;
  const char *text; /* the ranks follow it */
} ending_notes[] = {
  { CLEW_ENDING_RUNNING, CLEW_NOTE_REMARK,
    N_ ("The job is still running, and the recording grows") },
  { CLEW_ENDING_LIMIT, CLEW_NOTE_DAMAGED,
    N_ ("The recording stopped at the limit of --max-size, and lacks later calls") },
  { CLEW_ENDING_FAILED, CLEW_NOTE_DAMAGED,
    N_ ("The recording stopped when it could not be written, and lacks later calls") },
  { CLEW_ENDING_CUT, CLEW_NOTE_DAMAGED,
    N_ ("The recording is cut short, and has lost later calls") },
  { CLEW_ENDING_DAMAGED, CLEW_NOTE_DAMAGED,
    N_ ("The recording is damaged, and has lost later calls") },
  { CLEW_ENDING_UNREADABLE, CLEW_NOTE_DAMAGED,
    N_ ("The recording is damaged or unreadable, and has lost all calls") },
  { CLEW_ENDING_FOREIGN, CLEW_NOTE_DAMAGED, N_ ("Files from another run were left out") },
};

static const struct
{
  ClewMpiTraits trait;
  ClewNoteKind kind;
  const char *text;
} trait_notes[] = {
  { CLEW_TRAIT_ONE_SIDED, CLEW_NOTE_REMARK,
    N_ ("The run has one-sided transfers. They are timed calls, and add no ordering.") },
  { CLEW_TRAIT_WINDOW_SYNC, CLEW_NOTE_LACKS_ORDER,
    N_ ("The run synchronizes windows by locks, flushes, or MPI_Win_post and MPI_Win_start. Clew "
        "does not know how those order the ranks.") },
  { CLEW_TRAIT_OUTSIDE, CLEW_NOTE_LACKS_ORDER,
    N_ ("The run has spawned or connected processes. They are not recorded, and messages to and "
        "from them add no ordering.") },
};

static void
note_ending (ClewReading *reading, ClewEnding ending, ClewNoteKind kind, const char *text)
{
  g_autoptr (GArray) ranks = clew_indices_new ();
  g_autofree char *names = NULL;
  int error = 0;

  for (guint32 i = 0; i < reading->n_sources; i++)
    if (reading->sources[i].file.ending == ending)
      {
        clew_indices_add (ranks, reading->sources[i].rank);
        error = MAX (error, reading->sources[i].file.error);
      }
  if (ranks->len == 0)
    return;
  names = clew_ranks_name (ranks, MAX_RANK_PARTS);
  if (error != 0)
    clew_builder_add_note (reading->builder, kind, "%s (%s: %s).", text, names, g_strerror (error));
  else
    clew_builder_add_note (reading->builder, kind, "%s (%s).", text, names);
}

static gboolean
is_starting (const ClewReading *reading)
{
  CLEW_FOREACH_SOURCE (source, reading)
    if (source->file.ending != CLEW_ENDING_RUNNING
        || clew_rank_source_age (source, reading) > STARTING_TIME)
      return FALSE;
  return TRUE;
}

static void
note_missing (ClewReading *reading)
{
  g_autoptr (GArray) ranks = clew_indices_new ();
  g_autofree char *names = NULL;
  guint32 next = 0;

  for (guint32 rank = 0; rank < reading->n_ranks; rank++)
    if (next < reading->n_sources && reading->sources[next].rank == rank)
      next++;
    else
      clew_indices_add (ranks, rank);
  if (ranks->len == 0)
    return;
  names = clew_ranks_name (ranks, MAX_RANK_PARTS);
  if (is_starting (reading))
    clew_builder_add_note (reading->builder, CLEW_NOTE_REMARK,
                           _ ("The job has only just started, and nothing has come from %s yet."),
                           names);
  else
    clew_builder_add_note (
        reading->builder, CLEW_NOTE_DAMAGED,
        _ ("The recording is missing %s. If the job ran on hosts that share no file "
           "system, copy their folders together."),
        names);
}

/* Adds to @calls the interned names that @source has for @gap, and sets *@site if that has no line.
 * Returns: whether there are any. */
static gboolean
gather_gaps (const ClewTrace *trace, const ClewRankSource *source, ClewGap gap, GPtrArray *calls,
             guint32 *site)
{
  ClewItems facts = clew_rank_source_facts (source);
  gboolean has_gap = FALSE;
  ClewItem item;

  /* A reason that a later release gives is still a gap. */
  while (clew_items_next (&facts, &item))
    if (item.kind == CLEW_ITEM_GAP && MIN ((guint64) item.arguments[0], CLEW_GAP_UNWATCHED) == gap)
      {
        const char *name = clew_item_text (&item, &(gsize){ 2 });

        has_gap = TRUE;
        if (!g_ptr_array_find (calls, name, NULL))
          g_ptr_array_add (calls, (gpointer) name);
        if (clew_trace_site (trace, *site)->line == 0
            && (guint64) item.arguments[1] < source->sites->len)
          *site = CLEW_INDEX (source->sites, item.arguments[1]);
      }
  return has_gap;
}

/* Returns: (transfer full): "MPI_Send_c, MPI_Recv_c" */
static char *
list_calls (const GPtrArray *calls)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (calls->len, MAX_CALL_NAMES); i++)
    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", (const char *) calls->pdata[i]);
  clew_append_rest (text, MAX_CALL_NAMES, calls->len);
  return g_string_free (text, FALSE);
}

/* Returns: (transfer full): "ranks 0..3, first at ring.c:12", or as much of that as is known. */
static char *
describe_place (const GArray *ranks, const ClewSite *site)
{
  g_autofree char *names = clew_ranks_name (ranks, MAX_RANK_PARTS);
  g_autofree char *file = site->file != NULL ? g_path_get_basename (site->file) : NULL;
  g_autofree char *module = site->module != NULL ? g_path_get_basename (site->module) : NULL;

  if (file != NULL && site->line != 0)
    return g_strdup_printf (_ ("%s, first at %s:%u"), names, file, site->line);
  if (module != NULL)
    return g_strdup_printf (_ ("%s, first in %s"), names, module);
  return g_steal_pointer (&names);
}

static void
note_gap (ClewReading *reading, ClewGap gap)
{
  const ClewTrace *trace = clew_builder_peek (reading->builder);
  g_autoptr (GArray) ranks = clew_indices_new ();
  g_autoptr (GPtrArray) calls = g_ptr_array_new ();
  g_autofree char *names = NULL;
  g_autofree char *place = NULL;
  guint32 site = 0;

  CLEW_FOREACH_SOURCE (source, reading)
    if (gather_gaps (trace, source, gap, calls, &site))
      clew_indices_add (ranks, source->rank);
  if (ranks->len == 0)
    return;
  names = list_calls (calls);
  place = describe_place (ranks, clew_trace_site (trace, site));
  if (gap == CLEW_GAP_UNKNOWN)
    clew_builder_add_note (reading->builder, CLEW_NOTE_LACKS_RECORDS,
                           _ ("The program calls %s, which Clew does not record (%s). Messages and "
                              "collectives may be missing."),
                           names, place);
  else if (gap == CLEW_GAP_BYPASSED)
    clew_builder_add_note (reading->builder, CLEW_NOTE_LACKS_RECORDS,
                           _ ("Calls of %s went past the recorder, through a profiling layer or by "
                              "their PMPI_ names (%s). Messages and collectives may be missing."),
                           names, place);
  else
    clew_builder_add_note (reading->builder, CLEW_NOTE_LACKS_RECORDS,
                           _ ("Clew could not watch for calls that it does not record, and the "
                              "program may have used some (%s)."),
                           place);
}

void
clew_reading_add_notes (ClewReading *reading)
{
  g_autofree char *other_jobs = clew_recording_describe_jobs (reading->path);
  guint32 traits = 0;

  if (other_jobs != NULL)
    clew_builder_add_note (reading->builder, CLEW_NOTE_REMARK, "%s", other_jobs);
  note_missing (reading);
  for (gsize i = 0; i < G_N_ELEMENTS (ending_notes); i++)
    note_ending (reading, ending_notes[i].ending, ending_notes[i].kind, _ (ending_notes[i].text));
  for (ClewGap gap = 0; gap <= CLEW_GAP_UNWATCHED; gap++)
    note_gap (reading, gap);
  CLEW_FOREACH_SOURCE (source, reading)
    traits |= source->traits;
  for (gsize i = 0; i < G_N_ELEMENTS (trait_notes); i++)
    if (traits & trait_notes[i].trait)
      clew_builder_add_note (reading->builder, trait_notes[i].kind, "%s", _ (trait_notes[i].text));
}

/* Returns: an event of @rank on a channel that another of its threads has used, or CLEW_NONE. */
static guint32
find_shared_channel (const ClewTrace *trace, guint32 rank)
{
  g_autoptr (ClewTable) channels = clew_table_new ();
  g_autoptr (GArray) threads = clew_indices_new ();

  for (guint32 id = clew_trace_first_event (trace, rank); id < clew_trace_events_end (trace, rank);
       id++)
    {
      const ClewShape *shape = clew_trace_shape (trace, id);
      const ClewEvent *event = clew_trace_event (trace, id);
      const gint32 key[] = { shape->kind, shape->comm, shape->peer, shape->tag };
      guint32 post = shape->kind == CLEW_KIND_RECEIVE ? event->other_call : event->call;
      guint32 thread;
      guint32 channel;

      if (shape->tag == CLEW_NO_TAG)
        continue;
      thread = clew_trace_call (trace, rank, post).signature->thread;
      channel = clew_table_add (channels, key, sizeof key);
      if (channel == threads->len)
        clew_indices_add (threads, thread);
      else if (CLEW_INDEX (threads, channel) != thread)
        return id;
    }
  return CLEW_NONE;
}

void
clew_reading_note_threads (const ClewReading *reading, ClewTrace *trace)
{
  g_autoptr (GArray) ranks = clew_indices_new ();
  g_autofree char *names = NULL;
  g_autofree char *text = NULL;
  const ClewShape *first = NULL;

  CLEW_FOREACH_SOURCE (source, reading)
    {
      guint32 event =
          source->has_threads ? find_shared_channel (trace->plain, source->rank) : CLEW_NONE;

      if (event == CLEW_NONE)
        continue;
      clew_indices_add (ranks, source->rank);
      first = first != NULL ? first : clew_trace_shape (trace->plain, event);
    }
  if (first == NULL)
    return;
  names = clew_ranks_name (ranks, MAX_RANK_PARTS);
  text = g_strdup_printf (_ ("Pairing is ambiguous on %s, where several threads use the same peer, "
                             "tag and communicator: first on rank %u, with peer %d and tag %d."),
                          names, first->rank, first->peer, first->tag);
  clew_trace_add_note (trace, CLEW_NOTE_REMARK, text);
}

/* Returns: whether the rank could pass on what it saw of @receive before that completed. */
static gboolean
acts_on_partitions (const ClewTrace *trace, guint32 receive)
{
  for (guint32 call = clew_trace_find_first_arrival (trace, receive);
       call < clew_trace_ending_call (trace, receive); call++)
    switch (
        clew_trace_call (trace, clew_trace_rank_of (trace, receive), call).signature->info->family)
      {
      case CLEW_FAMILY_USER:
      case CLEW_FAMILY_RECEIVE:
      case CLEW_FAMILY_PROBE:
      case CLEW_FAMILY_PARRIVED:
      case CLEW_FAMILY_COMPLETE:
        break;
      default:
        return TRUE;
      }
  return FALSE;
}

/* The order that is missing could only make a race seem possible, and that takes a wildcard. */
void
clew_recording_note_partitions (ClewTrace *trace)
{
  const ClewTrace *plain = trace->plain;
  g_autoptr (GArray) receives = clew_trace_list_partitioned_receives (plain);
  gboolean has_wildcard = FALSE;

  for (guint32 i = 0; receives->len > 0 && i < plain->n_shapes; i++)
    has_wildcard |= (clew_trace_nth_shape (plain, i)->flags & CLEW_SHAPE_ANY_SOURCE) != 0;
  for (guint i = 0; has_wildcard && i < receives->len; i++)
    if (acts_on_partitions (plain, CLEW_INDEX (receives, i)))
      {
        clew_trace_add_note (trace, CLEW_NOTE_LACKS_ORDER,
                             _ ("The run communicates between an MPI_Parrived and the end of its "
                                "receive. Clew does not know how that orders the ranks."));
        return;
      }
}
