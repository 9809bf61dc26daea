/* Finds which of the ranks' communicators are the same.
 *
 * Members make the communicators of one parent in the same order. So the k-th with a given parent,
 * tag and members on one rank is the k-th on every other.
 *
 * Partitioned requests meet only each other: of those between two ranks with one tag, the k-th send
 * and the k-th receive. So all the k-th ones on a parent count as a communicator, within which peer
 * and tag pair the messages as usual. */
#include "clew-recording-private.h"
#include "clew-table.h"

/* A group as runs of (first, count, stride). */
typedef struct
{
  const ClewWord *words;
  gsize length;
  guint32 size;
} Runs;

typedef struct
{
  const gint32 *groups[2];
  guint32 sizes[2]; /* the second is 0 unless it is an intercommunicator */
  gboolean has_outsiders;
  ClewComm comm;
} Shared;

typedef struct
{
  ClewReading *reading;
  GArray *shared;     /* Shared, by the trace's index */
  ClewTable *kinds;   /* of parent, tag and members */
  ClewTable *makers;  /* of a kind and a rank, and a partitioned request's channel */
  GArray *counts;     /* guint32, for each of those */
  ClewTable *numbers; /* of a kind and a count */
  GArray *indices;    /* guint32, for each of those: the trace's index, or CLEW_NONE */
} Merger;

static const ClewLocalComm unknown_comm = { .index = CLEW_NONE };

/* Takes the runs of @size members from the front of @rest. */
static gboolean
split_runs (Runs *rest, guint64 size, Runs *runs)
{
  *runs = (Runs){ rest->words, 0, size };
  if (size > CLEW_MAX_RANKS)
    return FALSE;
  for (; size > 0; runs->length += 3)
    {
      const ClewWord *run = rest->words + runs->length;

      if (runs->length + 3 > rest->length || run[1] <= 0 || (guint64) run[1] > size
          || run[0] < CLEW_OUTSIDER || run[0] > CLEW_MAX_RANKS || run[2] < -(gint64) CLEW_MAX_RANKS
          || run[2] > CLEW_MAX_RANKS)
        return FALSE;
      size -= run[1];
    }
  *rest = (Runs){ rest->words + runs->length, rest->length - runs->length };
  return TRUE;
}

static gboolean
has_rank (const Runs *group, guint32 rank)
{
  for (const ClewWord *run = group->words; run < group->words + group->length; run += 3)
    {
      gint64 distance = rank - run[0];
      gint64 step = run[2] != 0 ? distance / run[2] : 0;

      if (step >= 0 && step < run[1] && step * run[2] == distance)
        return TRUE;
    }
  return FALSE;
}

/* Lists the group, and adds those of its members that are in this world to @insiders.
 * Returns: (transfer none) */
static const gint32 *
expand (ClewReading *reading, const Runs *runs, GArray *insiders)
{
  gint32 *ranks = g_new (gint32, runs->size);
  gint32 *next = ranks;

  g_ptr_array_add (reading->groups, ranks);
  for (const ClewWord *run = runs->words; run < runs->words + runs->length; run += 3)
    for (ClewWord i = 0; i < run[1]; i++, next++)
      {
        ClewWord rank = run[0] + i * run[2];

        *next = rank >= 0 && rank < reading->n_ranks ? rank : CLEW_OUTSIDER;
        if (*next != CLEW_OUTSIDER)
          clew_indices_add (insiders, rank);
      }
  return ranks;
}

static gboolean
describe (Merger *merger, const Runs groups[2], Shared *shared)
{
  g_autoptr (GArray) members = clew_indices_new ();
  guint32 n_members;
  guint32 n_first;

  *shared = (Shared){ .sizes = { groups[0].size, groups[1].size } };
  shared->groups[0] = expand (merger->reading, &groups[0], members);
  n_first = members->len;
  shared->groups[1] = expand (merger->reading, &groups[1], members);
  n_members = members->len;
  shared->has_outsiders = n_members < groups[0].size + groups[1].size;
  shared->comm.first_group = n_first < n_members ? n_first : 0;
  shared->comm.members =
      clew_builder_add_list (merger->reading->builder, CLEW_INDICES (members), n_members);
  clew_indices_sort_unique (members);
  return n_members > 0 && members->len == n_members;
}

