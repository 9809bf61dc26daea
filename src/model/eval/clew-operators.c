#include "clew-functions.h"

#include <math.h>

const char *
clew_overflow (void)
{
  return _ ("the result does not fit in 64 bits");
}

static gboolean
both_integers (ClewScalar a, ClewScalar b)
{
  return a.type == CLEW_SCALAR_INTEGER && b.type == CLEW_SCALAR_INTEGER;
}

static const char *
give_real (double real, ClewScalar *result)
{
  *result = CLEW_REAL (real);
  return isfinite (real) ? NULL : clew_overflow ();
}

#define ARITHMETIC(a, b, result, operator, checked)                                                \
  (both_integers (a, b)                                                                            \
       ? (*(result) = CLEW_INTEGER (0),                                                            \
          checked ((a).integer, (b).integer, &(result)->integer) ? clew_overflow () : NULL)        \
       : give_real (clew_scalar_to_real (a) operator clew_scalar_to_real (b), result))

const char *
clew_add_scalars (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  return ARITHMETIC (a, b, result, +, __builtin_add_overflow);
}

static const char *
subtract (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  return ARITHMETIC (a, b, result, -, __builtin_sub_overflow);
}

static const char *
multiply (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  return ARITHMETIC (a, b, result, *, __builtin_mul_overflow);
}

static const char *
negate (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  return subtract (CLEW_INTEGER (0), a, result);
}

/* Integers round down, where C rounds towards zero. */
static const char *
divide (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  if (clew_scalar_to_real (b) == 0)
    return _ ("division by zero");
  if (!both_integers (a, b))
    return give_real (clew_scalar_to_real (a) / clew_scalar_to_real (b), result);
  if (b.integer == -1)
    return negate (a, a, result);
  *result = CLEW_INTEGER (a.integer / b.integer
                          - (a.integer % b.integer != 0 && (a.integer < 0) != (b.integer < 0)));
  return NULL;
}

/* The remainder has the divisor's sign. */
static const char *
modulo (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  double divisor = clew_scalar_to_real (b);
  double rest;

  if (divisor == 0)
    return _ ("division by zero");
  if (both_integers (a, b))
    *result = CLEW_INTEGER (b.integer == -1 ? 0 : a.integer % b.integer);
  else
    *result = CLEW_REAL (fmod (clew_scalar_to_real (a), divisor));
  rest = clew_scalar_to_real (*result);
  return rest != 0 && (rest < 0) != (divisor < 0) ? clew_add_scalars (*result, b, result) : NULL;
}

#define PREDICATE(name, test)                                                                      \
  static const char *name (ClewScalar a, ClewScalar b, ClewScalar *result)                         \
  {                                                                                                \
    *result = CLEW_INTEGER (test);                                                                 \
    return NULL;                                                                                   \
  }

PREDICATE (is_equal, clew_scalar_compare (a, b) == 0)
PREDICATE (is_unequal, clew_scalar_compare (a, b) != 0)
PREDICATE (is_less, clew_scalar_compare (a, b) < 0)
PREDICATE (is_at_most, clew_scalar_compare (a, b) <= 0)
PREDICATE (is_greater, clew_scalar_compare (a, b) > 0)
PREDICATE (is_at_least, clew_scalar_compare (a, b) >= 0)
PREDICATE (either, !clew_scalar_is_zero (a) || !clew_scalar_is_zero (b))
PREDICATE (both, !clew_scalar_is_zero (a) && !clew_scalar_is_zero (b))
PREDICATE (is_zero, clew_scalar_is_zero (a))
PREDICATE (fits_glob, a.type == CLEW_SCALAR_STRING && b.type == CLEW_SCALAR_STRING
                          && g_pattern_match_simple (b.string, a.string))

static const ClewFunction operators[] = {
  { "or", 2, CLEW_TAKES_NUMBERS, either },
  { "and", 2, CLEW_TAKES_NUMBERS, both },
  { "not", 1, CLEW_TAKES_NUMBERS, is_zero },
  { "==", 2, CLEW_TAKES_ANYTHING, is_equal },
  { "!=", 2, CLEW_TAKES_ANYTHING, is_unequal },
  { "~", 2, CLEW_TAKES_ANYTHING, fits_glob },
  { "<", 2, CLEW_TAKES_NUMBERS, is_less },
  { "<=", 2, CLEW_TAKES_NUMBERS, is_at_most },
  { ">", 2, CLEW_TAKES_NUMBERS, is_greater },
  { ">=", 2, CLEW_TAKES_NUMBERS, is_at_least },
  { "+", 2, CLEW_TAKES_NUMBERS, clew_add_scalars },
  { "-", 2, CLEW_TAKES_NUMBERS, subtract },
  { "*", 2, CLEW_TAKES_NUMBERS, multiply },
  { "/", 2, CLEW_TAKES_NUMBERS, divide },
  { "mod", 2, CLEW_TAKES_NUMBERS, modulo },
  { "-", 1, CLEW_TAKES_NUMBERS, negate },
  { NULL },
};

const ClewFunction *
clew_operator_find (const char *symbol, guint n_operands)
{
  const ClewFunction *found = operators;

  while (found->n_operands != n_operands || !g_str_equal (found->name, symbol))
    found++;
  return found;
}
