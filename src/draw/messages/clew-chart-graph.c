/* The ranks in a ring, with an arrow for what one node sent to another. The arrows are the items,
 * the heaviest first. What stays within a node is an arrow with no points, and colours the node. */
#include "clew-chart-private.h"
#include "clew-curved-arrow.h"
#include "clew-ranks.h"

#include <math.h>

#define MOST_ARROWS 160
#define FULL_WIDTH_ARROWS 12.0 /* more are drawn thinner */
#define CAPTION_HEIGHT 20.0
#define REACH 6.0 /* of the pointer */
#define RANK_PARTS 4

typedef struct
{
  guint32 from; /* nodes */
  guint32 to;
  ClewBundle bundle;
  ClewCurvedArrow curve;
} Arrow;

typedef struct
{
  ClewChart chart;
  ClewRing *ring;
  Arrow *arrows;
  guint n_busy;  /* pairs of nodes that could have an arrow */
  ClewLoad afar; /* between hosts */
  ClewColourScale scale;
} Graph;

static void
make_arrows (Graph *graph)
{
  const ClewChartSubject *subject = &graph->chart.subject;
  const ClewTrace *trace = subject->traffic->idle_index->trace;
  guint n_nodes = graph->ring->nodes->len;
  g_autofree ClewBundle *bundles = g_new0 (ClewBundle, (gsize) n_nodes * n_nodes);
  g_autoptr (GArray) sums = g_array_new (FALSE, FALSE, sizeof (ClewTrafficEdge));
  g_autoptr (GArray) heaviest = NULL;

  for (guint i = 0; i < subject->traffic->links->len; i++)
    {
      const ClewTrafficEdge *link = clew_traffic_link (subject->traffic, i);
      const guint32 *node_of = graph->ring->node_of;

      clew_bundle_add (&bundles[node_of[link->from] * n_nodes + node_of[link->to]], link,
                       subject->measure);
      if (clew_trace_rank (trace, link->from)->host != clew_trace_rank (trace, link->to)->host)
        clew_load_add (&graph->afar, &link->load);
    }
  for (guint i = 0; i < n_nodes * n_nodes; i++)
    {
      g_array_append_vals (sums, (&(ClewTrafficEdge){ i / n_nodes, i % n_nodes, bundles[i].load }),
                           1);
      graph->n_busy += bundles[i].load.of[subject->measure] > 0;
    }
  heaviest = clew_links_find_heaviest (sums, subject->measure, MOST_ARROWS);
  graph->chart.n_items = heaviest->len;
  graph->arrows = g_new (Arrow, heaviest->len);
  graph->scale.unit = clew_measure_unit (subject->measure);
  for (guint i = 0; i < heaviest->len; i++)
    {
      guint32 pair = CLEW_INDEX (heaviest, i);

      graph->arrows[i] = (Arrow){ pair / n_nodes, pair % n_nodes, bundles[pair] };
      if (graph->arrows[i].from != graph->arrows[i].to)
        clew_curved_arrow_route (&graph->arrows[i].curve, graph->ring, pair / n_nodes,
                                 pair % n_nodes);
      clew_colour_scale_include (&graph->scale, bundles[pair].load.of[subject->measure]);
    }
}

static void
lay_out (ClewChart *chart)
{
  Graph *graph = (Graph *) chart;
  ClewRect room = chart->room;

  if (!clew_chart_require_load (chart))
    return;
  room.width -= CLEW_COLOUR_BAR_WIDTH;
  room.height -= CAPTION_HEIGHT;
  graph->ring = clew_ring_new (chart->subject.traffic->idle_index->trace, chart->pen, room);
  make_arrows (graph);
}

static void
clear (ClewChart *chart)
{
  g_clear_pointer (&((Graph *) chart)->ring, clew_ring_free);
  g_free (((Graph *) chart)->arrows);
}

static double
place_of (const Graph *graph, const Arrow *arrow)
{
  return clew_colour_scale_place (&graph->scale,
                                  arrow->bundle.load.of[graph->chart.subject.measure]);
}

static void
paint_arrow (const Graph *graph, cairo_t *cr, const Arrow *arrow)
{
  double place = place_of (graph, arrow);
  double width = 1 + place * fmin (FULL_WIDTH_ARROWS / graph->chart.n_items, 1) * 2.5;
  const ClewPalette *palette = &graph->chart.pen->palette;

  /* The ends of the scale are too faint for thin lines. */
  clew_set_colour (cr, clew_colour_mix (clew_colour_on_scale (place), palette->text, 0.18));
  clew_curved_arrow_paint (&arrow->curve, cr, width);
}

static guint32
find_arrow (const Graph *graph, guint32 from, guint32 to)
{
  for (guint32 item = 0; item < graph->chart.n_items; item++)
    if (graph->arrows[item].from == from && graph->arrows[item].to == to)
      return item;
  return CLEW_NONE;
}

static ClewColour
fill_of (const Graph *graph, guint32 node)
{
  guint32 item = find_arrow (graph, node, node);

  if (item == CLEW_NONE)
    return graph->chart.pen->palette.background;
  return clew_colour_on_scale (place_of (graph, &graph->arrows[item]));
}

