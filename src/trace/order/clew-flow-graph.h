/* Which members of one collective need which others to have entered it.
 *
 * A member needs another only if data flows from that one to it, or if the call, like a barrier,
 * moves none by nature. Where the trace has no sizes, all data that could flow is taken to.
 *
 * Pairs would be too many, so needs go through hubs. Node i is the entry of part i, and each later
 * node is a hub that stands for the entries which lead to it. */
#pragma once

#include "clew-collective.h"
#include "clew-stack.h"

typedef struct
{
  guint32 from; /* a node */
  guint32 to;
} ClewFlowEdge;

typedef struct
{
  guint32 n_nodes;
  CLEW_STACK (ClewFlowEdge) joins; /* to hubs; all that lead to a hub come before any from it */
  CLEW_STACK (ClewFlowEdge) needs; /* to parts */
  gboolean has_omissions;          /* the sizes have taken some of the operation's needs away */
  gboolean is_intransitive;        /* a member may need one that needs a third, and not the third */

  /*< private >*/
  const ClewTrace *trace;
  const ClewCollective *collective;
  gboolean heeds_sizes;
  guint32 *scratch;
  ClewIndexStack tree;
  ClewIndexStack latest;
} ClewFlowGraph;

/* One graph serves any number of collectives in turn. */
ClewFlowGraph *clew_flow_graph_new (const ClewTrace *trace);
void clew_flow_graph_free (ClewFlowGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewFlowGraph, clew_flow_graph_free)

/* Makes it the graph of @collective. Unless it @heeds_sizes, empty blocks count as data. */
void clew_flow_graph_build (ClewFlowGraph *graph, const ClewCollective *collective,
                            gboolean heeds_sizes);

/* Calls @func for each need of @collective, from the last to come of the parts that it is for. */
void clew_flow_graph_foreach_wait (ClewFlowGraph *graph, const ClewCollective *collective,
                                   ClewFlowFunc func, gpointer data);