/* Returns: the trace's index of a new communicator, or CLEW_NONE if its members make no sense. */
static guint32
add_shared (Merger *merger, guint32 parent, const Runs groups[2])
{
  Shared shared;

  if (groups[0].size == 0 && parent != CLEW_NONE)
    shared = g_array_index (merger->shared, Shared, parent);
  else if (!describe (merger, groups, &shared))
    return CLEW_NONE;
  shared.comm.id = merger->shared->len;
  g_array_append_val (merger->shared, shared);
  return clew_builder_add_comm (merger->reading->builder, &shared.comm);
}

/* Returns: how often the @length words at @key have been counted before. */
static guint32
count (Merger *merger, const guint32 *key, gsize length)
{
  guint32 maker = clew_table_add (merger->makers, key, length * sizeof *key);

  if (maker == merger->counts->len)
    clew_indices_add (merger->counts, 0);
  return CLEW_INDEX (merger->counts, maker)++;
}

/* Returns: the trace's index of the communicator @ordinal of a @kind, or CLEW_NONE. */
static guint32
find_nth (Merger *merger, guint32 kind, guint32 ordinal, guint32 parent, const Runs groups[2])
{
  const guint32 key[] = { kind, ordinal };
  guint32 number = clew_table_add (merger->numbers, key, sizeof key);

  if (number == merger->indices->len)
    clew_indices_add (merger->indices, add_shared (merger, parent, groups));
  return CLEW_INDEX (merger->indices, number);
}

static guint32
find_shared (Merger *merger, guint32 rank, guint32 parent, ClewWord tag, const Runs groups[2])
{
  g_autoptr (GArray) key = g_array_new (FALSE, FALSE, sizeof (ClewWord));
  guint32 kind;

  g_array_append_vals (key, (ClewWord[]){ parent, tag, groups[0].size }, 3);
  for (int i = 0; i < 2; i++)
    g_array_append_vals (key, groups[i].words, groups[i].length);
  kind = clew_table_add (merger->kinds, key->data, key->len * sizeof (ClewWord));
  return find_nth (merger, kind, count (merger, (guint32[]){ kind, rank }, 2), parent, groups);
}

static ClewLocalComm
view_from (const Merger *merger, guint32 index, int peers)
{
  const Shared *shared = &g_array_index (merger->shared, Shared, index);

  return (ClewLocalComm){
    .index = index,
    .is_inter = shared->sizes[1] > 0,
    .has_outsiders = shared->has_outsiders,
    .peers = shared->groups[peers],
    .n_peers = shared->sizes[peers],
    .others = CLEW_NONE,
  };
}

/* Returns: (transfer none) */
static const ClewLocalComm *
find_local (const ClewRankSource *source, guint64 number)
{
  return number < source->comms->len ? &g_array_index (source->comms, ClewLocalComm, number)
                                     : &unknown_comm;
}

static ClewLocalComm
read_comm (Merger *merger, const ClewRankSource *source, const ClewItem *item)
{
  const ClewLocalComm *parent = find_local (source, item->arguments[0]);
  Runs rest = { item->arguments + 4, item->length - 4 };
  ClewLocalComm copy = *parent;
  gboolean is_swapped;
  Runs local;
  Runs remote;
  guint32 index;

  if (!split_runs (&rest, item->arguments[2], &local)
      || !split_runs (&rest, item->arguments[3], &remote) || (local.size == 0 && remote.size > 0))
    return unknown_comm;
  /* The two sides of an intercommunicator must describe it alike. */
  is_swapped = remote.size > 0 && remote.words[0] < local.words[0];
  index = find_shared (merger, source->rank, parent->index, item->arguments[1],
                       is_swapped ? (Runs[]){ remote, local } : (Runs[]){ local, remote });
  if (index == CLEW_NONE || (local.size > 0 && !has_rank (&local, source->rank)))
    return unknown_comm;
  if (local.size > 0)
    return view_from (merger, index, remote.size > 0 && !is_swapped);
  copy.index = index;
  return copy;
}

static ClewLocalComm
read_partitioned (Merger *merger, const ClewRankSource *source, const ClewItem *item)
{
  ClewLocalComm copy = *find_local (source, item->arguments[0]);
  guint32 kind = clew_table_add (merger->kinds, &copy.index, sizeof copy.index);
  const guint32 key[] = { kind, source->rank, item->arguments[1], item->arguments[2],
                          item->arguments[3] };

  if (copy.index == CLEW_NONE)
    return copy;
  copy.index = find_nth (merger, kind, count (merger, key, G_N_ELEMENTS (key)), copy.index,
                         (Runs[]){ { NULL }, { NULL } });
  clew_builder_name_comm (merger->reading->builder, copy.index,
                          clew_mpi_calls[CLEW_MPI_PSEND_INIT].name);
  return copy;
}

