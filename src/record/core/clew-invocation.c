#include "clew-invocation.h"

#include "clew-agent.h"
#include "clew-arguments.h"
#include "clew-backtrace.h"
#include "clew-breakpoints.h"
#include "clew-clock.h"
#include "clew-counters.h"
#include "clew-lock.h"
#include "clew-profile.h"
#include "clew-python-stack.h"
#include "clew-recorder.h"
#include "clew-replayer.h"
#include "clew-thread-id.h"
#include "clew-unwind.h"
#include "clew-workers.h"

#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Calls that callbacks nest deeper than this are not checked for having been left. */
#define MAX_NESTING 16

/* A call that MPI is running. If the thread jumps out of it, only this copy is left. */
typedef struct
{
  const ClewInvocation *call;
  const ClewMpiCallInfo *info;
  const void *caller;
} OpenCall;

/* A poll run is a stretch in which a thread does nothing but fail polls. The first failure of each
 * distinct poll in it is written as a call; the others only raise its poll count. */
struct _ClewThread
{
  ClewThreadView view;
  ClewThread *next;
  bool has_lock;
  bool has_failed;           /* the call that is ending is a failed poll */
  ClewInvocation *unwritten; /* a poll that has failed before, and is likely to again */
  const ClewMpiCallInfo *entered_early;
  uint64_t poll_run;
  ClewRecord record;
  ClewPolls polls;
  ClewBacktracer *backtracer;

  uint32_t depth;
  OpenCall open[MAX_NESTING];
  int raised; /* the class of the error that a handler of the program's was last given */
};

static CLEW_THREAD_LOCAL ClewThread *this_thread;
static pthread_key_t thread_key;
static uint32_t n_threads;

static pthread_mutex_t threads_mutex = PTHREAD_MUTEX_INITIALIZER;
static ClewThread *threads;

static inline void
lock (ClewThread *thread)
{
  thread->has_lock = true;
  clew_lock_take ();
}

static inline void
unlock (ClewThread *thread)
{
  clew_lock_release ();
  thread->has_lock = false;
}

/* @id is 0 for a thread that has ended. */
static void
write_thread (ClewThread *thread, pid_t id)
{
  lock (thread);
  CLEW_RECORD_ADD (clew_stream_begin_fact (), CLEW_ITEM_THREAD, thread->view.number, id);
  clew_stream_end_fact ();
  unlock (thread);
}

static void
free_thread (void *data)
{
  ClewThread *thread = data;
  ClewThread **link = &threads;

  clew_polls_forget_loop (&thread->polls);
  write_thread (thread, 0);
  pthread_mutex_lock (&threads_mutex);
  while (*link != thread)
    link = &(*link)->next;
  *link = thread->next;
  pthread_mutex_unlock (&threads_mutex);
  this_thread = NULL;
  free (thread->backtracer);
  free (thread->record.words);
  free (thread);
}

static CLEW_COLD ClewThread *
add_thread (void)
{
  ClewBacktracer *backtracer = clew_backtracer_new ();

  this_thread = backtracer != NULL ? calloc (1, sizeof *this_thread) : NULL;
  if (this_thread == NULL)
    {
      free (backtracer);
      return NULL;
    }
  this_thread->backtracer = backtracer;
  this_thread->view.number = __atomic_fetch_add (&n_threads, 1, __ATOMIC_RELAXED);
  this_thread->poll_run = 1;
  this_thread->view.polls = &this_thread->polls;
  if (this_thread->view.number > 0)
    clew_lock_share ();
  this_thread->view.id = clew_thread_id ();
  pthread_getcpuclockid (pthread_self (), &this_thread->view.clock);
  pthread_mutex_lock (&threads_mutex);
  this_thread->next = threads;
  threads = this_thread;
  pthread_mutex_unlock (&threads_mutex);
  pthread_setspecific (thread_key, this_thread);
  write_thread (this_thread, this_thread->view.id);
  return this_thread;
}

/* Returns: NULL if a signal or error handler has interrupted the recorder on this thread. */
static inline ClewThread *
get_thread (void)
{
  ClewThread *thread = this_thread != NULL ? this_thread : add_thread ();

  return thread != NULL && !thread->has_lock ? thread : NULL;
}

static void
leave_file_to_parent (void)
{
  pthread_mutex_init (&threads_mutex, NULL);
  clew_lock_release ();
  clew_output_disown ();
}

