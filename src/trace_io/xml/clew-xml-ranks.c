/* The XML reader's ranks: their calls, events and asides. */
#include "clew-decimal.h"
#include "clew-stack.h"
#include "clew-xml-ends.h"

/* An "other" that names a call further down. */
typedef struct
{
  gboolean is_aside;
  guint32 index; /* among the rank's events or asides */
  guint32 id;
  ClewXmlPlace place;
} Promise;

/* An event or aside, until its element ends. */
typedef struct
{
  ClewShape shape;
  guint32 call;
  guint32 other_call;
  guint32 order;
} Operation;

struct _ClewXmlRank
{
  guint32 id;
  ClewLog *log;
  /* Clew writes a call's index as its id, which needs no table. */
  CLEW_STACK (guint8) is_own_id; /* by index */
  GHashTable *calls;             /* any other id -> index */
  GArray *promises;
  GArray *asides; /* held back until the promises are kept */
  guint32 n_posts;
  Operation event;
  GArray *fields;
};

/* Returns: whether no piece has had the rank @id yet. */
static gboolean
claim_rank (ClewXmlReader *reader, guint32 id)
{
  guint bit = 1u << id % 32;

  return !(g_atomic_int_or (&reader->seen_ranks[id / 32], bit) & bit);
}

static void
expect_work (ClewRank *rank)
{
  if (rank->work == NULL)
    rank->work = g_array_new (FALSE, FALSE, sizeof (ClewWork));
}

void
clew_xml_start_rank (ClewXmlReader *reader)
{
  gint32 id = clew_xml_get_rank (reader, "id");
  ClewXmlRank *rank;

  clew_xml_require (reader->xml, "id");
  if (!clew_xml_failed (reader->xml) && !claim_rank (reader, id))
    clew_xml_fail (reader->xml, "id", _ ("rank %d has a second <rank> element"), id);
  if (clew_xml_failed (reader->xml))
    return;

  clew_xml_close_declarations (reader);
  reader->rank = rank = g_new0 (ClewXmlRank, 1);
  rank->id = id;
  rank->log = clew_builder_get_log (reader->builder, id);
  clew_xml_draft_add_log (reader->draft, rank->log);
  rank->calls = g_hash_table_new (NULL, NULL);
  rank->promises = g_array_new (FALSE, FALSE, sizeof (Promise));
  rank->asides = g_array_new (FALSE, FALSE, sizeof (ClewAside));
  rank->fields = g_array_new (FALSE, FALSE, sizeof (ClewField));
  clew_log_get_rank (rank->log)->host = clew_xml_get_name (reader, "host");
  clew_log_get_rank (rank->log)->finalized = clew_xml_boolean (reader->xml, "finalized", TRUE);
  if (clew_xml_boolean (reader->xml, "work-measured", FALSE))
    expect_work (clew_log_get_rank (rank->log));
}

void
clew_xml_rank_free (ClewXmlRank *rank)
{
  g_free (rank->is_own_id.items);
  g_hash_table_unref (rank->calls);
  g_array_unref (rank->promises);
  g_array_unref (rank->asides);
  g_array_unref (rank->fields);
  g_free (rank);
}

static guint32
find_call (const ClewXmlRank *rank, guint32 id)
{
  gpointer index;

  if (id < rank->is_own_id.length && rank->is_own_id.items[id])
    return id;
  if (!g_hash_table_lookup_extended (rank->calls, GUINT_TO_POINTER (id), NULL, &index))
    return CLEW_NONE;
  return GPOINTER_TO_UINT (index);
}

/* Returns: whether the call of the promise @number has come. */
static gboolean
keep_promise (ClewXmlRank *rank, guint number)
{
  const Promise *promise = &g_array_index (rank->promises, Promise, number);
  guint32 call = find_call (rank, promise->id);

  if (promise->is_aside)
    g_array_index (rank->asides, ClewAside, promise->index).other_call = call;
  else
    clew_log_set_other_call (rank->log, promise->index, call);
  return call != CLEW_NONE;
}

void
clew_xml_end_rank (ClewXmlReader *reader)
{
  ClewXmlRank *rank = reader->rank;

  for (guint i = 0; i < rank->promises->len; i++)
    {
      const Promise *promise = &g_array_index (rank->promises, Promise, i);

      if (!keep_promise (rank, i))
        clew_xml_fail_at (reader->xml, promise->place, _ ("rank %u has no call %u"), rank->id,
                          promise->id);
    }
  for (guint i = 0; i < rank->asides->len; i++)
    clew_log_add_aside (rank->log, &g_array_index (rank->asides, ClewAside, i));
  g_clear_pointer (&reader->rank, clew_xml_rank_free);
}

