/* How each collective moves its data, which decides what its COLLECTIVE item says of sizes.
 *
 * After its four fixed arguments the item has the bytes that the rank sends, those that it expects,
 * and for some patterns a checksum and a list. Either size is CLEW_NO_SIZE where it does not count
 * on this rank, and both are if MPI will refuse the counts or types. */
#pragma once

#include "clew-format.h"
#include "clew-mpi-calls.h"

#define CLEW_NO_SIZE (-1)

/* A neighbourhood collective has the pattern of its plain form. Sizes are those of one block, which
 * is what one member sends to another, except where the comment says otherwise. */
typedef enum
{
  CLEW_COLLECTIVE_PATTERN_NONE, /* it moves none of the program's data between the members */
  CLEW_COLLECTIVE_PATTERN_BROADCAST,
  CLEW_COLLECTIVE_PATTERN_REDUCTION,      /* the scans too */
  CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER, /* it sends all blocks; the checksum is of unequal counts
                                           */
  CLEW_COLLECTIVE_PATTERN_SCATTER,
  CLEW_COLLECTIVE_PATTERN_SCATTERV, /* the root's list has each peer's block */
  CLEW_COLLECTIVE_PATTERN_GATHER,
  CLEW_COLLECTIVE_PATTERN_GATHERV, /* likewise */
  CLEW_COLLECTIVE_PATTERN_ALLGATHER,
  CLEW_COLLECTIVE_PATTERN_ALLGATHERV, /* it expects all blocks, and the checksum is of those */
  CLEW_COLLECTIVE_PATTERN_ALLTOALL,
  /* Both sizes are of all blocks. The checksum is that of the sent ones less that of the expected
   * ones, so those of all members add up to 0. Unless it hears from all its peers or none, the list
   * has those that it hears from, as runs of (first, count). */
  CLEW_COLLECTIVE_PATTERN_PAIRWISE,
} ClewCollectivePattern;

static inline ClewCollectivePattern
clew_collective_pattern (ClewMpiCall call)
{
  switch (call)
    {
    case CLEW_MPI_BCAST:
    case CLEW_MPI_IBCAST:
      return CLEW_COLLECTIVE_PATTERN_BROADCAST;
    case CLEW_MPI_REDUCE:
    case CLEW_MPI_IREDUCE:
    case CLEW_MPI_ALLREDUCE:
    case CLEW_MPI_IALLREDUCE:
    case CLEW_MPI_SCAN:
    case CLEW_MPI_ISCAN:
    case CLEW_MPI_EXSCAN:
    case CLEW_MPI_IEXSCAN:
      return CLEW_COLLECTIVE_PATTERN_REDUCTION;
    case CLEW_MPI_REDUCE_SCATTER:
    case CLEW_MPI_IREDUCE_SCATTER:
    case CLEW_MPI_REDUCE_SCATTER_BLOCK:
    case CLEW_MPI_IREDUCE_SCATTER_BLOCK:
      return CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER;
    case CLEW_MPI_SCATTER:
    case CLEW_MPI_ISCATTER:
      return CLEW_COLLECTIVE_PATTERN_SCATTER;
    case CLEW_MPI_SCATTERV:
    case CLEW_MPI_ISCATTERV:
      return CLEW_COLLECTIVE_PATTERN_SCATTERV;
    case CLEW_MPI_GATHER:
    case CLEW_MPI_IGATHER:
      return CLEW_COLLECTIVE_PATTERN_GATHER;
    case CLEW_MPI_GATHERV:
    case CLEW_MPI_IGATHERV:
      return CLEW_COLLECTIVE_PATTERN_GATHERV;
    case CLEW_MPI_ALLGATHER:
    case CLEW_MPI_IALLGATHER:
    case CLEW_MPI_NEIGHBOR_ALLGATHER:
    case CLEW_MPI_INEIGHBOR_ALLGATHER:
      return CLEW_COLLECTIVE_PATTERN_ALLGATHER;
    case CLEW_MPI_ALLGATHERV:
    case CLEW_MPI_IALLGATHERV:
      return CLEW_COLLECTIVE_PATTERN_ALLGATHERV;
    case CLEW_MPI_ALLTOALL:
    case CLEW_MPI_IALLTOALL:
    case CLEW_MPI_NEIGHBOR_ALLTOALL:
    case CLEW_MPI_INEIGHBOR_ALLTOALL:
      return CLEW_COLLECTIVE_PATTERN_ALLTOALL;
    case CLEW_MPI_ALLTOALLV:
    case CLEW_MPI_IALLTOALLV:
    case CLEW_MPI_ALLTOALLW:
    case CLEW_MPI_IALLTOALLW:
    case CLEW_MPI_NEIGHBOR_ALLGATHERV:
    case CLEW_MPI_INEIGHBOR_ALLGATHERV:
    case CLEW_MPI_NEIGHBOR_ALLTOALLV:
    case CLEW_MPI_INEIGHBOR_ALLTOALLV:
    case CLEW_MPI_NEIGHBOR_ALLTOALLW:
    case CLEW_MPI_INEIGHBOR_ALLTOALLW:
      return CLEW_COLLECTIVE_PATTERN_PAIRWISE;
    default:
      return CLEW_COLLECTIVE_PATTERN_NONE;
    }
}

/* A checksum is the sum of each block's bytes times its weight, so one wrong block can be found
 * again from the errors of the checksum and the total. @to is 0 for a block that goes to all. */
static inline uint64_t
clew_block_weight (uint32_t from, uint32_t to)
{
  uint64_t weight = (((uint64_t) from << 32 | to) + 1) * CLEW_GOLDEN_RATIO;

  weight = (weight ^ weight >> 32) * CLEW_GOLDEN_RATIO;
  return (weight ^ weight >> 32) | 1;
}
