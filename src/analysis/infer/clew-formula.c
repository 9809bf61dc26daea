#include "clew-formula.h"

/* The longest side of a grid of ranks that is looked for. */
#define LONGEST_SIDE 1024

typedef enum
{
  EITHER,
  OUT,
  IN,
} Verdict;

/* A number that is worked out from the rank, and the verdict on each of its values. */
typedef struct
{
  const char *text;
  const char *last; /* nullable; a name for its greatest value */
  const guint8 *verdicts;
  guint32 n_values;
} Variable;

static void
append_comparison (GString *out, const Variable *variable, const char *relation, guint32 value)
{
  if (variable->last != NULL && value + 1 == variable->n_values && value > 1)
    g_string_append_printf (out, "%s %s %s", variable->text, relation, variable->last);
  else
    g_string_append_printf (out, "%s %s %u", variable->text, relation, value);
}

/* @below and @above are the nearest values that are out, or CLEW_NONE. */
static void
append_range (GString *out, const Variable *variable, guint32 first, guint32 last, guint32 below,
              guint32 above)
{
  if (first == last)
    {
      append_comparison (out, variable, "==", first);
      return;
    }
  if (below != CLEW_NONE)
    append_comparison (out, variable, ">", below);
  if (below != CLEW_NONE && above != CLEW_NONE)
    g_string_append (out, " and ");
  if (above != CLEW_NONE)
    append_comparison (out, variable, "<", above);
}

/* Returns: (transfer full): a test of @variable, some of whose values are in and some out. */
static GString *
write_test (const Variable *variable)
{
  GString *out = g_string_new (NULL);
  guint32 first = CLEW_NONE, last = CLEW_NONE, below = CLEW_NONE;
  guint n_out = 0, n_ranges = 0;

  for (guint32 value = 0; value <= variable->n_values; value++)
    {
      gboolean is_end = value == variable->n_values;

      if (!is_end && variable->verdicts[value] == IN)
        first = MIN (first, last = value);
      if (!is_end && variable->verdicts[value] != OUT)
        continue;
      if (first != CLEW_NONE)
        append_range (g_string_append (out, n_ranges++ > 0 ? " or " : ""), variable, first, last,
                      below, is_end ? CLEW_NONE : value);
      first = CLEW_NONE;
      below = is_end ? below : value;
      n_out += !is_end;
    }
  if (n_out == 1 && n_ranges == 2)
    append_comparison (g_string_truncate (out, 0), variable, "!=", below);
  return out;
}

/* Returns: (transfer full) (nullable): a test of `pid / divisor mod side`, if one will do. */
static GString *
test_coordinate (const Variable *pid, guint32 divisor, guint32 side)
{
  g_autofree guint8 *verdicts = g_new0 (guint8, side);
  g_autofree char *text = NULL;

  for (guint32 rank = 0; rank < pid->n_values; rank++)
    if ((verdicts[rank / divisor % side] |= pid->verdicts[rank]) == (IN | OUT))
      return NULL;
  text = divisor > 1 ? g_strdup_printf ("pid / %u mod %u", divisor, side)
                     : g_strdup_printf ("pid mod %u", side);
  return write_test (&(Variable){ text, NULL, verdicts, side });
}

static void
append_test (GString *out, const guint8 *verdicts, guint32 n_ranks)
{
  Variable pid = { "pid", "nprocs - 1", verdicts, n_ranks };
  g_autoptr (GString) best = write_test (&pid);
  gboolean is_simple = strstr (best->str, " or ") == NULL;

  for (guint32 divisor = 1; divisor < n_ranks && !is_simple; divisor++)
    for (guint32 side = 2; n_ranks % divisor == 0 && side < MIN (n_ranks / divisor, LONGEST_SIDE);
         side++)
      {
        g_autoptr (GString) test = test_coordinate (&pid, divisor, side);

        if (test == NULL)
          continue;
        if (test->len < best->len)
          g_string_assign (best, test->str);
        break;
      }
  g_string_append (out, best->str);
}

/* Returns: whether the values rise or fall by one from each rank to the next. */
static gboolean
append_slope (GString *out, const GArray *ranks, const guint32 *values)
{
  gint64 difference = (gint64) values[0] - CLEW_INDEX (ranks, 0);
  gint64 sum = (gint64) values[0] + CLEW_INDEX (ranks, 0);
  gboolean rises = ranks->len > 2, falls = rises;

  for (guint i = 1; i < ranks->len; i++)
    {
      rises &= (gint64) values[i] - CLEW_INDEX (ranks, i) == difference;
      falls &= (gint64) values[i] + CLEW_INDEX (ranks, i) == sum;
    }
  if (falls)
    g_string_append_printf (out, "%" G_GINT64_FORMAT " - pid", sum);
  else if (rises && difference != 0)
    g_string_append_printf (out, "pid %c %" G_GINT64_FORMAT, difference < 0 ? '-' : '+',
                            ABS (difference));
  else if (rises)
    g_string_append (out, "pid");
  return rises || falls;
}

void
clew_append_formula (GString *out, const GArray *ranks, const guint32 *values, guint32 n_ranks)
{
  g_autoptr (GArray) distinct = g_array_append_vals (clew_indices_new (), values, ranks->len);
  g_autofree guint8 *verdicts = g_new0 (guint8, n_ranks);
  guint32 least;

  clew_indices_sort_unique (distinct);
  least = CLEW_INDEX (distinct, 0);
  if (distinct->len > 2 && append_slope (out, ranks, values))
    return;
  if (least > 0 || distinct->len == 1)
    g_string_append_printf (out, "%u", least);
  for (guint k = 1; k < distinct->len; k++)
    {
      guint32 excess = CLEW_INDEX (distinct, k) - least;
      gboolean is_bare = least == 0 && excess == 1 && distinct->len == 2;

      for (guint i = 0; i < ranks->len; i++)
        verdicts[CLEW_INDEX (ranks, i)] = values[i] == least + excess ? IN : OUT;
      g_string_append (out, least > 0 || k > 1 ? " + " : "");
      if (excess > 1)
        g_string_append_printf (out, "%u * ", excess);
      append_test (g_string_append (out, is_bare ? "" : "("), verdicts, n_ranks);
      g_string_append (out, is_bare ? "" : ")");
    }
}
