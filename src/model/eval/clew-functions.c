#include "clew-functions.h"

#include <math.h>

static const char *
give (GArray *result, ClewScalar scalar)
{
  g_array_append_val (result, scalar);
  return NULL;
}

static const char *
magnitude (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  if (a.type == CLEW_SCALAR_INTEGER && a.integer == G_MININT64)
    return clew_overflow ();
  *result = a.type == CLEW_SCALAR_REAL ? CLEW_REAL (fabs (a.real)) : CLEW_INTEGER (ABS (a.integer));
  return NULL;
}

static const char *
logarithm (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  if (a.integer <= 0)
    return _ ("only a positive integer has a logarithm");
  *result = CLEW_INTEGER (63 - __builtin_clzll (a.integer));
  return NULL;
}

static const char *
power (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  if (b.integer < 0)
    return _ ("the exponent must not be negative");
  *result = CLEW_INTEGER (1);
  for (gint64 base = a.integer, exponent = b.integer; exponent > 0; exponent /= 2)
    if ((exponent % 2 == 1 && __builtin_mul_overflow (result->integer, base, &result->integer))
        || (exponent > 1 && __builtin_mul_overflow (base, base, &base)))
      return clew_overflow ();
  return NULL;
}

static const char *
exclusive_or (ClewScalar a, ClewScalar b, ClewScalar *result)
{
  *result = CLEW_INTEGER (a.integer ^ b.integer);
  return NULL;
}

static const char *
length (ClewValue a, ClewValue b, GArray *result)
{
  return give (result, CLEW_INTEGER (a.length));
}

static const char *
sum (ClewValue a, ClewValue b, GArray *result)
{
  ClewScalar total = CLEW_INTEGER (0);

  for (guint32 i = 0; i < a.length; i++)
    if (clew_add_scalars (total, a.items[i], &total) != NULL)
      return clew_overflow ();
  return give (result, total);
}

static const char *
extreme (ClewValue a, int direction, GArray *result)
{
  const ClewScalar *best = a.items;

  for (guint32 i = 1; i < a.length; i++)
    if (clew_scalar_compare (a.items[i], *best) * direction > 0)
      best = &a.items[i];
  return a.length > 0 ? give (result, *best) : NULL;
}

static const char *
minimum (ClewValue a, ClewValue b, GArray *result)
{
  return extreme (a, -1, result);
}

static const char *
maximum (ClewValue a, ClewValue b, GArray *result)
{
  return extreme (a, 1, result);
}

static const char *
mean (ClewValue a, ClewValue b, GArray *result)
{
  double total = 0;

  for (guint32 i = 0; i < a.length; i++)
    total += clew_scalar_to_real (a.items[i]);
  if (!isfinite (total))
    return clew_overflow ();
  return a.length > 0 ? give (result, CLEW_REAL (total / a.length)) : NULL;
}

static int
compare_scalars (gconstpointer a, gconstpointer b)
{
  return clew_scalar_compare (*(const ClewScalar *) a, *(const ClewScalar *) b);
}

static const char *
sort (ClewValue a, ClewValue b, GArray *result)
{
  g_array_sort (g_array_append_vals (result, a.items, a.length), compare_scalars);
  return NULL;
}

static guint
hash_scalar (gconstpointer key)
{
  const ClewScalar *scalar = key;
  double number;

  if (scalar->type == CLEW_SCALAR_STRING)
    return g_direct_hash (scalar->string);
  /* Adding 0 turns -0.0, which equals 0, into it. */
  number = clew_scalar_to_real (*scalar) + 0.0;
  return g_double_hash (&number);
}

static gboolean
equal_scalars (gconstpointer a, gconstpointer b)
{
  return compare_scalars (a, b) == 0;
}

/* Returns: (transfer full): the set of @a's items. Each new one also goes to @firsts (optional). */
static GHashTable *
gather (ClewValue a, GArray *firsts)
{
  GHashTable *set = g_hash_table_new (hash_scalar, equal_scalars);

  for (guint32 i = 0; i < a.length; i++)
    if (g_hash_table_add (set, (gpointer) &a.items[i]) && firsts != NULL)
      give (firsts, a.items[i]);
  return set;
}

