#include "clew-size-mismatch.h"

#include "clew-collective.h"

/* Finding the wrong block of an all-to-all tries each pair of members. */
#define MOST_PAIRS (1 << 24)

/* Members, by their places in the communicator. */
typedef struct
{
  guint32 first;
  guint32 size;
} Group;

struct _ClewSizeChecker
{
  const ClewTrace *trace;
  const ClewCollectiveInstances *instances;
  guint32 comm;
  const GArray *members;
  guint32 *places; /* for each rank; it holds for members only */
  Group groups[2]; /* both are the whole of an intracommunicator */
  guint n_groups;
  const ClewParticipant **participants; /* for each place; NULL where the member is absent */
};

static const ClewSizeMismatch agreement = { CLEW_SIZES_AGREE };

ClewSizeChecker *
clew_size_checker_new (const ClewTrace *plain, const ClewCollectiveInstances *instances)
{
  ClewSizeChecker *checker = g_new (ClewSizeChecker, 1);

  *checker = (ClewSizeChecker){
    .trace = plain,
    .instances = instances,
    .comm = CLEW_NONE,
    .places = g_new0 (guint32, plain->n_ranks),
    .participants = g_new0 (const ClewParticipant *, plain->n_ranks),
  };
  return checker;
}

void
clew_size_checker_free (ClewSizeChecker *checker)
{
  g_free (checker->places);
  g_free (checker->participants);
  g_free (checker);
}

ClewSizes
clew_participant_sizes (const ClewParticipant *participant)
{
  if (participant == NULL || participant->was_refused || participant->shape->sizes == NULL)
    return (ClewSizes){ CLEW_UNKNOWN_SIZE, CLEW_UNKNOWN_SIZE };
  return *participant->shape->sizes;
}

gboolean
clew_size_checker_is_second (const ClewSizeChecker *checker, const ClewParticipant *participant)
{
  return checker->n_groups == 2
         && checker->places[participant->shape->rank] >= checker->groups[1].first;
}

static guint32
place_of (const ClewSizeChecker *checker, guint32 rank)
{
  guint32 place = checker->places[rank];

  return place < checker->members->len && CLEW_INDEX (checker->members, place) == rank ? place
                                                                                       : CLEW_NONE;
}

static void
turn_to_comm (ClewSizeChecker *checker, guint32 index)
{
  const ClewComm *comm = clew_trace_comm (checker->trace, index);
  const GArray *members = clew_trace_list (checker->trace, comm->members);

  checker->comm = index;
  checker->members = members;
  checker->n_groups = comm->first_group > 0 ? 2 : 1;
  checker->groups[0] = (Group){ 0, comm->first_group > 0 ? comm->first_group : members->len };
  checker->groups[1] = (Group){ comm->first_group, members->len - comm->first_group };
  for (guint32 place = 0; place < members->len; place++)
    checker->places[CLEW_INDEX (members, place)] = place;
}

static void
place_members (ClewSizeChecker *checker, const ClewCollectiveInstance *instance)
{
  if (instance->comm != checker->comm)
    turn_to_comm (checker, instance->comm);
  for (guint32 place = 0; place < checker->members->len; place++)
    checker->participants[place] = NULL;
  for (guint32 i = 0; i < instance->n_participants; i++)
    {
      const ClewParticipant *participant =
          clew_collective_instance_participant (checker->instances, instance, i);
      guint32 place = place_of (checker, participant->shape->rank);

      if (place != CLEW_NONE)
        checker->participants[place] = participant;
    }
}

static const ClewParticipant *
participant_in (const ClewSizeChecker *checker, Group group, guint32 member)
{
  return checker->participants[group.first + member];
}

static ClewSizes
sizes_in (const ClewSizeChecker *checker, Group group, guint32 member)
{
  return clew_participant_sizes (participant_in (checker, group, member));
}

static gboolean
clash (guint64 a, guint64 b)
{
  return a != b && a != CLEW_UNKNOWN_SIZE && b != CLEW_UNKNOWN_SIZE;
}

/* Returns: whether @size is unlike the first known one, which is kept in @common. */
static gboolean
stands_out (guint64 *common, guint64 size)
{
  if (*common == CLEW_UNKNOWN_SIZE)
    *common = size;
  return clash (*common, size);
}

