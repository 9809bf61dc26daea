/* Does jobs off the main thread, one at a time and in order. A job's `done` is over before the next
 * one's `work` begins, so what only those two touch needs no lock. */
#pragma once

#include "clew-meter.h"

typedef struct
{
  /* In another thread. It is skipped if the job was cancelled while it waited. */
  gboolean (*work) (gpointer data, GCancellable *cancellable, GError **error);
  /* In the main thread, unless the queue has been closed. @error is NULL on success. */
  void (*done) (gpointer data, const GError *error);
  GDestroyNotify free;
} ClewJobType;

typedef struct _ClewQueue ClewQueue;

/* @changed is called whenever a job starts, or the last one ends. */
ClewQueue *clew_queue_new (void (*changed) (gpointer data), gpointer data);

/* Cancels all jobs. The queue frees itself when the running one has ended. */
void clew_queue_close (ClewQueue *queue);

/* Takes @data. @label says what the job does, for the user. A job with no @cancellable always
 * runs. One that fails cancels its @cancellable, and so the later jobs that share it. */
void clew_queue_add (ClewQueue *queue, const ClewJobType *type, gpointer data, const char *label,
                     GCancellable *cancellable);

void clew_queue_cancel (ClewQueue *queue);

/* Returns: (transfer none) (nullable): the label of the running job. */
const char *clew_queue_get_label (ClewQueue *queue);

/* Returns: how far the running job has come. */
ClewMeterReading clew_queue_read_meter (ClewQueue *queue);
