#include "clew-replayer.h"

#include "clew-agent.h"
#include "clew-breakpoints.h"
#include "clew-buffered-copies.h"
#include "clew-comms.h"
#include "clew-force.h"
#include "clew-job.h"
#include "clew-recorder.h"
#include "clew-replay-progress.h"
#include "clew-substitutes.h"

#include <pthread.h>
#include <stdlib.h>

/* A poll that is forced to fail does not enter MPI, so transfers would not advance. One in so many
 * does enter it. */
#define FAILURES_PER_PROGRESS 64

/* A recorded thread's place in the plan. */
typedef struct
{
  ClewPlanStep *next; /* in a poll run, the first that has repeats left */
  ClewPlanStep *end;
  ClewPlanStep *poll_run_end;
  ClewPlanStep *latest; /* that was taken in the poll run */
  const double *wtime;
  ClewThreadProgress *progress;
  bool is_taken;
  ClewWord *key; /* room for the present call's */
  size_t key_capacity;
} Cursor;

bool clew_replayer_is_on;

static ClewPlan plan;
static Cursor *cursors;

/* Every call reads these, so they are under the recorder's lock, which is cheaper than a mutex. */
static ClewWord *labels;
static size_t n_labels;

/* Guards the clock's offset, and which cursors are taken. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static double clock_offset;

static CLEW_THREAD_LOCAL Cursor *this_cursor;
static CLEW_THREAD_LOCAL const ClewPlanStep *early_step;
static CLEW_THREAD_LOCAL unsigned depth; /* of calls within calls */

/* For the threads that the plan has no steps for. */
static CLEW_THREAD_LOCAL Cursor idle_cursor;
static CLEW_THREAD_LOCAL ClewThreadProgress idle_progress;

static void
turn_off (void)
{
  clew_replayer_is_on = clew_breakpoints_are_on = false;
}

void
clew_replayer_start (uint32_t rank, uint32_t n_ranks)
{
  ClewReplayProgress *progress;

  if (getenv (CLEW_SETTING_PLANS) == NULL)
    return;
  progress = clew_progress_open (&plan, rank, n_ranks);
  if (progress == NULL)
    return;
  if (!plan.header->is_recorded)
    clew_output_disown ();
  cursors = clew_progress_resize (NULL, plan.header->n_threads, sizeof *cursors);
  for (uint64_t i = 0; i < plan.header->n_threads; i++)
    cursors[i] = (Cursor){
      .next = plan.steps + plan.threads[i].first_step,
      .end = plan.steps + plan.threads[i].end_step,
      .poll_run_end = plan.steps,
      .wtime = plan.wtimes + plan.threads[i].first_wtime,
      .progress = &progress->threads[i],
      .is_taken = i == 0,
    };
  this_cursor = cursors;
  if (plan.header->can_stop)
    clew_breakpoints_start (&plan, rank);
  pthread_atfork (NULL, NULL, turn_off);
  clew_replayer_is_on = true;
}

void
clew_replayer_make_comms (void)
{
  clew_substitutes_start ();
  if (clew_breakpoints_are_on)
    clew_buffered_copies_start ();
}

static bool
is_of_family (const ClewWord *key, ClewMpiFamily family)
{
  ClewWord call = clew_call_key_call (key);

  return call != CLEW_CALL_KEY_WTIME && clew_mpi_calls[call].family == family;
}

static bool
is_step (const ClewPlanStep *step, const ClewWord *key)
{
  return clew_call_key_equal (plan.words + step->entry, key);
}

/* Threads race to their first calls, so a new one is matched to a recorded thread by its call, and
 * not by its order. */
static Cursor *
choose_cursor (const ClewWord *key)
{
  Cursor *chosen = NULL;

  pthread_mutex_lock (&mutex);
  for (uint64_t i = plan.header->n_threads; i-- > 0;)
    if (!cursors[i].is_taken && cursors[i].next < cursors[i].end
        && (chosen == NULL || is_step (cursors[i].next, key) || !is_step (chosen->next, key)))
      chosen = &cursors[i];
  if (chosen != NULL)
    chosen->is_taken = true;
  pthread_mutex_unlock (&mutex);
  idle_cursor.progress = &idle_progress;
  return chosen != NULL ? chosen : &idle_cursor;
}

/* Returns: (transfer none): the call key of @record, until @cursor's next. */
static const ClewWord *
make_key (Cursor *cursor, const ClewRecord *record)
{
  if (cursor->key_capacity <= record->length)
    {
      cursor->key_capacity = 2 * record->length + 1;
      cursor->key = clew_progress_resize (cursor->key, cursor->key_capacity, sizeof (ClewWord));
    }
  clew_call_key_make (cursor->key, record->words, record->words + record->length, labels, n_labels);
  return cursor->key;
}

