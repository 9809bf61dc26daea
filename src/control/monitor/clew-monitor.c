#include "clew-monitor.h"

#include "clew-jobs.h"
#include "clew-monitor-hosts.h"
#include "clew-python-frames.h"

#include <math.h>

/* Milliseconds after which a rank that has not answered is silent; more for the first question,
 * which starts a thread in each rank. */
#define TIME_LIMIT 2000
#define FIRST_TIME_LIMIT 4000

/* A window that is not full yet gets so many more chances, so many seconds apart. */
#define N_RETRIES 20
#define RETRY_INTERVAL 0.15

struct _ClewMonitor
{
  clew_client *client;
  const char *job;
  guint32 n_ranks;
  ClewQuestion *questions; /* for each rank */
  ClewMonitorHosts *hosts;
  gint64 start;
  gint64 last;  /* when the ranks were last asked; 0 at first */
  gint64 begun; /* when the last sample was begun, which is earlier if windows had to fill */
};

ClewMonitor *
clew_monitor_new (const char *job, const char *const *hosts, double time_limit,
                  GCancellable *cancellable, GError **error)
{
  ClewAttachOptions options = { job, hosts, .time_limit = time_limit, .takes_part = TRUE };
  clew_client *client = clew_jobs_attach (&options, cancellable, error);
  ClewMonitor *monitor;

  if (client == NULL)
    return NULL;
  monitor = g_new (ClewMonitor, 1);
  *monitor =
      (ClewMonitor){ client, clew_intern (job), clew_client_count_ranks (client),
                     .hosts = clew_monitor_hosts_new (client), .start = g_get_monotonic_time () };
  monitor->questions = g_new0 (ClewQuestion, monitor->n_ranks);
  return monitor;
}

void
clew_monitor_free (ClewMonitor *monitor)
{
  clew_monitor_hosts_free (monitor->hosts);
  clew_client_free (monitor->client);
  g_free (monitor->questions);
  g_free (monitor);
}

/* A later agent may send more figures, and an earlier one fewer. */
static clew_figures
decode_figures (const ClewMessage *reply)
{
  double numbers[sizeof (clew_figures) / sizeof (double)] = { 0 };
  clew_figures figures;

  if (reply->size > 0)
    memcpy (numbers, reply->data, MIN (MIN (reply->words[1], reply->size), sizeof numbers));
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    numbers[i] = numbers[i] >= 0 && numbers[i] < 0x1p63 ? numbers[i] : 0;
  memcpy (&figures, numbers, sizeof figures);
  return figures;
}

static void
clear_stack (gpointer data)
{
  ClewCodeStack *stack = data;

  g_clear_pointer (&stack->places, g_array_unref);
  g_clear_pointer (&stack->python, g_array_unref);
}

static void
add_place (GArray *places, const char *path, const char *identity, guint64 offset)
{
  if (*path != '\0')
    g_array_append_vals (
        places, (&(ClewCodePlace){ g_intern_string (path), g_intern_string (identity), offset }),
        1);
}

/* Returns: the items in the data of @reply from @start to @end, as far as those are there. */
static ClewMessage
slice_items (const ClewMessage *reply, guint64 start, guint64 end)
{
  if (start >= MIN (end, reply->size))
    return (ClewMessage){ 0 };
  return (ClewMessage){ .data = (const guint8 *) reply->data + start,
                        .size = MIN (end, reply->size) - start };
}

static void
decode_stack (const ClewMessage *reply, ClewCodeStack *stack)
{
  guint64 python_start = reply->words[7] != 0 ? reply->words[7] : reply->size;
  guint64 start = reply->words[1];
  ClewMessage callers, item;

  clear_stack (stack);
  stack->places = g_array_new (FALSE, FALSE, sizeof (ClewCodePlace));
  add_place (stack->places, clew_message_text (reply, start, 1),
             clew_message_text (reply, start, 2), reply->words[6]);
  for (int text = 0; text < 3; text++)
    start += strlen (clew_message_text (reply, start, 0)) + 1;
  for (callers = slice_items (reply, start, python_start);
       clew_message_take_item (&callers, &item);)
    add_place (stack->places, clew_message_text (&item, 0, 0), clew_message_text (&item, 0, 1),
               item.words[1]);
  stack->python = clew_python_frames_decode (slice_items (reply, python_start, reply->size));
}

static void
decode (const ClewMessage *reply, ClewRankSample *rank, ClewCodeStack *stack)
{
  const clew_figures *figures = &rank->figures;
  const char *call = clew_message_text (reply, reply->words[1], 0);

  rank->figures = decode_figures (reply);
  rank->state = figures->computing >= fmax (figures->communicating, figures->waiting)
                    ? CLEW_RANK_COMPUTING
                : figures->communicating >= figures->waiting ? CLEW_RANK_COMMUNICATING
                                                             : CLEW_RANK_WAITING;
  rank->nice = (int) reply->words[3];
  rank->is_inside = reply->words[4] != 0;
  rank->age = (gint64) MIN (reply->words[5], G_MAXINT64);
  rank->call = *call != '\0' ? clew_intern (call) : NULL;
  decode_stack (reply, stack);
}

