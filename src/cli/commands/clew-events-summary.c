/* `clew events --summary`: what the author of a model needs to know. */
#include "clew-amount.h"
#include "clew-events-command.h"
#include "clew-ranks.h"

/* What the events of a group have in common. It has no padding, so that it can be compared. */
typedef struct
{
  const char *name;
  const char *call;
  gint64 tag;
  guint32 comm;
  guint32 site;
} Key;

typedef struct
{
  Key key;
  const ClewShape *example;
  guint32 site; /* of all its events, or CLEW_NONE if their stacks differ */
  guint64 count;
  guint64 n_wildcards;
  guint64 n_unpaired;
  guint64 min_size;
  guint64 max_size;
  GArray *ranks;
  GPtrArray *fields; /* names */
} Group;

typedef struct
{
  const char *key;
  const char *title;
  Key (*get_key) (const ClewShape *shape, const ClewSignature *signature);
  const ClewGridColumn *columns;
  void (*add_cells) (ClewGrid *grid, const ClewTrace *trace, const Group *group);
  void (*add_members) (ClewJson *json, const ClewTrace *trace, const Group *group);
} Section;

typedef struct
{
  const Section *section;
  const ClewTrace *trace;
  GHashTable *known;
  GPtrArray *groups; /* in the order of their first events */
} Summary;

static void
add_ranks (ClewGrid *grid, const GArray *ranks)
{
  clew_ranks_append_folded (clew_grid_cell (grid), CLEW_INDICES (ranks), ranks->len,
                            CLEW_GRID_RANK_PARTS);
}

static Key
get_tag_key (const ClewShape *shape, const ClewSignature *signature)
{
  return (Key){ .name = shape->name, .tag = shape->tag };
}

static const ClewGridColumn tag_columns[] = {
  { N_ ("count"), TRUE }, { N_ ("event") },           { N_ ("tag"), TRUE },
  { N_ ("size"), TRUE },  { N_ ("wildcards"), TRUE }, { N_ ("unpaired"), TRUE },
  { N_ ("fields") },      { N_ ("ranks") },           { NULL },
};

static void
add_tag_cells (ClewGrid *grid, const ClewTrace *trace, const Group *group)
{
  GString *cell;

  clew_grid_text (grid, group->key.name);
  cell = clew_grid_cell (grid);
  if (group->key.tag != CLEW_NO_TAG)
    g_string_append_printf (cell, "%" G_GINT64_FORMAT, group->key.tag);
  cell = clew_grid_cell (grid);
  if (group->max_size > 0)
    clew_append_size_range (cell, group->min_size, group->max_size);
  clew_grid_unless_zero (grid, group->n_wildcards);
  clew_grid_unless_zero (grid, group->n_unpaired);
  cell = clew_grid_cell (grid);
  for (guint i = 0; i < group->fields->len; i++)
    g_string_append_printf (cell, "%s%s", i > 0 ? ", " : "", (char *) group->fields->pdata[i]);
  add_ranks (grid, group->ranks);
}

static void
add_tag_members (ClewJson *json, const ClewTrace *trace, const Group *group)
{
  clew_json_string (json, "name", group->key.name);
  clew_json_tag (json, group->example);
  clew_json_unsigned (json, "min_size", group->min_size);
  clew_json_unsigned (json, "max_size", group->max_size);
  clew_json_unsigned (json, "wildcards", group->n_wildcards);
  clew_json_unsigned (json, "unpaired", group->n_unpaired);
  clew_json_begin_array (json, "fields");
  for (guint i = 0; i < group->fields->len; i++)
    clew_json_string (json, NULL, group->fields->pdata[i]);
  clew_json_end_array (json);
}

static Key
get_comm_key (const ClewShape *shape, const ClewSignature *signature)
{
  return (Key){ .comm = shape->comm };
}

static const ClewGridColumn comm_columns[] = {
  { N_ ("count"), TRUE }, { N_ ("comm"), TRUE }, { N_ ("name") }, { N_ ("members") }, { NULL },
};

static void
add_comm_cells (ClewGrid *grid, const ClewTrace *trace, const Group *group)
{
  const ClewComm *comm = clew_trace_comm (trace, group->key.comm);
  g_autoptr (GArray) members = g_array_copy ((GArray *) clew_trace_list (trace, comm->members));

  clew_grid_number (grid, comm->id);
  clew_grid_text (grid, comm->name);
  clew_indices_sort_unique (members);
  add_ranks (grid, members);
}

static void
add_comm_members (ClewJson *json, const ClewTrace *trace, const Group *group)
{
  const ClewComm *comm = clew_trace_comm (trace, group->key.comm);
  const GArray *members = clew_trace_list (trace, comm->members);

  clew_json_unsigned (json, "comm", comm->id);
  clew_json_string (json, "name", comm->name);
  clew_json_indices (json, "members", CLEW_INDICES (members), members->len);
  if (comm->first_group != 0)
    clew_json_unsigned (json, "first_group", comm->first_group);
}

static Key
get_site_key (const ClewShape *shape, const ClewSignature *signature)
{
  return (Key){ .name = shape->name, .call = signature->name, .site = signature->site };
}