guint32
clew_xml_get_flags (ClewXmlParser *xml, const ClewXmlFlag *table)
{
  guint32 flags = 0;

  for (; table->attribute != NULL; table++)
    flags |= clew_xml_boolean (xml, table->attribute, FALSE) ? table->flag : 0;
  return flags;
}

gint64
clew_xml_get_time (ClewXmlParser *xml, const char *attribute)
{
  const char *text = clew_xml_text (xml, attribute);
  gint64 time = CLEW_NO_TIME;

  if (text != NULL && !clew_decimal_parse_seconds (text, CLEW_MAX_TIME, &time))
    clew_xml_fail (xml, attribute, _ ("%s=\"%.40s\" is not a number of seconds from -4e9 to 4e9"),
                   attribute, text);
  return time;
}

/* Reads the attributes of a call, and adds it if @is_new. Returns: its index, or CLEW_NONE. */
static guint32
read_call (ClewXmlReader *reader, const char *name_attribute, gboolean is_new)
{
  ClewXmlParser *xml = reader->xml;
  ClewLog *log = reader->rank->log;
  ClewSignature signature = {
    .name = clew_xml_get_name (reader, name_attribute),
    .site = clew_xml_get_site (reader),
    .thread = (guint32) clew_xml_integer (xml, "thread", 0, G_MAXUINT32, 0),
    .flags = clew_xml_get_flags (xml, clew_xml_call_flags),
    .detail = (gint32) clew_xml_integer (xml, "detail", G_MININT32, G_MAXINT32, 0),
    .error = clew_xml_get_name (reader, "class"),
    .arguments = clew_xml_get_name (reader, "arguments"),
  };
  gint64 begin = clew_xml_get_time (xml, "time");
  gint64 duration = clew_xml_get_time (xml, "duration");
  gint64 repeats = clew_xml_integer (xml, "repeats", 1, G_MAXINT64, 1);
  guint32 index;
  guint32 call;

  if (duration < 0 && duration != CLEW_NO_TIME)
    clew_xml_fail (xml, "duration", _ ("a duration cannot be negative"));
  if (!is_new || clew_xml_failed (xml))
    return CLEW_NONE;
  index = clew_log_add_signature (log, &signature);
  call = clew_log_begin_call (log, index, begin);
  clew_log_end_call (log, call, index, duration, repeats);
  return call;
}

static guint32
get_call_id (ClewXmlParser *xml, const char *attribute)
{
  return (guint32) clew_xml_integer (xml, attribute, 0, CLEW_NONE - 1, CLEW_NONE);
}

static void
name_call (ClewXmlRank *rank, guint32 call, guint32 id)
{
  if (id != call)
    g_hash_table_insert (rank->calls, GUINT_TO_POINTER (id), GUINT_TO_POINTER (call));
  else
    while (rank->is_own_id.length <= call)
      {
        guint8 is_this = rank->is_own_id.length == call;

        CLEW_PUSH (rank->is_own_id, is_this);
      }
}

void
clew_xml_start_call (ClewXmlReader *reader)
{
  ClewXmlRank *rank = reader->rank;
  guint32 id = get_call_id (reader->xml, "id");
  guint32 call = read_call (reader, "name", TRUE);

  if (id == CLEW_NONE || clew_xml_failed (reader->xml))
    return;
  if (find_call (rank, id) != CLEW_NONE)
    clew_xml_fail (reader->xml, "id", _ ("rank %u has two calls %u"), rank->id, id);
  name_call (rank, call, id);
  /* Most promises are kept soon, and so need not pile up. */
  while (rank->promises->len > 0 && keep_promise (rank, rank->promises->len - 1))
    g_array_set_size (rank->promises, rank->promises->len - 1);
}

/* Returns: the call that "in" names as @id. */
static guint32
require_call (ClewXmlReader *reader, guint32 id)
{
  guint32 call = find_call (reader->rank, id);

  if (call == CLEW_NONE)
    clew_xml_fail (reader->xml, "in", _ ("there is no call %u above this on rank %u"), id,
                   reader->rank->id);
  return call;
}

void
clew_xml_start_gap (ClewXmlReader *reader)
{
  guint32 id = get_call_id (reader->xml, "before");
  guint32 call = id != CLEW_NONE ? require_call (reader, id) : CLEW_NONE;

  if (!clew_xml_failed (reader->xml))
    clew_log_add_gap (reader->rank->log, call);
}

void
clew_xml_start_queues (ClewXmlReader *reader)
{
  ClewXmlParser *xml = reader->xml;
  ClewQueueSample sample;

  clew_xml_require (xml, "in");
  sample.call = require_call (reader, get_call_id (xml, "in"));
  sample.unexpected = (guint32) clew_xml_integer (xml, "unexpected", 0, G_MAXUINT32, 0);
  sample.posted = (guint32) clew_xml_integer (xml, "posted", 0, G_MAXUINT32, 0);
  if (!clew_xml_failed (xml))
    clew_log_add_queue_sample (reader->rank->log, sample);
}

