#include "clew-job-thread.h"

#include "clew-position-text.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <unistd.h>

#define OUTPUT_CHUNK 65536

/* How soon a stopped job is seen to have been terminated, or killed from outside. */
#define GLANCE (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  ClewStopReport *stop;
  ClewReplayControllerRestart restart;
  char *expression; /* to read; NULL for an order to go */
} Order;

struct _ClewJobThread
{
  ClewJobRequest *request;
  ClewTrace *trace;
  ClewJobListener listener;
  GThread *thread;
  GCancellable *ending;
  GAsyncQueue *orders;
  GAsyncQueue *news;
  GSource *bell; /* the thread rings it when there is news */

  int output[2]; /* a pipe from the job */
  guint output_watch;
  GString *unfinished; /* the first bytes of a character */
};

void
clew_job_request_free (ClewJobRequest *request)
{
  g_strfreev (request->command);
  g_free (request->directory);
  g_free (request->recording);
  g_free (request);
}

static void
free_order (Order *order)
{
  g_clear_pointer (&order->stop, clew_stop_report_unref);
  g_free (order->expression);
  g_free (order);
}

static void
free_news (ClewJobNews *news)
{
  g_clear_pointer (&news->stop, clew_stop_report_unref);
  g_clear_pointer (&news->values, g_ptr_array_unref);
  g_free (news->problem);
  g_free (news->ending);
  g_free (news->expression);
  g_free (news);
}

/* In the job's thread */

static void
tell (ClewJobThread *runner, ClewJobNews news)
{
  g_async_queue_push (runner->news, g_memdup2 (&news, sizeof news));
  g_source_set_ready_time (runner->bell, 0);
}

static void
tell_end (ClewJobThread *runner, ClewOutcome outcome)
{
  tell (runner, (ClewJobNews){ CLEW_JOB_THREAD_ENDED, outcome.status, outcome.message });
}

static ClewLaunchOptions
describe_launch (const ClewJobThread *runner)
{
  return (ClewLaunchOptions){ .command = (const char *const *) runner->request->command,
                              .directory = runner->request->directory,
                              .force = runner->request->force,
                              .output = runner->output[1] };
}

static gpointer
record (gpointer data)
{
  ClewJobThread *runner = data;
  ClewLaunchOptions options = describe_launch (runner);
  g_autoptr (ClewLaunch) launch = NULL;
  g_autoptr (GError) error = NULL;
  ClewOutcome outcome;

  options.folder = runner->request->recording;
  launch = clew_launch_start (&options, &error);
  outcome = launch != NULL ? clew_launch_wait (launch, runner->ending)
                           : (ClewOutcome){ -1, g_strdup (error->message) };
  if (launch != NULL && outcome.message == NULL)
    outcome.message = g_strdup (clew_launch_get_warning (launch));
  tell_end (runner, outcome);
  return NULL;
}

/* Returns: (transfer full): what the first dying rank is dying of, or else that the ranks hang. */
static char *
describe_ending (ClewReplayController *tour)
{
  g_autoptr (GArray) stops = clew_session_list_stops (clew_replay_controller_get_session (tour));

  for (guint i = 0; i < stops->len; i++)
    {
      const ClewPosition *stop = &g_array_index (stops, ClewPosition, i);
      g_autofree char *text = clew_position_describe (stop);

      if (stop->kind == CLEW_POSITION_DYING)
        return g_strdup_printf (_ ("Stopped at a crash of rank %u: %s"), stop->rank, text);
    }
  return g_strdup (_ ("Stopped where the run hung or was killed"));
}

static void
tell_stop (ClewJobThread *runner, ClewReplayController *tour, ClewReplayControllerState state)
{
  ClewJobNews news = { CLEW_JOB_THREAD_STOPPED };

  if (state == CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT)
    {
      news.stop = clew_replay_controller_describe_stop (tour);
      news.is_moved = clew_replay_controller_get_notice (tour) != NULL;
    }
  else
    {
      news.ending = describe_ending (tour);
      news.is_as_recorded = clew_replay_controller_ends_as_recorded (tour);
    }
  tell (runner, news);
}

static void
go (ClewJobThread *runner, ClewReplayController *tour, const Order *order)
{
  g_autoptr (GError) error = NULL;
  ClewReplayControllerState state;

  if (!clew_replay_controller_go (tour, order->stop, order->restart, &error))
    {
      tell (runner, (ClewJobNews){ CLEW_JOB_THREAD_STOPPED, .problem = g_strdup (error->message) });
      return;
    }
  if (order->restart == CLEW_RESTART_ALWAYS && clew_replay_controller_get_warning (tour) != NULL)
    tell (runner, (ClewJobNews){ CLEW_JOB_THREAD_REPLAYING,
                                 .problem = g_strdup (clew_replay_controller_get_warning (tour)) });
  if (clew_replay_controller_get_notice (tour) != NULL)
    tell (runner, (ClewJobNews){ CLEW_JOB_THREAD_REPLAYING,
                                 .problem = g_strdup (clew_replay_controller_get_notice (tour)) });
  while ((state = clew_replay_controller_follow (tour)) == CLEW_REPLAY_CONTROLLER_RUNNING)
    continue;
  if (clew_replay_controller_is_live (tour))
    tell_stop (runner, tour, state);
}

static void
read_values (ClewJobThread *runner, ClewReplayController *tour, Order *order)
{
  GPtrArray *values = clew_session_read (clew_replay_controller_get_session (tour), NULL,
                                         order->expression, runner->ending);

  tell (runner,
        (ClewJobNews){ CLEW_JOB_THREAD_STOPPED, .expression = g_steal_pointer (&order->expression),
                       .values = values });
}

