/* Finds out whether a loop of failed polls can end by itself, by stepping through a few of its
 * rounds. The functions are called by the polling thread. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

typedef struct _ClewPollLoop ClewPollLoop;

typedef enum
{
  CLEW_POLL_LOOP_UNDECIDED,
  CLEW_POLL_LOOP_ENDLESS,  /* only a poll that succeeds can end it */
  CLEW_POLL_LOOP_MAY_END,  /* it branches on a count, the time, a file or the like */
  CLEW_POLL_LOOP_COMPUTES, /* it works between its polls */
} ClewPollLoopKind;

/* @poll stands for the poll that has just failed, with its arguments.
 * Returns: (transfer full) (nullable): NULL if the thread cannot be stepped now. */
ClewPollLoop *clew_poll_loop_new (const void *poll);
void clew_poll_loop_free (ClewPollLoop *loop);

/* Steps the thread from here until clew_poll_loop_pause. */
void clew_poll_loop_step (ClewPollLoop *loop);

/* Returns: the ticks at which the thread took its last step. */
uint64_t clew_poll_loop_pause (ClewPollLoop *loop);

/* Says that @poll has failed. Returns: what the loop is, if that is known by now. */
ClewPollLoopKind clew_poll_loop_judge (ClewPollLoop *loop, const void *poll);

uint64_t clew_poll_loop_count_steps (const ClewPollLoop *loop);

/* For the handler of SIGTRAP. Returns: whether the signal was for a step. */
bool clew_poll_loop_take_trap (const siginfo_t *info, ucontext_t *context);
