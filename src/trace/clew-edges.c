#include "clew-edges.h"

#include "clew-bits.h"
#include "clew-collective.h"
#include "clew-trace-private.h"

typedef struct
{
  const ClewTrace *trace;
  ClewLinks *causes;
  gboolean nonblocking; /* the collective at hand */
} Lister;

static inline void
add_edge (Lister *lister, guint32 from, guint32 to)
{
  if (from != CLEW_NONE && to != CLEW_NONE)
    clew_links_add (lister->causes, to, from);
}

/* Returns: the event from which a member's edges leave, or CLEW_NONE. */
static guint32
source_of (const Lister *lister, const ClewPart *part)
{
  const ClewTrace *trace = lister->trace;
  guint32 first = trace->first_event[clew_part_shape (trace, part)->rank];
  guint32 start;

  if (!lister->nonblocking)
    return part->event;
  start = part->aside != CLEW_NONE ? first + clew_trace_aside (trace, part->aside)->position
                                   : part->event;
  return start > first ? start - 1 : CLEW_NONE;
}

static void
add_pair (const ClewPart *from, const ClewPart *to, gpointer lister)
{
  add_edge (lister, source_of (lister, from), to->event);
}

static void
add_hub (Lister *lister, const ClewCollective *collective)
{
  guint32 n_completed = 0;
  guint32 hub;

  for (guint32 i = 0; i < collective->n_parts; i++)
    n_completed += collective->parts[i].event != CLEW_NONE;
  /* Alone, a member would reach itself through the hub. */
  if (n_completed < (collective->nonblocking ? 1 : 2))
    return;
  hub = clew_links_add_node (lister->causes);
  for (guint32 i = 0; i < collective->n_parts; i++)
    {
      add_edge (lister, source_of (lister, &collective->parts[i]), hub);
      add_edge (lister, hub, collective->parts[i].event);
    }
}

/* A chain of hubs, each of which has heard from all the members below it. */
static void
add_ladder (Lister *lister, const ClewCollective *collective)
{
  for (guint32 i = 1; i < collective->n_parts; i++)
    {
      guint32 hub = clew_links_add_node (lister->causes);

      add_edge (lister, i > 1 ? hub - 1 : CLEW_NONE, hub);
      add_edge (lister, source_of (lister, &collective->parts[i - 1]), hub);
      add_edge (lister, hub, collective->parts[i].event);
    }
}

static void
add_collectives (Lister *lister, const guint64 *silent)
{
  g_autofree guint32 *scratch = g_new0 (guint32, lister->trace->n_ranks);

  for (guint32 i = 0; i < clew_trace_n_collectives (lister->trace); i++)
    {
      ClewCollective collective = clew_trace_collective (lister->trace, i);

      lister->nonblocking = collective.nonblocking;
      if (clew_bits_get (silent, i))
        continue;
      if (collective.flow == CLEW_FLOW_ALL)
        add_hub (lister, &collective);
      else if (collective.flow == CLEW_FLOW_UPWARD)
        add_ladder (lister, &collective);
      else
        clew_collective_foreach_pair (lister->trace, &collective, scratch, add_pair, lister);
    }
}

static void
add_probes (Lister *lister)
{
  const ClewTrace *trace = lister->trace;

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      guint32 rank = trace->shapes[aside->shape].rank;

      if (aside->kind == CLEW_ASIDE_PROBE && aside->position < clew_trace_n_events_on (trace, rank))
        add_edge (lister, aside->send, trace->first_event[rank] + aside->position);
    }
}

static void
add_messages (guint32 rank, gpointer data)
{
  Lister *lister = data;
  const ClewTrace *trace = lister->trace;

  /* Each is its receive's first cause, so no two ranks touch the same memory. */
  for (guint32 event = trace->first_event[rank]; event < trace->first_event[rank + 1]; event++)
    if (clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE)
      add_edge (lister, trace->events[event].partner, event);
}

ClewLinks *
clew_edges_list (const ClewTrace *trace, const guint64 *silent)
{
  Lister lister = { trace, clew_links_new (trace->n_events) };

  clew_trace_foreach_rank (trace, add_messages, &lister);
  add_probes (&lister);
  add_collectives (&lister, silent);
  clew_links_seal (lister.causes);
  return lister.causes;
}
