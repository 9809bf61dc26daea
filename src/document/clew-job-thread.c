#include "clew-job-thread.h"

#include "clew-position-text.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <unistd.h>

#define OUTPUT_CHUNK 65536

/* How soon a stopped job is seen to have been terminated, or killed from outside. */
#define POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  ClewStopReport *stop;
  ClewReplayControllerRestart restart;
  char *expression; /* to read; NULL for a command to go */
} Command;

struct _ClewJobThread
{
  ClewJobRequest *request;
  ClewTrace *trace;
  ClewJobListener listener;
  GThread *thread;
  GCancellable *ending;
  GAsyncQueue *commands;
  GAsyncQueue *events;
  GSource *wakeup; /* the thread makes it ready when it posts an event */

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
free_command (Command *command)
{
  g_clear_pointer (&command->stop, clew_stop_report_unref);
  g_free (command->expression);
  g_free (command);
}

static void
free_event (ClewJobEvent *event)
{
  g_clear_pointer (&event->stop, clew_stop_report_unref);
  g_clear_pointer (&event->values, g_ptr_array_unref);
  g_free (event->problem);
  g_free (event->ending);
  g_free (event->expression);
  g_free (event);
}

/* In the job's thread */

static void
post (ClewJobThread *self, ClewJobEvent event)
{
  g_async_queue_push (self->events, g_memdup2 (&event, sizeof event));
  g_source_set_ready_time (self->wakeup, 0);
}

static void
post_end (ClewJobThread *self, ClewJobOutcome outcome)
{
  post (self, (ClewJobEvent){ CLEW_JOB_THREAD_ENDED, outcome.status, outcome.message });
}

static ClewLaunchOptions
describe_launch (const ClewJobThread *self)
{
  return (ClewLaunchOptions){ .command = (const char *const *) self->request->command,
                              .directory = self->request->directory,
                              .force = self->request->force,
                              .output = self->output[1] };
}

static gpointer
record (gpointer data)
{
  ClewJobThread *self = data;
  ClewLaunchOptions options = describe_launch (self);
  g_autoptr (ClewLaunch) launch = NULL;
  g_autoptr (GError) error = NULL;
  ClewJobOutcome outcome;

