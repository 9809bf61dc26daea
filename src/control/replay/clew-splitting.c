#include "clew-splitting.h"

#include "clew-plan.h"
#include "clew-recording-frames.h"

/* Stands for the ClewOperatorKind of a call that has none in the recording. */
#define NO_OPERATOR G_MAXUINT8

/* Each is NULL until it is needed. */
typedef struct
{
  GByteArray *operators; /* by call */
  GArray *freeings;      /* guint32: the calls that free a communicator */
} Rank;

struct _ClewSplitting
{
  ClewTrace *trace;
  char *path;
  Rank *ranks;
  GArray *call_needs; /* NULL until they are needed */
};

ClewSplitting *
clew_splitting_new (ClewTrace *trace, const char *path)
{
  ClewSplitting *splitting = g_new (ClewSplitting, 1);

  *splitting =
      (ClewSplitting){ clew_trace_ref (trace), g_strdup (path), g_new0 (Rank, trace->n_ranks) };
  return splitting;
}

void
clew_splitting_free (ClewSplitting *splitting)
{
  for (guint32 rank = 0; rank < splitting->trace->n_ranks; rank++)
    {
      g_clear_pointer (&splitting->ranks[rank].operators, g_byte_array_unref);
      g_clear_pointer (&splitting->ranks[rank].freeings, g_array_unref);
    }
  g_clear_pointer (&splitting->call_needs, g_array_unref);
  clew_trace_unref (splitting->trace);
  g_free (splitting->ranks);
  g_free (splitting->path);
  g_free (splitting);
}

/* Returns: (transfer full): a ClewOperatorKind or NO_OPERATOR for each call in @file. */
static GByteArray *
read_operators (const ClewRankFile *file)
{
  GByteArray *operators = g_byte_array_new ();
  g_auto (ClewDecoder) decoder;
  ClewFrame frame;

  clew_decoder_init (&decoder, file);
  while (clew_decoder_next (&decoder, &frame))
    if (frame.kind == CLEW_FRAME_RECORD && frame.items.next < frame.items.end
        && clew_item_kind (frame.items.next) == CLEW_ITEM_ENTER)
      {
        const ClewWord *item =
            clew_item_find (frame.items.next, frame.items.end, CLEW_ITEM_OPERATOR);

        g_byte_array_append (operators, &(guint8){ item != NULL ? item[1] : NO_OPERATOR }, 1);
      }
  return operators;
}

static guint8
find_operator (ClewSplitting *splitting, guint32 number, guint32 call)
{
  Rank *rank = &splitting->ranks[number];

  if (rank->operators == NULL)
    {
      ClewRankFile file = { 0 };

      clew_rank_file_load (&file, splitting->path, number);
      rank->operators = read_operators (&file);
      clew_rank_file_clear (&file);
    }
  return call < rank->operators->len ? rank->operators->data[call] : NO_OPERATOR;
}

static const GArray *
get_freeings (ClewSplitting *splitting, guint32 number)
{
  Rank *rank = &splitting->ranks[number];

  if (rank->freeings != NULL)
    return rank->freeings;
  rank->freeings = clew_indices_new ();
  for (guint32 call = 0; call < clew_trace_n_calls (splitting->trace, number); call++)
    {
      const ClewMpiCallInfo *info =
          clew_trace_call (splitting->trace, number, call).signature->info;

      if (info->family == CLEW_FAMILY_COMM && clew_mpi_call_is (info, CLEW_TRAIT_FREES))
        clew_indices_add (rank->freeings, call);
    }
  return rank->freeings;
}

guint32
clew_splitting_find_freeing (ClewSplitting *splitting, guint32 rank, guint32 call, guint32 comm)
{
  const GArray *freeings;
  guint low = 0;

  if (comm == 0)
    return CLEW_NONE;
  freeings = get_freeings (splitting, rank);
  for (guint high = freeings->len; low < high;)
    {
      guint middle = (low + high) / 2;

      if (CLEW_INDEX (freeings, middle) <= call)
        low = middle + 1;
      else
        high = middle;
    }
  return low < freeings->len ? CLEW_INDEX (freeings, low) : CLEW_NONE;
}

