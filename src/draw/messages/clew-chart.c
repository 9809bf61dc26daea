#include "clew-chart-private.h"

#define MARGIN 10.0
#define HEADING_GAP 6.0

static char *
make_heading (ClewChartKind kind, const ClewChartSubject *subject)
{
  const ClewUtilization *utilization = subject->utilization;
  g_autofree char *uses = NULL;
  ClewUseMix mean;

  if (kind != CLEW_CHART_UTILIZATION || utilization == NULL)
    return clew_traffic_describe (subject->traffic);
  mean = clew_utilization_mean (utilization, 0, utilization->n_slices);
  uses = clew_use_mix_describe (&mean);
  return g_strdup_printf (_ ("Ranks on average: %s"), uses);
}

static double
write_heading (const ClewChart *chart, cairo_t *cr)
{
  return clew_pen_write_lines (chart->pen, cr, CLEW_FONT_TITLE, chart->heading, chart->bounds.x,
                               chart->bounds.y, chart->bounds.width);
}

ClewChart *
clew_chart_new (ClewChartKind kind, const ClewChartSubject *subject, ClewPen *pen, double width,
                double height)
{
  static const ClewChartType *const types[CLEW_N_CHARTS] = {
    &clew_matrix_chart,
    &clew_graph_chart,
    &clew_sizes_chart,
    &clew_utilization_chart,
  };
  ClewChart *chart = g_malloc0 (types[kind]->size);
  ClewRect bounds = clew_rect_grow ((ClewRect){ 0, 0, width, height }, -MARGIN);
  double top;

  *chart = (ClewChart){ types[kind], *subject, pen, bounds, .n_columns = 1 };
  chart->heading = make_heading (kind, subject);
  top = write_heading (chart, NULL) + HEADING_GAP;
  chart->room = (ClewRect){ bounds.x, bounds.y + top, bounds.width, bounds.height - top };
  chart->type->lay_out (chart);
  return chart;
}

void
clew_chart_free (ClewChart *chart)
{
  if (chart->type->clear != NULL)
    chart->type->clear (chart);
  g_free (chart->heading);
  g_free (chart);
}

/* The rim makes it stand out from any fill. */
static void
point_out (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last, double width)
{
  if (first == CLEW_NONE)
    return;
  chart->type->outline (chart, cr, first, last);
  clew_set_colour (cr, chart->pen->palette.background);
  cairo_set_line_width (cr, width + 2);
  cairo_stroke_preserve (cr);
  clew_set_colour (cr, chart->pen->palette.text);
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
}

/* Returns: the item at the far end of @mark, whose near end is at @first. */
static guint32
find_last (const ClewChart *chart, ClewChartTarget mark, guint32 first)
{
  const ClewUtilization *utilization = chart->subject.utilization;
  guint32 last;

  if (utilization != NULL && !clew_period_is_empty (mark.period))
    mark.period.begin = MIN (mark.period.end, utilization->period.end) - 1;
  if (clew_chart_target_has_pair (&mark))
    {
      ClewSquare square = chart->subject.square;
      guint32 length = square.length > 0 ? square.length : CLEW_MAX_RANKS;

      mark.senders.first = MIN (mark.senders.end, square.from + length) - 1;
      mark.receivers.first = MIN (mark.receivers.end, square.to + length) - 1;
    }
  last = clew_chart_find (chart, &mark);
  return last != CLEW_NONE ? last : first;
}

