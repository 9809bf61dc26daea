#include "clew-timeline-text.h"

#include "clew-amount.h"
#include "clew-ranks.h"
#include "clew-wording.h"

#include <math.h>

#define MOST_EVENTS 4
#define MOST_RANK_PARTS 6

static ClewAmount
duration (double nanoseconds)
{
  return clew_amount (CLEW_UNIT_NANOSECONDS, nanoseconds);
}

static void
append_call (GString *out, const ClewTrace *trace, guint32 rank, guint32 index)
{
  const ClewSignature *signature = clew_trace_call (trace, rank, index).signature;

  g_string_append (out, signature->name != NULL ? signature->name : _ ("a call"));
  clew_append_at_site (out, trace, signature->site);
}

static void
append_times (GString *out, ClewCall call)
{
  g_autofree char *begin = NULL;

  if (call.begin == CLEW_NO_TIME)
    return;
  begin = clew_time_to_text (call.begin, CLAMP ((double) call.duration / 10, 1, 1e6));
  g_string_append_c (out, '\n');
  if (call.signature->flags & CLEW_CALL_OPEN)
    g_string_append_printf (out, _ ("Entered at %s, and never returned"), begin);
  else if (call.repeats > 1)
    g_string_append_printf (out, _ ("%s failed polls from %s, over %s"),
                            clew_amount (CLEW_UNIT_COUNT, (double) call.repeats).text, begin,
                            duration ((double) MAX (call.duration, 0)).text);
  else if (call.duration != CLEW_NO_TIME)
    g_string_append_printf (out, _ ("At %s, for %s"), begin,
                            duration ((double) call.duration).text);
  else
    g_string_append_printf (out, _ ("At %s"), begin);
}

static void
append_heading (GString *out, const ClewTrace *trace, guint32 rank, guint32 call)
{
  g_string_append_printf (out, _ ("Rank %u: "), rank);
  append_call (out, trace, rank, call);
  append_times (out, clew_trace_call (trace, rank, call));
}

char *
clew_timeline_describe_item (const ClewTimeline *timeline, guint32 rank, guint32 item)
{
  ClewItemSpan block = clew_timeline_block (timeline, rank, item);
  double idle = clew_timeline_idle_time (timeline, rank, block);
  g_autoptr (GArray) events = clew_timeline_list_events (timeline, rank, item);
  GString *out = g_string_new (NULL);

  append_heading (out, timeline->trace, rank, clew_timeline_place (timeline, rank, item).call);
  if (idle > 0 && clew_timeline_find_open_call (timeline, rank) != item)
    {
      g_string_append_c (out, '\n');
      g_string_append_printf (out, _ ("Idle for %s"), duration (idle).text);
    }
  for (guint i = 0; i < MIN (events->len, MOST_EVENTS); i++)
    {
      guint32 event = CLEW_INDEX (events, i);

      g_string_append_c (out, '\n');
      clew_append_event (out, timeline->trace, event);
      if (clew_trace_shape (timeline->trace, event)->size > 0)
        g_string_append_printf (
            out, ", %s",
            clew_amount (CLEW_UNIT_BYTES, (double) clew_trace_shape (timeline->trace, event)->size)
                .text);
    }
  if (events->len > MOST_EVENTS)
    g_string_append_printf (
        out, ngettext ("\nand %u more event", "\nand %u more events", events->len - MOST_EVENTS),
        events->len - MOST_EVENTS);
  return g_string_free (out, FALSE);
}

static char *
describe_bin (const ClewTimelineFrame *frame, const ClewLane *lane, const ClewBin *bin)
{
  g_autoptr (GArray) ranks = clew_rows_list (frame->framing.rows, lane->first_row, lane->end_row);
  g_autofree char *names = clew_ranks_to_text (ranks, MOST_RANK_PARTS);
  GString *out = g_string_new (NULL);
  double stride = (frame->framing.viewport.end - frame->framing.viewport.begin) / frame->n_columns;

  g_string_printf (out, ngettext ("Rank %s\n", "Ranks %s\n", ranks->len), names);
  if (frame->framing.timeline->is_logical)
    g_string_append_printf (
        out, _ ("Of the steps here, %.0f%% send, %.0f%% receive and %.0f%% do something else"),
        100 * bin->shares[CLEW_STEP_SEND], 100 * bin->shares[CLEW_STEP_RECEIVE],
        100 * bin->shares[CLEW_STEP_OTHER]);
  else
    g_string_append_printf (
        out, _ ("In these %s: %.0f%% computing, %.0f%% in MPI, %.0f%% idle\nSends of a rank: %.3g"),
        duration (stride).text, 100 * bin->shares[CLEW_USE_COMPUTING],
        100 * bin->shares[CLEW_USE_COMMUNICATING], 100 * bin->shares[CLEW_USE_IDLE], bin->sends);
  return g_string_free (out, FALSE);
}

