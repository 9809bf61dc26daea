/* Work on a trace alone. It runs beside the document's queue, so no model waits for it. */
#pragma once

#include "clew-trace.h"

typedef struct
{
  /* In another thread. Returns: (transfer full): the result. */
  gpointer (*work) (ClewTrace *trace, GCancellable *cancellable);
  /* In the main thread, unless the study was stopped. Takes the result. */
  void (*done) (gpointer owner, gpointer result);
  GDestroyNotify free;
} ClewBackgroundTaskType;

/* Stops the study in *@study, if any, and starts another there. @type must be static. */
void clew_background_task_start (GCancellable **study, const ClewBackgroundTaskType *type,
                                 ClewTrace *trace, gpointer owner);

/* The same for work on anything. The job holds all that it reads, and its outcome. */
typedef struct
{
  void (*work) (gpointer job, GCancellable *cancellable);
  void (*done) (gpointer owner, gpointer job);
  GDestroyNotify free;
} ClewTaskType;

/* Takes @job. */
void clew_task_start (GCancellable **study, const ClewTaskType *type, gpointer job, gpointer owner);

/* The owner calls it before it goes. */
void clew_background_task_stop (GCancellable **study);

/* Frees @data (nullable) in another thread: handing a gigabyte back takes a noticeable time. */
void clew_discard (gpointer data, GDestroyNotify destroy);
