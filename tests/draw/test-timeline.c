/* The timeline's index against sums over all calls, and its steps against happened-before. */
#include "clew-builder.h"
#include "clew-loops.h"
#include "clew-timeline-paint.h"
#include "clew-timeline-text.h"
#include "clew-trace-io.h"
#include "clew-waits.h"
#include "scenes.h"
#include "synthetic.h"

#include <math.h>

#define GAUSS                                                                                      \
  "tag pivot = 1 multicast; ch pivot = M_pivot @ R_pivot; pch iter = pivot onsome { 0..7 };"       \
  "match gauss = < iter^7 >;"

static double
overlap (double begin, double end, double other_begin, double other_end)
{
  return fmax (fmin (end, other_end) - fmax (begin, other_begin), 0);
}

/* The trace's calls must not overlap. */
static ClewBin
sum_directly (const ClewTimeline *timeline, const GArray *delays, guint32 rank, double begin,
              double end)
{
  const ClewTrace *trace = timeline->trace;
  ClewCall last = clew_trace_call (trace, rank, clew_trace_n_calls (trace, rank) - 1);
  double from = begin + (double) timeline->origin, to = end + (double) timeline->origin;
  double alive = overlap (from, to, (double) clew_trace_rank (trace, rank)->calls[0].begin,
                          (double) (last.begin + last.duration));
  double inside = 0, idle = 0;

  for (guint32 index = 0; index < clew_trace_n_calls (trace, rank); index++)
    {
      ClewCall call = clew_trace_call (trace, rank, index);

      inside += overlap (from, to, (double) call.begin, (double) (call.begin + call.duration));
    }
  for (guint i = 0; i < delays->len; i++)
    {
      const ClewDelay *delay = &g_array_index (delays, ClewDelay, i);

      if (delay->rank == rank)
        idle += overlap (from, to, (double) (delay->end - delay->length), (double) delay->end);
    }
  return (ClewBin){ { (float) ((alive - inside) / (to - from)),
                      (float) ((inside - idle) / (to - from)), (float) (idle / (to - from)) } };
}

static void
test_bins_equal_direct_sums (void)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_ring (3, 200);
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_clock (trace, NULL);
  g_autoptr (GArray) delays = clew_trace_find_delays (trace, NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  g_assert_cmpuint (delays->len, >, 100);
  for (guint round = 0; round < 60; round++)
    {
      guint32 rank = round % 3;
      guint n_bins = g_rand_int_range (random, 1, 400);
      double begin = g_rand_double_range (random, -0.1, 1) * timeline->length;
      double stride = timeline->length / n_bins / pow (10, g_rand_double_range (random, 0, 4));
      g_autofree ClewBin *bins = g_new0 (ClewBin, n_bins);

      clew_timeline_add_to_bins (timeline, rank, begin, begin + n_bins * stride, NULL, 1, bins,
                                 n_bins);
      for (guint i = 0; i < n_bins; i++)
        {
          ClewBin expected =
              sum_directly (timeline, delays, rank, begin + i * stride, begin + (i + 1) * stride);

          for (ClewUse use = 0; use < CLEW_N_USES; use++)
            g_assert_cmpfloat_with_epsilon (bins[i].shares[use], expected.shares[use], 1e-4);
        }
    }
}

static void
test_stepping_visits_every_item_once (void)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_ring (3, 10);

  for (int is_logical = 0; is_logical <= 1; is_logical++)
    {
      g_autoptr (ClewTimeline) timeline = is_logical ? clew_timeline_new_logical (trace, NULL, NULL)
                                                     : clew_timeline_new_clock (trace, NULL);
      guint32 rank = 1, item = 7, n_seen[3] = { 0 };
      double now = -1;

      while (clew_timeline_step (timeline, TRUE, &rank, &item))
        ;
      do
        {
          g_assert_cmpuint (item, ==, n_seen[rank]++);
          g_assert_cmpfloat (clew_timeline_block (timeline, rank, item).begin, >=, now);
          now = clew_timeline_block (timeline, rank, item).begin;
        }
      while (clew_timeline_step (timeline, FALSE, &rank, &item));
      for (rank = 0; rank < 3; rank++)
        g_assert_cmpuint (n_seen[rank], ==, is_logical ? 50 : 60);
    }
}

static void
check_causes_come_first (const ClewTimeline *timeline)
{
  const ClewTrace *trace = timeline->trace;

  for (guint32 event = 0; event < trace->n_events; event++)
    {
      double step = clew_timeline_locate_event (timeline, event);

      g_assert_cmpfloat (step, <, timeline->length);
      if (clew_trace_index_of (trace, event) > 0)
        g_assert_cmpfloat (clew_timeline_locate_event (timeline, event - 1), <, step);
      if (clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE)
        g_assert_cmpfloat (
            clew_timeline_locate_event (timeline, clew_trace_event (trace, event)->partner), <,
            step);
    }
}

