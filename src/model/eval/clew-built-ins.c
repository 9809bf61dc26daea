/* The built-in attributes. */

#include "clew-attributes.h"

static gboolean
give_if (gboolean has, GArray *values, ClewScalar value)
{
  if (has)
    g_array_append_val (values, value);
  return has;
}

static gboolean
give_seconds (GArray *values, gint64 nanoseconds)
{
  return give_if (nanoseconds != CLEW_NO_TIME, values, CLEW_REAL (nanoseconds / 1e9));
}

static gboolean
give_text (GArray *values, const char *text)
{
  return give_if (text != NULL, values, CLEW_STRING (text));
}

/* Defines an integer attribute of the events for which @has holds. */
#define INTEGER_ATTRIBUTE(name, has, value)                                                        \
  static gboolean name (const ClewTrace *trace, guint32 event, GArray *values)                     \
  {                                                                                                \
    G_GNUC_UNUSED const ClewShape *shape = clew_trace_shape (trace, event);                        \
    return give_if (has, values, CLEW_INTEGER (value));                                            \
  }

INTEGER_ATTRIBUTE (event_pid, TRUE, shape->rank)
INTEGER_ATTRIBUTE (event_thread, TRUE, clew_trace_event_call (trace, event).signature->thread)
INTEGER_ATTRIBUTE (event_index, TRUE, clew_trace_index_of (trace, event))
INTEGER_ATTRIBUTE (event_comm, TRUE, clew_trace_comm (trace, shape->comm)->id)
INTEGER_ATTRIBUTE (event_size, shape->kind != CLEW_KIND_USER, MIN (shape->size, G_MAXINT64))
INTEGER_ATTRIBUTE (event_source, shape->kind == CLEW_KIND_RECEIVE, shape->peer)
INTEGER_ATTRIBUTE (event_wildcard, shape->kind == CLEW_KIND_RECEIVE,
                   (shape->flags & CLEW_SHAPE_WILDCARD) != 0)
INTEGER_ATTRIBUTE (event_paired, shape->kind <= CLEW_KIND_MULTICAST,
                   clew_trace_is_paired (trace, event))
INTEGER_ATTRIBUTE (event_root, shape->kind == CLEW_KIND_COLLECTIVE && shape->peer != CLEW_NO_PEER,
                   shape->peer)
INTEGER_ATTRIBUTE (event_line, clew_trace_event_site (trace, event)->line != 0,
                   clew_trace_event_site (trace, event)->line)

static gboolean
event_kind (const ClewTrace *trace, guint32 event, GArray *values)
{
  char letter[] = { CLEW_KIND_LETTERS[clew_trace_shape (trace, event)->kind], '\0' };

  return give_text (values, g_intern_string (letter));
}

static gboolean
event_tag (const ClewTrace *trace, guint32 event, GArray *values)
{
  const ClewShape *shape = clew_trace_shape (trace, event);

  return give_if (shape->tag != CLEW_NO_TAG, values, CLEW_INTEGER (shape->tag))
         || give_text (values, shape->word);
}

static gboolean
event_dest (const ClewTrace *trace, guint32 event, GArray *values)
{
  const ClewShape *shape = clew_trace_shape (trace, event);
  const GArray *destinations;

  if (shape->kind != CLEW_KIND_MULTICAST)
    return give_if (shape->kind == CLEW_KIND_SEND, values, CLEW_INTEGER (shape->peer));
  destinations = clew_trace_list (trace, shape->list);
  for (guint i = 0; i < destinations->len; i++)
    give_if (TRUE, values, CLEW_INTEGER (CLEW_INDEX (destinations, i)));
  return TRUE;
}

static gboolean
event_peer (const ClewTrace *trace, guint32 event, GArray *values)
{
  return event_source (trace, event, values) || event_dest (trace, event, values);
}

static gboolean
event_file (const ClewTrace *trace, guint32 event, GArray *values)
{
  return give_text (values, clew_trace_event_site (trace, event)->file);
}

static gboolean
event_function (const ClewTrace *trace, guint32 event, GArray *values)
{
  return give_text (values, clew_trace_event_site (trace, event)->function);
}

static gboolean
event_time (const ClewTrace *trace, guint32 event, GArray *values)
{
  return give_seconds (values, clew_trace_event_call (trace, event).begin);
}

