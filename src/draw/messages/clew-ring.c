#include "clew-ring.h"

#include "clew-subset.h"

#include <math.h>

#define MOST_NODES 64
#define NODE_HEIGHT 20.0
#define NODE_PADDING 5.0
#define NODE_GAP 8.0
#define BAND_RIM 4.0
#define HOST_HEIGHT 18.0
#define HOST_GAP 0.5 /* in nodes */
#define MOST_ASPECT 2.2
#define N_SAMPLES 720

/* Returns: (transfer full) (element-type GArray): the ranks of each host. */
static GPtrArray *
sort_by_host (const ClewTrace *trace)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (NULL, NULL);
  GPtrArray *hosts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      GArray *ranks = g_hash_table_lookup (by_name, clew_trace_rank (trace, rank)->host);

      if (ranks == NULL)
        {
          g_ptr_array_add (hosts, ranks = clew_indices_new ());
          g_hash_table_insert (by_name, (gpointer) clew_trace_rank (trace, rank)->host, ranks);
        }
      clew_indices_add (ranks, rank);
    }
  return hosts;
}

/* Returns: (transfer full): @host without its domain. */
static char *
shorten (const char *host)
{
  if (host == NULL)
    return g_strdup (_ ("unknown"));
  return g_hostname_is_ip_address (host) ? g_strdup (host) : g_strndup (host, strcspn (host, "."));
}

static void
clear_node (gpointer node)
{
  g_free (((ClewRingNode *) node)->label);
  g_array_unref (((ClewRingNode *) node)->ranks);
}

static void
add_rank_nodes (ClewRing *ring, const ClewTrace *trace, const GArray *ranks, guint stride)
{
  for (guint first = 0; first < ranks->len; first += stride)
    {
      guint count = MIN (stride, ranks->len - first);
      const guint32 *own = &CLEW_INDEX (ranks, first);
      /* A host's ranks need not be neighbours. */
      gboolean is_range = own[count - 1] - own[0] + 1 == count;
      ClewRingNode node = {
        .label = is_range ? clew_rank_range_to_text ((ClewRankRange){ own[0], own[0] + count })
                          : g_strdup_printf ("%u,%u%s", own[0], own[1], count > 2 ? ",…" : ""),
        .ranks = g_array_append_vals (clew_indices_new (), own, count),
        .host = clew_trace_rank (trace, own[0])->host,
      };

      g_array_append_val (ring->nodes, node);
    }
}

static void
add_host_nodes (ClewRing *ring, const ClewTrace *trace, const GPtrArray *hosts, guint stride)
{
  for (guint first = 0; first < hosts->len; first += stride)
    {
      guint count = MIN (stride, hosts->len - first);
      ClewRingNode node = { .ranks = clew_indices_new () };
      g_autofree char *name = NULL;

      for (guint i = first; i < first + count; i++)
        g_array_append_vals (node.ranks, ((GArray *) hosts->pdata[i])->data,
                             ((GArray *) hosts->pdata[i])->len);
      g_array_sort (node.ranks, clew_compare_indices);
      node.host = clew_trace_rank (trace, CLEW_INDEX (node.ranks, 0))->host;
      name = shorten (node.host);
      node.label = count > 1 ? g_strdup_printf ("%s +%u", name, count - 1) : g_strdup (name);
      g_array_append_val (ring->nodes, node);
    }
}

static gboolean
starts_band (const ClewRing *ring, guint index)
{
  return ring->has_bands
         && (index == 0
             || clew_ring_node (ring, index)->host != clew_ring_node (ring, index - 1)->host);
}

static double
measure_nodes (const ClewRing *ring, ClewPen *pen, double *host_width)
{
  double widest = NODE_HEIGHT;

  *host_width = 0;
  for (guint i = 0; i < ring->nodes->len; i++)
    {
      ClewRingNode *node = clew_ring_node (ring, i);
      g_autofree char *host = shorten (node->host);
      double width = ceil (clew_pen_measure (pen, CLEW_FONT_SMALL, node->label));

      node->rect = (ClewRect){ 0, 0, fmax (width + 2 * NODE_PADDING, NODE_HEIGHT), NODE_HEIGHT };
      widest = fmax (widest, node->rect.width);
      if (ring->has_bands)
        *host_width = fmax (*host_width, clew_pen_measure (pen, CLEW_FONT_SMALL_BOLD, host) + 10);
    }
  return widest;
}

