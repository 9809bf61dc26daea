/* Each set that is asked about adds its past to one growing closure, and a node is labelled with
 * the step at which it came in. Labels, like the order's levels, never fall along an edge, so a
 * search between two sets stays within the window that their labels and levels span. */

#include "clew-relation.h"

#include "clew-order.h"

#define UNLABELLED 0

typedef struct
{
  guint32 low_label, high_label;
  guint32 low_level, high_level;
} Window;

struct _ClewRelater
{
  const ClewOrder *order;
  guint32 *labels;
  guint32 step;
  guint64 *marked[2]; /* all clear between questions */
  GArray *queues[2];
};

typedef struct
{
  ClewRelater *relater;
  Window window;
  guint64 *seen;
  const guint64 *targets; /* nullable */
  gboolean found;
} Walk;

const char *
clew_relation_name (ClewRelation relation)
{
  static const char *const names[] = { "parallel", "precedes", "follows", "overlaps" };

  return names[relation];
}

ClewRelater *
clew_relater_new (const ClewTrace *trace)
{
  ClewRelater *relater = g_new0 (ClewRelater, 1);

  relater->order = trace->order;
  relater->labels = g_new0 (guint32, trace->order->n_nodes);
  for (int i = 0; i < 2; i++)
    {
      relater->marked[i] = clew_bits_new (trace->order->n_nodes);
      relater->queues[i] = clew_indices_new ();
    }
  return relater;
}

void
clew_relater_free (ClewRelater *relater)
{
  for (int i = 0; i < 2; i++)
    {
      g_free (relater->marked[i]);
      g_array_unref (relater->queues[i]);
    }
  g_free (relater->labels);
  g_free (relater);
}

static gboolean
enter_unlabelled (guint32 node, gpointer data)
{
  ClewRelater *relater = data;

  if (relater->labels[node] != UNLABELLED)
    return FALSE;
  relater->labels[node] = relater->step;
  return TRUE;
}

static void
label_past (ClewRelater *relater, const guint32 *events, guint n_events)
{
  GArray *queue = relater->queues[0];
  guint length = 0;

  relater->step++;
  g_array_set_size (queue, n_events);
  for (guint i = 0; i < n_events; i++)
    if (enter_unlabelled (events[i], relater))
      CLEW_INDEX (queue, length++) = events[i];
  g_array_set_size (queue, length);
  relater->step -= queue->len == 0;
  clew_order_walk (relater->order, CLEW_PAST, queue, 0, enter_unlabelled, relater, NULL);
  g_array_set_size (queue, 0);
}

/* Returns: the window of those @events that have a label; its .high_label is 0 if none has. */
static Window
span (const ClewRelater *relater, const GArray *events)
{
  Window window = { G_MAXUINT32, 0, G_MAXUINT32, 0 };

  for (guint i = 0; i < events->len; i++)
    {
      guint32 label = relater->labels[CLEW_INDEX (events, i)];
      guint32 level;

      if (label == UNLABELLED)
        continue;
      level = relater->order->levels[CLEW_INDEX (events, i)];
      window = (Window){ MIN (window.low_label, label), MAX (window.high_label, label),
                         MIN (window.low_level, level), MAX (window.high_level, level) };
    }
  return window;
}

static gboolean
enter_window (guint32 node, gpointer data)
{
  Walk *walk = data;
  guint32 label = walk->relater->labels[node];
  guint32 level = walk->relater->order->levels[node];

  if (label < walk->window.low_label || label > walk->window.high_label
      || level < walk->window.low_level || level > walk->window.high_level
      || clew_bits_get (walk->seen, node))
    return FALSE;
  clew_bits_set (walk->seen, node);
  walk->found |= walk->targets != NULL && clew_bits_get (walk->targets, node);
  return TRUE;
}

static void
clear_bits (guint64 *bits, const GArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++)
    clew_bits_clear (bits, CLEW_INDEX (nodes, i));
}

static gboolean
reaches (ClewRelater *relater, const GArray *from, const GArray *to)
{
  GArray *queue = relater->queues[0];
  Walk walk = { relater, .seen = relater->marked[0], .targets = relater->marked[1] };

  label_past (relater, CLEW_INDICES (to), to->len);
  walk.window = span (relater, from);
  if (walk.window.high_label == UNLABELLED)
    return FALSE;
  walk.window.high_label = walk.window.high_level = G_MAXUINT32;

  for (guint i = 0; i < from->len; i++)
    clew_bits_set (relater->marked[1], CLEW_INDEX (from, i));
  g_array_append_vals (queue, to->data, to->len);
  clew_order_walk (relater->order, CLEW_PAST, queue, 0, enter_window, &walk, &walk.found);

  clear_bits (relater->marked[0], queue);
  clear_bits (relater->marked[1], from);
  g_array_set_size (queue, 0);
  return walk.found;
}

ClewRelation
clew_relater_relate (ClewRelater *relater, const GArray *a, const GArray *b)
{
  /* This question first, so that A's past is labelled before B's. */
  ClewRelation backwards = reaches (relater, b, a) ? CLEW_FOLLOWS : CLEW_PARALLEL;

  return backwards | (reaches (relater, a, b) ? CLEW_PRECEDES : CLEW_PARALLEL);
}

/* Returns: whether the set is in the past or future of the earlier ones; if not, it joins them. */
static gboolean
meets_or_joins (ClewRelater *relater, Window window, const guint32 *events, guint n_events)
{
  for (guint i = 0; i < n_events; i++)
    if (clew_bits_get (relater->marked[CLEW_PAST], events[i])
        || clew_bits_get (relater->marked[CLEW_FUTURE], events[i]))
      return TRUE;

  for (ClewDirection direction = CLEW_PAST; direction <= CLEW_FUTURE; direction++)
    {
      GArray *queue = relater->queues[direction];
      Walk walk = { relater, window, relater->marked[direction] };

      g_array_append_vals (queue, events, n_events);
      clew_order_walk (relater->order, direction, queue, queue->len - n_events, enter_window, &walk,
                       NULL);
    }
  return FALSE;
}

guint32
clew_relater_first_ordered (ClewRelater *relater, const GArray *events, const GArray *ends)
{
  guint32 set = 0;
  Window window;

  label_past (relater, CLEW_INDICES (events), events->len);
  window = span (relater, events);
  for (guint32 first = 0; set < ends->len; first = CLEW_INDEX (ends, set++))
    if (meets_or_joins (relater, window, &CLEW_INDEX (events, first),
                        CLEW_INDEX (ends, set) - first))
      break;

  for (int i = 0; i < 2; i++)
    {
      clear_bits (relater->marked[i], relater->queues[i]);
      g_array_set_size (relater->queues[i], 0);
    }
  return set < ends->len ? set : CLEW_NONE;
}
