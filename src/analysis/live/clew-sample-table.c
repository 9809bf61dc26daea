#include "clew-sample-table.h"

#include "clew-amount.h"
#include "clew-wording.h"

#include <math.h>

#define RANK(row) ((const ClewRankSample *) (row))
#define HOST(row) ((const ClewHostSample *) (row))

static void
append_amount (GString *out, gboolean is_known, ClewUnit unit, double amount)
{
  if (is_known)
    g_string_append (out, clew_amount (unit, round (amount)).text);
}

static double
weigh_cpu (gconstpointer row)
{
  return RANK (row)->figures.cpu.mean;
}

static double
weigh_memory (gconstpointer row)
{
  return RANK (row)->figures.memory.mean;
}

static double
weigh_messages (gconstpointer row)
{
  return clew_figures_traffic (&RANK (row)->figures).messages;
}

static double
weigh_bytes (gconstpointer row)
{
  return clew_figures_traffic (&RANK (row)->figures).bytes;
}

static double
weigh_nice (gconstpointer row)
{
  return RANK (row)->nice;
}

static void
append_state (GString *out, gconstpointer row)
{
  g_string_append (out, _ (clew_rank_state_name (RANK (row)->state)));
}

static void
append_cpu (GString *out, gconstpointer row)
{
  clew_spread cpu = RANK (row)->figures.cpu;

  if (clew_rank_sample_has_figures (row))
    g_string_append_printf (out, "%.2f / %.2f / %.2f", cpu.min, cpu.mean, cpu.max);
}

/* Memory seldom changes within a window, and then one figure is enough. */
static void
append_memory (GString *out, gconstpointer row)
{
  clew_spread memory = RANK (row)->figures.memory;

  if (memory.min < 0.99 * memory.max)
    clew_append_amounts (out, CLEW_UNIT_BYTES, (double[]){ memory.min, memory.mean, memory.max }, 3,
                         memory.max, 3);
  else
    append_amount (out, clew_rank_sample_has_figures (row), CLEW_UNIT_BYTES, memory.max);
}

static void
append_call (GString *out, gconstpointer row)
{
  clew_rank_sample_append_call (out, row);
}

static void
append_source (GString *out, gconstpointer row)
{
  clew_site_append (out, &RANK (row)->site);
}

static void
append_messages (GString *out, gconstpointer row)
{
  append_amount (out, clew_rank_sample_has_figures (row), CLEW_UNIT_COUNT, weigh_messages (row));
}

static void
append_bytes (GString *out, gconstpointer row)
{
  append_amount (out, clew_rank_sample_has_figures (row), CLEW_UNIT_BYTES, weigh_bytes (row));
}

static void
append_host (GString *out, gconstpointer row)
{
  g_string_append (out, RANK (row)->host != NULL ? RANK (row)->host : "");
}

static void
append_nice (GString *out, gconstpointer row)
{
  if (RANK (row)->nice != 0)
    g_string_append_printf (out, "%d", RANK (row)->nice);
}

const ClewSampleColumn clew_rank_columns[CLEW_N_RANK_COLUMNS] = {
  { N_ ("state"), FALSE, append_state },
  { N_ ("cores min / mean / max"), TRUE, append_cpu, weigh_cpu },
  { N_ ("memory"), TRUE, append_memory, weigh_memory },
  { N_ ("call"), FALSE, append_call },
  { N_ ("source"), FALSE, append_source },
  { N_ ("messages/s"), TRUE, append_messages, weigh_messages },
  { N_ ("bytes/s"), TRUE, append_bytes, weigh_bytes },
  { N_ ("host"), FALSE, append_host },
  { N_ ("nice"), TRUE, append_nice, weigh_nice },
};

static void
append_name (GString *out, gconstpointer row)
{
  g_string_append (out, HOST (row)->name);
}

static void
append_n_ranks (GString *out, gconstpointer row)
{
  append_amount (out, TRUE, CLEW_UNIT_COUNT, HOST (row)->n_ranks);
}

static void
append_n_cores (GString *out, gconstpointer row)
{
  append_amount (out, HOST (row)->is_known, CLEW_UNIT_COUNT, HOST (row)->n_cores);
}