static inline void
write_entry (ClewInvocation *call)
{
  call->entry = clew_stream_write (&call->thread->record, call->ticks);
  call->epoch = clew_stream_epoch;
  call->thread->unwritten = NULL;
}

static inline ClewRecord *
start_record (ClewThread *thread)
{
  if (thread->unwritten != NULL)
    write_entry (thread->unwritten);
  thread->record.length = thread->record.head = 0;
  return &thread->record;
}

/* The walk needs no lock, but like all work under that, it must not be entered twice. */
static inline uint32_t
lock_and_find_site (const ClewInvocation *call)
{
  ClewThread *thread = call->thread;
  const ClewPythonSite *script;
  ClewCallStack stack;

  if (thread->polls.is_polling)
    thread->polls.arrival = clew_clock_ticks ();
  thread->has_lock = true;
  stack = clew_backtracer_take (thread->backtracer, call->caller);
  thread->view.python = clew_python_this_thread ();
  lock (thread);
  script = thread->view.python != NULL ? clew_python_sites_find (thread->view.python) : NULL;
  __atomic_store_n (&thread->view.python_site, script, __ATOMIC_RELEASE);
  if (script != NULL)
    stack = clew_python_sites_cut (stack);
  thread->view.stack = stack;
  return clew_sites_find_stack (stack, script != NULL ? script->number : 0);
}

static bool
has_failed_in_poll_run (ClewInvocation *call)
{
  call->entry = clew_stream_find (&call->thread->record);
  call->epoch = clew_stream_epoch;
  return call->entry != NULL && call->entry->poll_run == call->thread->poll_run;
}

static CLEW_COLD void
add_error (ClewRecord *record, int class, const char *arguments)
{
  CLEW_RECORD_ADD (record, CLEW_ITEM_ERROR, class);
  clew_record_append_text (record, clew_error_class_name (class));
  clew_record_append_text (record, arguments);
}

/* A longjmp or an exception, as a rule out of an error handler, leaves a call without the
 * recorder's knowing. That shows only now, when the thread makes another call from @caller, and
 * seems to be inside the old one. */
static CLEW_COLD void
end_calls_that_were_left (ClewThread *thread, const void *caller)
{
  while (thread->depth > 0 && thread->depth <= MAX_NESTING)
    {
      const OpenCall *open = &thread->open[thread->depth - 1];
      ClewRecord *record;

      if (!clew_unwind_has_left (open->caller, open->call, caller))
        return;
      lock (thread);
      if (thread->unwritten == open->call)
        thread->unwritten = NULL;
      else
        {
          record = start_record (thread);
          CLEW_RECORD_ADD (record, CLEW_ITEM_RETURN, thread->view.number);
          clew_record_open_item (record, CLEW_ITEM_LEFT);
          if (thread->raised != MPI_SUCCESS)
            add_error (record, thread->raised, NULL);
          clew_stream_write (record, clew_clock_ticks ());
        }
      thread->raised = MPI_SUCCESS;
      thread->poll_run++;
      unlock (thread);
      if (clew_replayer_is_on)
        clew_replayer_abandon ();
      thread->view.inside = --thread->depth > 0 ? open[-1].info : NULL;
    }
}

void
clew_invocation_start (void)
{
  pthread_key_create (&thread_key, free_thread);
  pthread_atfork (NULL, NULL, leave_file_to_parent);
  clew_lock_start ();
  clew_stream_start ();
  clew_polls_start ();
}

bool
clew_invocation_init (ClewInvocation *call, ClewMpiCall number, const void *caller,
                      int (*invoke) (const void *arguments), void *arguments)
{
  ClewThread *thread = get_thread ();

  if (thread != NULL && thread->polls.loop != NULL)
    clew_polls_pause_loop (&thread->polls);
  if (thread != NULL && thread->view.inside != NULL)
    end_calls_that_were_left (thread, caller);
  /* A call within a call comes from the program's callbacks, except that MPI-IO is built on MPI. */
  if (thread == NULL
      || (thread->view.inside != NULL && thread->view.inside->family == CLEW_FAMILY_FILE))
    return false;
  /* What a debugger has a replayed rank call is in no plan. */
  if (clew_replayer_is_on && clew_agent_has_this_thread ())
    return false;
  call->number = number;
  call->info = &clew_mpi_calls[number];
  call->caller = caller;
  call->thread = thread;
  call->invoke = invoke;
  call->arguments = arguments;
  return true;
}

