/* Measures the work that a thread does between polls that fail. The functions are called by the
 * thread itself, with the recorder's lock. All times are ticks. */
#pragma once

#include "clew-poll-loop.h"
#include "clew-stream.h"

/* What the system has counted for a thread. */
typedef struct
{
  uint64_t ticks;
  int64_t processor;
  long n_sleeps;
  long n_preemptions;
  long n_transfers; /* to or from storage */
} ClewUsage;

typedef enum
{
  CLEW_GAP_WORK,
  CLEW_GAP_SLEEP,
  CLEW_GAP_PREEMPTED, /* the thread lost its processor, and did little else */
  CLEW_GAP_EMPTY,
} ClewGapKind;

/* A part of a run of polls, which is judged as a whole. */
typedef struct
{
  uint64_t begin;
  int64_t gaps[CLEW_GAP_EMPTY + 1]; /* by kind */
  int64_t running_work;             /* the processor time of the work */
  int64_t certain_work;             /* the work in pieces too long to be noise */
  int64_t short_gaps;               /* those that are too short to be measured one by one */
  int64_t slow_polls;               /* what the polls took beyond a usual poll */
  int n_gaps;
  int n_work_gaps;
} ClewPollWindow;

typedef struct
{
  /* Other threads may read these. */
  bool is_polling; /* its latest call was a failed poll */
  bool is_waiting; /* and the latest window of the run was not one of work */
  bool has_slept;  /* in this run */

  /* Set it before slow work on a call's entry, which is then not taken for the program's. */
  uint64_t arrival;

  /* Not NULL while the thread steps through its loop. */
  ClewPollLoop *loop;

  /* Private. */
  bool is_endless;       /* the loop has been found to be */
  bool is_due;           /* to be stepped through */
  int64_t until_due;     /* how much more waiting makes it so */
  int64_t waited;        /* in this loop */
  const void *caller;    /* of the latest poll */
  const void *computing; /* the caller whose loop was last found to compute, or NULL */
  bool was_working;      /* in the latest window of the run */
  bool is_cold;          /* the latest poll gave up the processor */
  uint64_t entered;
  uint64_t left;
  uint64_t window_end; /* 0 outside a run */
  uint64_t next_sample;
  uint32_t n_polls; /* since the last gap */
  uint32_t period;  /* how many came before that gap */
  int doubt; /* rises with each sampled gap that held no work, and falls with each that did */
  ClewGapKind sampled; /* the last of the former */
  ClewUsage usage;
  ClewPollWindow window;
  ClewWorkPeriod written;
} ClewPolls;

/* A loop that only polls spends less than this between two polls, and than the second for each
 * request that it passes. */
extern uint64_t clew_polls_least_gap;
extern uint64_t clew_polls_gap_per_request;

void clew_polls_start (void);

/* The rare paths of the functions below. */
void clew_polls_measure_gap (ClewPolls *polls, uint64_t ticks, uint64_t least);
void clew_polls_measure_poll (ClewPolls *polls);
void clew_polls_end_run (ClewPolls *polls, uint64_t ticks);
void clew_polls_examine_loop (ClewPolls *polls, uint32_t thread, const void *poll);

/* The thread has polled for something new, so what was known of its loop no longer holds. */
void clew_polls_forget_loop (ClewPolls *polls);

/* The thread is back from stepping through its loop. Needs no lock. */
void clew_polls_pause_loop (ClewPolls *polls);

/* The thread enters a call, whose record has @n_words: about one for each request. */
static inline void
clew_polls_enter (ClewPolls *polls, bool is_poll, size_t n_words, uint64_t ticks)
{
  if (polls->is_polling)
    {
      uint64_t least = clew_polls_least_gap + n_words * clew_polls_gap_per_request;

      if (!is_poll)
        clew_polls_end_run (polls, polls->left);
      else if (__builtin_expect (ticks > polls->left + least, false))
        clew_polls_measure_gap (polls, ticks, least);
      else
        polls->window.short_gaps += (int64_t) (ticks - polls->left);
    }
  polls->entered = ticks;
}

/* The call from @caller was a poll, and has failed. */
static inline void
clew_polls_fail (ClewPolls *polls, const void *caller, uint64_t ticks)
{
  polls->caller = caller;
  polls->left = ticks;
  if (__builtin_expect (++polls->n_polls == polls->period
                            || ticks > polls->entered + clew_polls_least_gap
                            || ticks >= polls->window_end,
                        false))
    clew_polls_measure_poll (polls);
}

/* That @poll of @thread had failed before in this run. */
static inline void
clew_polls_repeat (ClewPolls *polls, uint32_t thread, const void *poll)
{
  if (__builtin_expect (polls->is_due, false))
    clew_polls_examine_loop (polls, thread, poll);
}

/* The call has ended in any other way. */
static inline void
clew_polls_leave (ClewPolls *polls, uint64_t ticks)
{
  if (!polls->is_polling)
    return;
  polls->window.slow_polls += (int64_t) (ticks - polls->entered);
  clew_polls_end_run (polls, ticks);
}

/* The recorder has itself spent so many @ticks since the last poll. */
static inline void
clew_polls_discount (ClewPolls *polls, uint64_t ticks)
{
  polls->left += ticks;
  polls->window.slow_polls += (int64_t) ticks;
}