static const ClewGridColumn site_columns[] = {
  { N_ ("count"), TRUE }, { N_ ("event") },    { N_ ("call") }, { N_ ("ranks") },
  { N_ ("source") },      { N_ ("function") }, { NULL },
};

static void
add_site_cells (ClewGrid *grid, const ClewTrace *trace, const Group *group)
{
  clew_grid_text (grid, group->key.name);
  clew_grid_text (grid, group->key.call);
  add_ranks (grid, group->ranks);
  clew_grid_site (grid, clew_trace_site (trace, group->key.site));
}

static void
add_site_members (ClewJson *json, const ClewTrace *trace, const Group *group)
{
  clew_json_string (json, "name", group->key.name);
  clew_json_string (json, "call", group->key.call);
  if (group->site != CLEW_NONE)
    clew_json_site (json, trace, group->site);
  else
    clew_json_line (json, clew_trace_site (trace, group->key.site));
}

static const Section sections[] = {
  { "tags", N_ ("Events by tag:"), get_tag_key, tag_columns, add_tag_cells, add_tag_members },
  { "comms", N_ ("Events by communicator:"), get_comm_key, comm_columns, add_comm_cells,
    add_comm_members },
  { "sites", N_ ("Events by call site:"), get_site_key, site_columns, add_site_cells,
    add_site_members },
};

static guint
hash_key (gconstpointer data)
{
  const Key *key = data;

  return ((g_direct_hash (key->name) * 31 + g_direct_hash (key->call)) * 31 + (guint) key->tag) * 31
         + key->comm + key->site;
}

static gboolean
equal_keys (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (Key)) == 0;
}

static void
group_free (gpointer data)
{
  Group *group = data;

  g_array_unref (group->ranks);
  g_ptr_array_unref (group->fields);
  g_free (group);
}

static Group *
get_group (Summary *summary, const ClewShape *shape, const ClewSignature *signature)
{
  Key key = summary->section->get_key (shape, signature);
  Group *group;

  key.site = clew_trace_line_of (summary->trace, key.site);
  group = g_hash_table_lookup (summary->known, &key);
  if (group == NULL)
    {
      group = g_new (Group, 1);
      *group = (Group){ key,
                        shape,
                        signature->site,
                        .min_size = G_MAXUINT64,
                        .ranks = clew_indices_new (),
                        .fields = g_ptr_array_new () };
      g_hash_table_add (summary->known, group);
      g_ptr_array_add (summary->groups, group);
    }
  if (group->site != signature->site)
    group->site = CLEW_NONE;
  return group;
}

static void
count_event (const ClewTrace *trace, guint32 event, gpointer summary)
{
  const ClewShape *shape = clew_trace_shape (trace, event);
  const GArray *fields = clew_trace_fields (trace, shape);
  Group *group = get_group (summary, shape, clew_trace_event_call (trace, event).signature);

  if (group->count++ == 0 || CLEW_INDEX (group->ranks, group->ranks->len - 1) != shape->rank)
    clew_indices_add (group->ranks, shape->rank);
  group->n_wildcards += (shape->flags & CLEW_SHAPE_WILDCARD) != 0;
  group->n_unpaired += !clew_trace_is_paired (trace, event);
  group->min_size = MIN (group->min_size, shape->size);
  group->max_size = MAX (group->max_size, shape->size);
  for (guint i = 0; i < fields->len; i++)
    {
      gpointer name = (gpointer) g_array_index (fields, ClewField, i).name;

      if (!g_ptr_array_find (group->fields, name, NULL))
        g_ptr_array_add (group->fields, name);
    }
}

static void
fill_grid (ClewGrid *grid, gconstpointer data)
{
  const Summary *summary = data;

  CLEW_FOREACH_POINTER (const Group, group, summary->groups)
    {
      clew_grid_number (grid, group->count);
      summary->section->add_cells (grid, summary->trace, group);
      clew_grid_end_row (grid);
    }
}

static void
json_census (ClewJson *json, const Summary *summary)
{
  clew_json_begin_array (json, summary->section->key);
  CLEW_FOREACH_POINTER (const Group, group, summary->groups)
    {
      clew_json_begin_object (json, NULL);
      summary->section->add_members (json, summary->trace, group);
      clew_json_unsigned (json, "count", group->count);
      clew_json_indices (json, "ranks", CLEW_INDICES (group->ranks), group->ranks->len);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
}

void
clew_events_summarize (const ClewEventChoice *choice, ClewJson *json)
{
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      g_autoptr (GHashTable) known = g_hash_table_new (hash_key, equal_keys);
      g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (group_free);
      Summary summary = { &sections[i], choice->trace, known, groups };

      clew_event_choice_foreach (choice, count_event, &summary);
      if (json != NULL)
        json_census (json, &summary);
      else if (groups->len > 0)
        {
          printf ("%s%s\n", i > 0 ? "\n" : "", _ (sections[i].title));
          clew_grid_print (sections[i].columns, fill_grid, &summary);
        }
    }
}
