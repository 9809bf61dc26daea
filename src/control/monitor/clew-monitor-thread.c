#include "clew-monitor-thread.h"

#include "clew-monitor.h"

/* The owner, the thread and each update on its way to the main thread hold a reference. */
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
  ClewMonitorThread *thread;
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
clear_thread (gpointer data)
{
  ClewMonitorThread *thread = data;

  g_free (thread->job);
  g_free (thread->hosts[0]);
  g_object_unref (thread->cancellable);
  g_async_queue_unref (thread->orders);
}

static void
deliver (gpointer data)
{
  g_autofree News *news = data;
  g_autoptr (ClewSample) sample = news->sample;
  g_autoptr (GError) error = news->error;
  ClewMonitorThread *thread = news->thread;

  if (!g_cancellable_is_cancelled (thread->cancellable))
    {
      if (sample != NULL)
        thread->handlers->sampled (thread->owner, sample);
      else
        news->handler (thread->owner, error);
    }
  g_atomic_rc_box_release_full (thread, clear_thread);
}

/* Takes what @news points to. */
static void
tell (ClewMonitorThread *thread, News news)
{
  news.thread = g_atomic_rc_box_acquire (thread);
  g_idle_add_once (deliver, g_memdup2 (&news, sizeof news));
}

static void
carry_out_orders (ClewMonitorThread *thread, ClewMonitor *monitor, ClewMonitorLog **log)
{
  for (Order *order; (order = g_async_queue_try_pop (thread->orders)) != NULL; free_order (order))
    {
      GError *error = NULL;

      if (order->host_to_lower == NULL)
        {
          g_clear_pointer (log, clew_monitor_log_free);
          *log = g_steal_pointer (&order->log);
        }
      else if (!clew_monitor_lower (monitor, order->host_to_lower, CLEW_USUAL_NICE,
                                    thread->cancellable, &error))
        tell (thread, (News){ .handler = thread->handlers->lowering_failed, .error = error });
    }
}

static gpointer
run_monitor (gpointer data)
{
  ClewMonitorThread *thread = data;
  GError *error = NULL;
  g_autoptr (ClewMonitorLog) log = NULL;
  g_autoptr (ClewMonitor) monitor = clew_monitor_new (
      thread->job, (const char *const *) thread->hosts, 0, thread->cancellable, &error);

  while (monitor != NULL)
    {
      ClewSample *sample =
          clew_monitor_sample (monitor, CLEW_MONITOR_WINDOW, thread->cancellable, &error);

      if (sample == NULL)
        break;
      carry_out_orders (thread, monitor, &log);
      if (log != NULL && !clew_monitor_log_add (log, sample, &error))
        {
          g_clear_pointer (&log, clew_monitor_log_free);
          tell (thread, (News){ .handler = thread->handlers->log_failed,
                                .error = g_steal_pointer (&error) });
        }
      tell (thread, (News){ .sample = sample });
    }
  tell (thread, (News){ .handler = thread->handlers->ended, .error = error });
  g_atomic_rc_box_release_full (thread, clear_thread);
  return NULL;
}

ClewMonitorThread *
clew_monitor_thread_start (const char *job, const char *host,
                           const ClewMonitorThreadHandlers *handlers, gpointer owner)
{
  ClewMonitorThread *thread = g_atomic_rc_box_new (ClewMonitorThread);

  *thread = (ClewMonitorThread){ handlers,
                                 owner,
                                 g_strdup (job),
                                 { g_strdup (host) },
                                 g_cancellable_new (),
                                 g_async_queue_new_full (free_order) };
  g_thread_unref (g_thread_new ("clew-monitor", run_monitor, g_atomic_rc_box_acquire (thread)));
  return thread;
}

void
clew_monitor_thread_stop (ClewMonitorThread *thread)
{
  g_cancellable_cancel (thread->cancellable);
  g_atomic_rc_box_release_full (thread, clear_thread);
}

void
clew_monitor_thread_set_log (ClewMonitorThread *thread, ClewMonitorLog *log)
{
  g_async_queue_push (thread->orders, g_memdup2 (&(Order){ .log = log }, sizeof (Order)));
}

void
clew_monitor_thread_lower (ClewMonitorThread *thread, const char *host)
{
  g_async_queue_push (thread->orders, g_memdup2 (&(Order){ g_strdup (host) }, sizeof (Order)));
}