const GArray *
clew_splitting_get_call_needs (ClewSplitting *splitting)
{
  if (splitting->call_needs == NULL)
    splitting->call_needs = clew_call_needs_list (splitting->trace->plain);
  return splitting->call_needs;
}

gboolean
clew_collective_is_persistent (const ClewTrace *trace, const ClewCollective *collective)
{
  ClewCall call = clew_trace_call (trace, clew_part_shape (trace, collective->parts)->rank,
                                   clew_part_call (trace, collective->parts));

  return call.signature->info->family == CLEW_FAMILY_START;
}

gboolean
clew_collective_is_reduction (const ClewCollective *collective)
{
  return collective->flow == CLEW_FLOW_TO_ROOT
         && collective->pattern == CLEW_COLLECTIVE_PATTERN_REDUCTION;
}

/* For a reduction or a scan. */
static ClewObstacle
judge_operator (ClewSplitting *splitting, const ClewTrace *trace, const ClewCollective *collective)
{
  const ClewPart *part = collective->parts;

  /* The arguments of a member that gives and takes no data may be anything. */
  while (part + 1 < collective->parts + collective->n_parts
         && clew_part_shape (trace, part)->peer != collective->shape->peer)
    part++;
  switch (
      find_operator (splitting, clew_part_shape (trace, part)->rank, clew_part_call (trace, part)))
    {
    case CLEW_OPERATOR_EXACT:
      return CLEW_OBSTACLE_NONE;
    case CLEW_OPERATOR_ROUNDING:
      return collective->flow == CLEW_FLOW_UPWARD ? CLEW_OBSTACLE_ROUNDING : CLEW_OBSTACLE_NONE;
    case CLEW_OPERATOR_OWN:
      return CLEW_OBSTACLE_OWN_OPERATOR;
    default:
      return CLEW_OBSTACLE_UNKNOWN_OPERATOR;
    }
}

static gboolean
is_empty (const ClewTrace *trace, const ClewCollective *collective)
{
  for (guint32 i = 0; i < collective->n_parts; i++)
    if (clew_part_shape (trace, &collective->parts[i])->size > 0)
      return FALSE;
  return TRUE;
}

static gboolean
may_be_freed (ClewSplitting *splitting, const ClewTrace *trace, const ClewCollective *collective)
{
  for (const ClewPart *part = collective->parts; part < collective->parts + collective->n_parts;
       part++)
    if (clew_splitting_find_freeing (splitting, clew_part_shape (trace, part)->rank,
                                     clew_part_call (trace, part), collective->shape->comm)
        != CLEW_NONE)
      return TRUE;
  return FALSE;
}

ClewObstacle
clew_splitting_judge (ClewSplitting *splitting, const ClewTrace *trace,
                      const ClewCollective *collective)
{
  gboolean is_reduction = clew_collective_is_reduction (collective);

  if (collective->flow == CLEW_FLOW_ALL || collective->flow == CLEW_FLOW_MISMATCH
      || clew_collective_is_persistent (trace, collective))
    return CLEW_OBSTACLE_WAITING;
  if (!is_reduction && collective->flow != CLEW_FLOW_UPWARD)
    return CLEW_OBSTACLE_NONE;
  /* In an empty reduction the root may finish first, and its call cannot be deferred. */
  if (is_reduction && is_empty (trace, collective))
    return CLEW_OBSTACLE_WAITING;
  /* Its copy's request could outlive any later segment, and would keep the communicator alive. */
  if (is_reduction && collective->nonblocking && may_be_freed (splitting, trace, collective))
    return CLEW_OBSTACLE_FREEING;
  return judge_operator (splitting, trace, collective);
}