static gpointer
replay (gpointer data)
{
  ClewJobThread *runner = data;
  ClewReplayOptions options = {
    runner->request->recording, runner->trace->n_ranks, runner->trace, NULL,
    describe_launch (runner),   .has_prompt = TRUE
  };
  g_autoptr (ClewReplayController) tour = clew_replay_controller_new (&options, runner->ending);

  clew_replay_controller_set_stops_at_end (tour, TRUE);
  do
    {
      Order *order = g_async_queue_timeout_pop (runner->orders, GLANCE);

      if (order != NULL && order->expression != NULL)
        read_values (runner, tour, order);
      else if (order != NULL)
        go (runner, tour, order);
      g_clear_pointer (&order, free_order);
    }
  while (clew_replay_controller_is_live (tour));
  tell_end (runner, clew_replay_controller_finish (tour));
  return NULL;
}

/* In the main thread */

/* Returns: whether there was any. */
static gboolean
pass_on_output (ClewJobThread *runner)
{
  GString *bytes = runner->unfinished;
  gsize n_old = bytes->len;
  gssize n_new = read (runner->output[0],
                       g_string_set_size (bytes, n_old + OUTPUT_CHUNK)->str + n_old, OUTPUT_CHUNK);
  const char *last;
  g_autofree char *text = NULL;

  g_string_truncate (bytes, n_old + MAX (n_new, 0));
  if (n_new <= 0)
    return FALSE;
  last = g_utf8_find_prev_char (bytes->str, bytes->str + bytes->len);
  if (last == NULL || *last == '\0'
      || g_utf8_get_char_validated (last, bytes->str + bytes->len - last) != (gunichar) -2)
    last = bytes->str + bytes->len;
  text = g_utf8_make_valid (bytes->str, last - bytes->str);
  g_string_erase (bytes, 0, last - bytes->str);
  runner->listener.printed (runner->listener.data, text);
  return TRUE;
}

static gboolean
on_output (int fd, GIOCondition condition, gpointer runner)
{
  pass_on_output (runner);
  return G_SOURCE_CONTINUE;
}

/* One at a time: the listener may free the runner when the job has ended. */
static gboolean
on_bell (GSource *bell, GSourceFunc unused, gpointer data)
{
  ClewJobThread *runner = data;
  ClewJobNews *news;

  g_source_set_ready_time (bell, -1);
  news = g_async_queue_try_pop (runner->news);
  if (news == NULL)
    return G_SOURCE_CONTINUE;
  g_source_set_ready_time (bell, 0);
  /* The pipe holds no more than this, whatever else may still write to it. */
  pass_on_output (runner);
  runner->listener.told (runner->listener.data, news);
  free_news (news);
  return G_SOURCE_CONTINUE;
}

ClewJobThread *
clew_job_thread_new (ClewJobRequest *request, ClewTrace *trace, ClewStopReport *stop,
                     const ClewJobListener *listener, GError **error)
{
  static GSourceFuncs bell = { .dispatch = on_bell };
  ClewJobThread *runner;
  int output[2];

  if (!g_unix_open_pipe (output, FD_CLOEXEC, error))
    {
      clew_job_request_free (request);
      return NULL;
    }
  g_unix_set_fd_nonblocking (output[0], TRUE, NULL);
  runner = g_new (ClewJobThread, 1);
  *runner = (ClewJobThread){
    .request = request,
    .trace = trace != NULL ? clew_trace_ref (trace) : NULL,
    .listener = *listener,
    .ending = g_cancellable_new (),
    .orders = g_async_queue_new_full ((GDestroyNotify) free_order),
    .news = g_async_queue_new_full ((GDestroyNotify) free_news),
    .bell = g_source_new (&bell, sizeof (GSource)),
    .output = { output[0], output[1] },
    .output_watch =
        g_unix_fd_add_full (G_PRIORITY_LOW, output[0], G_IO_IN, on_output, runner, NULL),
    .unfinished = g_string_new (NULL),
  };
  g_source_set_callback (runner->bell, NULL, runner, NULL);
  g_source_attach (runner->bell, NULL);
  if (trace != NULL)
    clew_job_thread_go (runner, stop, CLEW_RESTART_ALWAYS);
  runner->thread = g_thread_new ("job", trace != NULL ? replay : record, runner);
  return runner;
}

void
clew_job_thread_free (ClewJobThread *runner)
{
  clew_job_thread_terminate (runner);
  /* Nobody reads any more, and the job must not wait for that. */
  g_source_remove (runner->output_watch);
  close (runner->output[0]);
  g_thread_join (runner->thread);
  close (runner->output[1]);
  g_source_destroy (runner->bell);
  g_source_unref (runner->bell);
  g_string_free (runner->unfinished, TRUE);
  g_async_queue_unref (runner->news);
  g_async_queue_unref (runner->orders);
  g_object_unref (runner->ending);
  g_clear_pointer (&runner->trace, clew_trace_unref);
  clew_job_request_free (runner->request);
  g_free (runner);
}

static void
give (ClewJobThread *runner, Order order)
{
  g_async_queue_push (runner->orders, g_memdup2 (&order, sizeof order));
}

void
clew_job_thread_go (ClewJobThread *runner, ClewStopReport *stop,
                    ClewReplayControllerRestart restart)
{
  give (runner, (Order){ stop != NULL ? clew_stop_report_ref (stop) : NULL, restart });
}

void
clew_job_thread_read (ClewJobThread *runner, const char *expression)
{
  give (runner, (Order){ .expression = g_strdup (expression) });
}

void
clew_job_thread_terminate (ClewJobThread *runner)
{
  g_cancellable_cancel (runner->ending);
}
