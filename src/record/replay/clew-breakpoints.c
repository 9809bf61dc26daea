#include "clew-breakpoints.h"

#include "clew-agent.h"
#include "clew-buffered-copies.h"
#include "clew-deferred.h"
#include "clew-replay-progress.h"
#include "clew-substitutes.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Transfers need this rank often, and the folder may be on a busy file server. */
#define NAP_MICROSECONDS 500
#define NAPS_PER_LOOK 40

bool clew_breakpoints_are_on;

static uint32_t own_rank;
static uint32_t first_call; /* after MPI_Init */

/* Guards all below. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static ClewSegment segment;
static ClewCallAction *marks;
static bool *has_returned; /* by call; NULL in a rank with one thread */

/* Returns: (transfer full) */
static FILE *
open_file (const char *name, uint32_t rank)
{
  char path[PATH_MAX];
  FILE *file = fopen (clew_progress_name_file (path, name, rank), "rbe");

  if (file == NULL)
    clew_progress_give_up ("find its breakpoint", errno);
  return file;
}

static void
read_segment (void)
{
  FILE *file = open_file (CLEW_SEGMENT_FILE, own_rank);
  uint32_t previous = segment.number;

  pthread_mutex_lock (&mutex);
  if (fread (&segment, sizeof segment, 1, file) != 1)
    clew_progress_give_up ("read its breakpoint", EIO);
  marks = clew_progress_resize (marks, segment.n_marks, sizeof *marks);
  if (fread (marks, sizeof *marks, segment.n_marks, file) != segment.n_marks)
    clew_progress_give_up ("read its breakpoint", EIO);
  /* Only the death of `clew replay` lets a rank go on with no new segment. */
  if (segment.number == previous)
    _exit (CLEW_STATUS_DEPARTED);
  pthread_cond_broadcast (&changed);
  pthread_mutex_unlock (&mutex);
  fclose (file);
}

void
clew_breakpoints_start (const ClewPlan *plan, uint32_t rank)
{
  own_rank = rank;
  first_call = plan->header->first_call;
  if (plan->header->n_threads > 1)
    {
      has_returned = calloc (plan->header->n_calls, sizeof *has_returned);
      if (has_returned == NULL)
        clew_progress_give_up ("go on", ENOMEM);
    }
  read_segment ();
  clew_breakpoints_are_on = true;
}

/* Returns: (transfer none) (nullable), while the mutex is held. */
static const ClewCallAction *
find_mark (const ClewCallAction *mark)
{
  return bsearch (mark, marks, segment.n_marks, sizeof *marks, clew_call_action_compare);
}

bool
clew_breakpoints_find_mark (ClewCallAction *mark)
{
  const ClewCallAction *found;

  pthread_mutex_lock (&mutex);
  found = find_mark (mark);
  if (found != NULL)
    *mark = *found;
  pthread_mutex_unlock (&mutex);
  return found != NULL;
}

uint32_t
clew_breakpoints_get_split (uint32_t call)
{
  uint32_t events;

  pthread_mutex_lock (&mutex);
  events = call != CLEW_NO_CALL && call == segment.end.call ? segment.end.events : UINT32_MAX;
  pthread_mutex_unlock (&mutex);
  return events;
}

static void
wait_for_other_threads (void)
{
  pthread_mutex_lock (&mutex);
  for (uint32_t i = 0; has_returned != NULL && i < segment.n_marks; i++)
    while (marks[i].kind == CLEW_CALL_ACTION_PASS && !has_returned[marks[i].call])
      pthread_cond_wait (&changed, &mutex);
  pthread_mutex_unlock (&mutex);
}

static bool
have_all_arrived (void)
{
  FILE *file = open_file (CLEW_REACHED_FILE, 0);
  uint32_t number;
  bool have_arrived = fread (&number, sizeof number, 1, file) == 1 && number == segment.number;

  fclose (file);
  return have_arrived;
}

/* A sleeping rank holds up transfers. No barrier can say when all may sleep, since a rank may leave
 * it with its last message still queued; `clew replay` does. */
static void
wait_for_other_ranks (void)
{
  for (unsigned n = 1; n % NAPS_PER_LOOK != 0 || !have_all_arrived (); n++)
    {
      clew_substitutes_drive_progress ();
      usleep (NAP_MICROSECONDS);
    }
}

void
clew_breakpoints_stop (const void *caller)
{
  int saved_errno = errno;

  wait_for_other_threads ();
  clew_progress_flush_output ();
  clew_progress_show_stop (segment.number);
  wait_for_other_ranks ();
  clew_agent_reach_breakpoint (segment.number, caller);
  clew_progress_show_stop (0);
  read_segment ();
  clew_deferred_resume ();
  clew_buffered_copies_collect ();
  errno = saved_errno;
}

void
clew_breakpoints_enter (uint32_t call, const void *caller)
{
  pthread_mutex_lock (&mutex);
  while (has_returned != NULL
         && find_mark (&(ClewCallAction){ call, CLEW_CALL_ACTION_GATE }) != NULL)
    {
      clew_progress_count_gated (1);
      pthread_cond_wait (&changed, &mutex);
      clew_progress_count_gated (-1);
    }
  pthread_mutex_unlock (&mutex);
  while (clew_breakpoints_get_split (call) == 0)
    clew_breakpoints_stop (caller);
}

void
clew_breakpoints_leave (uint32_t call, const void *caller)
{
  if (has_returned != NULL && call != CLEW_NO_CALL)
    {
      pthread_mutex_lock (&mutex);
      has_returned[call] = true;
      pthread_cond_broadcast (&changed);
      pthread_mutex_unlock (&mutex);
    }
  while (clew_breakpoints_get_split (call) != UINT32_MAX)
    clew_breakpoints_stop (caller);
}

void
clew_breakpoints_leave_init (const void *caller)
{
  clew_breakpoints_leave (first_call - 1, caller);
}