static void
test_steps_of_a_ring (void)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_ring (5, 8);
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_logical (trace, NULL, NULL);
  ClewBin all = { 0 };

  check_causes_come_first (timeline);
  g_assert_cmpfloat (timeline->length, ==, 40);
  clew_timeline_add_to_bins (timeline, 2, 0.5, 10.5, NULL, 1, &all, 1);
  g_assert_cmpfloat_with_epsilon (all.shares[CLEW_STEP_SEND], 0.4, 1e-6);
  g_assert_cmpfloat_with_epsilon (all.shares[CLEW_STEP_RECEIVE], 0.4, 1e-6);
  g_assert_cmpfloat_with_epsilon (all.shares[CLEW_STEP_OTHER], 0.2, 1e-6);
}

static ClewSubset *
subset_of (const ClewTree *tree, guint32 node)
{
  ClewSubset *subset = clew_subset_new (tree->trace);

  clew_subset_add_node (subset, tree, node);
  clew_subset_finish (subset, NULL);
  return subset;
}

/* Returns: how many phases have an event before their own steps. */
static guint
count_early_phases (const char *name)
{
  g_autoptr (ClewScene) scene = scene_of_trace (name, GAUSS);
  ClewTree *tree = scene->match->tree;
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_logical (tree->trace, tree, NULL);
  guint n_early = 0;

  check_causes_come_first (timeline);
  for (guint i = 0; i < timeline->phases->len; i++)
    {
      const ClewPhaseSteps *phase = &g_array_index (timeline->phases, ClewPhaseSteps, i);
      g_autoptr (ClewSubset) subset = subset_of (tree, phase->node);
      double begin, end;

      g_assert_true (clew_timeline_locate_subset (timeline, subset, &begin, &end));
      g_assert_cmpfloat (end, ==, phase->end);
      n_early += begin < phase->begin;
    }
  g_assert_cmpuint (timeline->phases->len, >, 1);
  return n_early;
}

static void
test_phases_align_unless_they_overlap (void)
{
  g_assert_cmpuint (count_early_phases ("gauss-good.xml"), ==, 0);
  g_assert_cmpuint (count_early_phases ("gauss-race.xml"), >, 0);
  g_assert_cmpuint (count_early_phases ("gauss-race-sends.xml"), >, 0);
}

static void
test_merged_sends_are_plain_events (void)
{
  g_autoptr (ClewScene) scene = scene_of_trace ("gauss-race-sends.xml", GAUSS);
  const ClewTree *tree = scene->match->tree;
  g_autoptr (ClewSubset) subset = subset_of (tree, nth_child (tree, 0, 2));

  g_assert_cmpuint (subset->n_events, ==, 14);
  for (guint32 event = 0; event < subset->trace->n_events; event++)
    {
      const ClewShape *shape = clew_trace_shape (subset->trace, event);

      g_assert_cmpint (clew_subset_has_event (subset, event), ==,
                       (clew_shape_sends (shape) ? (gint32) shape->rank : shape->peer) == 2);
    }
}

static void
test_a_loop_item_is_its_line (void)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_ring (3, 70);
  g_autoptr (ClewLoops) loops = clew_loops_new (trace, NULL, NULL);
  g_autoptr (ClewSubset) item = clew_subset_new (trace);
  g_autoptr (ClewSubset) line = clew_subset_new (trace);

  clew_subset_add_loop (item, loops, (int[]){ 0, 1 }, 2, NULL);
  clew_subset_finish (item, NULL);
  clew_subset_add_line (line, clew_intern ("ring.c"), 27);
  clew_subset_finish (line, NULL);
  g_assert_cmpuint (item->n_calls, ==, 210);
  g_assert_cmpuint (item->n_events, ==, 210);
  for (guint32 call = 0; call < 420; call++)
    {
      g_assert_cmpint (clew_subset_has_call (item, 2, call), ==, call % 6 == 1);
      g_assert_cmpint (clew_subset_has_call (line, 2, call), ==, call % 6 == 1);
    }
}

static ClewTimelineFrame *
frame_of (ClewTimeline *timeline, double length, gboolean sketch)
{
  g_autoptr (ClewRows) rows = clew_rows_new (timeline->trace, CLEW_ROWS_BY_RANK, NULL, 0);
  ClewFraming framing = { timeline, rows, NULL, clew_viewport_whole (timeline, 400), 800, 400 };

  framing.viewport.begin = 0;
  framing.viewport.end = length;
  return clew_timeline_frame_new (&framing, sketch, NULL);
}