void
clew_xml_start_end (ClewXmlReader *reader)
{
  ClewEnd end = clew_xml_get_end (reader);

  if (!clew_xml_failed (reader->xml))
    clew_log_add_end (reader->rank->log, &end);
}

void
clew_xml_start_work (ClewXmlReader *reader)
{
  ClewXmlParser *xml = reader->xml;
  ClewRank *rank = clew_log_get_rank (reader->rank->log);
  ClewWork work = { CLEW_NONE, clew_xml_get_time (xml, "time"), clew_xml_get_time (xml, "duration"),
                    clew_xml_get_time (xml, "compute"), clew_xml_get_time (xml, "overhead") };

  clew_xml_require (xml, "time");
  clew_xml_require (xml, "duration");
  work.compute = work.compute != CLEW_NO_TIME ? work.compute : work.duration;
  work.overhead = work.overhead != CLEW_NO_TIME ? work.overhead : 0;
  if (clew_xml_failed (xml))
    return;
  if (work.compute < 0 || work.overhead < 0 || work.compute + work.overhead > work.duration)
    clew_xml_fail (xml, "duration", _ ("compute and overhead must be parts of the duration"));
  expect_work (rank);
  g_array_append_val (rank->work, work);
}

/* Sets @operation's two calls. The other one may stand further down. */
static void
read_calls (ClewXmlReader *reader, Operation *operation, gboolean is_aside)
{
  ClewXmlParser *xml = reader->xml;
  ClewXmlRank *rank = reader->rank;
  guint32 id = get_call_id (xml, "in");

  operation->call = read_call (reader, "call", id == CLEW_NONE);
  if (id != CLEW_NONE)
    operation->call = require_call (reader, id);

  operation->other_call = CLEW_NONE;
  if (g_strcmp0 (clew_xml_text (xml, "other"), "none") == 0)
    return;
  id = get_call_id (xml, "other");
  operation->other_call = id == CLEW_NONE ? operation->call : find_call (rank, id);
  if (id != CLEW_NONE && operation->other_call == CLEW_NONE)
    {
      guint32 index = is_aside ? rank->asides->len : clew_log_get_n_events (rank->log);
      Promise promise = { is_aside, index, id, clew_xml_place (xml, "other") };

      g_array_append_val (rank->promises, promise);
    }
}

static guint32
add_rank_set (ClewXmlReader *reader, const char *attribute)
{
  g_autoptr (GArray) ranks = NULL;

  if (clew_xml_text (reader->xml, attribute) == NULL)
    return 0;
  ranks = clew_xml_get_rank_set (reader, attribute);
  return clew_xml_draft_add_list (reader->draft, ranks);
}

static void
require_membership (ClewXmlReader *reader, const ClewXmlComm *comm)
{
  const char *id = clew_xml_text (reader->xml, "comm");

  if (comm != NULL && comm->index == 0)
    return;
  if (comm == NULL)
    {
      reader->needs_passes = TRUE;
      clew_xml_fail (reader->xml, "comm", _ ("no <comm> gives the members of communicator %s"), id);
    }
  else if (!g_array_binary_search (comm->members, &reader->rank->id, clew_compare_indices, NULL))
    clew_xml_fail (reader->xml, "comm", _ ("rank %u is no member of communicator %s"),
                   reader->rank->id, id);
}

static const ClewSizes *
get_sizes (ClewXmlReader *reader)
{
  const char *text = clew_xml_text (reader->xml, "sizes");
  const ClewSizes *sizes;

  if (text == NULL)
    return NULL;
  sizes = clew_sizes_pool_parse (clew_builder_peek (reader->builder)->sizes, text);
  if (sizes == NULL)
    clew_xml_fail (reader->xml, "sizes", _ ("sizes=\"%.40s\" is not two or more whole numbers"),
                   text);
  return sizes;
}

static void
read_shape (ClewXmlReader *reader, ClewShape *shape, gboolean is_aside)
{
  ClewXmlParser *xml = reader->xml;
  const char *partner = clew_xml_partners[shape->kind];
  const ClewXmlComm *comm = clew_xml_get_comm (reader, shape);

  shape->size = clew_xml_count (xml, "size", 0);
  shape->flags = clew_xml_get_flags (xml, clew_xml_shape_flags);
  if (clew_xml_boolean (xml, "wildcard", FALSE) && !(shape->flags & CLEW_SHAPE_WILDCARD))
    shape->flags |= CLEW_SHAPE_ANY_SOURCE;

  if (shape->kind == CLEW_KIND_MULTICAST)
    shape->list = add_rank_set (reader, partner);
  else
    shape->peer = clew_xml_get_rank (reader, partner);
  if (shape->kind == CLEW_KIND_COLLECTIVE)
    {
      clew_xml_require (xml, "op");
      require_membership (reader, comm);
      shape->list = add_rank_set (reader, "neighbours");
    }
  clew_xml_get_tag (reader, shape, is_aside);
  if (shape->word != NULL)
    shape->sizes = get_sizes (reader);
}