void
clew_chart_paint (const ClewChart *chart, cairo_t *cr, const ClewChartTarget *selected,
                  guint32 hovered)
{
  const ClewPalette *palette = &chart->pen->palette;
  guint32 first = clew_chart_find (chart, selected);
  guint32 last = find_last (chart, *selected, first);

  clew_set_colour (cr, palette->background);
  cairo_paint (cr);
  clew_set_colour (cr, palette->text);
  write_heading (chart, cr);
  if (chart->placeholder != NULL)
    {
      clew_set_colour (cr, clew_grey (palette, CLEW_GREY_MUTED));
      clew_pen_write (chart->pen, cr, CLEW_FONT_HEADING, chart->placeholder,
                      clew_rect_centre_x (chart->room), clew_rect_centre_y (chart->room),
                      CLEW_ALIGN_CENTRE);
      return;
    }
  chart->type->paint (chart, cr);
  if (first != CLEW_NONE && chart->type->veil != NULL)
    chart->type->veil (chart, cr, first, last);
  point_out (chart, cr, hovered, hovered, 1);
  point_out (chart, cr, first, last, 2);
}

guint32
clew_chart_hit (const ClewChart *chart, double x, double y)
{
  return chart->n_items > 0 ? chart->type->hit (chart, x, y) : CLEW_NONE;
}

guint32
clew_chart_find (const ClewChart *chart, const ClewChartTarget *mark)
{
  return chart->n_items > 0 ? chart->type->find (chart, mark) : CLEW_NONE;
}

ClewChartTarget
clew_chart_get_target (const ClewChart *chart, guint32 item)
{
  return chart->type->mark (chart, item);
}

char *
clew_chart_describe (const ClewChart *chart, guint32 item)
{
  return chart->type->describe (chart, item);
}

ClewChartTarget
clew_chart_target_of_event (const ClewTrace *trace, guint32 event)
{
  const ClewShape *shape = clew_trace_shape (trace, event);
  ClewChartTarget mark = { 0 };

  if (shape->kind == CLEW_KIND_SEND)
    mark = clew_chart_target_of_pair (shape->rank, shape->peer);
  else if (shape->kind == CLEW_KIND_RECEIVE && shape->peer != CLEW_NO_PEER)
    mark = clew_chart_target_of_pair (shape->peer, shape->rank);
  mark.has_event = TRUE;
  mark.event = event;
  return mark;
}

gboolean
clew_chart_require_load (ClewChart *chart)
{
  const ClewTraffic *traffic = chart->subject.traffic;

  if (traffic->total.of[chart->subject.measure] > 0)
    return TRUE;
  if (chart->subject.measure == CLEW_MEASURE_IDLE)
    chart->placeholder = traffic->idle_index->has_times ? _ ("No Rank Waited") : _ ("No Times");
  else
    chart->placeholder =
        traffic->total.of[CLEW_MEASURE_COUNT] > 0 ? _ ("Only Empty Messages") : _ ("No Messages");
  return FALSE;
}

const char *
clew_chart_measure_name (const ClewChart *chart)
{
  static const char *const names[CLEW_N_MEASURES] = { N_ ("messages"), N_ ("bytes"),
                                                      N_ ("idle time") };

  return _ (names[chart->subject.measure]);
}

void
clew_bundle_add (ClewBundle *bundle, const ClewTrafficEdge *link, ClewMeasure measure)
{
  clew_load_add (&bundle->load, &link->load);
  if (bundle->heaviest == NULL || link->load.of[measure] > bundle->heaviest->load.of[measure])
    bundle->heaviest = link;
}

char *
clew_bundle_describe (const ClewBundle *bundle, const ClewChart *chart, const char *from,
                      const char *to, gboolean is_one_pair)
{
  const ClewTrafficEdge *heaviest = bundle->heaviest;
  g_autofree char *load = clew_traffic_describe_load (chart->subject.traffic, &bundle->load);
  g_autofree char *most = NULL;

  if (is_one_pair)
    return g_strdup_printf (_ ("From rank %s to rank %s: %s"), from, to, load);
  if (heaviest == NULL)
    return g_strdup_printf (_ ("From ranks %s to ranks %s: %s"), from, to, load);
  most = clew_traffic_describe_load (chart->subject.traffic, &heaviest->load);
  return g_strdup_printf (_ ("From ranks %s to ranks %s: %s\nMost from rank %u to rank %u: %s"),
                          from, to, load, heaviest->from, heaviest->to, most);
}