static gboolean
event_duration (const ClewTrace *trace, guint32 event, GArray *values)
{
  return give_seconds (values, clew_trace_event_call (trace, event).duration);
}

static gboolean
event_idle (const ClewTrace *trace, guint32 event, GArray *values)
{
  return give_seconds (values, clew_trace_idle (trace, event));
}

static gboolean
is_a (const ClewAttributes *attributes, guint32 node, ClewNodeKind kind)
{
  return clew_tree_kind (clew_attributes_get_tree (attributes), node) == kind;
}

static gboolean
node_pid (ClewAttributes *attributes, guint32 node, GArray *values)
{
  return give_if (is_a (attributes, node, CLEW_NODE_CHAIN)
                      || is_a (attributes, node, CLEW_NODE_BEHAVIOUR),
                  values, CLEW_INTEGER (clew_attributes_get_tree (attributes)->nodes[node].datum));
}

static gboolean
node_ordinal (ClewAttributes *attributes, guint32 node, GArray *values)
{
  const ClewTree *tree = clew_attributes_get_tree (attributes);

  /* An event that a condition is asked about stands alone, in no tree yet. */
  return !is_a (attributes, 0, CLEW_NODE_EVENT)
         && give_if (TRUE, values, CLEW_INTEGER (clew_tree_ordinal (tree, node)));
}

static gboolean
node_pattern (ClewAttributes *attributes, guint32 node, GArray *values)
{
  return is_a (attributes, node, CLEW_NODE_BEHAVIOUR)
         && give_if (TRUE, values, CLEW_INTEGER (clew_attributes_get_class (attributes, node)));
}

static gboolean
node_classes (ClewAttributes *attributes, guint32 node, GArray *values)
{
  return is_a (attributes, node, CLEW_NODE_INSTANCE)
         && give_if (TRUE, values, CLEW_INTEGER (clew_attributes_get_class (attributes, node)));
}

static gboolean
node_behaviours (ClewAttributes *attributes, guint32 node, GArray *values)
{
  guint32 count = 0;

  if (!is_a (attributes, node, CLEW_NODE_INSTANCE))
    return FALSE;
  CLEW_FOREACH_CHILD (child, clew_attributes_get_tree (attributes), node)
    count++;
  return give_if (TRUE, values, CLEW_INTEGER (count));
}

const ClewBuiltIn clew_built_ins[] = {
  { "pid", CLEW_OF_SHAPE, event_pid, node_pid },
  { "thread", CLEW_OF_SHAPE, event_thread },
  { "index", CLEW_OF_EVENT, event_index },
  { "kind", CLEW_OF_SHAPE, event_kind },
  { "tag", CLEW_OF_SHAPE, event_tag },
  { "comm", CLEW_OF_SHAPE, event_comm },
  { "size", CLEW_OF_SHAPE, event_size },
  { "dest", CLEW_OF_SHAPE, event_dest },
  { "source", CLEW_OF_SHAPE, event_source },
  { "peer", CLEW_OF_SHAPE, event_peer },
  { "wildcard", CLEW_OF_SHAPE, event_wildcard },
  { "paired", CLEW_OF_EVENT, event_paired },
  { "root", CLEW_OF_SHAPE, event_root },
  { "file", CLEW_OF_SHAPE, event_file },
  { "line", CLEW_OF_SHAPE, event_line },
  { "function", CLEW_OF_SHAPE, event_function },
  { "time", CLEW_OF_EVENT, event_time },
  { "duration", CLEW_OF_EVENT, event_duration },
  { "idle", CLEW_OF_EVENT, event_idle },
  { "ordinal", CLEW_OF_TREE, NULL, node_ordinal },
  { "pattern", CLEW_OF_TREE, NULL, node_pattern },
  { "behaviours", CLEW_OF_TREE, NULL, node_behaviours },
  { "classes", CLEW_OF_TREE, NULL, node_classes },
  { NULL },
};

const ClewBuiltIn *
clew_built_in_find (const char *name)
{
  for (const ClewBuiltIn *built_in = clew_built_ins; built_in->name != NULL; built_in++)
    if (g_str_equal (built_in->name, name))
      return built_in;
  return NULL;
}
