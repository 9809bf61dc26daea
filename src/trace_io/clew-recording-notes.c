/* Tells the user what a recording lacks. */
#include "clew-mpi-calls.h"
#include "clew-ranks.h"
#include "clew-recording-private.h"
#include "clew-table.h"
#include "clew-trace-private.h"

#define MAX_RANK_PARTS 8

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
  const char *text;
} trait_notes[] = {
  { CLEW_TRAIT_ONE_SIDED,
    N_ ("The run has one-sided transfers. They are timed calls, and add no ordering.") },
  { CLEW_TRAIT_OUTSIDE,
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
  clew_builder_add_note (
      reading->builder, CLEW_NOTE_DAMAGED,
      _ ("The recording is missing %s. If the job ran on hosts that share no file "
         "system, copy their folders together."),
      names);
}

void
clew_reading_add_notes (ClewReading *reading)
{
  guint32 traits = 0;

  note_missing (reading);
  for (gsize i = 0; i < G_N_ELEMENTS (ending_notes); i++)
    note_ending (reading, ending_notes[i].ending, ending_notes[i].kind, _ (ending_notes[i].text));
  CLEW_FOREACH_SOURCE (source, reading)
    traits |= source->traits;
  for (gsize i = 0; i < G_N_ELEMENTS (trait_notes); i++)
    if (traits & trait_notes[i].trait)
      clew_builder_add_note (reading->builder, CLEW_NOTE_REMARK, "%s", _ (trait_notes[i].text));
}

/* Returns: an event of @rank on a channel that another of its threads has used, or CLEW_NONE. */
static guint32
find_shared_channel (const ClewTrace *trace, guint32 rank)
{
  g_autoptr (ClewTable) channels = clew_table_new ();
  g_autoptr (GArray) threads = clew_indices_new ();

  for (guint32 id = trace->first_event[rank]; id < trace->first_event[rank + 1]; id++)
    {
      const ClewShape *shape = clew_trace_shape (trace, id);
      const ClewEvent *event = &trace->events[id];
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