static void
test_density_stands_in_for_arrows (void)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_ring (4, 2000);
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_logical (trace, NULL, NULL);
  g_autoptr (ClewTimelineFrame) near = frame_of (timeline, 15, TRUE);
  g_autoptr (ClewTimelineFrame) far = frame_of (timeline, timeline->length, TRUE);
  double n_sends = 0;

  g_assert_false (near->is_dense);
  g_assert_cmpuint (near->messages->len, ==, 3 * 4 * 2);
  g_assert_null (g_array_index (near->lanes, ClewLane, 0).bins);
  g_assert_true (far->is_dense);
  g_assert_cmpuint (far->messages->len, ==, 0);
  for (guint i = 0; i < far->lanes->len * far->n_columns; i++)
    n_sends += far->densities[i];
  g_assert_cmpfloat (n_sends, ==, 2000 * 4 * 2);
}

static void
test_many_ranks_share_lanes (void)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_ring (10000, 1);
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_clock (trace, NULL);
  g_autoptr (ClewTimelineFrame) sketch = frame_of (timeline, timeline->length, TRUE);
  g_autoptr (ClewTimelineFrame) frame = frame_of (timeline, timeline->length, FALSE);
  g_autoptr (ClewWaits) waits = clew_waits_new (trace, NULL, NULL);

  g_assert_true (sketch->is_sketch);
  g_assert_false (frame->is_sketch);
  g_assert_cmpuint (frame->lanes->len, ==, 157);
  for (guint i = 0; i < frame->lanes->len; i++)
    {
      const ClewLane *lane = &g_array_index (frame->lanes, ClewLane, i);
      double idle = 0, expected = 0;

      g_assert_cmpfloat (clew_frame_bar (frame, lane->first_row).height, >=, 2);
      for (guint column = 0; column < frame->n_columns; column++)
        idle += lane->bins[column].shares[CLEW_USE_IDLE] * timeline->length / frame->n_columns;
      for (guint32 rank = lane->first_row; rank < lane->end_row; rank++)
        expected += (double) waits->ranks[rank].idle / (lane->end_row - lane->first_row);
      g_assert_cmpfloat_with_epsilon (idle, expected, 1);
    }
}

static void
test_a_shared_lane_shows_any_open_call (void)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (1000, "test");
  ClewLog *log = clew_builder_get_log (builder, 501);
  ClewSignature hanging = { .name = clew_intern ("MPI_Recv"), .flags = CLEW_CALL_OPEN };
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewTimeline) timeline = NULL;
  g_autoptr (ClewTimelineFrame) frame = NULL;

  clew_log_begin_call (log, clew_log_add_signature (log, &hanging), CLEW_NO_TIME);
  trace = clew_builder_finish (builder, NULL, NULL);
  timeline = clew_timeline_new_logical (trace, NULL, NULL);
  frame = frame_of (timeline, timeline->length, TRUE);
  g_assert_cmpuint (frame->rows_per_lane, ==, 8);
  for (guint lane = 0; lane < frame->lanes->len; lane++)
    g_assert_cmpuint (clew_timeline_frame_lane (frame, lane)->open_rank, ==,
                      lane == 501 / 8 ? 501 : CLEW_NONE);
}

static void
test_tooltips (void)
{
  g_autoptr (ClewTrace) trace = clew_synthesize_token_ring (3, 2);
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_clock (trace, NULL);
  g_autoptr (ClewTimelineFrame) frame = frame_of (timeline, 8000, TRUE);
  g_autofree char *text = clew_timeline_frame_describe_spot (frame, 2, 100);

  g_assert_cmpstr (text, ==,
                   "Rank 2: MPI_Recv at ring.c:40\nAt 0.0000000 s, for 4 µs\nIdle for 2 µs\n"
                   "R_1 from rank 1, 8 B");
}

/* The receive begins first and ends last, so its event follows the other thread's two. */
static void
test_a_call_lists_its_own_events (void)
{
  const char *path = g_test_get_filename (G_TEST_DIST, "draw", "threads.xml", NULL);
  g_autoptr (ClewTrace) trace = clew_trace_open (path, NULL, NULL);
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_clock (trace, NULL);
  const guint32 made[] = { 2, 0, 1 };

  for (guint32 call = 0; call < G_N_ELEMENTS (made); call++)
    {
      g_autoptr (GArray) events = clew_timeline_list_events (timeline, 0, call);

      g_assert_cmpmem (events->data, events->len * sizeof *made, &made[call], sizeof *made);
    }
}