ClewRecord *
clew_invocation_begin (ClewInvocation *call)
{
  uint32_t site = lock_and_find_site (call);
  ClewRecord *record = start_record (call->thread);

  CLEW_RECORD_ADD (record, CLEW_ITEM_ENTER, call->thread->view.number, call->number, site);
  return record;
}

bool
clew_invocation_enter_early (ClewMpiCall number, const void *caller)
{
  const ClewWord *key;
  ClewInvocation call;

  if (!clew_invocation_init (&call, number, caller, NULL, NULL)
      || call.thread->entered_early != NULL)
    return false;
  clew_invocation_begin (&call);
  key = clew_replayer_is_on ? clew_replayer_make_key (&call.thread->record) : NULL;
  call.ticks = clew_clock_ticks ();
  write_entry (&call);
  call.thread->entered_early = call.info;
  unlock (call.thread);
  if (key != NULL)
    clew_replayer_enter_early (&call, key);
  return true;
}

int
clew_invocation_run (ClewInvocation *call)
{
  ClewThread *thread = call->thread;
  const ClewMpiCallInfo *outer = thread->view.inside;
  const void *outer_caller = thread->view.caller;
  uint64_t outer_entered = thread->view.entered;
  const ClewWord *key = clew_replayer_is_on ? clew_replayer_make_key (&thread->record) : NULL;
  int result;

  call->ticks = clew_clock_ticks ();
  clew_polls_enter (&thread->polls, clew_invocation_is (call, CLEW_TRAIT_POLL),
                    thread->record.length, call->ticks);
  if (clew_invocation_is (call, CLEW_TRAIT_POLL) && has_failed_in_poll_run (call))
    thread->unwritten = call;
  else if (__builtin_expect (thread->entered_early != call->info, true))
    write_entry (call);
  unlock (thread);

  thread->view.is_in_team = clew_workers_is_in_team ();
  thread->view.caller = call->caller;
  thread->view.entered = call->ticks;
  thread->view.inside = thread->view.latest = call->info;
  if (thread->depth++ < MAX_NESTING)
    thread->open[thread->depth - 1] = (OpenCall){ call, call->info, call->caller };
  if (key != NULL)
    result = clew_replayer_invoke (call, key);
  else if (__builtin_expect (__atomic_load_n (&clew_profile_is_on, __ATOMIC_RELAXED), false))
    result = clew_profile_invoke (call);
  else
    result = call->invoke (call->arguments);
  thread->depth--;
  thread->view.inside = outer;
  /* A callback made this call, and the thread is back in the one that called that. */
  if (__builtin_expect (outer != NULL, false))
    {
      thread->view.caller = outer_caller;
      thread->view.entered = outer_entered;
      thread->view.latest = outer;
    }
  return result;
}

static CLEW_COLD void
add_returned_error (ClewRecord *record, const ClewInvocation *call)
{
  char arguments[CLEW_ARGUMENTS_SIZE];

  clew_arguments_describe (arguments, call->number, call->arguments);
  add_error (record, clew_error_class (call->result), arguments);
  call->thread->raised = MPI_SUCCESS;
}

ClewRecord *
clew_invocation_resume (ClewInvocation *call, int result)
{
  ClewRecord *record;

  lock (call->thread);
  call->result = result;
  record = start_record (call->thread);
  CLEW_RECORD_ADD (record, CLEW_ITEM_RETURN, call->thread->view.number);
  if (result != MPI_SUCCESS)
    add_returned_error (record, call);
  return record;
}

void
clew_invocation_resume_failed (ClewInvocation *call)
{
  lock (call->thread);
  call->result = MPI_SUCCESS;
  call->thread->has_failed = true;
}

static void
write_failure (ClewInvocation *call)
{
  ClewThread *thread = call->thread;
  uint64_t ticks = clew_clock_ticks ();
  ClewRecord *record;

  thread->has_failed = false;
  clew_polls_fail (&thread->polls, call->caller, ticks);
  if (thread->unwritten == call && call->epoch == clew_stream_epoch)
    {
      thread->unwritten = NULL;
      clew_stream_count_poll (call->entry, ticks);
      clew_polls_repeat (&thread->polls, thread->view.number, call->entry);
      return;
    }
  clew_polls_forget_loop (&thread->polls);
  record = start_record (thread);
  CLEW_RECORD_ADD (record, CLEW_ITEM_RETURN, thread->view.number);
  clew_record_open_item (record, CLEW_ITEM_NOTHING);
  clew_stream_write (record, ticks);
  if (call->epoch == clew_stream_epoch)
    {
      call->entry->poll_run = thread->poll_run;
      call->entry->poll_count = NULL;
    }
}

