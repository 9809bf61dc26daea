#include "clew-operators.h"

#define LENGTH(array) (sizeof (array) / sizeof *(array))

static const MPI_Op operators[] = {
  MPI_SUM,  MPI_MAX, MPI_MIN,  MPI_PROD, MPI_MAXLOC, MPI_MINLOC,
  MPI_LAND, MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR,    MPI_BXOR,
};

/* Even their maximum depends on the order, given a NaN or a negative zero. */
static const MPI_Datatype reals[] = {
  MPI_DOUBLE,
  MPI_DOUBLE_PRECISION,
  MPI_FLOAT,
  MPI_REAL,
  MPI_LONG_DOUBLE,
  MPI_COMPLEX,
  MPI_DOUBLE_COMPLEX,
  MPI_C_FLOAT_COMPLEX,
  MPI_C_DOUBLE_COMPLEX,
  MPI_CXX_FLOAT_COMPLEX,
  MPI_CXX_DOUBLE_COMPLEX,
  MPI_FLOAT_INT,
  MPI_DOUBLE_INT,
  MPI_LONG_DOUBLE_INT,
  MPI_2REAL,
  MPI_2DOUBLE_PRECISION,
#ifdef MPI_REAL8
  MPI_REAL4,
  MPI_REAL8,
#endif
};

static const MPI_Datatype integers[] = {
  MPI_INT,
  MPI_INTEGER,
  MPI_LONG,
  MPI_LONG_LONG,
  MPI_UNSIGNED,
  MPI_UNSIGNED_LONG,
  MPI_UNSIGNED_LONG_LONG,
  MPI_SHORT,
  MPI_UNSIGNED_SHORT,
  MPI_CHAR,
  MPI_SIGNED_CHAR,
  MPI_UNSIGNED_CHAR,
  MPI_BYTE,
  MPI_INT8_T,
  MPI_INT16_T,
  MPI_INT32_T,
  MPI_INT64_T,
  MPI_UINT8_T,
  MPI_UINT16_T,
  MPI_UINT32_T,
  MPI_UINT64_T,
  MPI_AINT,
  MPI_OFFSET,
  MPI_COUNT,
  MPI_C_BOOL,
  MPI_CXX_BOOL,
  MPI_LOGICAL,
  MPI_2INT,
  MPI_2INTEGER,
  MPI_SHORT_INT,
  MPI_LONG_INT,
#ifdef MPI_INTEGER8
  MPI_INTEGER4,
  MPI_INTEGER8,
#endif
};

static bool
is_among (MPI_Datatype type, const MPI_Datatype *types, size_t n_types)
{
  for (size_t i = 0; i < n_types; i++)
    if (types[i] == type)
      return true;
  return false;
}

ClewOperatorKind
clew_operator_classify (MPI_Op op, MPI_Datatype type)
{
  size_t i = 0;

  while (i < LENGTH (operators) && operators[i] != op)
    i++;
  if (i == LENGTH (operators))
    return CLEW_OPERATOR_OWN;
  if (is_among (type, reals, LENGTH (reals)))
    return CLEW_OPERATOR_ROUNDING;
  return is_among (type, integers, LENGTH (integers)) ? CLEW_OPERATOR_EXACT : CLEW_OPERATOR_OWN;
}
