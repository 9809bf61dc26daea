/* Gathers an archive's definitions, and writes each before the first that refers to it. */
#include "clew-otf2-writer.h"

typedef struct
{
  OTF2_StringRef name;
  guint32 detail; /* a region's kind, a source's line, or an attribute's type */
} Entry;

static ClewOtf2Catalog
catalog_new (gsize item_size)
{
  return (ClewOtf2Catalog){ clew_table_new (), g_array_new (FALSE, FALSE, item_size) };
}

static void
catalog_free (ClewOtf2Catalog *catalog)
{
  clew_table_free (catalog->table);
  g_array_unref (catalog->items);
}

void
clew_otf2_open_catalogs (ClewOtf2Export *export)
{
  export->strings = catalog_new (sizeof (const char *));
  export->regions = catalog_new (sizeof (Entry));
  export->sources = catalog_new (sizeof (Entry));
  export->attributes = catalog_new (sizeof (Entry));
}

void
clew_otf2_free_catalogs (ClewOtf2Export *export)
{
  catalog_free (&export->strings);
  catalog_free (&export->regions);
  catalog_free (&export->sources);
  catalog_free (&export->attributes);
}

OTF2_StringRef
clew_otf2_string (ClewOtf2Export *export, const char *text)
{
  text = g_intern_string (text != NULL ? text : "");
  return clew_table_add_item (export->strings.table, export->strings.items, &text);
}

static guint32
add_entry (ClewOtf2Export *export, ClewOtf2Catalog *catalog, const char *name, guint32 detail)
{
  Entry entry = { clew_otf2_string (export, name), detail };

  return clew_table_add_item (catalog->table, catalog->items, &entry);
}

OTF2_RegionRef
clew_otf2_region (ClewOtf2Export *export, ClewOtf2RegionKind kind, const char *name)
{
  return add_entry (export, &export->regions, name, kind);
}

OTF2_SourceCodeLocationRef
clew_otf2_source (ClewOtf2Export *export, const ClewSite *site)
{
  return add_entry (export, &export->sources, site->file, site->line);
}

OTF2_AttributeRef
clew_otf2_attribute (ClewOtf2Export *export, const char *name, OTF2_Type type)
{
  return add_entry (export, &export->attributes, name, type);
}

typedef struct
{
  ClewOtf2Export *export;
  OTF2_GlobalDefWriter *writer;
  guint n_strings_written;
  OTF2_GroupRef n_groups;
} Definitions;

/* Returns: the reference of @text, which is written by then, as are all strings before it. */
static OTF2_StringRef
put_string (Definitions *definitions, const char *text)
{
  OTF2_StringRef reference = clew_otf2_string (definitions->export, text);
  const GArray *strings = definitions->export->strings.items;

  for (guint *i = &definitions->n_strings_written; *i < strings->len; ++*i)
    OTF2_GlobalDefWriter_WriteString (definitions->writer, *i, g_array_index (strings, char *, *i));
  return reference;
}

static OTF2_StringRef
put_numbered (Definitions *definitions, const char *label, guint32 number)
{
  g_autofree char *text = g_strdup_printf ("%s %u", label, number);

  return put_string (definitions, text);
}