static char *
describe_gap (const ClewTimeline *timeline, guint32 rank, double position)
{
  guint32 next = clew_timeline_count_before (timeline, rank, position);
  GString *out;

  if (timeline->is_logical || next == 0 || next == clew_timeline_n_items (timeline, rank))
    return NULL;
  out = g_string_new (NULL);
  g_string_printf (out, _ ("Rank %u: computing for %s\nbefore "), rank,
                   duration (clew_timeline_block (timeline, rank, next).begin
                             - clew_timeline_block (timeline, rank, next - 1).end)
                       .text);
  append_call (out, timeline->trace, rank, next);
  return g_string_free (out, FALSE);
}

char *
clew_timeline_frame_describe_spot (const ClewTimelineFrame *frame, guint32 row, double x)
{
  const ClewFraming *framing = &frame->framing;
  guint32 index =
      (row - g_array_index (frame->lanes, ClewLane, 0).first_row) / frame->rows_per_lane;
  const ClewLane *lane =
      &g_array_index (frame->lanes, ClewLane, MIN (index, frame->lanes->len - 1));
  guint32 rank = framing->rows->ranks[row];
  guint32 item = clew_timeline_frame_find_item (frame, rank, x);
  guint32 n_here =
      clew_timeline_count_before (framing->timeline, rank, clew_framing_position (framing, x + 1))
      - clew_timeline_count_before (framing->timeline, rank,
                                    clew_framing_position (framing, x - 1));

  if (lane->bins != NULL && (frame->rows_per_lane > 1 || n_here > 1))
    return describe_bin (frame, lane,
                         &lane->bins[(guint) CLAMP (x / framing->width * frame->n_columns, 0,
                                                    frame->n_columns - 1)]);
  if (item != CLEW_NONE)
    return clew_timeline_describe_item (framing->timeline, rank, item);
  return describe_gap (framing->timeline, rank, clew_framing_position (framing, x));
}

static void
append_period (GString *out, gint64 begin, gint64 end)
{
  g_autofree char *from = clew_time_to_text (begin, (double) (end - begin) / 100);
  g_autofree char *to = clew_time_to_text (end, (double) (end - begin) / 100);

  g_string_append_printf (out, _ ("From %s to %s"), from, to);
}

char *
clew_timeline_frame_describe (const ClewTimelineFrame *frame)
{
  const ClewFraming *framing = &frame->framing;
  const ClewTimeline *timeline = framing->timeline;
  double begin = CLAMP (framing->viewport.begin, 0, timeline->length);
  double end = CLAMP (framing->viewport.end, 0, timeline->length);
  g_autoptr (GArray) ranks =
      clew_rows_list (framing->rows, g_array_index (frame->lanes, ClewLane, 0).first_row,
                      g_array_index (frame->lanes, ClewLane, frame->lanes->len - 1).end_row);
  g_autofree char *names = clew_ranks_to_text (ranks, MOST_RANK_PARTS);
  guint n_groups = framing->rows->starts->len;
  GString *out = g_string_new (NULL);

  if (timeline->is_logical)
    g_string_printf (out, _ ("Steps %.0f to %.0f"), floor (begin), ceil (end) - 1);
  else
    append_period (out, timeline->origin + (gint64) begin, timeline->origin + (gint64) end);
  g_string_append_printf (out, ngettext ("\nRank %s", "\nRanks %s", ranks->len), names);
  if (n_groups > 0)
    g_string_append_printf (out, ngettext ("\n%u group", "\n%u groups", n_groups), n_groups);
  if (frame->is_dense)
    g_string_append (out, _ ("\nMessages are shown as a density"));
  else
    g_string_append_printf (out, ngettext ("\n%u arrow", "\n%u arrows", frame->messages->len),
                            frame->messages->len);
  return g_string_free (out, FALSE);
}

char *
clew_subset_describe (const ClewSubset *subset)
{
  g_autofree char *ranks = clew_ranks_to_text (subset->ranks, MOST_RANK_PARTS);
  GString *out = g_string_new (NULL);

  if (subset->n_calls == 0)
    return g_string_free (g_string_append (out, _ ("No calls")), FALSE);
  if (subset->n_calls == 1)
    {
      append_heading (out, subset->trace, subset->first.rank, subset->first.call);
      return g_string_free (out, FALSE);
    }
  g_string_printf (out, ngettext ("%u call", "%u calls", subset->n_calls), subset->n_calls);
  g_string_append_printf (out, ngettext (", %u event", ", %u events", subset->n_events),
                          subset->n_events);
  g_string_append_printf (out, ngettext (", rank %s", ", ranks %s", subset->ranks->len), ranks);
  if (!clew_period_is_whole (subset->period))
    append_period (g_string_append_c (out, '\n'), subset->period.begin, subset->period.end);
  return g_string_free (out, FALSE);
}