static void
test_work_between_polls_is_computing (void)
{
  const char *path = g_test_get_filename (G_TEST_DIST, "draw", "polls.xml", NULL);
  g_autoptr (ClewTrace) trace = clew_trace_open (path, NULL, NULL);
  g_autoptr (ClewTimeline) timeline = clew_timeline_new_clock (trace, NULL);
  const float expected[][CLEW_N_USES] = { { 0.5f, 0.25f, 0.25f }, { 0, 0, 1 } };
  ClewBin bins[2] = { 0 };

  clew_timeline_add_to_bins (timeline, 0, 0, 8e9, NULL, 1, bins, G_N_ELEMENTS (bins));
  for (gsize i = 0; i < G_N_ELEMENTS (bins); i++)
    for (ClewUse use = 0; use < CLEW_N_USES; use++)
      g_assert_cmpfloat_with_epsilon (bins[i].shares[use], expected[i][use], 1e-6);
  g_assert_cmpfloat_with_epsilon (
      clew_timeline_idle_time (timeline, 0, clew_timeline_block (timeline, 0, 0)), 5e9, 1e4);
}

static void
test_all_reports_share_one_lifetime (void)
{
  static const struct
  {
    const char *name;
    gint64 begin;
    gint64 duration;
  } calls[] = {
    { "MPI_Initialized", 0, 10 },  { "MPI_Init_thread", 20, 80 }, { "MPI_Pcontrol", 400, 100 },
    { "MPI_Finalize", 1100, 500 }, { "MPI_Finalized", 9000, 10 },
  };
  g_autoptr (ClewBuilder) builder = clew_builder_new (1, "test");
  ClewLog *log = clew_builder_get_log (builder, 0);
  g_autoptr (ClewTrace) trace = NULL;
  g_autoptr (ClewTimeline) timeline = NULL;
  g_autoptr (ClewWaits) waits = NULL;
  g_autoptr (ClewIdleIndex) idle_index = NULL;
  g_autofree ClewUtilization *utilization = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (calls); i++)
    {
      guint32 signature =
          clew_log_add_signature (log, &(ClewSignature){ .name = clew_intern (calls[i].name) });

      clew_log_end_call (log, clew_log_begin_call (log, signature, calls[i].begin), signature,
                         calls[i].duration, 1);
    }
  trace = clew_builder_finish (builder, NULL, NULL);
  timeline = clew_timeline_new_clock (trace, NULL);
  g_assert_cmpint (timeline->origin, ==, 100);
  g_assert_cmpfloat (timeline->length, ==, 1000);

  waits = clew_waits_new (trace, NULL, NULL);
  g_assert_cmpint (waits->ranks[0].compute, ==, 900);
  g_assert_cmpint (waits->ranks[0].overhead, ==, 100);
  g_assert_cmpint (waits->critical[0], ==, 1000);

  idle_index = clew_idle_index_new (trace, NULL);
  utilization = clew_utilization_new (idle_index, &(ClewRunPart){ CLEW_WHOLE_RUN }, 1, NULL);
  g_assert_cmpfloat_with_epsilon (utilization->slices[0].ranks[CLEW_USE_COMPUTING], 0.9, 1e-9);
  g_assert_cmpfloat_with_epsilon (utilization->slices[0].ranks[CLEW_USE_COMMUNICATING], 0.1, 1e-9);
}

static void
test_rows_by_class (void)
{
  g_autoptr (ClewScene) scene = scene_of_steps ("aA", SCENE_FLAT);
  const ClewTree *tree = scene->match->tree;
  g_autoptr (ClewRows) even =
      clew_rows_new (tree->trace, CLEW_ROWS_BY_CLASS, tree, nth_child (tree, 0, 0));
  g_autoptr (ClewRows) odd = clew_rows_new (tree->trace, CLEW_ROWS_BY_CLASS, tree, 0);

  g_assert_cmpuint (even->starts->len, ==, 1);
  g_assert_cmpmem (odd->starts->data, odd->starts->len * sizeof (guint32), ((guint32[]){ 0, 3 }),
                   2 * sizeof (guint32));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timeline/bins-equal-direct-sums", test_bins_equal_direct_sums);
  g_test_add_func ("/timeline/stepping", test_stepping_visits_every_item_once);
  g_test_add_func ("/timeline/steps-of-a-ring", test_steps_of_a_ring);
  g_test_add_func ("/timeline/phases", test_phases_align_unless_they_overlap);
  g_test_add_func ("/timeline/density", test_density_stands_in_for_arrows);
  g_test_add_func ("/timeline/many-ranks", test_many_ranks_share_lanes);
  g_test_add_func ("/timeline/open-calls", test_a_shared_lane_shows_any_open_call);
  g_test_add_func ("/timeline/tooltips", test_tooltips);
  g_test_add_func ("/timeline/events-of-a-call", test_a_call_lists_its_own_events);
  g_test_add_func ("/timeline/work-between-polls", test_work_between_polls_is_computing);
  g_test_add_func ("/timeline/lifetime", test_all_reports_share_one_lifetime);
  g_test_add_func ("/timeline/rows-by-class", test_rows_by_class);
  g_test_add_func ("/subset/merged-sends", test_merged_sends_are_plain_events);
  g_test_add_func ("/subset/loop-and-line", test_a_loop_item_is_its_line);
  return g_test_run ();
}
