/* Writes a made-up run of any size: generate ring|token RANKS ROUNDS FILE.xml|FILE.otf2 */
#include "clew-trace-io.h"
#include "synthetic.h"

static const struct
{
  const char *name;
  ClewTrace *(*synthesize) (guint32 n_ranks, guint32 n_rounds);
  guint32 events_per_round;
} programs[] = {
  { "ring", clew_synthesize_ring, 5 },
  { "token", clew_synthesize_token_ring, 2 },
};

static gboolean
generate (char **argv, GError **error)
{
  for (gsize i = 0; g_strv_length (argv) == 4 && i < G_N_ELEMENTS (programs); i++)
    if (g_str_equal (argv[0], programs[i].name))
      {
        guint64 most_rounds = CLEW_MAX_EVENTS / programs[i].events_per_round;
        g_autoptr (ClewTrace) trace = NULL;
        guint64 n_ranks, n_rounds;

        if (!g_ascii_string_to_unsigned (argv[1], 10, 1, CLEW_MAX_RANKS, &n_ranks, error)
            || !g_ascii_string_to_unsigned (argv[2], 10, 1, most_rounds / n_ranks, &n_rounds, error)
            || !clew_trace_can_save (argv[3], error))
          return FALSE;
        trace = programs[i].synthesize (n_ranks, n_rounds);
        return clew_trace_save (trace, argv[3], NULL, error);
      }
  g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                       "usage: generate ring|token RANKS ROUNDS FILE.xml|FILE.otf2");
  return FALSE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (generate (argv + 1, &error))
    return 0;
  g_printerr ("%s\n", error->message);
  return 2;
}