static Operation
read_operation (ClewXmlReader *reader, ClewKind kind, gboolean is_aside)
{
  Operation operation = { { .kind = kind, .peer = CLEW_NO_PEER, .tag = CLEW_NO_TAG } };

  if (kind == CLEW_KIND_USER)
    {
      clew_xml_require (reader->xml, "name");
      operation.shape.word = clew_xml_get_name (reader, "name");
    }
  else
    read_shape (reader, &operation.shape, is_aside);
  read_calls (reader, &operation, is_aside);

  operation.order = CLEW_NONE;
  if (is_aside || kind == CLEW_KIND_RECEIVE || kind == CLEW_KIND_COLLECTIVE)
    operation.order = (guint32) clew_xml_integer (reader->xml, "seq", 0, CLEW_NONE - 1, CLEW_NONE);
  if (operation.order == CLEW_NONE)
    operation.order = reader->rank->n_posts++;
  else
    operation.shape.flags |= CLEW_SHAPE_PLACED;
  return operation;
}

void
clew_xml_start_event (ClewXmlReader *reader)
{
  ClewXmlRank *rank = reader->rank;
  ClewKind kind = 0;

  while (!g_str_equal (clew_xml_kinds[kind], clew_xml_element (reader->xml)))
    kind++;
  if (kind != CLEW_KIND_COLLECTIVE && kind != CLEW_KIND_USER)
    clew_xml_require (reader->xml, clew_xml_partners[kind]);
  if (rank->id == reader->culprit.rank
      && clew_log_get_n_events (rank->log) == reader->culprit.index)
    clew_xml_fail (reader->xml, NULL, "%s", reader->accusation);
  rank->event = read_operation (reader, kind, FALSE);
}

void
clew_xml_start_field (ClewXmlReader *reader)
{
  ClewXmlParser *xml = reader->xml;
  ClewField field = { clew_xml_get_name (reader, "name") };
  const char *text = clew_xml_text (xml, "value");
  ClewScalarType type;

  clew_xml_require (xml, "name");
  clew_xml_require (xml, "value");
  if (text == NULL)
    return;
  field.value = clew_scalar_parse (text);
  type = clew_xml_choice (xml, "type", clew_xml_scalar_types, field.value.type);
  if (type == CLEW_SCALAR_STRING)
    field.value = CLEW_STRING (clew_xml_get_name (reader, "value"));
  else if (type != field.value.type)
    {
      char *end;

      field.value = clew_scalar_from_real (g_ascii_strtod (text, &end));
      if (type != CLEW_SCALAR_REAL || end == text || *end != '\0')
        clew_xml_fail (xml, "value", _ ("\"%.40s\" is not of the type %s"), text,
                       clew_xml_scalar_types[type]);
    }
  g_array_append_val (reader->rank->fields, field);
}

void
clew_xml_end_event (ClewXmlReader *reader)
{
  ClewXmlRank *rank = reader->rank;
  Operation *event = &rank->event;

  if (rank->fields->len > 0)
    {
      event->shape.list = clew_xml_draft_add_fields (reader->draft, rank->fields);
      g_array_set_size (rank->fields, 0);
    }
  clew_log_add_event (rank->log, clew_log_add_shape (rank->log, &event->shape), event->call,
                      event->other_call, event->order);
}

void
clew_xml_start_aside (ClewXmlReader *reader)
{
  ClewXmlRank *rank = reader->rank;
  ClewKind kind = clew_xml_choice (reader->xml, "of", clew_xml_kinds, CLEW_KIND_RECEIVE);
  ClewAside aside = { clew_xml_choice (reader->xml, "kind", clew_xml_aside_kinds, 0) };
  Operation operation;

  clew_xml_require (reader->xml, "kind");
  clew_xml_require (reader->xml, "of");
  operation = read_operation (reader, kind, TRUE);
  if (clew_xml_failed (reader->xml))
    return;
  aside.shape = clew_log_add_shape (rank->log, &operation.shape);
  aside.call = operation.call;
  aside.other_call = operation.other_call;
  aside.position = clew_log_get_n_events (rank->log);
  aside.order = operation.order;
  aside.send = CLEW_NONE;
  g_array_append_val (rank->asides, aside);
}