static void
paint_caption (const Graph *graph, cairo_t *cr)
{
  const ClewChart *chart = &graph->chart;
  ClewMeasure measure = chart->subject.measure;
  const char *host = clew_ring_node (graph->ring, 0)->host;
  g_autoptr (GString) text = g_string_new (NULL);

  if (graph->ring->n_hosts > 1)
    g_string_printf (text, _ ("%.0f%% is between the %u hosts. "),
                     100 * (double) graph->afar.of[measure]
                         / (double) chart->subject.traffic->total.of[measure],
                     graph->ring->n_hosts);
  else if (host != NULL)
    g_string_printf (text, _ ("All ranks ran on %s. "), host);
  if (graph->n_busy > chart->n_items)
    g_string_append_printf (text, _ ("These are the heaviest %u of %u arrows."), chart->n_items,
                            graph->n_busy);
  clew_set_colour (cr, clew_grey (&chart->pen->palette, CLEW_GREY_MUTED));
  clew_pen_write_lines (chart->pen, cr, CLEW_FONT_SMALL, text->str, chart->room.x,
                        chart->room.y + chart->room.height - CAPTION_HEIGHT + 6, chart->room.width);
}

static void
paint (const ClewChart *chart, cairo_t *cr)
{
  const Graph *graph = (const Graph *) chart;
  ClewRect room = chart->room;

  clew_ring_paint_hosts (graph->ring, chart->pen, cr);
  for (guint32 item = chart->n_items; item-- > 0;)
    paint_arrow (graph, cr, &graph->arrows[item]);
  for (guint32 node = 0; node < graph->ring->nodes->len; node++)
    clew_ring_node_paint (clew_ring_node (graph->ring, node), chart->pen, cr,
                          fill_of (graph, node));
  clew_paint_colour_bar (&graph->scale, chart->pen, cr, clew_chart_measure_name (chart),
                         round (room.x + room.width - CLEW_COLOUR_BAR_WIDTH + 14), room.y,
                         fmin (room.height - CAPTION_HEIGHT, 220));
  paint_caption (graph, cr);
}

static void
outline (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last)
{
  const Graph *graph = (const Graph *) chart;
  const Arrow *arrow = &graph->arrows[first];

  clew_curved_arrow_add_path (&arrow->curve, cr);
  clew_path_rounded (cr, clew_ring_node (graph->ring, arrow->to)->rect, G_MAXINT);
}

/* A node stands for what stays within it, or else for its heaviest arrow. */
static guint32
hit (const ClewChart *chart, double x, double y)
{
  const Graph *graph = (const Graph *) chart;
  guint32 nearest = CLEW_NONE;
  double least = REACH;

  for (guint32 item = 0; item < chart->n_items; item++)
    {
      const Arrow *arrow = &graph->arrows[item];
      double gap = clew_curved_arrow_distance (&arrow->curve, x, y);

      if (clew_rect_contains (clew_ring_node (graph->ring, arrow->from)->rect, x, y))
        {
          guint32 within = find_arrow (graph, arrow->from, arrow->from);

          return within != CLEW_NONE ? within : item;
        }
      nearest = gap < least ? item : nearest;
      least = fmin (gap, least);
    }
  return nearest;
}

static guint32
find (const ClewChart *chart, const ClewChartTarget *mark)
{
  const Graph *graph = (const Graph *) chart;

  if (!clew_chart_target_has_pair (mark))
    return CLEW_NONE;
  return find_arrow (graph, graph->ring->node_of[mark->senders.first],
                     graph->ring->node_of[mark->receivers.first]);
}

/* Returns: whether the ranks of @node are a @range. */
static gboolean
find_range (const Graph *graph, guint32 node, ClewRankRange *range)
{
  const GArray *ranks = clew_ring_node (graph->ring, node)->ranks;

  *range = (ClewRankRange){ CLEW_INDEX (ranks, 0), CLEW_INDEX (ranks, ranks->len - 1) + 1 };
  return range->end - range->first == ranks->len;
}

static ClewChartTarget
mark (const ClewChart *chart, guint32 item)
{
  const Graph *graph = (const Graph *) chart;
  const Arrow *arrow = &graph->arrows[item];
  ClewChartTarget pair = { 0 };

  if (find_range (graph, arrow->from, &pair.senders)
      && find_range (graph, arrow->to, &pair.receivers))
    return pair;
  return clew_chart_target_of_pair (arrow->bundle.heaviest->from, arrow->bundle.heaviest->to);
}

static char *
describe (const ClewChart *chart, guint32 item)
{
  const Graph *graph = (const Graph *) chart;
  const Arrow *arrow = &graph->arrows[item];
  const GArray *sources = clew_ring_node (graph->ring, arrow->from)->ranks;
  const GArray *targets = clew_ring_node (graph->ring, arrow->to)->ranks;
  g_autofree char *from = clew_ranks_to_text (sources, RANK_PARTS);
  g_autofree char *to = clew_ranks_to_text (targets, RANK_PARTS);

  return clew_bundle_describe (&arrow->bundle, chart, from, to,
                               sources->len == 1 && targets->len == 1);
}

const ClewChartType clew_graph_chart = {
  sizeof (Graph), lay_out, clear, paint, outline, hit, find, mark, describe,
};