/* Nodes stand equally far apart as measured in their own widths and heights, so they crowd where
 * the ellipse is steep. Returns: whether they fit. */
static gboolean
place_nodes (ClewRing *ring, ClewPen *pen, ClewRect room)
{
  double host_width;
  double widest = measure_nodes (ring, pen, &host_width);
  double rim = ring->has_bands ? BAND_RIM + HOST_HEIGHT : 0;
  double tall = fmax ((room.height - NODE_HEIGHT) / 2 - rim, 1);
  double wide = fmax (fmin ((room.width - widest) / 2 - host_width, MOST_ASPECT * tall), 1);
  double n_places = ring->nodes->len + (ring->has_bands ? HOST_GAP * ring->n_hosts : 0);
  double lengths[N_SAMPLES + 1] = { 0 };
  double place = 0;
  guint sample = 0;

  for (guint i = 0; i < N_SAMPLES; i++)
    {
      double angle = 2 * G_PI * (i + 0.5) / N_SAMPLES;

      lengths[i + 1] = lengths[i]
                       + 2 * G_PI / N_SAMPLES
                             * fmax (fabs (wide * sin (angle)) / (widest + NODE_GAP),
                                     fabs (tall * cos (angle)) / (NODE_HEIGHT + NODE_GAP));
    }
  for (guint i = 0; i < ring->nodes->len; i++, place++)
    {
      ClewRect *rect = &clew_ring_node (ring, i)->rect;
      double angle;

      place += starts_band (ring, i) ? (i == 0 ? (1 + HOST_GAP) / 2 : HOST_GAP) : 0;
      while (sample < N_SAMPLES && lengths[sample] < lengths[N_SAMPLES] * place / n_places)
        sample++;
      angle = 2 * G_PI * sample / N_SAMPLES;
      rect->x = round (ring->centre_x - wide * cos (angle) - rect->width / 2);
      rect->y = round (ring->centre_y - tall * sin (angle) - rect->height / 2);
    }
  return lengths[N_SAMPLES] >= n_places;
}

/* Returns: whether the ranks fit, with so few in a node that some host has several. */
static gboolean
try_ranks (ClewRing *ring, const ClewTrace *trace, const GPtrArray *hosts, ClewPen *pen,
           ClewRect room)
{
  ring->has_bands = hosts->len > 1;
  for (guint stride = 1;; stride *= 2)
    {
      guint n_nodes = 0;

      for (guint i = 0; i < hosts->len; i++)
        n_nodes += (((GArray *) hosts->pdata[i])->len + stride - 1) / stride;
      if (stride > 1 && n_nodes == hosts->len)
        return FALSE;
      if (n_nodes > MOST_NODES)
        continue;
      g_array_set_size (ring->nodes, 0);
      for (guint i = 0; i < hosts->len; i++)
        add_rank_nodes (ring, trace, hosts->pdata[i], stride);
      if (place_nodes (ring, pen, room))
        return TRUE;
    }
}

static void
fit_hosts (ClewRing *ring, const ClewTrace *trace, const GPtrArray *hosts, ClewPen *pen,
           ClewRect room)
{
  guint stride = 1;

  ring->has_bands = FALSE;
  while (hosts->len > stride * MOST_NODES)
    stride *= 2;
  do
    {
      g_array_set_size (ring->nodes, 0);
      add_host_nodes (ring, trace, hosts, stride);
      stride *= 2;
    }
  while (!place_nodes (ring, pen, room) && ring->nodes->len > 1);
}

