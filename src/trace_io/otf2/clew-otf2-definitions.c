/* Reads an archive's global definitions. Tracers write them in any order, so a first pass takes
 * those that the others refer to. */
#include "clew-otf2-reader.h"

typedef struct
{
  OTF2_StringRef name;
  OTF2_GroupType type;
  OTF2_GroupFlag flags;
  GArray *members; /* guint32 */
} Group;

typedef struct
{
  OTF2_LocationRef self;
  OTF2_LocationGroupRef process;
} Location;

typedef struct
{
  OTF2_CommRef self;
  const char *name;
  const Group *groups[2]; /* the second is NULL unless it is an intercommunicator */
} Comm;

typedef struct
{
  ClewOtf2Import *import;
  GHashTable *groups;
  GHashTable *node_names;    /* OTF2_StringRef + 1 */
  GHashTable *process_hosts; /* interned */
  GArray *locations;
  GArray *rank_locations; /* OTF2_LocationRef */
  GArray *comms;
} Definitions;

static const char *
get_string (const Definitions *definitions, OTF2_StringRef string)
{
  const char *text = clew_otf2_look_up (definitions->import->strings, string);

  return text != NULL && *text != '\0' ? text : NULL;
}

static OTF2_CallbackCode
keep (GHashTable *table, guint32 reference, gconstpointer value)
{
  g_hash_table_insert (table, GUINT_TO_POINTER (reference), (gpointer) value);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_clock (void *data, uint64_t resolution, uint64_t offset, uint64_t length, uint64_t date)
{
  ClewOtf2Import *import = ((Definitions *) data)->import;

  import->ticks_per_second = resolution;
  import->first_tick = offset;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_string (void *data, OTF2_StringRef self, const char *text)
{
  return keep (((Definitions *) data)->import->strings, self, clew_intern (text));
}

static OTF2_CallbackCode
on_node (void *data, OTF2_SystemTreeNodeRef self, OTF2_StringRef name, OTF2_StringRef class,
         OTF2_SystemTreeNodeRef parent)
{
  /* The root is the whole machine or, from EZTrace, the program. */
  if (parent == OTF2_UNDEFINED_SYSTEM_TREE_NODE)
    return OTF2_CALLBACK_SUCCESS;
  return keep (((Definitions *) data)->node_names, self, GUINT_TO_POINTER (name + 1));
}

static OTF2_CallbackCode
on_location (void *data, OTF2_LocationRef self, OTF2_StringRef name, OTF2_LocationType type,
             uint64_t n_events, OTF2_LocationGroupRef process)
{
  if (type == OTF2_LOCATION_TYPE_CPU_THREAD)
    g_array_append_vals (((Definitions *) data)->locations, &(Location){ self, process }, 1);
  return OTF2_CALLBACK_SUCCESS;
}

static void
group_free (gpointer data)
{
  g_array_unref (((Group *) data)->members);
  g_free (data);
}

static OTF2_CallbackCode
on_group (void *data, OTF2_GroupRef self, OTF2_StringRef name, OTF2_GroupType type,
          OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t n_members, const uint64_t *members)
{
  Definitions *definitions = data;
  Group group = { name, type, flags };

  if (paradigm != OTF2_PARADIGM_MPI)
    return OTF2_CALLBACK_SUCCESS;
  if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS && definitions->rank_locations->len == 0)
    g_array_append_vals (definitions->rank_locations, members, n_members);
  if (type != OTF2_GROUP_TYPE_COMM_GROUP && type != OTF2_GROUP_TYPE_COMM_SELF)
    return OTF2_CALLBACK_SUCCESS;
  group.members = clew_indices_new ();
  for (uint32_t i = 0; i < n_members; i++)
    clew_indices_add (group.members, MIN (members[i], CLEW_NONE));
  return keep (definitions->groups, self, g_memdup2 (&group, sizeof group));
}

static OTF2_CallbackCode
on_process (void *data, OTF2_LocationGroupRef self, OTF2_StringRef name,
            OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node, OTF2_LocationGroupRef creator)
{
  Definitions *definitions = data;
  OTF2_StringRef host = GPOINTER_TO_UINT (clew_otf2_look_up (definitions->node_names, node)) - 1;

  return keep (definitions->process_hosts, self, get_string (definitions, host));
}

static OTF2_CallbackCode
on_attribute (void *data, OTF2_AttributeRef self, OTF2_StringRef name, OTF2_StringRef description,
              OTF2_Type type)
{
  ClewOtf2Import *import = ((Definitions *) data)->import;

  return keep (import->attributes, self, clew_otf2_look_up (import->strings, name));
}

static OTF2_CallbackCode
on_source (void *data, OTF2_SourceCodeLocationRef self, OTF2_StringRef file, uint32_t line)
{
  ClewSite site = { .file = get_string (data, file), .line = line };

  return keep (((Definitions *) data)->import->sources, self, g_memdup2 (&site, sizeof site));
}

static OTF2_CallbackCode
on_region (void *data, OTF2_RegionRef self, OTF2_StringRef name, OTF2_StringRef canonical_name,
           OTF2_StringRef description, OTF2_RegionRole role, OTF2_Paradigm paradigm,
           OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line, uint32_t last_line)
{
  ClewOtf2Import *import = ((Definitions *) data)->import;
  ClewOtf2Region region = {
    .is_user_event = g_strcmp0 (get_string (data, description), CLEW_OTF2_USER_EVENT) == 0,
    /* With no line, the "file" is some other label. Its lines are not those of any call. */
    .site = { first_line > 0 ? get_string (data, file) : NULL, get_string (data, name) },
  };

  if (region.site.function != NULL && !region.is_user_event)
    region.function = clew_otf2_get_function (import, region.site.function);
  return keep (import->regions, self, g_memdup2 (&region, sizeof region));
}

static OTF2_CallbackCode
on_context (void *data, OTF2_CallingContextRef self, OTF2_RegionRef region,
            OTF2_SourceCodeLocationRef source, OTF2_CallingContextRef parent)
{
  ClewOtf2CallingContext context = { region, source, parent };

  return keep (((Definitions *) data)->import->contexts, self,
               g_memdup2 (&context, sizeof context));
}

static OTF2_CallbackCode
on_comm (void *data, OTF2_CommRef self, OTF2_StringRef name, OTF2_GroupRef group,
         OTF2_CommRef parent, OTF2_CommFlag flags)
{
  Definitions *definitions = data;
  Comm comm = { self, get_string (data, name), { clew_otf2_look_up (definitions->groups, group) } };

  if (comm.groups[0] != NULL)
    g_array_append_val (definitions->comms, comm);
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_intercomm (void *data, OTF2_CommRef self, OTF2_StringRef name, OTF2_GroupRef first,
              OTF2_GroupRef second, OTF2_CommRef common, OTF2_CommFlag flags)
{
  Definitions *definitions = data;
  Comm comm = { self,
                get_string (data, name),
                { clew_otf2_look_up (definitions->groups, first),
                  clew_otf2_look_up (definitions->groups, second) } };

  if (comm.groups[0] != NULL && comm.groups[1] != NULL)
    g_array_append_val (definitions->comms, comm);
  return OTF2_CALLBACK_SUCCESS;
}

static gboolean
run_pass (Definitions *definitions, OTF2_Reader *reader, gboolean is_first)
{
  OTF2_GlobalDefReader *global = OTF2_Reader_GetGlobalDefReader (reader);
  OTF2_GlobalDefReaderCallbacks *callbacks;
  uint64_t n_read;
  gboolean ok;

  if (global == NULL)
    return FALSE;
  callbacks = OTF2_GlobalDefReaderCallbacks_New ();
  if (is_first)
    {
      OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback (callbacks, on_clock);
      OTF2_GlobalDefReaderCallbacks_SetStringCallback (callbacks, on_string);
      OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback (callbacks, on_node);
      OTF2_GlobalDefReaderCallbacks_SetLocationCallback (callbacks, on_location);
      OTF2_GlobalDefReaderCallbacks_SetGroupCallback (callbacks, on_group);
    }
  else
    {
      OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback (callbacks, on_process);
      OTF2_GlobalDefReaderCallbacks_SetAttributeCallback (callbacks, on_attribute);
      OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback (callbacks, on_source);
      OTF2_GlobalDefReaderCallbacks_SetRegionCallback (callbacks, on_region);
      OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback (callbacks, on_context);
      OTF2_GlobalDefReaderCallbacks_SetCommCallback (callbacks, on_comm);
      OTF2_GlobalDefReaderCallbacks_SetInterCommCallback (callbacks, on_intercomm);
    }
  OTF2_Reader_RegisterGlobalDefCallbacks (reader, global, callbacks, definitions);
  OTF2_GlobalDefReaderCallbacks_Delete (callbacks);
  ok = OTF2_Reader_ReadAllGlobalDefinitions (reader, global, &n_read) == OTF2_SUCCESS;
  OTF2_Reader_CloseGlobalDefReader (reader, global);
  return ok;
}

/* A rank is the location that MPI's group names, and after it the other threads of its process. */
static void
add_ranks (const Definitions *definitions)
{
  ClewOtf2Import *import = definitions->import;
  g_autoptr (GHashTable) locations = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) processes = g_hash_table_new (NULL, NULL);
  Location *all = (Location *) (void *) definitions->locations->data;

  for (guint i = 0; i < definitions->locations->len; i++)
    g_hash_table_insert (locations, &all[i].self, &all[i]);
  for (guint32 rank = 0; rank < import->n_ranks; rank++)
    {
      OTF2_LocationRef first = g_array_index (definitions->rank_locations, OTF2_LocationRef, rank);
      const Location *location = g_hash_table_lookup (locations, &first);
      GArray *threads = g_array_new (FALSE, FALSE, sizeof first);

      g_ptr_array_add (import->threads, g_array_append_val (threads, first));
      clew_log_get_rank (clew_builder_get_log (import->builder, rank))->host =
          location != NULL ? clew_otf2_look_up (definitions->process_hosts, location->process)
                           : NULL;
      if (location != NULL)
        keep (processes, location->process, threads);
      g_hash_table_remove (locations, &first);
    }
  for (guint i = 0; i < definitions->locations->len; i++)
    {
      GArray *threads = clew_otf2_look_up (processes, all[i].process);

      if (threads != NULL && g_hash_table_remove (locations, &all[i].self))
        g_array_append_val (threads, all[i].self);
    }
}

/* Returns: (transfer full) (nullable): @comm's members, if they are distinct ranks. */
static GArray *
list_members (const Comm *comm, guint32 n_ranks)
{
  g_autoptr (GArray) members = g_array_copy (comm->groups[0]->members);
  g_autoptr (GArray) distinct = NULL;

  if (comm->groups[1] != NULL)
    g_array_append_vals (members, comm->groups[1]->members->data, comm->groups[1]->members->len);
  distinct = g_array_copy (members);
  clew_indices_sort_unique (distinct);
  if (clew_count_below (CLEW_INDICES (distinct), distinct->len, n_ranks) < members->len)
    return NULL;
  return g_steal_pointer (&members);
}

/* Its duplicates are defined after it. */
static const Comm *
find_world (const Definitions *definitions)
{
  CLEW_FOREACH (const Comm, comm, definitions->comms)
    {
      const GArray *members = comm->groups[0]->members;
      guint32 n_in_place = 0;

      while (n_in_place < members->len && CLEW_INDEX (members, n_in_place) == n_in_place)
        n_in_place++;
      if (comm->groups[1] == NULL && n_in_place == definitions->import->n_ranks)
        return comm;
    }
  return NULL;
}

/* Communicators keep their numbers, except that 0 is the world's. */
static guint32
choose_id (const Definitions *definitions, const Comm *comm, guint32 spare_id)
{
  const char *label = get_string (definitions, comm->groups[0]->name);

  if (label != NULL && g_str_has_prefix (label, CLEW_OTF2_GROUP_LABEL))
    return (guint32) g_ascii_strtoull (label + strlen (CLEW_OTF2_GROUP_LABEL), NULL, 10);
  return comm->self != 0 ? comm->self : spare_id;
}

static void
add_comms (const Definitions *definitions)
{
  ClewOtf2Import *import = definitions->import;
  const Comm *all = (const Comm *) (void *) definitions->comms->data;
  const Comm *world = find_world (definitions);
  guint32 next_id = 1;
  guint32 spare_id;

  for (guint i = 0; i < definitions->comms->len; i++)
    next_id = MAX (next_id, all[i].self + 1);
  spare_id = world != NULL ? world->self : next_id++;
  for (const Comm *comm = all; comm < all + definitions->comms->len; comm++)
    {
      ClewOtf2Comm own = {
        .id = choose_id (definitions, comm, spare_id),
        .members = list_members (comm, import->n_ranks),
        .first_group = comm->groups[1] != NULL ? comm->groups[0]->members->len : 0,
        .has_world_peers = (comm->groups[0]->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0,
      };

      if (own.members == NULL)
        continue;
      import->has_intercomms |= own.first_group > 0;
      if (comm->groups[0]->type == OTF2_GROUP_TYPE_COMM_SELF)
        {
          own.index = CLEW_NONE;
          own.id = next_id;
          next_id += import->n_ranks;
        }
      else if (comm != world)
        own.index = clew_builder_add_comm (
            import->builder,
            &(ClewComm){ own.id,
                         clew_builder_add_list (import->builder, CLEW_INDICES (own.members),
                                                own.members->len),
                         own.first_group, comm->name });
      else
        clew_builder_name_comm (import->builder, 0, comm->name);
      keep (import->comms, comm->self, g_memdup2 (&own, sizeof own));
    }
}

gboolean
clew_otf2_read_definitions (ClewOtf2Import *import, OTF2_Reader *reader, GError **error)
{
  g_autoptr (GHashTable) groups = g_hash_table_new_full (NULL, NULL, NULL, group_free);
  g_autoptr (GHashTable) node_names = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) process_hosts = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (Location));
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (OTF2_LocationRef));
  g_autoptr (GArray) comms = g_array_new (FALSE, FALSE, sizeof (Comm));
  Definitions definitions = { import, groups, node_names, process_hosts, locations, ranks, comms };

  if (!run_pass (&definitions, reader, TRUE) || !run_pass (&definitions, reader, FALSE))
    {
      g_autofree char *stem = clew_otf2_stem (import->anchor);

      return clew_fail_with (error, CLEW_ERROR_TRACE,
                             _ ("cannot read the definitions in %s.def: %s"), stem,
                             clew_otf2_take_error ());
    }
  if (ranks->len == 0 || ranks->len > CLEW_MAX_RANKS)
    return clew_fail_with (error, CLEW_ERROR_TRACE,
                           ranks->len == 0
                               ? _ ("the archive defines no MPI ranks: it is not of an MPI program")
                               : _ ("the archive has more than %u ranks"),
                           CLEW_MAX_RANKS);
  import->n_ranks = ranks->len;
  import->builder = clew_builder_new (import->n_ranks, "OTF2");
  add_ranks (&definitions);
  add_comms (&definitions);
  return TRUE;
}