static void
write_system (Definitions *definitions)
{
  const ClewTrace *trace = definitions->export->trace;
  const GArray *locations = definitions->export->locations;
  g_autoptr (ClewTable) hosts = clew_table_new ();
  g_autofree guint32 *nodes = g_new0 (guint32, trace->n_ranks);
  OTF2_GlobalDefWriter *writer = definitions->writer;
  OTF2_StringRef machine = put_string (definitions, "machine");
  OTF2_StringRef node = put_string (definitions, "node");

  OTF2_GlobalDefWriter_WriteSystemTreeNode (writer, 0, machine, machine,
                                            OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      const char *host = clew_trace_rank (trace, rank)->host;
      guint32 n_known = clew_table_size (hosts);

      if (host != NULL && (nodes[rank] = 1 + clew_table_add (hosts, &host, sizeof host)) > n_known)
        OTF2_GlobalDefWriter_WriteSystemTreeNode (writer, nodes[rank],
                                                  put_string (definitions, host), node, 0);
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    OTF2_GlobalDefWriter_WriteLocationGroup (
        writer, rank, put_numbered (definitions, "MPI Rank", rank),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, nodes[rank], OTF2_UNDEFINED_LOCATION_GROUP);
  for (guint i = 0; i < locations->len; i++)
    {
      const ClewOtf2Location *location = &g_array_index (locations, ClewOtf2Location, i);
      g_autofree char *name =
          g_strdup_printf (location->thread == 0 ? "Rank %u" : "Rank %u thread %u", location->rank,
                           location->thread);

      OTF2_GlobalDefWriter_WriteLocation (writer, i, put_string (definitions, name),
                                          OTF2_LOCATION_TYPE_CPU_THREAD, location->n_records,
                                          location->rank);
    }
}

static void
write_catalogs (Definitions *definitions)
{
  const GArray *regions = definitions->export->regions.items;
  const GArray *sources = definitions->export->sources.items;
  const GArray *attributes = definitions->export->attributes.items;
  OTF2_StringRef nothing = put_string (definitions, "");
  OTF2_StringRef user_event = put_string (definitions, CLEW_OTF2_USER_EVENT);

  for (guint i = 0; i < regions->len; i++)
    {
      Entry region = g_array_index (regions, Entry, i);
      gboolean is_event = region.detail == CLEW_OTF2_REGION_USER_EVENT;

      OTF2_GlobalDefWriter_WriteRegion (
          definitions->writer, i, region.name, region.name, is_event ? user_event : nothing,
          is_event ? OTF2_REGION_ROLE_ARTIFICIAL : OTF2_REGION_ROLE_FUNCTION,
          region.detail == CLEW_OTF2_REGION_MPI ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
          OTF2_REGION_FLAG_NONE, nothing, 0, 0);
    }
  for (guint i = 0; i < sources->len; i++)
    OTF2_GlobalDefWriter_WriteSourceCodeLocation (definitions->writer, i,
                                                  g_array_index (sources, Entry, i).name,
                                                  g_array_index (sources, Entry, i).detail);
  for (guint i = 0; i < attributes->len; i++)
    OTF2_GlobalDefWriter_WriteAttribute (definitions->writer, i,
                                         g_array_index (attributes, Entry, i).name, nothing,
                                         g_array_index (attributes, Entry, i).detail);
}

static OTF2_GroupRef
put_group (Definitions *definitions, OTF2_StringRef name, OTF2_GroupType type, const guint32 *ranks,
           guint32 n_ranks)
{
  g_autofree uint64_t *members = g_new (uint64_t, n_ranks + 1);

  for (guint32 i = 0; i < n_ranks; i++)
    members[i] = ranks[i];
  OTF2_GlobalDefWriter_WriteGroup (definitions->writer, definitions->n_groups, name, type,
                                   OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, n_ranks, members);
  return definitions->n_groups++;
}

static void
write_comm (Definitions *definitions, guint32 index)
{
  const ClewComm *comm = clew_trace_comm (definitions->export->trace, index);
  const GArray *members = clew_trace_list (definitions->export->trace, comm->members);
  guint32 n_first = comm->first_group > 0 ? comm->first_group : members->len;
  OTF2_StringRef name =
      put_string (definitions, comm->name == NULL && index == 0 ? "MPI_COMM_WORLD" : comm->name);
  OTF2_StringRef label = put_numbered (definitions, CLEW_OTF2_GROUP_LABEL, comm->id);
  OTF2_GroupRef first;

  if (index == 0)
    put_group (definitions, label, OTF2_GROUP_TYPE_COMM_LOCATIONS, CLEW_INDICES (members),
               members->len);
  first =
      put_group (definitions, label, OTF2_GROUP_TYPE_COMM_GROUP, CLEW_INDICES (members), n_first);
  if (comm->first_group == 0)
    OTF2_GlobalDefWriter_WriteComm (definitions->writer, index, name, first,
                                    index == 0 ? OTF2_UNDEFINED_COMM : 0, OTF2_COMM_FLAG_NONE);
  else
    OTF2_GlobalDefWriter_WriteInterComm (definitions->writer, index, name, first,
                                         put_group (definitions, label, OTF2_GROUP_TYPE_COMM_GROUP,
                                                    CLEW_INDICES (members) + n_first,
                                                    members->len - n_first),
                                         0, OTF2_COMM_FLAG_NONE);
}

void
clew_otf2_write_definitions (ClewOtf2Export *export)
{
  Definitions definitions = { export, OTF2_Archive_GetGlobalDefWriter (export->archive) };

  if (definitions.writer == NULL)
    return;
  OTF2_GlobalDefWriter_WriteClockProperties (definitions.writer, 1000000000, 0,
                                             export->last_tick + 1, OTF2_UNDEFINED_TIMESTAMP);
  write_system (&definitions);
  write_catalogs (&definitions);
  for (guint32 comm = 0; comm < clew_trace_n_comms (export->trace); comm++)
    write_comm (&definitions, comm);
}
