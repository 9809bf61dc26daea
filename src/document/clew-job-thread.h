/* One job that the window records or replays. It has a thread of its own for as long as it runs,
 * because a job ends with the thread that started it. All else happens in the main thread. */
#pragma once

#include "clew-replay-controller.h"

typedef enum
{
  CLEW_JOB_THREAD_NONE,
  CLEW_JOB_THREAD_RECORDING,
  CLEW_JOB_THREAD_REPLAYING,
  CLEW_JOB_THREAD_STOPPED,
  CLEW_JOB_THREAD_ENDING,
  CLEW_JOB_THREAD_ENDED,
} ClewJobThreadState;

typedef struct
{
  GStrv command;
  char *directory;
  char *recording; /* to write, or to replay */
  gboolean force;  /* replace a recording that is there */
} ClewJobRequest;

void clew_job_request_free (ClewJobRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewJobRequest, clew_job_request_free)

/* What came of a command. All pointers are nullable. */
typedef struct
{
  ClewJobThreadState state;
  int status;              /* of a job that has ended; -1 if it never ran */
  char *problem;           /* for the user to read */
  ClewStopReport *stop;    /* where the ranks have just stopped */
  gboolean is_moved;       /* that is not quite the breakpoint */
  char *ending;            /* a sentence, if they have stopped at a hang or a death instead */
  gboolean is_as_recorded; /* and that is where the recording ends */
  char *expression;
  GPtrArray *values; /* ClewValueGroup: those of .expression */
} ClewJobEvent;

typedef struct
{
  void (*notify) (gpointer data, const ClewJobEvent *event);
  void (*printed) (gpointer data, const char *text); /* valid UTF-8 */
  gpointer data;
} ClewJobListener;

typedef struct _ClewJobThread ClewJobThread;

/* Takes @request. It records if @trace is NULL, and otherwise replays up to @stop (nullable).
 * Returns: (transfer full) (nullable) */
ClewJobThread *clew_job_thread_new (ClewJobRequest *request, ClewTrace *trace, ClewStopReport *stop,
                                    const ClewJobListener *listener, GError **error);

/* Ends the job, and waits for that. The listener is not called again. */
void clew_job_thread_free (ClewJobThread *self);

/* Commands, which are carried out in turn. See clew_replay_controller_go. */
void clew_job_thread_go (ClewJobThread *self, ClewStopReport *stop,
                         ClewReplayControllerRestart restart);
void clew_job_thread_read (ClewJobThread *self, const char *expression);

void clew_job_thread_terminate (ClewJobThread *self);