/* Polls mostly take turns, so the search starts after the latest. */
static ClewPlanStep *
take_from_poll_run (Cursor *cursor, const ClewWord *key)
{
  ClewPlanStep *step;

  if (cursor->poll_run_end <= cursor->next)
    {
      cursor->latest = cursor->poll_run_end = cursor->next;
      while (cursor->poll_run_end < cursor->end
             && cursor->poll_run_end->outcome == CLEW_OUTCOME_POLL_RUN)
        cursor->poll_run_end++;
    }
  step = cursor->latest;
  for (ptrdiff_t n = cursor->poll_run_end - cursor->next; n > 0; n--)
    {
      step = step < cursor->next || step + 1 == cursor->poll_run_end ? cursor->next : step + 1;
      if (step->repeats == 0 || !is_step (step, key))
        continue;
      step->repeats--;
      while (cursor->next < cursor->poll_run_end && cursor->next->repeats == 0)
        cursor->next++;
      return cursor->latest = step;
    }
  return NULL;
}

static void
show (const Cursor *cursor, ClewThreadState state, const ClewPlanStep *step)
{
  ClewThreadProgress *progress = cursor->progress;

  *progress = (ClewThreadProgress){ state, cursor->next == cursor->end,
                                    step != NULL ? (uint64_t) (step - plan.steps) : CLEW_NO_STEP,
                                    progress->moves + 1 };
}

static _Noreturn void
hold (const Cursor *cursor, bool has_mpi)
{
  show (cursor, CLEW_THREAD_HELD, NULL);
  clew_progress_hold (has_mpi);
}

/* Threads share out partitions anew in each run, and MPI_Pready has no outcome to force. So only
 * the first thread has steps for it, to stop at, and it passes over those that others have taken.
 */
static void
pass_preadys (Cursor *cursor, const void *caller)
{
  while (cursor->next != cursor->end
         && is_of_family (plan.words + cursor->next->entry, CLEW_FAMILY_PREADY))
    {
      uint32_t call = cursor->next++->call;

      if (clew_breakpoints_are_on)
        {
          clew_breakpoints_enter (call, caller);
          clew_breakpoints_leave (call, caller);
        }
    }
}

/* Returns: the step that a call with @key takes, or NULL if the thread runs free. */
static const ClewPlanStep *
take_step (const ClewWord *key, const void *caller)
{
  Cursor *cursor = this_cursor != NULL ? this_cursor : (this_cursor = choose_cursor (key));
  const ClewPlanStep *step = NULL;
  const ClewPlanStep *due;

  if (!is_of_family (key, CLEW_FAMILY_PREADY))
    pass_preadys (cursor, caller);
  due = cursor->next != cursor->end ? cursor->next : NULL;
  if (due == NULL && (plan.header->ending == CLEW_PLAN_FREE || !clew_comms_are_live))
    return NULL;
  if (due == NULL && plan.header->ending == CLEW_PLAN_HELD)
    hold (cursor, plan.header->n_threads == 1 && cursor == cursors);
  if (due != NULL && due->outcome == CLEW_OUTCOME_POLL_RUN)
    step = take_from_poll_run (cursor, key);
  else if (due != NULL && is_step (due, key))
    step = cursor->next++;
  if (step == NULL)
    clew_progress_depart (CLEW_DEPARTURE_ENTRY, &plan, due, key, caller);
  return step;
}

static ClewThreadState
state_inside (const ClewInvocation *call, const ClewPlanStep *step)
{
  if (call->number == CLEW_MPI_ABORT)
    return CLEW_THREAD_ABORTING;
  if (step == NULL || call->info->family == CLEW_FAMILY_FINALIZE)
    return CLEW_THREAD_OPEN;
  if (step->outcome != CLEW_OUTCOME_OPEN || plan.matches[step->match].fate == CLEW_FATE_COMPLETED)
    return CLEW_THREAD_FORCED;
  return CLEW_THREAD_OPEN;
}

static int
run_step (ClewInvocation *call, const ClewPlanStep *step)
{
  if (step == NULL || step->outcome != CLEW_OUTCOME_POLL_RUN)
    return clew_force (call, &plan, step);
  if (step->repeats % FAILURES_PER_PROGRESS == 0)
    clew_substitutes_drive_progress ();
  return clew_force_failure (call);
}

void
clew_replayer_leave (const ClewInvocation *call)
{
  if (clew_breakpoints_are_on && call->step != NULL)
    clew_breakpoints_leave (call->step->call, call->caller);
}

const ClewWord *
clew_replayer_make_key (const ClewRecord *entry)
{
  return make_key (this_cursor != NULL ? this_cursor : &idle_cursor, entry);
}

