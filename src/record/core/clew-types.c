#include "clew-types.h"

#define CACHE_BITS 7

typedef struct
{
  MPI_Datatype type;
  MPI_Count size;
} Known;

/* Only predefined types: the handle of a derived one may be reused for another size. */
static Known cache[1 << CACHE_BITS];

static inline Known *
cache_entry (MPI_Datatype type)
{
  return &cache[clew_hash (CLEW_HANDLE (type), CACHE_BITS)];
}

static MPI_Count
size_of (MPI_Datatype type)
{
  MPI_Count size = 0;

  if (clew_comms_are_live && type != MPI_DATATYPE_NULL && CLEW_HANDLE (type) != 0)
    PMPI_Type_size_x (type, &size);
  return size;
}

void
clew_types_start (void)
{
  /* The commonest come last, so that they stay in the cache if two types collide. */
  const MPI_Datatype types[] = {
    MPI_PACKED, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_LONG_LONG, MPI_LONG,
    MPI_FLOAT,  MPI_CHAR,     MPI_BYTE,          MPI_INT,       MPI_DOUBLE,
  };

  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    *cache_entry (types[i]) = (Known){ types[i], size_of (types[i]) };
}

ClewWord
clew_bytes (MPI_Count count, MPI_Datatype type)
{
  const Known *known = cache_entry (type);

  if (count <= 0)
    return 0;
  /* A wild count must not overflow. */
  return (ClewWord) ((uint64_t) count * (known->type == type ? known->size : size_of (type)));
}

ClewWord
clew_partitioned_bytes (int n_partitions, MPI_Count count, MPI_Datatype type)
{
  ClewWord bytes;

  if (n_partitions <= 0 || __builtin_mul_overflow (clew_bytes (count, type), n_partitions, &bytes))
    return 0;
  return bytes;
}