/* Returns: FALSE if the rank's window has yet to fill. */
static gboolean
hear (ClewMonitor *monitor, ClewSample *sample, guint32 number, gint64 deadline,
      ClewCodeStack *stack)
{
  const clew_rank_info *info = clew_client_get_rank (monitor->client, (int) number);
  ClewRankSample *rank = &sample->ranks[number];
  ClewMessage reply;

  *rank = (ClewRankSample){ CLEW_RANK_SILENT, .host_index = CLEW_NONE };
  if (info == NULL)
    return TRUE;
  rank->host = clew_intern (info->host);
  rank->pid = info->pid;
  if (clew_question_hear (&monitor->questions[number], monitor->client, deadline, &reply))
    {
      decode (&reply, rank, stack);
      return reply.words[2] != 0;
    }
  if (!clew_client_is_alive (monitor->client, (int) number))
    rank->state = CLEW_RANK_ENDED;
  return TRUE;
}

/* Returns: whether all windows are full. */
static gboolean
ask_ranks (ClewMonitor *monitor, ClewSample *sample, ClewCodeStack *stacks)
{
  gint64 deadline = clew_deadline_after (monitor->last == 0 ? FIRST_TIME_LIMIT : TIME_LIMIT);
  gboolean are_full = TRUE;

  monitor->last = g_get_monotonic_time ();
  sample->time = g_get_real_time ();
  sample->seconds = (double) (monitor->last - monitor->start) / G_USEC_PER_SEC;
  for (guint32 rank = 0; rank < monitor->n_ranks; rank++)
    if (clew_client_is_alive (monitor->client, (int) rank)
        && clew_question_is_free (&monitor->questions[rank], monitor->client))
      monitor->questions[rank].ticket =
          clew_client_post (monitor->client, &(ClewMessage){ CLEW_KIND_FIGURES, rank });
  /* The client finds its newest ticket soonest. */
  for (guint32 rank = monitor->n_ranks; rank-- > 0;)
    are_full &= hear (monitor, sample, rank, deadline, &stacks[rank]);
  return are_full;
}

static gint64
seconds_after (gint64 time, double seconds)
{
  return time > 0 ? time + (gint64) (seconds * G_USEC_PER_SEC) : 0;
}

static gboolean
rest_until (ClewMonitor *monitor, gint64 time, GError **error)
{
  gint64 left = time - g_get_monotonic_time ();
  const clew_stop *stop;
  clew_client_status status;

  /* With no handlers, nothing stops. */
  status = clew_client_wait (monitor->client, (int) MAX (left / 1000, 0), &stop);
  if (status != CLEW_CLIENT_ENDED)
    return status == CLEW_CLIENT_TIMEOUT || clew_status_check (status, error);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _ ("the job %s has ended"), monitor->job);
  return FALSE;
}

ClewSample *
clew_monitor_sample (ClewMonitor *monitor, double interval, GCancellable *cancellable,
                     GError **error)
{
  CLEW_CANCEL_SCOPE (monitor->client, cancellable);
  g_autoptr (ClewSample) sample = clew_sample_new (monitor->job, monitor->n_ranks);
  g_autoptr (GArray) all = g_array_new (FALSE, TRUE, sizeof (ClewCodeStack));
  ClewCodeStack *stacks = (void *) g_array_set_size (all, monitor->n_ranks)->data;

  g_array_set_clear_func (all, clear_stack);
  if (!rest_until (monitor,
                   MAX (seconds_after (monitor->begun, interval),
                        seconds_after (monitor->last, fmin (interval, CLEW_MONITOR_WINDOW))),
                   error))
    return NULL;
  monitor->begun = g_get_monotonic_time ();
  for (int n_retries = 0; !ask_ranks (monitor, sample, stacks) && n_retries < N_RETRIES;
       n_retries++)
    if (!rest_until (monitor, seconds_after (monitor->last, RETRY_INTERVAL), error))
      return NULL;
  clew_monitor_hosts_fill (monitor->hosts, sample, stacks);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL
                                                                   : g_steal_pointer (&sample);
}

gboolean
clew_monitor_lower (ClewMonitor *monitor, const char *host, guint nice, GCancellable *cancellable,
                    GError **error)
{
  CLEW_CANCEL_SCOPE (monitor->client, cancellable);
  g_autoptr (GPtrArray) tickets = g_ptr_array_new ();
  gint64 deadline = clew_deadline_after (CLEW_REPLY_TIMEOUT);
  clew_client_status worst = CLEW_CLIENT_OK;

  for (guint32 rank = 0; rank < monitor->n_ranks; rank++)
    {
      const clew_rank_info *info = clew_client_get_rank (monitor->client, (int) rank);

      if (info != NULL && (g_str_equal (info->host, host) || g_strcmp0 (info->route, host) == 0))
        g_ptr_array_add (
            tickets, clew_client_post (monitor->client,
                                       &(ClewMessage){ CLEW_KIND_LOWER, rank, .words = { nice } }));
    }
  for (guint i = tickets->len; i-- > 0;)
    {
      clew_client_status status =
          clew_client_await (monitor->client, tickets->pdata[i],
                             (int) MAX (deadline - clew_deadline_after (0), 0), NULL);

      worst = status != CLEW_CLIENT_OK && status != CLEW_CLIENT_ENDED ? status : worst;
    }
  if (tickets->len > 0)
    return clew_status_check (worst, error);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("the job has no rank on %s"), host);
  return FALSE;
}