static void
append_load (GString *out, gconstpointer row)
{
  if (HOST (row)->is_known)
    g_string_append_printf (out, "%.2f", HOST (row)->load);
}

static void
append_used (GString *out, gconstpointer row)
{
  const ClewHostSample *host = row;

  if (host->is_known)
    g_string_append_printf (
        out, _ ("%s of %s"),
        clew_amount (CLEW_UNIT_BYTES, (double) (host->memory - host->available)).text,
        clew_amount (CLEW_UNIT_BYTES, (double) host->memory).text);
}

static void
append_received (GString *out, gconstpointer row)
{
  append_amount (out, HOST (row)->is_known, CLEW_UNIT_BYTES, HOST (row)->received);
}

static void
append_sent (GString *out, gconstpointer row)
{
  append_amount (out, HOST (row)->is_known, CLEW_UNIT_BYTES, HOST (row)->sent);
}

const ClewSampleColumn clew_host_columns[CLEW_N_HOST_COLUMNS] = {
  { N_ ("host"), FALSE, append_name },       { N_ ("ranks"), TRUE, append_n_ranks },
  { N_ ("cores"), TRUE, append_n_cores },    { N_ ("load"), TRUE, append_load },
  { N_ ("memory used"), TRUE, append_used }, { N_ ("network in/s"), TRUE, append_received },
  { N_ ("out/s"), TRUE, append_sent },
};

typedef struct
{
  const ClewSample *sample;
  const ClewSampleColumn *column;
  GPtrArray *texts; /* for each rank, where the column has no weight */
} Order;

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer data)
{
  const Order *order = data;
  guint32 left = *(const guint32 *) a;
  guint32 right = *(const guint32 *) b;
  double difference;

  if (order->column->weigh == NULL)
    return strcmp (order->texts->pdata[left], order->texts->pdata[right]);
  difference = order->column->weigh (&order->sample->ranks[right])
               - order->column->weigh (&order->sample->ranks[left]);
  return (difference > 0) - (difference < 0);
}

GArray *
clew_sample_sort_ranks (const ClewSample *sample, const ClewSampleColumn *column)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  GArray *ranks = clew_indices_new ();

  for (guint32 rank = 0; rank < sample->n_ranks; rank++)
    {
      clew_indices_add (ranks, rank);
      if (column != NULL && column->weigh == NULL)
        {
          GString *text = g_string_new (NULL);

          column->append (text, &sample->ranks[rank]);
          g_ptr_array_add (texts, g_string_free (text, FALSE));
        }
    }
  if (column != NULL)
    g_array_sort_with_data (ranks, compare_ranks, &(Order){ sample, column, texts });
  return ranks;
}

static void
append_rate (GString *out, const char *name, clew_rate rate)
{
  g_string_append_printf (out, _ ("\n%s each second: %s, of %s"), name,
                          clew_amount (CLEW_UNIT_COUNT, round (rate.messages)).text,
                          clew_amount (CLEW_UNIT_BYTES, round (rate.bytes)).text);
}

char *
clew_sample_describe_rank (const ClewSample *sample, guint32 number)
{
  const ClewRankSample *rank = &sample->ranks[number];
  const clew_figures *figures = &rank->figures;
  GString *text = g_string_new (NULL);

  if (rank->host == NULL)
    g_string_printf (text, _ ("Rank %u cannot be reached"), number);
  else
    g_string_printf (text, _ ("Rank %u is process %d on %s"), number, rank->pid, rank->host);
  if (!clew_rank_sample_has_figures (rank))
    return g_string_free (text, FALSE);
  g_string_append_printf (text, _ ("\n%.0f%% computing, %.0f%% communicating, %.0f%% waiting"),
                          100 * figures->computing, 100 * figures->communicating,
                          100 * figures->waiting);
  append_rate (text, _ ("Messages sent"), figures->sent);
  append_rate (text, _ ("Messages received"), figures->received);
  append_rate (text, _ ("Collective calls"), figures->collective);
  return g_string_free (text, FALSE);
}
