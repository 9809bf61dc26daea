/* The recorder's lock, under ThreadSanitizer: it reports any two uses of the counter that the lock
 * does not order, whether or not they overlap in this run. */

#include "clew-lock.h"

#include <glib.h>
#include <pthread.h>

enum
{
  N_OTHERS = 3,
  N_INCREMENTS = 500,
  N_ROUNDS = 20,
};

static int counter;

static void
start_lock (void)
{
  clew_lock = (ClewLock){ 0 };
  clew_lock_start ();
  counter = 0;
}

static void
count (void)
{
  for (int i = 0; i < N_INCREMENTS; i++)
    {
      clew_lock_take ();
      counter++;
      clew_lock_release ();
    }
}

static void *
run_other (void *unused)
{
  clew_lock_share ();
  count ();
  return NULL;
}

static void
start_others (pthread_t others[N_OTHERS])
{
  for (int i = 0; i < N_OTHERS; i++)
    g_assert_cmpint (pthread_create (&others[i], NULL, run_other, NULL), ==, 0);
}

static void
join_others (const pthread_t others[N_OTHERS])
{
  for (int i = 0; i < N_OTHERS; i++)
    g_assert_cmpint (pthread_join (others[i], NULL), ==, 0);
}

static void
test_others_come_at_any_time (void)
{
  for (int round = 0; round < N_ROUNDS; round++)
    {
      pthread_t others[N_OTHERS];

      start_lock ();
      start_others (others);
      count ();
      join_others (others);
      g_assert_cmpint (counter, ==, (N_OTHERS + 1) * N_INCREMENTS);
    }
}

static void
test_others_come_while_it_is_held (void)
{
  pthread_t others[N_OTHERS];

  start_lock ();
  clew_lock_take ();
  start_others (others);
  /* Relaxed, so that only the lock orders the threads. */
  while (!__atomic_load_n (&clew_lock.is_shared, __ATOMIC_RELAXED))
    sched_yield ();
  /* Time for a faulty lock to let them in. A sound one passes however long this takes. */
  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpint (counter, ==, 0);
  counter++;
  clew_lock_release ();
  join_others (others);
  g_assert_cmpint (counter, ==, N_OTHERS * N_INCREMENTS + 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lock/others-come-at-any-time", test_others_come_at_any_time);
  g_test_add_func ("/lock/others-come-while-it-is-held", test_others_come_while_it_is_held);
  return g_test_run ();
}