static const char *
unique (ClewValue a, ClewValue b, GArray *result)
{
  g_hash_table_unref (gather (a, result));
  return NULL;
}

static const char *
distinct (ClewValue a, ClewValue b, GArray *result)
{
  g_autoptr (GHashTable) set = gather (a, NULL);

  return give (result, CLEW_INTEGER (g_hash_table_size (set) == a.length));
}

static const char *
disjoint (ClewValue a, ClewValue b, GArray *result)
{
  g_autoptr (GHashTable) set = gather (a, NULL);
  gboolean shared = FALSE;

  for (guint32 i = 0; i < b.length && !shared; i++)
    shared = g_hash_table_contains (set, &b.items[i]);
  return give (result, CLEW_INTEGER (!shared));
}

static const char *
all_equal (ClewValue a, ClewValue b, GArray *result)
{
  gboolean holds = TRUE;

  for (guint32 i = 1; i < a.length && holds; i++)
    holds = equal_scalars (&a.items[i - 1], &a.items[i]);
  return give (result, CLEW_INTEGER (holds));
}

static const char *
is_sorted (ClewValue a, ClewValue b, GArray *result)
{
  gboolean holds = TRUE;

  for (guint32 i = 1; i < a.length && holds; i++)
    holds = compare_scalars (&a.items[i - 1], &a.items[i]) <= 0;
  return give (result, CLEW_INTEGER (holds));
}

const ClewFunction clew_functions[] = {
  { "abs", 1, CLEW_TAKES_NUMBERS, .each = magnitude },
  { "log2", 1, CLEW_TAKES_INTEGERS, .each = logarithm },
  { "pow", 2, CLEW_TAKES_INTEGERS, .each = power },
  { "xor", 2, CLEW_TAKES_INTEGERS, .each = exclusive_or },
  { "sizeof", 1, CLEW_TAKES_ANYTHING, .whole = length },
  { "sum", 1, CLEW_TAKES_NUMBERS, .whole = sum },
  { "min", 1, CLEW_TAKES_NUMBERS, .whole = minimum },
  { "max", 1, CLEW_TAKES_NUMBERS, .whole = maximum },
  { "mean", 1, CLEW_TAKES_NUMBERS, .whole = mean },
  { "unique", 1, CLEW_TAKES_ANYTHING, .whole = unique },
  { "sort", 1, CLEW_TAKES_NUMBERS, .whole = sort },
  { "distinct", 1, CLEW_TAKES_ANYTHING, .whole = distinct },
  { "equal", 1, CLEW_TAKES_ANYTHING, .whole = all_equal },
  { "sorted", 1, CLEW_TAKES_NUMBERS, .whole = is_sorted },
  { "disjoint", 2, CLEW_TAKES_ANYTHING, .whole = disjoint },
  { NULL },
};

const ClewFunction *
clew_function_find (const char *name)
{
  for (const ClewFunction *function = clew_functions; function->name != NULL; function++)
    if (g_str_equal (function->name, name))
      return function;
  return NULL;
}

const ClewNodeFunction clew_node_functions[] = {
  { "count", 1, CLEW_EXPR_COUNT },
  { "owner", 1, CLEW_EXPR_OWNER },
  { "precedes", 2, CLEW_EXPR_RELATION, CLEW_PRECEDES },
  { "follows", 2, CLEW_EXPR_RELATION, CLEW_FOLLOWS },
  { "parallel", 2, CLEW_EXPR_RELATION, CLEW_PARALLEL },
  { "overlaps", 2, CLEW_EXPR_RELATION, CLEW_OVERLAPS },
  { "parent", 1, CLEW_EXPR_PARENT },
  { "left", 1, CLEW_EXPR_LEFT },
  { "right", 1, CLEW_EXPR_RIGHT },
  { NULL },
};

const ClewNodeFunction *
clew_node_function_find (const char *name)
{
  for (const ClewNodeFunction *function = clew_node_functions; function->name != NULL; function++)
    if (g_str_equal (function->name, name))
      return function;
  return NULL;
}
