#include "clew-sample.h"

#include "clew-amount.h"

/* A call that has lasted less is not worth the remark. */
#define LONG_CALL_NANOSECONDS 1000000000

ClewSample *
clew_sample_new (const char *job, guint32 n_ranks)
{
  ClewSample *sample = g_atomic_rc_box_new0 (ClewSample);

  sample->job = clew_intern (job);
  sample->n_ranks = n_ranks;
  sample->ranks = g_new0 (ClewRankSample, n_ranks);
  sample->hosts = g_array_new (FALSE, TRUE, sizeof (ClewHostSample));
  return sample;
}

static void
clear_sample (gpointer sample)
{
  g_free (((ClewSample *) sample)->ranks);
  g_array_unref (((ClewSample *) sample)->hosts);
}

CLEW_DEFINE_REFERENCES (ClewSample, sample, clew_sample, clear_sample)

const char *
clew_rank_state_name (ClewRankState state)
{
  static const char *const names[CLEW_N_RANK_STATES] = {
    N_ ("computing"), N_ ("communicating"), N_ ("waiting"), N_ ("silent"), N_ ("ended"),
  };

  return names[state];
}

char *
clew_sample_describe (const ClewSample *sample)
{
  guint32 counts[CLEW_N_RANK_STATES] = { 0 };
  GString *text = g_string_new (sample->job);
  const char *separator = ":";

  for (guint32 rank = 0; rank < sample->n_ranks; rank++)
    counts[sample->ranks[rank].state]++;
  for (ClewRankState state = 0; state < CLEW_N_RANK_STATES; state++)
    if (counts[state] > 0)
      {
        g_string_append_printf (text, "%s %u %s", separator, counts[state],
                                _ (clew_rank_state_name (state)));
        separator = ",";
      }
  return g_string_free (text, FALSE);
}

const char *
clew_rank_sample_get_call (const ClewRankSample *rank)
{
  return rank->is_inside || rank->state != CLEW_RANK_COMPUTING ? rank->call : NULL;
}

void
clew_rank_sample_append_call (GString *out, const ClewRankSample *rank)
{
  if (rank->call == NULL)
    return;
  if (clew_rank_sample_get_call (rank) == NULL)
    g_string_append_printf (out, _ ("after %s"), rank->call);
  else if (rank->is_inside && rank->age >= LONG_CALL_NANOSECONDS)
    {
      g_autofree char *age = clew_time_to_text ((gint64) rank->age, 1e9);

      g_string_append_printf (out, _ ("%s for %s"), rank->call, age);
    }
  else
    g_string_append (out, rank->call);
}