/* Reads the facts up to @source's next communicator. Returns: whether it had one. */
static gboolean
take_next_comm (Merger *merger, ClewRankSource *source, ClewItems *facts)
{
  ClewItem item;

  while (clew_items_next (facts, &item))
    if (item.kind == CLEW_ITEM_COMM || item.kind == CLEW_ITEM_PARTITIONED)
      {
        ClewLocalComm comm =
            (item.kind == CLEW_ITEM_COMM ? read_comm : read_partitioned) (merger, source, &item);

        g_array_append_val (source->comms, comm);
        return TRUE;
      }
  return FALSE;
}

static guint32
add_neighbours (ClewBuilder *builder, const ClewLocalComm *comm, const ClewItem *item)
{
  g_autoptr (GArray) ranks = clew_indices_new ();

  for (gsize i = 1; i < item->length; i++)
    if ((guint64) item->arguments[i] < comm->n_peers && comm->peers[item->arguments[i]] >= 0)
      clew_indices_add (ranks, comm->peers[item->arguments[i]]);
  clew_indices_sort_unique (ranks);
  return clew_builder_add_list (builder, CLEW_INDICES (ranks), ranks->len);
}

static void
read_details (ClewBuilder *builder, ClewRankSource *source)
{
  ClewItems facts = clew_rank_source_facts (source);
  ClewItem item;

  while (clew_items_next (&facts, &item))
    {
      ClewLocalComm *comm;
      const char *name;

      if ((item.kind != CLEW_ITEM_NEIGHBOURS && item.kind != CLEW_ITEM_COMM_NAME)
          || find_local (source, item.arguments[0])->index == CLEW_NONE)
        continue;
      comm = &g_array_index (source->comms, ClewLocalComm, item.arguments[0]);
      if (item.kind == CLEW_ITEM_NEIGHBOURS)
        comm->neighbours = add_neighbours (builder, comm, &item);
      else if (*(name = clew_item_text (&item, &(gsize){ 1 })) != '\0')
        clew_builder_name_comm (builder, comm->index, name);
    }
}

/* Every rank's first communicator, then every rank's second: numbers follow the program's order,
 * and never the timing of a run. */
static void
merge_in_rounds (Merger *merger)
{
  ClewReading *reading = merger->reading;
  g_autofree ClewItems *facts = g_new (ClewItems, reading->n_sources);
  g_autofree ClewRankSource **busy = g_new (ClewRankSource *, reading->n_sources);
  ClewLocalComm world = view_from (merger, 0, 0);
  guint32 n_busy = 0;

  CLEW_FOREACH_SOURCE (source, reading)
    {
      g_clear_pointer (&source->comms, g_array_unref);
      source->comms = g_array_new (FALSE, FALSE, sizeof (ClewLocalComm));
      g_array_append_val (source->comms, world);
      facts[source - reading->sources] = clew_rank_source_facts (source);
      busy[n_busy++] = source;
    }
  while (n_busy > 0)
    {
      guint32 n_left = 0;

      for (guint32 i = 0; i < n_busy; i++)
        if (take_next_comm (merger, busy[i], &facts[busy[i] - reading->sources]))
          busy[n_left++] = busy[i];
      n_busy = n_left;
    }
}

void
clew_reading_merge_comms (ClewReading *reading)
{
  g_autoptr (GArray) shared = g_array_new (FALSE, FALSE, sizeof (Shared));
  g_autoptr (ClewTable) kinds = clew_table_new ();
  g_autoptr (ClewTable) makers = clew_table_new ();
  g_autoptr (GArray) counts = clew_indices_new ();
  g_autoptr (ClewTable) numbers = clew_table_new ();
  g_autoptr (GArray) indices = clew_indices_new ();
  Merger merger = { reading, shared, kinds, makers, counts, numbers, indices };
  const ClewWord everyone[] = { 0, reading->n_ranks, 1 };

  g_array_set_size (shared, 1);
  describe (&merger, (Runs[]){ { everyone, 3, reading->n_ranks }, { everyone } },
            &g_array_index (shared, Shared, 0));
  merge_in_rounds (&merger);
  CLEW_FOREACH_SOURCE (source, reading)
    read_details (reading->builder, source);
}

void
clew_reading_place_comms (ClewReading *reading)
{
  CLEW_FOREACH_SOURCE (source, reading)
    for (guint i = 1; i < source->comms->len; i++)
      {
        const ClewLocalComm *comm = find_local (source, i);

        if (comm->index != CLEW_NONE)
          clew_builder_place_comm (reading->builder, comm->index, comm->site);
      }
}
