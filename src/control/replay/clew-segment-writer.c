#include "clew-segment-writer.h"

#include "clew-collective.h"
#include "clew-planner.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Every MPI has the tags up to 32767. Multicasts take the odd ones, and collectives the even. */
#define N_TAGS 32768

struct _ClewSegmentWriter
{
  char *folder;
  guint32 n_ranks;
  guint32 segment;
  GArray **marks; /* ClewCallAction, for each rank */
};

ClewSegmentWriter *
clew_segment_writer_new (const char *folder, guint32 n_ranks)
{
  ClewSegmentWriter *writer = g_new (ClewSegmentWriter, 1);

  *writer = (ClewSegmentWriter){ g_strdup (folder), n_ranks, 0, g_new (GArray *, n_ranks) };
  for (guint32 rank = 0; rank < n_ranks; rank++)
    writer->marks[rank] = g_array_new (FALSE, FALSE, sizeof (ClewCallAction));
  return writer;
}

void
clew_segment_writer_free (ClewSegmentWriter *writer)
{
  for (guint32 rank = 0; rank < writer->n_ranks; rank++)
    g_array_unref (writer->marks[rank]);
  g_free (writer->marks);
  g_free (writer->folder);
  g_free (writer);
}

guint32
clew_segment_writer_get_segment (const ClewSegmentWriter *writer)
{
  return writer->segment;
}

static void
add_mark (ClewSegmentWriter *writer, guint32 rank, guint32 call, ClewCallActionKind kind,
          guint32 detail)
{
  g_array_append_vals (writer->marks[rank], (&(ClewCallAction){ call, kind, detail }), 1);
}

/* What some members have emulated, the others must too, in whichever segment they come to it. */
static void
keep_emulations (GArray *marks)
{
  guint n_kept = 0;

  g_array_sort (marks, clew_call_action_compare);
  for (guint i = 0; i < marks->len; i++)
    {
      ClewCallAction mark = g_array_index (marks, ClewCallAction, i);

      if (mark.kind == CLEW_CALL_ACTION_EMULATE
          && (n_kept == 0 || g_array_index (marks, ClewCallAction, n_kept - 1).call != mark.call))
        g_array_index (marks, ClewCallAction, n_kept++) = mark;
    }
  g_array_set_size (marks, n_kept);
}

static void
mark_multicast (ClewSegmentWriter *writer, const ClewCallPositions *positions, guint32 event)
{
  const ClewTrace *plain = positions->plain;
  guint32 tag = (2 * event + 1) % N_TAGS;
  guint32 n_receives;
  const guint32 *receives = clew_trace_receives (plain, event, &n_receives);
  guint32 n_alike = 0;

  /* If it is empty, its receivers may be ahead of its root. */
  while (n_alike < n_receives
         && clew_call_positions_has_done (positions, receives[n_alike])
                == clew_call_positions_has_done (positions, event))
    n_alike++;
  if (n_alike == n_receives)
    return;
  add_mark (writer, clew_trace_rank_of (plain, event), clew_trace_event (plain, event)->call,
            CLEW_CALL_ACTION_EMULATE, tag);
  for (guint32 i = 0; i < n_receives; i++)
    if (receives[i] != CLEW_NONE)
      add_mark (writer, clew_trace_rank_of (plain, receives[i]),
                clew_trace_event (plain, receives[i])->call, CLEW_CALL_ACTION_EMULATE, tag);
}

static void
mark_sends (ClewSegmentWriter *writer, const ClewCallPositions *positions, guint32 rank)
{
  const ClewTrace *plain = positions->plain;
  guint32 first = clew_trace_first_event (plain, rank);
  guint32 n_earlier = 0; /* events of the same call */

  for (guint32 event = first; event < clew_trace_events_end (plain, rank); event++)
    {
      const ClewEvent *own = clew_trace_event (plain, event);
      ClewKind kind = clew_trace_shape (plain, event)->kind;

      n_earlier = event > first && own[-1].call == own->call ? n_earlier + 1 : 0;
      if (kind == CLEW_KIND_MULTICAST)
        mark_multicast (writer, positions, event);
      else if (kind == CLEW_KIND_SEND && clew_call_positions_has_done (positions, event)
               && !clew_call_positions_has_done (positions, own->partner))
        add_mark (writer, rank, own->call, CLEW_CALL_ACTION_BUFFER, n_earlier);
    }
}

static gboolean
has_joined (const ClewCallPositions *positions, const ClewCollective *collective,
            const ClewPart *part)
{
  return clew_call_positions_has_done (positions, part->event)
         || (collective->nonblocking
             && clew_call_positions_has_passed (positions,
                                                clew_part_shape (positions->plain, part)->rank,
                                                clew_part_call (positions->plain, part)));
}

/* A nonblocking one counts as split from its start, since a later segment may end after its first
 * member has finished it, and by then it is too late to choose. */
static gboolean
is_split (const ClewCallPositions *positions, const ClewCollective *collective)
{
  guint32 n_members = 0;
  guint32 n_joined = 0;

  for (guint32 i = 0; i < collective->n_parts; i++)
    if (!clew_part_stands_by (positions->plain, collective, &collective->parts[i]))
      {
        n_members++;
        n_joined += has_joined (positions, collective, &collective->parts[i]);
      }
  return n_joined > 0 && n_joined < n_members;
}

