#include "clew-queue.h"

typedef struct
{
  ClewQueue *queue;
  gboolean is_closed;
} Owner;

static void
note_change (gpointer data)
{
  g_assert_false (((Owner *) data)->is_closed);
}

static gboolean
work (gpointer data, GCancellable *cancellable, GError **error)
{
  return TRUE;
}

static void
done (gpointer data, const GError *error)
{
  g_assert_no_error (error);
}

static void
close_queue (gpointer data)
{
  Owner *owner = data;

  /* Closing frees a queue at once if it has no job in hand. */
  g_assert_cmpstr (clew_queue_get_label (owner->queue), ==, "last");
  clew_queue_close (owner->queue);
  owner->is_closed = TRUE;
}

static void
test_freeing_a_job_closes_the_queue (void)
{
  static const ClewJobType type = { work, done, close_queue };
  Owner owner = { clew_queue_new (note_change, &owner) };

  clew_queue_add (owner.queue, &type, &owner, "last", NULL);
  while (!owner.is_closed)
    g_main_context_iteration (NULL, TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/queue/closed-by-its-last-job", test_freeing_a_job_closes_the_queue);
  return g_test_run ();
}
