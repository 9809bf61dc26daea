/* A stream hands on just what arrays of all the calls end up with, however late the news comes. */
#include "clew-call-stream.h"

#define N_CALLS 30000
#define MOST_EVENTS 12

typedef struct
{
  guint32 flags;
  gint64 duration;
  guint64 repeats;
  guint n_events;
  gint32 tags[MOST_EVENTS]; /* each is its event's index; CLEW_NO_TAG once it is cancelled */
} Call;

typedef struct
{
  Call calls[N_CALLS];
  guint32 n_calls;
  guint n_restarts;
} Result;

static void
add (gpointer data, const ClewWholeCall *whole)
{
  Result *result = data;
  Call *call = &result->calls[result->n_calls];

  g_assert_cmpint (whole->call.begin, ==, result->n_calls++);
  *call = (Call){ whole->call.signature->flags, whole->call.duration, whole->call.repeats,
                  whole->n_events };
  for (guint i = 0; i < whole->n_events; i++)
    call->tags[i] = whole->events[i].tag;
}

static void
restart (gpointer data)
{
  Result *result = data;

  result->n_calls = 0;
  result->n_restarts++;
}

static void
amend (ClewCallStream *stream, GRand *random, guint32 number, Call *call)
{
  ClewSignature signature = { "MPI_Test", .flags = g_rand_int (random) };
  guint what = g_rand_int_range (random, 0, 8);

  if (what < 2)
    {
      call->flags = what == 0 ? signature.flags : call->flags;
      call->duration = g_rand_int (random);
      call->repeats++;
      clew_call_stream_end_call (stream, number, what == 0 ? &signature : NULL, call->duration,
                                 call->repeats);
    }
  else if (what == 2 && call->n_events > 0)
    {
      guint index = g_rand_int_range (random, 0, call->n_events);

      call->tags[index] = CLEW_NO_TAG;
      clew_call_stream_cancel_event (stream, number, index);
    }
  else
    for (; what > 2 && call->n_events < MOST_EVENTS; what--, call->n_events++)
      {
        call->tags[call->n_events] = call->n_events;
        clew_call_stream_add_event (stream, number, call->n_events,
                                    &(ClewShape){ .tag = call->n_events });
      }
}

static void
feed (ClewCallStream *stream, guint32 reach, Call *calls)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (reach);

  for (guint32 number = 0; number < N_CALLS; number++)
    {
      calls[number] = (Call){ 0, CLEW_NO_TIME, 1 };
      g_assert_cmpuint (
          clew_call_stream_begin_call (stream, &(ClewSignature){ "MPI_Test" }, number), ==, number);
      for (int i = 0; i < 3; i++)
        {
          guint32 earlier = number - g_rand_int_range (random, 0, MIN (number, reach) + 1);

          amend (stream, random, earlier, &calls[earlier]);
        }
    }
}

static void
assert_same (const Call *found, const Call *expected)
{
  guint n_kept = 0;

  g_assert_cmpuint (found->flags, ==, expected->flags);
  g_assert_cmpint (found->duration, ==, expected->duration);
  g_assert_cmpuint (found->repeats, ==, expected->repeats);
  for (guint i = 0; i < expected->n_events; i++)
    if (expected->tags[i] != CLEW_NO_TAG)
      g_assert_cmpint (found->tags[n_kept++], ==, expected->tags[i]);
  g_assert_cmpuint (found->n_events, ==, n_kept);
}

static void
test_amendments (void)
{
  static const struct
  {
    guint32 reach; /* how many calls back an amendment may go */
    guint n_restarts;
  } cases[] = { { 0, 0 }, { 100, 0 }, { 4095, 0 }, { 4096, 1 }, { N_CALLS, 1 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      static const ClewCallSink sink = { add, restart };
      g_autofree Result *result = g_new0 (Result, 1);
      g_autofree Call *expected = g_new (Call, N_CALLS);
      g_autoptr (ClewCallStream) stream = clew_call_stream_new (&sink, result);

      do
        feed (stream, cases[i].reach, expected);
      while (!clew_call_stream_finish (stream));

      g_assert_cmpuint (result->n_restarts, ==, cases[i].n_restarts);
      g_assert_cmpuint (result->n_calls, ==, N_CALLS);
      for (guint32 call = 0; call < N_CALLS; call++)
        assert_same (&result->calls[call], &expected[call]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/call-stream/amendments", test_amendments);
  return g_test_run ();
}