static ClewSizeMismatch
differ_if (gboolean differs)
{
  return (ClewSizeMismatch){ differs ? CLEW_SIZES_DIFFER : CLEW_SIZES_AGREE };
}

static ClewSizeMismatch
check_equal_blocks (const ClewSizeChecker *checker, Group from, Group to)
{
  guint64 common = CLEW_UNKNOWN_SIZE;
  gboolean differs = FALSE;

  for (guint32 i = 0; i < from.size; i++)
    differs |= stands_out (&common, sizes_in (checker, from, i).sent);
  for (guint32 i = 0; i < to.size; i++)
    differs |= stands_out (&common, sizes_in (checker, to, i).expected);
  return differ_if (differs);
}

/* The members of a group must pass the same counts. */
static gboolean
checksums_differ (const ClewSizeChecker *checker, Group group)
{
  guint64 common = CLEW_UNKNOWN_SIZE;
  gboolean differs = FALSE;

  for (guint32 i = 0; i < group.size; i++)
    if (sizes_in (checker, group, i).expected != CLEW_UNKNOWN_SIZE)
      differs |= stands_out (&common, sizes_in (checker, group, i).checksum);
  return differs;
}

static ClewSizeMismatch
check_reduce_scatter (const ClewSizeChecker *checker, Group group)
{
  guint64 common = CLEW_UNKNOWN_SIZE;
  gboolean differs = checksums_differ (checker, group);

  for (guint32 place = 0; place < checker->members->len; place++)
    differs |= stands_out (&common, clew_participant_sizes (checker->participants[place]).sent);
  return differ_if (differs);
}

/* The root, if it is in @roots, lists a block for each of @peers. */
static ClewSizeMismatch
check_root_list (const ClewSizeChecker *checker, Group roots, Group peers, gboolean root_sends)
{
  for (guint32 i = 0; i < roots.size; i++)
    {
      const ClewParticipant *root = participant_in (checker, roots, i);
      ClewSizes blocks = clew_participant_sizes (root);

      for (guint32 peer = 0; blocks.length == peers.size && peer < peers.size; peer++)
        {
          const ClewParticipant *participant = participant_in (checker, peers, peer);
          ClewSizes own = clew_participant_sizes (participant);
          guint64 listed = blocks.list[peer];

          if (root_sends && clash (listed, own.expected))
            return (ClewSizeMismatch){ CLEW_SIZES_BLOCK, root,         participant,
                                       listed,           own.expected, TRUE };
          if (!root_sends && clash (own.sent, listed))
            return (ClewSizeMismatch){ CLEW_SIZES_BLOCK, participant, root, own.sent, listed };
        }
    }
  return agreement;
}

/* @total and @checksum are of what @from really sends, which @receiver does not expect. */
static ClewSizeMismatch
explain_allgatherv (const ClewSizeChecker *checker, Group from, const ClewParticipant *receiver,
                    guint64 total, guint64 checksum)
{
  ClewSizes own = clew_participant_sizes (receiver);
  guint64 excess = total - own.expected;

  for (guint32 i = 0; i < from.size; i++)
    if (excess * clew_block_weight (i, 0) == checksum - own.checksum)
      {
        guint64 sent = sizes_in (checker, from, i).sent;

        return (ClewSizeMismatch){ CLEW_SIZES_BLOCK, participant_in (checker, from, i), receiver,
                                   sent, sent - excess };
      }
  return (ClewSizeMismatch){ CLEW_SIZES_TOTAL, NULL, receiver, total, own.expected };
}

static ClewSizeMismatch
check_allgatherv (const ClewSizeChecker *checker, Group from, Group to)
{
  gboolean counts_differ = checksums_differ (checker, to);
  guint64 checksum = 0;
  guint64 total = 0;

  for (guint32 i = 0; i < from.size; i++)
    {
      guint64 sent = sizes_in (checker, from, i).sent;

      if (sent == CLEW_UNKNOWN_SIZE)
        return differ_if (counts_differ);
      total += sent;
      checksum += sent * clew_block_weight (i, 0);
    }
  for (guint32 i = to.size; i-- > 0;)
    {
      ClewSizes own = sizes_in (checker, to, i);
      ClewSizeMismatch mismatch;

      if (own.expected == CLEW_UNKNOWN_SIZE || own.checksum == checksum)
        continue;
      mismatch =
          explain_allgatherv (checker, from, participant_in (checker, to, i), total, checksum);
      mismatch.receiver_is_odd = counts_differ;
      return mismatch;
    }
  return agreement;
}

