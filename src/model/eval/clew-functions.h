/* The language's operators, and its functions of values and of nodes. */
#pragma once

#include "clew-relation.h"
#include "clew-syntax.h"

typedef enum
{
  CLEW_TAKES_ANYTHING,
  CLEW_TAKES_NUMBERS,
  CLEW_TAKES_INTEGERS,
} ClewDomain;

/* One of .each and .whole is set. Both return NULL, or why there is no result. */
struct _ClewFunction
{
  const char *name;
  guint n_operands;
  ClewDomain domain;
  /* Element by element. With one operand, @b is @a again. */
  const char *(*each) (ClewScalar a, ClewScalar b, ClewScalar *result);
  /* Appends to @result, which holds neither operand. */
  const char *(*whole) (ClewValue a, ClewValue b, GArray *result);
};

typedef struct
{
  const char *name;
  guint n_operands;
  ClewExprKind kind;
  ClewRelation relation;
} ClewNodeFunction;

/* Each is ended by one with no name. */
extern const ClewFunction clew_functions[];
extern const ClewNodeFunction clew_node_functions[];

const ClewFunction *clew_operator_find (const char *symbol, guint n_operands);

/* Returns: (nullable) */
const ClewFunction *clew_function_find (const char *name);
const ClewNodeFunction *clew_node_function_find (const char *name);

/* The "+" operator, and the cause that all arithmetic gives for a result that does not fit. */
const char *clew_add_scalars (ClewScalar a, ClewScalar b, ClewScalar *result);
const char *clew_overflow (void);

static inline gboolean
clew_scalar_is_zero (ClewScalar scalar)
{
  return clew_scalar_compare (scalar, CLEW_INTEGER (0)) == 0;
}
