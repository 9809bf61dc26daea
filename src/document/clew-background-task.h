/* Work in another thread. It runs beside the document's queue, so no model waits for it. */
#pragma once

#include "clew-trace.h"

/* The job holds all that the task reads, and its outcome. */
typedef struct
{
  /* In another thread. */
  void (*work) (gpointer job, GCancellable *cancellable);
  /* In the main thread, unless the task was stopped. */
  void (*done) (gpointer owner, gpointer job);
  GDestroyNotify free;
} ClewTaskType;

/* Stops the task in *@running, if any, and starts another there. Takes @job. @type must be static.
 */
void clew_task_start (GCancellable **running, const ClewTaskType *type, gpointer job,
                      gpointer owner);

/* The owner calls it before it goes. */
void clew_task_stop (GCancellable **running);

/* The same for a task that reads only a trace. .done takes the result that .work returns. */
typedef struct
{
  gpointer (*work) (ClewTrace *trace, GCancellable *cancellable);
  void (*done) (gpointer owner, gpointer result);
  GDestroyNotify free;
} ClewTraceTaskType;

void clew_trace_task_start (GCancellable **running, const ClewTraceTaskType *type, ClewTrace *trace,
                            gpointer owner);

/* Frees @data (nullable) in another thread: handing a gigabyte back takes a noticeable time. */
void clew_discard (gpointer data, GDestroyNotify destroy);
