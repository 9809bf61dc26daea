/* A monitor in a thread of its own, for a program with a main loop. */
#pragma once

#include "clew-monitor-log.h"

typedef struct _ClewMonitorThread ClewMonitorThread;

/* All are called in the main thread, and none after clew_monitor_thread_stop. */
typedef struct
{
  void (*sampled) (gpointer owner, ClewSample *sample);
  /* The log has been closed, or a priority stays as it was. The watching goes on. */
  void (*log_failed) (gpointer owner, const GError *error);
  void (*lowering_failed) (gpointer owner, const GError *error);
  /* No more samples will come. G_IO_ERROR_CLOSED means that the job has ended. */
  void (*ended) (gpointer owner, const GError *error);
} ClewMonitorThreadHandlers;

/* @host is nullable, and @handlers must be static. Returns: (transfer full) */
ClewMonitorThread *clew_monitor_thread_start (const char *job, const char *host,
                                              const ClewMonitorThreadHandlers *handlers,
                                              gpointer owner);

/* Frees it, without waiting for the thread. */
void clew_monitor_thread_stop (ClewMonitorThread *thread);

/* Takes @log (nullable) in place of the one before. */
void clew_monitor_thread_set_log (ClewMonitorThread *thread, ClewMonitorLog *log);

/* Gives the ranks on @host the usual lower priority. */
void clew_monitor_thread_lower (ClewMonitorThread *thread, const char *host);