int
clew_invocation_end (ClewInvocation *call)
{
  ClewThread *thread = call->thread;

  if (__builtin_expect (__atomic_load_n (&clew_counters_is_on, __ATOMIC_RELAXED), false))
    clew_counters_count (call, thread->has_failed ? NULL : &thread->record);
  if (thread->has_failed)
    write_failure (call);
  else
    {
      uint64_t ticks;

      if (clew_replayer_is_on)
        clew_replayer_check (call, &thread->record);
      clew_stream_write (&thread->record, ticks = clew_clock_ticks ());
      clew_output_count_completed ();
      thread->poll_run++;
      clew_polls_leave (&thread->polls, ticks);
    }
  clew_workers_flush ();
  unlock (thread);
  if (clew_breakpoints_are_on)
    clew_replayer_leave (call);
  if (__builtin_expect (thread->polls.loop != NULL, false))
    clew_poll_loop_step (thread->polls.loop);
  return call->result;
}

int
clew_invocation_finish (ClewInvocation *call)
{
  clew_invocation_resume (call, clew_invocation_run (call));
  return clew_invocation_end (call);
}

bool
clew_invocation_lock (void)
{
  ClewThread *thread = get_thread ();

  if (thread != NULL)
    lock (thread);
  return thread != NULL;
}

void
clew_invocation_unlock (void)
{
  unlock (this_thread);
}

/* A thread that gets no number here keeps the numbers of the others as a replay expects them. */
void
clew_invocation_run_locked (void (*run) (void))
{
  if (this_thread == NULL)
    {
      clew_lock_share ();
      clew_lock_take ();
      run ();
      clew_lock_release ();
    }
  else if (clew_invocation_lock ())
    {
      run ();
      clew_invocation_unlock ();
    }
}

bool
clew_invocation_has_lock (void)
{
  return this_thread != NULL && this_thread->has_lock;
}

bool
clew_invocation_is_inside (void)
{
  return this_thread != NULL && (this_thread->view.inside != NULL || this_thread->has_lock);
}

int
clew_invocation_note_error (int code, char *arguments)
{
  ClewThread *thread = this_thread;
  int class = clew_error_class (code);

  arguments[0] = '\0';
  if (thread == NULL)
    return class;
  end_calls_that_were_left (thread, __builtin_return_address (0));
  if (thread->depth > 0 && thread->depth <= MAX_NESTING)
    {
      const ClewInvocation *call = thread->open[thread->depth - 1].call;

      clew_arguments_describe (arguments, call->number, call->arguments);
      thread->raised = class;
      /* A poll is written only once it has ended, and this one may not. */
      lock (thread);
      start_record (thread);
      unlock (thread);
    }
  return class;
}

const ClewRecord *
clew_invocation_get_record (const ClewInvocation *call)
{
  return &call->thread->record;
}

uint32_t
clew_invocation_thread_number (void)
{
  return this_thread != NULL ? this_thread->view.number : 0;
}

uint64_t
clew_invocation_count_completed (void)
{
  return this_thread != NULL ? this_thread->poll_run : 0;
}

void
clew_invocation_visit_threads (void (*visit) (const ClewThreadView *view, void *data), void *data)
{
  pthread_mutex_lock (&threads_mutex);
  for (const ClewThread *thread = threads; thread != NULL; thread = thread->next)
    {
      ClewThreadView view = *(const volatile ClewThreadView *) &thread->view;

      visit (&view, data);
    }
  pthread_mutex_unlock (&threads_mutex);
}

void
clew_invocation_note_wtime (double value)
{
  ClewThread *thread = get_thread ();

  if (thread == NULL || thread->view.inside != NULL)
    return;
  lock (thread);
  if (!clew_output_is_crowded ())
    clew_polls_discount (&thread->polls, clew_stream_write_wtime (thread->view.number, value));
  unlock (thread);
}

int
clew_error_class (int result)
{
  int class = result;

  if (result != MPI_SUCCESS)
    PMPI_Error_class (result, &class);
  return class;
}