  options.folder = self->request->recording;
  launch = clew_launch_start (&options, &error);
  outcome = launch != NULL ? clew_launch_wait (launch, self->ending)
                           : (ClewJobOutcome){ -1, g_strdup (error->message) };
  if (launch != NULL && outcome.message == NULL)
    outcome.message = g_strdup (clew_launch_get_warning (launch));
  post_end (self, outcome);
  return NULL;
}

/* Returns: (transfer full): what the first dying rank is dying of, or else that the ranks hang. */
static char *
describe_ending (ClewReplayController *controller)
{
  g_autoptr (GArray) stops =
      clew_session_list_stops (clew_replay_controller_get_session (controller));

  CLEW_FOREACH (const ClewPosition, stop, stops)
    {
      g_autofree char *text = clew_position_describe (stop);

      if (stop->kind == CLEW_POSITION_DYING)
        return g_strdup_printf (_ ("Stopped at a crash of rank %u: %s"), stop->rank, text);
    }
  return g_strdup (_ ("Stopped where the run hung or was killed"));
}

static void
post_stop (ClewJobThread *self, ClewReplayController *controller, ClewReplayControllerState state)
{
  ClewJobEvent event = { CLEW_JOB_THREAD_STOPPED };

  if (state == CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT)
    {
      event.stop = clew_replay_controller_describe_stop (controller);
      event.is_moved = clew_replay_controller_get_notice (controller) != NULL;
    }
  else
    {
      event.ending = describe_ending (controller);
      event.is_as_recorded = clew_replay_controller_ends_as_recorded (controller);
    }
  post (self, event);
}

static void
go (ClewJobThread *self, ClewReplayController *controller, const Command *command)
{
  g_autoptr (GError) error = NULL;
  ClewReplayControllerState state;

  if (!clew_replay_controller_go (controller, command->stop, command->restart, &error))
    {
      post (self, (ClewJobEvent){ CLEW_JOB_THREAD_STOPPED, .problem = g_strdup (error->message) });
      return;
    }
  if (command->restart == CLEW_RESTART_ALWAYS
      && clew_replay_controller_get_warning (controller) != NULL)
    post (self,
          (ClewJobEvent){ CLEW_JOB_THREAD_REPLAYING,
                          .problem = g_strdup (clew_replay_controller_get_warning (controller)) });
  if (clew_replay_controller_get_notice (controller) != NULL)
    post (self,
          (ClewJobEvent){ CLEW_JOB_THREAD_REPLAYING,
                          .problem = g_strdup (clew_replay_controller_get_notice (controller)) });
  while ((state = clew_replay_controller_follow (controller)) == CLEW_REPLAY_CONTROLLER_RUNNING)
    continue;
  if (clew_replay_controller_is_live (controller))
    post_stop (self, controller, state);
}

static void
read_values (ClewJobThread *self, ClewReplayController *controller, Command *command)
{
  GPtrArray *values = clew_session_read (clew_replay_controller_get_session (controller), NULL,
                                         command->expression, self->ending);

  post (self,
        (ClewJobEvent){ CLEW_JOB_THREAD_STOPPED,
                        .expression = g_steal_pointer (&command->expression), .values = values });
}

static gpointer
replay (gpointer data)
{
  ClewJobThread *self = data;
  ClewReplayOptions options = { self->request->recording, self->trace->n_ranks, self->trace, NULL,
                                describe_launch (self),   .has_prompt = TRUE };
  g_autoptr (ClewReplayController) controller = clew_replay_controller_new (&options, self->ending);

  clew_replay_controller_set_stops_at_end (controller, TRUE);
  do
    {
      Command *command = g_async_queue_timeout_pop (self->commands, POLL_INTERVAL);

      if (command != NULL && command->expression != NULL)
        read_values (self, controller, command);
      else if (command != NULL)
        go (self, controller, command);
      g_clear_pointer (&command, free_command);
    }
  while (clew_replay_controller_is_live (controller));
  post_end (self, clew_replay_controller_finish (controller));
  return NULL;
}

/* In the main thread */

/* Returns: whether there was any. */
static gboolean
pass_on_output (ClewJobThread *self)
{
  GString *bytes = self->unfinished;
  gsize n_old = bytes->len;
  gssize n_new = read (self->output[0],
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
  self->listener.printed (self->listener.data, text);
  return TRUE;
}

static gboolean
on_output (int fd, GIOCondition condition, gpointer self)
{
  pass_on_output (self);
  return G_SOURCE_CONTINUE;
}

/* One at a time: the listener may free this when the job has ended. */
static gboolean
on_wakeup (GSource *wakeup, GSourceFunc unused, gpointer data)
{
  ClewJobThread *self = data;
  ClewJobEvent *event;

  g_source_set_ready_time (wakeup, -1);
  event = g_async_queue_try_pop (self->events);
  if (event == NULL)
    return G_SOURCE_CONTINUE;
  g_source_set_ready_time (wakeup, 0);
  /* The pipe holds no more than this, whatever else may still write to it. */
  pass_on_output (self);
  self->listener.notify (self->listener.data, event);
  free_event (event);
  return G_SOURCE_CONTINUE;
}

ClewJobThread *
clew_job_thread_new (ClewJobRequest *request, ClewTrace *trace, ClewStopReport *stop,
                     const ClewJobListener *listener, GError **error)
{
  static GSourceFuncs wakeup = { .dispatch = on_wakeup };
  ClewJobThread *self;
  int output[2];

  if (!g_unix_open_pipe (output, FD_CLOEXEC, error))
    {
      clew_job_request_free (request);
      return NULL;
    }
  g_unix_set_fd_nonblocking (output[0], TRUE, NULL);
  self = g_new (ClewJobThread, 1);
  *self = (ClewJobThread){
    .request = request,
    .trace = trace != NULL ? clew_trace_ref (trace) : NULL,
    .listener = *listener,
    .ending = g_cancellable_new (),
    .commands = g_async_queue_new_full ((GDestroyNotify) free_command),
    .events = g_async_queue_new_full ((GDestroyNotify) free_event),
    .wakeup = g_source_new (&wakeup, sizeof (GSource)),
    .output = { output[0], output[1] },
    .output_watch = g_unix_fd_add_full (G_PRIORITY_LOW, output[0], G_IO_IN, on_output, self, NULL),
    .unfinished = g_string_new (NULL),
  };
  g_source_set_callback (self->wakeup, NULL, self, NULL);
  g_source_attach (self->wakeup, NULL);
  if (trace != NULL)
    clew_job_thread_go (self, stop, CLEW_RESTART_ALWAYS);
  self->thread = g_thread_new ("job", trace != NULL ? replay : record, self);
  return self;
}

void
clew_job_thread_free (ClewJobThread *self)
{
  clew_job_thread_terminate (self);
  /* Nobody reads any more, and the job must not wait for that. */
  g_source_remove (self->output_watch);
  close (self->output[0]);
  g_thread_join (self->thread);
  close (self->output[1]);
  g_source_destroy (self->wakeup);
  g_source_unref (self->wakeup);
  g_string_free (self->unfinished, TRUE);
  g_async_queue_unref (self->events);
  g_async_queue_unref (self->commands);
  g_object_unref (self->ending);
  g_clear_pointer (&self->trace, clew_trace_unref);
  clew_job_request_free (self->request);
  g_free (self);
}

static void
push_command (ClewJobThread *self, Command command)
{
  g_async_queue_push (self->commands, g_memdup2 (&command, sizeof command));
}

void
clew_job_thread_go (ClewJobThread *self, ClewStopReport *stop, ClewReplayControllerRestart restart)
{
  push_command (self, (Command){ stop != NULL ? clew_stop_report_ref (stop) : NULL, restart });
}

void
clew_job_thread_read (ClewJobThread *self, const char *expression)
{
  push_command (self, (Command){ .expression = g_strdup (expression) });
}

void
clew_job_thread_terminate (ClewJobThread *self)
{
  g_cancellable_cancel (self->ending);
}
