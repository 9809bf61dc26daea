/* One job that the window records or replays. It has a thread of its own for as long as it runs,
 * because a job ends with the thread that started it. All else happens in the main thread. */
#pragma once

#include "clew-tour.h"

typedef enum
{
  CLEW_RUNNER_NONE,
  CLEW_RUNNER_RECORDING,
  CLEW_RUNNER_REPLAYING,
  CLEW_RUNNER_STOPPED,
  CLEW_RUNNER_ENDING,
  CLEW_RUNNER_ENDED,
} ClewRunnerState;

typedef struct
{
  GStrv command;
  char *directory;
  char *recording; /* to write, or to replay */
  gboolean force;  /* replace a recording that is there */
} ClewJobRequest;

void clew_job_request_free (ClewJobRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewJobRequest, clew_job_request_free)

/* What came of an order. All pointers are nullable. */
typedef struct
{
  ClewRunnerState state;
  int status;              /* of a job that has ended; -1 if it never ran */
  char *problem;           /* for the user to read */
  ClewStop *stop;          /* where the ranks have just stopped */
  gboolean is_moved;       /* that is not quite the breakpoint */
  char *ending;            /* a sentence, if they have stopped at a hang or a death instead */
  gboolean is_as_recorded; /* and that is where the recording ends */
  char *expression;
  GPtrArray *values; /* ClewValueGroup: those of .expression */
} ClewJobNews;

typedef struct
{
  void (*told) (gpointer data, const ClewJobNews *news);
  void (*printed) (gpointer data, const char *text); /* valid UTF-8 */
  gpointer data;
} ClewJobListener;

typedef struct _ClewRunner ClewRunner;

/* Takes @request. It records if @trace is NULL, and otherwise replays up to @stop (nullable).
 * Returns: (transfer full) (nullable) */
ClewRunner *clew_runner_new (ClewJobRequest *request, ClewTrace *trace, ClewStop *stop,
                             const ClewJobListener *listener, GError **error);

/* Ends the job, and waits for that. Nothing more is told. */
void clew_runner_free (ClewRunner *runner);

/* Orders, which are carried out in turn. See clew_tour_go. */
void clew_runner_go (ClewRunner *runner, ClewStop *stop, ClewTourRestart restart);
void clew_runner_read (ClewRunner *runner, const char *expression);

void clew_runner_terminate (ClewRunner *runner);
