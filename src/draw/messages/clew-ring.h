/* Places a trace's ranks around an ellipse, host by host. Where they do not fit, a node holds
 * several ranks of one host, or several hosts. */
#pragma once

#include "clew-pen.h"
#include "clew-trace.h"

typedef struct
{
  ClewRect rect;
  char *label;
  GArray *ranks;    /* guint32, ascending */
  const char *host; /* nullable; of its first rank */
} ClewRingNode;

typedef struct
{
  GArray *nodes;    /* ClewRingNode, clockwise */
  guint32 *node_of; /* for each rank */
  guint n_hosts;
  gboolean has_bands; /* the nodes name ranks, and the hosts are bands behind them */
  double centre_x;
  double centre_y;
} ClewRing;

ClewRing *clew_ring_new (const ClewTrace *trace, ClewPen *pen, ClewRect room);
void clew_ring_free (ClewRing *ring);

void clew_ring_paint_hosts (const ClewRing *ring, ClewPen *pen, cairo_t *cr);
void clew_ring_node_paint (const ClewRingNode *node, ClewPen *pen, cairo_t *cr, ClewColour fill);

static inline ClewRingNode *
clew_ring_node (const ClewRing *ring, guint index)
{
  return &g_array_index (ring->nodes, ClewRingNode, index);
}