ClewRing *
clew_ring_new (const ClewTrace *trace, ClewPen *pen, ClewRect room)
{
  g_autoptr (GPtrArray) hosts = sort_by_host (trace);
  ClewRing *ring = g_new (ClewRing, 1);

  *ring = (ClewRing){
    .nodes = g_array_new (FALSE, FALSE, sizeof (ClewRingNode)),
    .node_of = g_new (guint32, trace->n_ranks),
    .n_hosts = hosts->len,
    .centre_x = clew_rect_centre_x (room),
    .centre_y = clew_rect_centre_y (room),
  };
  g_array_set_clear_func (ring->nodes, clear_node);
  if (!try_ranks (ring, trace, hosts, pen, room))
    fit_hosts (ring, trace, hosts, pen, room);
  for (guint node = 0; node < ring->nodes->len; node++)
    for (guint i = 0; i < clew_ring_node (ring, node)->ranks->len; i++)
      ring->node_of[CLEW_INDEX (clew_ring_node (ring, node)->ranks, i)] = node;
  return ring;
}

void
clew_ring_free (ClewRing *ring)
{
  g_array_unref (ring->nodes);
  g_free (ring->node_of);
  g_free (ring);
}

static void
paint_band (const ClewRing *ring, cairo_t *cr, guint first, guint end)
{
  for (guint i = first; i < end; i++)
    cairo_line_to (cr, clew_rect_centre_x (clew_ring_node (ring, i)->rect),
                   clew_rect_centre_y (clew_ring_node (ring, i)->rect));
  cairo_set_line_width (cr, NODE_HEIGHT + 2 * BAND_RIM);
  cairo_stroke (cr);
  for (guint i = first; i < end; i++)
    clew_path_rounded (cr, clew_rect_grow (clew_ring_node (ring, i)->rect, BAND_RIM), NODE_HEIGHT);
  cairo_fill (cr);
}

static gboolean
covers_node (const ClewRing *ring, ClewRect rect)
{
  for (guint i = 0; i < ring->nodes->len; i++)
    if (clew_rects_overlap (rect, clew_rect_grow (clew_ring_node (ring, i)->rect, BAND_RIM + 2)))
      return TRUE;
  return FALSE;
}

/* The name moves outwards from the band's middle until it is clear of the nodes. It is left out
 * where it would cover the one before, which is in @taken. */
static void
name_band (const ClewRing *ring, ClewPen *pen, cairo_t *cr, guint first, guint end, ClewRect *taken)
{
  g_autofree char *name = shorten (clew_ring_node (ring, first)->host);
  ClewRect node = clew_ring_node (ring, (first + end - 1) / 2)->rect;
  double width = clew_pen_measure (pen, CLEW_FONT_SMALL_BOLD, name) + 4;
  double angle = atan2 (MOST_ASPECT * (clew_rect_centre_y (node) - ring->centre_y),
                        clew_rect_centre_x (node) - ring->centre_x);
  ClewRect rect = { clew_rect_centre_x (node) - width / 2, node.y + 4, width, NODE_HEIGHT - 8 };

  while (covers_node (ring, rect))
    {
      rect.x += cos (angle);
      rect.y += sin (angle);
    }
  if (clew_rects_overlap (rect, *taken))
    return;
  *taken = rect;
  clew_set_colour (cr, pen->palette.text);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, name, clew_rect_centre_x (rect),
                  clew_rect_centre_y (rect), CLEW_ALIGN_CENTRE);
}

void
clew_ring_paint_hosts (const ClewRing *ring, ClewPen *pen, cairo_t *cr)
{
  ClewRect taken = { 0 };

  cairo_save (cr);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  for (guint first = 0, end = 1; ring->has_bands && end <= ring->nodes->len; end++)
    if (end == ring->nodes->len || starts_band (ring, end))
      {
        clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_FAINT));
        paint_band (ring, cr, first, end);
        name_band (ring, pen, cr, first, end, &taken);
        first = end;
      }
  cairo_restore (cr);
}

void
clew_ring_node_paint (const ClewRingNode *node, ClewPen *pen, cairo_t *cr, ClewColour fill)
{
  clew_paint_card (cr, node->rect, NODE_HEIGHT, fill, clew_grey (&pen->palette, CLEW_GREY_MUTED),
                   1);
  clew_set_colour (cr, clew_colour_contrast (fill));
  clew_pen_write (pen, cr, CLEW_FONT_SMALL, node->label, clew_rect_centre_x (node->rect),
                  clew_rect_centre_y (node->rect), CLEW_ALIGN_CENTRE);
}
