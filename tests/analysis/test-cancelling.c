/* Long work tells its meter how far it has come, and once it is cancelled, comes no further. */
#include "clew-meter.h"
#include "clew-timeline-frame.h"
#include "clew-traffic.h"
#include "clew-waits.h"
#include "synthetic.h"

static ClewTrace *trace;
static ClewIdleIndex *idle_index;
static ClewFraming framing;

/* Each returns whether it came to a result. */

static gboolean
make_timetable (GCancellable *cancellable)
{
  g_autoptr (ClewIdleIndex) made = clew_idle_index_new (trace, cancellable);

  return made != NULL;
}

static gboolean
make_traffic (GCancellable *cancellable)
{
  g_autoptr (ClewTraffic) made =
      clew_traffic_new (idle_index, &(ClewRunPart){ CLEW_WHOLE_RUN }, cancellable);

  return made != NULL;
}

static gboolean
make_utilization (GCancellable *cancellable)
{
  g_autofree ClewUtilization *made =
      clew_utilization_new (idle_index, &(ClewRunPart){ CLEW_WHOLE_RUN }, 10, cancellable);

  return made != NULL;
}

static gboolean
make_waits (GCancellable *cancellable)
{
  g_autoptr (ClewWaits) made = clew_waits_new (trace, cancellable, NULL);

  return made != NULL;
}

static gboolean
make_clock_timeline (GCancellable *cancellable)
{
  g_autoptr (ClewTimeline) made = clew_timeline_new_clock (trace, cancellable);

  return made != NULL;
}

static gboolean
make_logical_timeline (GCancellable *cancellable)
{
  g_autoptr (ClewTimeline) made = clew_timeline_new_logical (trace, NULL, cancellable);

  return made != NULL;
}

static gboolean
make_frame (GCancellable *cancellable)
{
  g_autoptr (ClewTimelineFrame) made = clew_timeline_frame_new (&framing, FALSE, cancellable);

  return made != NULL;
}

typedef struct
{
  const char *name;
  gboolean (*work) (GCancellable *cancellable);
  const char *stage;
} Case;

typedef struct
{
  const char *stage;
  GCancellable *to_cancel; /* nullable */
  guint furthest;
} Watch;

static void
on_reading (ClewMeterReading reading, gpointer data)
{
  Watch *watch = data;

  if (!g_str_equal (reading.stage, watch->stage))
    return;
  watch->furthest = reading.percent;
  if (reading.percent > 0)
    g_cancellable_cancel (watch->to_cancel);
}

static void
test_stage (gconstpointer data)
{
  const Case *own = data;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Watch whole = { own->stage };
  Watch cut = { own->stage, cancellable };

  clew_meter_attach (cancellable, on_reading, &whole);
  g_assert_true (own->work (cancellable));
  g_assert_cmpuint (whole.furthest, >=, 50);

  clew_meter_attach (cancellable, on_reading, &cut);
  g_assert_false (own->work (cancellable));
  g_assert_cmpuint (cut.furthest, >, 0);
  g_assert_cmpuint (cut.furthest, <, whole.furthest);
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { "/cancelling/delays", make_timetable, "Finding the idle time" },
    { "/cancelling/sorting", make_timetable, "Sorting" },
    { "/cancelling/lifetimes", make_timetable, "Timing the ranks" },
    { "/cancelling/traffic", make_traffic, "Counting the messages" },
    { "/cancelling/utilization", make_utilization, "Adding up the times" },
    { "/cancelling/waits", make_waits, "Adding up the times" },
    { "/cancelling/overview", make_clock_timeline, "Making the overview" },
    { "/cancelling/steps", make_logical_timeline, "Counting the steps" },
    { "/cancelling/frame", make_frame, "Drawing the lanes" },
  };
  int status;

  g_test_init (&argc, &argv, NULL);
  trace = clew_synthesize_ring (16, 600);
  idle_index = clew_idle_index_new (trace, NULL);
  framing = (ClewFraming){ clew_timeline_new_clock (trace, NULL),
                           clew_rows_new (trace, CLEW_ROWS_BY_RANK, NULL, 0), .width = 100,
                           .height = 100 };
  framing.viewport = clew_viewport_whole (framing.timeline, framing.height);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].name, &cases[i], test_stage);
  status = g_test_run ();
  clew_framing_clear (&framing);
  clew_idle_index_unref (idle_index);
  clew_trace_unref (trace);
  return status;
}
