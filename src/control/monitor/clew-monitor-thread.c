#include "clew-monitor-thread.h"

#include "clew-monitor.h"

/* The owner, the thread and each piece of news on its way hold a reference. */
struct _ClewMonitorThread
{
  const ClewMonitorThreadHandlers *handlers;
  gpointer owner;
  char *job;
  char *hosts[2];
  GCancellable *cancellable;
  GAsyncQueue *orders;
};

typedef struct
{
  char *host_to_lower; /* or else, the order is to change the log */
  ClewMonitorLog *log;
} Order;

typedef void (*ErrorHandler) (gpointer owner, const GError *error);

typedef struct
{
  ClewMonitorThread *lookout;
  ClewSample *sample; /* or else the other two */
  ErrorHandler handler;
  GError *error;
} News;

static void
free_order (gpointer data)
{
  Order *order = data;

  g_free (order->host_to_lower);
  g_clear_pointer (&order->log, clew_monitor_log_free);
  g_free (order);
}

static void
clear_lookout (gpointer data)
{
  ClewMonitorThread *lookout = data;

  g_free (lookout->job);
  g_free (lookout->hosts[0]);
  g_object_unref (lookout->cancellable);
  g_async_queue_unref (lookout->orders);
}

static void
deliver (gpointer data)
{
  g_autofree News *news = data;
  g_autoptr (ClewSample) sample = news->sample;
  g_autoptr (GError) error = news->error;
  ClewMonitorThread *lookout = news->lookout;

  if (!g_cancellable_is_cancelled (lookout->cancellable))
    {
      if (sample != NULL)
        lookout->handlers->sampled (lookout->owner, sample);
      else
        news->handler (lookout->owner, error);
    }
  g_atomic_rc_box_release_full (lookout, clear_lookout);
}

/* Takes what @news points to. */
static void
tell (ClewMonitorThread *lookout, News news)
{
  news.lookout = g_atomic_rc_box_acquire (lookout);
  g_idle_add_once (deliver, g_memdup2 (&news, sizeof news));
}

static void
carry_out_orders (ClewMonitorThread *lookout, ClewMonitor *monitor, ClewMonitorLog **log)
{
  for (Order *order; (order = g_async_queue_try_pop (lookout->orders)) != NULL; free_order (order))
    {
      GError *error = NULL;

      if (order->host_to_lower == NULL)
        {
          g_clear_pointer (log, clew_monitor_log_free);
          *log = g_steal_pointer (&order->log);
        }
      else if (!clew_monitor_lower (monitor, order->host_to_lower, CLEW_USUAL_NICE,
                                    lookout->cancellable, &error))
        tell (lookout, (News){ .handler = lookout->handlers->lowering_failed, .error = error });
    }
}

static gpointer
watch (gpointer data)
{
  ClewMonitorThread *lookout = data;
  GError *error = NULL;
  g_autoptr (ClewMonitorLog) log = NULL;
  g_autoptr (ClewMonitor) monitor = clew_monitor_new (
      lookout->job, (const char *const *) lookout->hosts, 0, lookout->cancellable, &error);

  while (monitor != NULL)
    {
      ClewSample *sample =
          clew_monitor_sample (monitor, CLEW_MONITOR_WINDOW, lookout->cancellable, &error);

      if (sample == NULL)
        break;
      carry_out_orders (lookout, monitor, &log);
      if (log != NULL && !clew_monitor_log_add (log, sample, &error))
        {
          g_clear_pointer (&log, clew_monitor_log_free);
          tell (lookout, (News){ .handler = lookout->handlers->log_failed,
                                 .error = g_steal_pointer (&error) });
        }
      tell (lookout, (News){ .sample = sample });
    }
  tell (lookout, (News){ .handler = lookout->handlers->ended, .error = error });
  g_atomic_rc_box_release_full (lookout, clear_lookout);
  return NULL;
}

ClewMonitorThread *
clew_monitor_thread_start (const char *job, const char *host,
                           const ClewMonitorThreadHandlers *handlers, gpointer owner)
{
  ClewMonitorThread *lookout = g_atomic_rc_box_new (ClewMonitorThread);

  *lookout = (ClewMonitorThread){ handlers,
                                  owner,
                                  g_strdup (job),
                                  { g_strdup (host) },
                                  g_cancellable_new (),
                                  g_async_queue_new_full (free_order) };
  g_thread_unref (g_thread_new ("clew-lookout", watch, g_atomic_rc_box_acquire (lookout)));
  return lookout;
}

void
clew_monitor_thread_stop (ClewMonitorThread *lookout)
{
  g_cancellable_cancel (lookout->cancellable);
  g_atomic_rc_box_release_full (lookout, clear_lookout);
}

void
clew_monitor_thread_set_log (ClewMonitorThread *lookout, ClewMonitorLog *log)
{
  g_async_queue_push (lookout->orders, g_memdup2 (&(Order){ .log = log }, sizeof (Order)));
}

void
clew_monitor_thread_lower (ClewMonitorThread *lookout, const char *host)
{
  g_async_queue_push (lookout->orders, g_memdup2 (&(Order){ g_strdup (host) }, sizeof (Order)));
}