static ClewSizeMismatch
check_pairwise (const ClewSizeChecker *checker, Group from, Group to)
{
  ClewSizeMismatch totals = { CLEW_SIZES_TOTAL };
  guint64 checksum = 0;
  guint64 excess;

  for (guint32 place = 0; place < checker->members->len; place++)
    {
      ClewSizes own = clew_participant_sizes (checker->participants[place]);

      if (own.sent == CLEW_UNKNOWN_SIZE || own.expected == CLEW_UNKNOWN_SIZE)
        return agreement;
      checksum += own.checksum;
      totals.sent += place - from.first < from.size ? own.sent : 0;
      totals.expected += place - to.first < to.size ? own.expected : 0;
    }
  excess = totals.sent - totals.expected;
  if (excess == 0)
    return checksum == 0 ? agreement : totals;

  for (guint32 i = 0; (guint64) from.size * to.size <= MOST_PAIRS && i < from.size; i++)
    for (guint32 j = 0; j < to.size; j++)
      if (excess * clew_block_weight (i, j) == checksum)
        return (ClewSizeMismatch){ CLEW_SIZES_EXCESS, participant_in (checker, from, i),
                                   participant_in (checker, to, j), totals.sent, totals.expected };
  return totals;
}

/* Only neighbours need agree. Of two that do not, the odd one is unlike itself, if either is. */
static ClewSizeMismatch
check_neighbours (const ClewSizeChecker *checker)
{
  for (guint32 place = 0; place < checker->members->len; place++)
    {
      const ClewParticipant *receiver = checker->participants[place];
      const GArray *sources =
          clew_trace_list (checker->trace, receiver != NULL ? receiver->shape->list : 0);
      ClewSizes own = clew_participant_sizes (receiver);

      for (guint i = 0; i < sources->len; i++)
        {
          guint32 source = place_of (checker, CLEW_INDEX (sources, i));
          const ClewParticipant *sender =
              source != CLEW_NONE ? checker->participants[source] : NULL;
          guint64 sent = clew_participant_sizes (sender).sent;

          if (clash (sent, own.expected))
            return (ClewSizeMismatch){ CLEW_SIZES_BLOCK, sender,
                                       receiver,         sent,
                                       own.expected,     clash (own.sent, own.expected) };
        }
    }
  return agreement;
}

static ClewSizeMismatch
check_direction (const ClewSizeChecker *checker, const ClewMpiCallInfo *info, Group from, Group to)
{
  switch (clew_collective_pattern (info->number))
    {
    case CLEW_COLLECTIVE_PATTERN_NONE:
      return agreement;
    case CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER:
      return check_reduce_scatter (checker, from);
    case CLEW_COLLECTIVE_PATTERN_SCATTERV:
      return check_root_list (checker, from, to, TRUE);
    case CLEW_COLLECTIVE_PATTERN_GATHERV:
      return check_root_list (checker, to, from, FALSE);
    case CLEW_COLLECTIVE_PATTERN_ALLGATHERV:
      return check_allgatherv (checker, from, to);
    case CLEW_COLLECTIVE_PATTERN_PAIRWISE:
      return check_pairwise (checker, from, to);
    default:
      return clew_mpi_call_is (info, CLEW_TRAIT_NEIGHBOURS)
                 ? check_neighbours (checker)
                 : check_equal_blocks (checker, from, to);
    }
}

ClewSizeMismatch
clew_size_checker_check (ClewSizeChecker *checker, const ClewCollectiveInstance *instance)
{
  const ClewShape *shape =
      clew_collective_instance_participant (checker->instances, instance, 0)->shape;
  const ClewMpiCallInfo *info = clew_collective_find_call (shape->word);
  ClewSizeMismatch found = agreement;

  if (shape->sizes == NULL)
    return agreement;
  place_members (checker, instance);
  for (guint i = 0; i < checker->n_groups; i++)
    {
      ClewSizeMismatch mismatch =
          check_direction (checker, info, checker->groups[i], checker->groups[1 - i]);

      /* Both directions share the checksums, so the one that can name its members says more. */
      if (found.verdict == CLEW_SIZES_AGREE
          || (found.verdict == CLEW_SIZES_TOTAL && mismatch.sent != mismatch.expected))
        found = mismatch;
    }
  return found;
}