static void
mark_collective (ClewSegmentWriter *writer, const ClewCallPositions *positions, guint32 number)
{
  ClewCollective collective = clew_trace_collective (positions->plain, number);

  if (!is_split (positions, &collective) || !clew_call_positions_can_split (positions, &collective))
    return;
  for (const ClewPart *part = collective.parts; part < collective.parts + collective.n_parts;
       part++)
    {
      const ClewShape *shape = clew_part_shape (positions->plain, part);
      guint32 call = clew_part_call (positions->plain, part);

      if (!clew_collective_is_reduction (&collective))
        add_mark (writer, shape->rank, call, CLEW_CALL_ACTION_EMULATE, 2 * number % N_TAGS);
      else if (has_joined (positions, &collective, part) && shape->peer != CLEW_NO_PEER
               && shape->peer != (gint32) shape->rank)
        add_mark (writer, shape->rank, call, CLEW_CALL_ACTION_DEFER, 0);
    }
}

/* Calls, by thread; CLEW_NONE where there is none. */
typedef struct
{
  guint32 last_done;
  guint32 first_undone;
} ThreadState;

/* The thread that has the call position stops the rank. Each other one runs up to its own next
 * event. */
static void
mark_threads (ClewSegmentWriter *writer, const ClewCallPositions *positions, guint32 rank)
{
  const ClewTrace *plain = positions->plain;
  guint32 stopper =
      clew_trace_call (plain, rank, positions->ranks[rank].position.call).signature->thread;
  g_autoptr (GArray) states = g_array_new (FALSE, FALSE, sizeof (ThreadState));

  for (guint32 event = clew_trace_first_event (plain, rank);
       event < clew_trace_events_end (plain, rank); event++)
    {
      guint32 thread = clew_trace_event_call (plain, event).signature->thread;
      guint32 call = clew_trace_event (plain, event)->call;
      ThreadState *state;

      /* In a replay, any thread may make that call. */
      if (clew_trace_event_call (plain, event).signature->info->family == CLEW_FAMILY_PREADY)
        continue;
      while (states->len <= thread)
        g_array_append_vals (states, (&(ThreadState){ CLEW_NONE, CLEW_NONE }), 1);
      state = &g_array_index (states, ThreadState, thread);
      if (clew_call_positions_has_done (positions, event))
        state->last_done = call;
      else if (state->last_done
               == call) /* only the thread that stops the rank can stand inside a call */
        state->last_done = CLEW_NONE;
      else if (state->first_undone == CLEW_NONE)
        state->first_undone = call;
    }
  for (guint thread = 0; thread < states->len; thread++)
    {
      ThreadState state = g_array_index (states, ThreadState, thread);

      if (thread != stopper && state.last_done != CLEW_NONE)
        add_mark (writer, rank, state.last_done, CLEW_CALL_ACTION_PASS, 0);
      if (thread != stopper && state.first_undone != CLEW_NONE)
        add_mark (writer, rank, state.first_undone, CLEW_CALL_ACTION_GATE, 0);
    }
}

static void
mark_all (ClewSegmentWriter *writer, const ClewCallPositions *positions)
{
  for (guint32 rank = 0; rank < writer->n_ranks; rank++)
    {
      mark_sends (writer, positions, rank);
      if (clew_trace_has_threads (positions->plain, rank))
        mark_threads (writer, positions, rank);
    }
  for (guint32 i = 0; i < clew_trace_n_collectives (positions->plain); i++)
    mark_collective (writer, positions, i);
}

/* In place: a host that has the name in its cache would not see a new file under it. */
static gboolean
overwrite (const ClewSegmentWriter *writer, const char *name, guint32 rank, const GByteArray *bytes,
           GError **error)
{
  g_autofree char *path = clew_plan_name_file (writer->folder, name, rank);
  int fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  gboolean is_written;

  errno = fd < 0 ? errno : ENOSPC;
  is_written = fd >= 0 && write (fd, bytes->data, bytes->len) == (gssize) bytes->len;
  if (fd >= 0 && close (fd) == 0 && is_written)
    return TRUE;
  return clew_fail_to_write (path, errno, error);
}

gboolean
clew_segment_writer_announce_arrival (ClewSegmentWriter *writer, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  g_byte_array_append (bytes, (guint8 *) &writer->segment, sizeof writer->segment);
  return overwrite (writer, CLEW_REACHED_FILE, 0, bytes, error);
}

static gboolean
write_segment (ClewSegmentWriter *writer, guint32 rank, ClewCallPosition end, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  GArray *marks = writer->marks[rank];
  ClewSegment segment = { writer->segment, marks->len, end };

  g_array_sort (marks, clew_call_action_compare);
  g_byte_array_append (bytes, (guint8 *) &segment, sizeof segment);
  g_byte_array_append (bytes, (guint8 *) marks->data, marks->len * sizeof (ClewCallAction));
  return overwrite (writer, CLEW_SEGMENT_FILE, rank, bytes, error);
}

gboolean
clew_segment_writer_add_segment (ClewSegmentWriter *writer, const ClewCallPositions *positions,
                                 GError **error)
{
  if (writer->segment == 0 && !clew_segment_writer_announce_arrival (writer, error))
    return FALSE;
  writer->segment++;
  for (guint32 rank = 0; rank < writer->n_ranks; rank++)
    keep_emulations (writer->marks[rank]);
  if (positions != NULL)
    mark_all (writer, positions);
  for (guint32 rank = 0; rank < writer->n_ranks; rank++)
    if (!write_segment (writer, rank,
                        positions != NULL ? positions->ranks[rank].position
                                          : (ClewCallPosition){ CLEW_NO_CALL },
                        error))
      return FALSE;
  return TRUE;
}
