/* The work queue, under ThreadSanitizer. Its jobs share counters with no lock, as it allows. */

#include "clew-queue.h"

enum
{
  N_JOBS = 50,
  N_STEPS = 100,
};

typedef struct
{
  ClewQueue *queue;
  int n_worked;
  int n_done;
  int n_cancelled;
  int n_freed;
} Counts;

static void
ignore_change (gpointer data)
{
}

static gboolean
work (gpointer data, GCancellable *cancellable, GError **error)
{
  Counts *counts = data;

  g_assert_cmpint (counts->n_worked++, ==, counts->n_done);
  clew_meter_begin (cancellable, "working", N_STEPS);
  for (int step = 0; step < N_STEPS; step++)
    clew_meter_advance (cancellable, 1);
  return TRUE;
}

static gboolean
work_until_cancelled (gpointer data, GCancellable *cancellable, GError **error)
{
  work (data, cancellable, error);
  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_usleep (G_TIME_SPAN_MILLISECOND);
  /* After the main thread's last look at the meter, so only the queue orders this. */
  ((Counts *) data)->n_cancelled++;
  return FALSE;
}

static void
done (gpointer data, const GError *error)
{
  Counts *counts = data;

  counts->n_done++;
  if (counts->n_cancelled > 0)
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  else
    g_assert_no_error (error);
}

static void
free_job (gpointer data)
{
  ((Counts *) data)->n_freed++;
}

static void
add_jobs (Counts *counts, const ClewJobType *type)
{
  counts->queue = clew_queue_new (ignore_change, NULL);
  for (int i = 0; i < N_JOBS; i++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();

      clew_queue_add (counts->queue, type, counts, "job", cancellable);
    }
}

static void
test_jobs_take_turns (void)
{
  static const ClewJobType type = { work, done, free_job };
  Counts counts = { NULL };

  add_jobs (&counts, &type);
  while (counts.n_freed < N_JOBS)
    {
      g_assert_cmpuint (clew_queue_read_meter (counts.queue).percent, <=, 100);
      g_main_context_iteration (NULL, TRUE);
    }
  g_assert_cmpint (counts.n_worked, ==, N_JOBS);
  g_assert_cmpint (counts.n_done, ==, N_JOBS);
  clew_queue_close (counts.queue);
}

static void
interrupt_first_job (Counts *counts, void (*interrupt) (ClewQueue *queue))
{
  static const ClewJobType type = { work_until_cancelled, done, free_job };

  add_jobs (counts, &type);
  while (clew_queue_read_meter (counts->queue).percent < 100)
    g_usleep (G_TIME_SPAN_MILLISECOND);
  interrupt (counts->queue);
  while (counts->n_freed < N_JOBS)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpint (counts->n_worked, ==, 1);
  g_assert_cmpint (counts->n_cancelled, ==, 1);
}

static void
test_cancelling (void)
{
  Counts counts = { NULL };

  interrupt_first_job (&counts, clew_queue_cancel);
  g_assert_cmpint (counts.n_done, ==, N_JOBS);
  clew_queue_close (counts.queue);
}

static void
test_closing (void)
{
  Counts counts = { NULL };

  interrupt_first_job (&counts, clew_queue_close);
  g_assert_cmpint (counts.n_done, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/queue/jobs-take-turns", test_jobs_take_turns);
  g_test_add_func ("/queue/cancelled-while-it-works", test_cancelling);
  g_test_add_func ("/queue/closed-while-it-works", test_closing);
  return g_test_run ();
}
