/* clew render --view timeline */

#include "clew-render-command.h"
#include "clew-ticker.h"
#include "clew-timeline-paint.h"
#include "clew-waits.h"

ClewTimelineOptions clew_timeline_options;

typedef struct
{
  ClewTimelineFrame *frame;
  const ClewTimelineMarks *marks;
  ClewTimelineLayout layout;
  ClewPen *pen;
} Picture;

static void
paint (cairo_t *cr, gpointer data)
{
  const Picture *picture = data;

  clew_timeline_paint (picture->frame, picture->marks, &picture->layout, picture->pen, cr);
}

static gboolean
refuse (GError **error, const char *message)
{
  return clew_fail_with (error, CLEW_ERROR_USAGE, "%s", message);
}

static ClewViewport
choose_viewport (const ClewRendering *rendering, const ClewTimeline *timeline, double height)
{
  ClewViewport viewport = clew_viewport_whole (timeline, height);

  if (rendering->period.begin != G_MININT64)
    viewport.begin =
        MAX (viewport.begin, clew_timeline_locate_time (timeline, rendering->period.begin));
  if (rendering->period.end != G_MAXINT64)
    viewport.end = MIN (viewport.end, clew_timeline_locate_time (timeline, rendering->period.end));
  return viewport;
}

static gboolean
save (const ClewRendering *rendering, ClewTimeline *timeline, ClewRows *rows,
      const ClewTimelineMarks *marks, GError **error)
{
  double height =
      rendering->height > 0 ? rendering->height : clew_timeline_natural_height (timeline);
  ClewTimelineLayout layout =
      clew_timeline_lay_out (timeline, rows, rendering->pen, rendering->width, height);
  ClewFraming framing = {
    timeline,           rows,
    rendering->subset,  choose_viewport (rendering, timeline, layout.lanes.height),
    layout.lanes.width, layout.lanes.height
  };
  g_autoptr (ClewTimelineFrame) frame = NULL;

  if (framing.viewport.begin >= framing.viewport.end)
    return refuse (error, _ ("--time lies outside the run"));
  framing.viewport = clew_viewport_clamp (framing.viewport, timeline, framing.height);
  frame = clew_timeline_frame_new (&framing, FALSE, clew_ticker ());
  return clew_rendering_save (rendering, height, paint,
                              &(Picture){ frame, marks, layout, rendering->pen }, error);
}

gboolean
clew_render_timeline (const ClewRendering *rendering, GError **error)
{
  const ClewTimelineOptions *options = &clew_timeline_options;
  const ClewScene *scene = rendering->scene;
  ClewTree *tree = scene != NULL ? scene->match->tree : NULL;
  gboolean is_logical = options->is_logical || !clew_trace_has_times (rendering->trace);
  g_auto (ClewTimelineMarks) marks = { CLEW_WHOLE_RUN };
  g_autoptr (ClewTimeline) timeline = NULL;
  g_autoptr (ClewRows) rows = NULL;
  ClewRowOrder order = CLEW_ROWS_BY_RANK;

  if (options->group != NULL && !clew_row_order_parse (options->group, &order))
    return refuse (error, _ ("--group must be rank, class or host"));
  if (is_logical && (options->has_critical_path || !clew_period_is_whole (rendering->period)))
    return refuse (error, options->is_logical
                              ? _ ("--time and --critical-path need clock time, and not --logical")
                              : _ ("--time and --critical-path need a trace with times"));
  if (options->has_critical_path)
    {
      g_autoptr (ClewWaits) waits = clew_waits_new (rendering->trace, clew_ticker (), error);

      if (waits == NULL)
        return FALSE;
      marks.critical = g_array_ref (waits->path);
    }
  clew_timeline_marks_set_stop (&marks, rendering->stop);
  clew_timeline_marks_set_match (&marks, scene != NULL ? scene->match : NULL);
  rows = clew_rows_new (rendering->trace, order, tree,
                        scene != NULL && scene->selected != CLEW_NONE ? scene->selected : 0);
  timeline = is_logical ? clew_timeline_new_logical (rendering->trace, tree, clew_ticker ())
                        : clew_timeline_new_clock (rendering->trace, clew_ticker ());
  return save (rendering, timeline, rows, &marks, error);
}
