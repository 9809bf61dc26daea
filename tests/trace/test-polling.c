#include "clew-builder.h"
#include "clew-polling.h"

#define SECOND G_GINT64_CONSTANT (1000000000)

/* Judges a run of @n_polls over two seconds. Its rank has measured the nullable @work. */
static ClewPolling
judge (guint64 n_polls, const ClewWork *work)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (1, "test");
  ClewLog *log = clew_builder_get_log (builder, 0);
  guint32 signature = clew_log_add_signature (
      log, &(ClewSignature){ clew_intern ("MPI_Test"), .flags = CLEW_CALL_FAILED_POLL });
  g_autoptr (ClewTrace) trace = NULL;

  clew_log_end_call (log, clew_log_begin_call (log, signature, SECOND), signature, 2 * SECOND,
                     n_polls);
  if (work != NULL)
    clew_log_get_rank (log)->work =
        g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *work), work, 1);
  trace = clew_builder_finish (builder, NULL, NULL);
  return clew_trace_polling (trace, 0, 0, 0);
}

static void
test_the_end_of_the_run_decides (void)
{
  g_assert_cmpint (judge (100, &(ClewWork){ 0, 0, 2 * SECOND, SECOND }), ==, CLEW_POLLING_WORKS);
  g_assert_cmpint (judge (100, &(ClewWork){ 0, 0, SECOND, SECOND }), ==, CLEW_POLLING_WAITS);
  g_assert_cmpint (judge (100, &(ClewWork){ 0, 0, 2 * SECOND, SECOND / 100 }), ==,
                   CLEW_POLLING_WAITS);
}

static void
test_with_no_measurement_only_dense_polls_wait (void)
{
  g_assert_cmpint (judge (10000000, NULL), ==, CLEW_POLLING_WAITS);
  g_assert_cmpint (judge (40000, NULL), ==, CLEW_POLLING_UNKNOWN);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/polling/end-decides", test_the_end_of_the_run_decides);
  g_test_add_func ("/polling/unmeasured", test_with_no_measurement_only_dense_polls_wait);
  return g_test_run ();
}