int
clew_replayer_invoke (ClewInvocation *call, const ClewWord *key)
{
  const ClewPlanStep *step;
  ClewThreadProgress outer;
  Cursor *cursor;
  int result;

  call->step = NULL;
  if (call->info->family == CLEW_FAMILY_PREADY
      && (this_cursor != cursors || cursors->next == cursors->end || !is_step (cursors->next, key)))
    return clew_force (call, &plan, NULL);
  step =
      early_step != NULL && is_step (early_step, key) ? early_step : take_step (key, call->caller);
  call->step = step;
  cursor = this_cursor;
  outer = *cursor->progress;
  show (cursor, state_inside (call, step), step);
  if (clew_breakpoints_are_on && step != NULL)
    clew_breakpoints_enter (step->call, call->caller);
  depth++;
  result = run_step (call, step);
  depth--;

  /* In the recording, this call never returned. */
  if (step != NULL && step->outcome == CLEW_OUTCOME_OPEN && plan.header->ending == CLEW_PLAN_HELD)
    {
      clew_replayer_leave (call);
      hold (cursor, plan.header->n_threads == 1 && call->info->family != CLEW_FAMILY_FINALIZE);
    }
  if (depth == 0)
    show (cursor, CLEW_THREAD_COMPUTING, cursor->next);
  else
    show (cursor, outer.state, outer.step != CLEW_NO_STEP ? plan.steps + outer.step : NULL);
  return result;
}

void
clew_replayer_enter_early (const ClewInvocation *call, const ClewWord *key)
{
  early_step = take_step (key, call->caller);
  show (this_cursor, state_inside (call, early_step), early_step);
  if (clew_breakpoints_are_on && early_step != NULL)
    clew_breakpoints_enter (early_step->call, call->caller);
}

bool
clew_replayer_runs_free (void)
{
  return !clew_replayer_is_on
         || (this_cursor != NULL && this_cursor->next == this_cursor->end
             && plan.header->ending == CLEW_PLAN_FREE);
}

void
clew_replayer_abandon (void)
{
  if (depth > 0 && --depth == 0)
    show (this_cursor, CLEW_THREAD_COMPUTING, this_cursor->next);
}

static void
label_slot (size_t slot, ClewWord label)
{
  if (slot >= n_labels)
    {
      labels = clew_progress_resize (labels, 2 * slot + 1, sizeof *labels);
      while (n_labels <= 2 * slot)
        labels[n_labels++] = 0;
    }
  labels[slot] = label;
}

/* A communicator with other members would send the right calls to the wrong ranks. */
static void
append_members (ClewRecord *outcome)
{
  const ClewRecord *fact = clew_stream_get_fact ();
  const ClewWord *comm = clew_item_find (fact->words, fact->words + fact->length, CLEW_ITEM_COMM);

  if (comm != NULL)
    clew_record_add_item (outcome, CLEW_ITEM_COMM, comm + 1, clew_item_after (comm) - (comm + 1));
}

void
clew_replayer_check (const ClewInvocation *call, ClewRecord *outcome)
{
  const ClewPlanStep *step = call->step;
  const ClewWord *end = outcome->words + outcome->length;
  const ClewWord *slot = clew_item_find (outcome->words, end, CLEW_ITEM_SLOT);
  size_t length = outcome->length;
  const ClewWord *key;

  if (step == NULL || step->outcome < CLEW_N_SPECIAL_OUTCOMES)
    return;
  if (slot != NULL)
    label_slot (slot[1], clew_call_key_label (plan.words + step->entry));
  if (clew_item_find (outcome->words, end, CLEW_ITEM_MADE) != NULL
      && clew_call_key_has_members (call->info))
    append_members (outcome);
  key = make_key (this_cursor, outcome);
  outcome->length = length;
  if (!clew_call_key_equal (key, plan.words + step->outcome))
    clew_progress_depart (CLEW_DEPARTURE_OUTCOME, &plan, step, key, call->caller);
}

bool
clew_replayer_is_to_finalize (void)
{
  return plan.header->ending == CLEW_PLAN_FINAL;
}

bool
clew_replayer_is_at_finalize (void)
{
  return this_cursor != NULL && this_cursor->next != this_cursor->end
         && is_of_family (plan.words + this_cursor->next->entry, CLEW_FAMILY_FINALIZE);
}

double
clew_replayer_wtime (const void *caller)
{
  /* What is read within another call is not recorded. */
  const ClewPlanStep *step =
      depth == 0 && !clew_agent_has_this_thread () ? take_step (clew_wtime_call_key, caller) : NULL;
  double value = PMPI_Wtime ();

  /* A clock that runs free goes on from its last recorded value. */
  pthread_mutex_lock (&mutex);
  if (step != NULL)
    clock_offset = *this_cursor->wtime - value;
  value = step != NULL ? *this_cursor->wtime++ : value + clock_offset;
  pthread_mutex_unlock (&mutex);
  if (step != NULL)
    show (this_cursor, CLEW_THREAD_COMPUTING, this_cursor->next);
  return value;
}
