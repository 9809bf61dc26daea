/* The command loop of a thread that has signalled an event. */
#include "clew-agent-private.h"
#include "clew-recorder.h"
#include "clew-thread-id.h"
#include "clew-unwind.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Where integers and reals have registers of their own, one call can pass any mixture. */
#if defined(__x86_64__) || defined(__aarch64__)
#define CAN_CALL true
#else
#define CAN_CALL false
#endif

/* It lies on the stopped thread's stack. */
typedef struct _Stop Stop;
struct _Stop
{
  Stop *next;
  const ClewOccurrence *occurrence;
  uint32_t thread;
  ClewBuffer frames;
  uint64_t holders;    /* the clients that have yet to continue it */
  bool is_unclaimed;   /* held, for the first client that comes */
  ClewAgentTask *task; /* nullable */

  /* Of a thread that was interrupted. */
  int id;                 /* the system's */
  bool is_non_mpi_thread; /* it has never called MPI */
  bool is_new;            /* no client has been told */
};

static Stop *stops;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;

/* Keeps the functions that clients call, and signal handlers, from signalling events. */
static CLEW_THREAD_LOCAL bool is_signalling;

/* A client has let the rank die, so nothing on its way out stops it again. */
static bool may_die;

static bool
is_at (const Stop *stop, ClewTriggerKind kind)
{
  return stop->occurrence->trigger.kind == kind;
}

static bool
is_dying (void)
{
  for (const Stop *stop = stops; stop != NULL; stop = stop->next)
    if (is_at (stop, CLEW_TRIGGER_DEATH))
      return !may_die;
  return false;
}

static void
release (Stop *stop, const ClewAgentClient *client)
{
  stop->holders &= ~client->bit;
  may_die |= is_at (stop, CLEW_TRIGGER_DEATH) || is_at (stop, CLEW_TRIGGER_PAUSE);
  if (!is_dying ())
    __atomic_store_n (&clew_agent_is_paused, false, __ATOMIC_RELAXED);
  pthread_cond_broadcast (&news);
}

static bool
is_for (const Stop *stop, const ClewAgentClient *client, int64_t thread)
{
  return (stop->is_unclaimed || (stop->holders & client->bit) != 0)
         && (thread == CLEW_ANY_THREAD || thread == stop->thread);
}

clew_client_status
clew_agent_continue (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  clew_client_status status = CLEW_CLIENT_NOT_STOPPED;

  for (Stop *stop = stops; stop != NULL; stop = stop->next)
    if (is_for (stop, client, request->words[0]))
      {
        stop->is_unclaimed = false;
        release (stop, client);
        status = CLEW_CLIENT_OK;
      }
  return status;
}

void
clew_agent_forget_stops (const ClewAgentClient *client)
{
  for (Stop *stop = stops; stop != NULL; stop = stop->next)
    {
      if (stop->task != NULL && stop->task->client == client)
        stop->task->client = NULL;
      if ((stop->holders & client->bit) != 0)
        release (stop, client);
    }
}

void
clew_agent_offer_stops (const ClewAgentClient *client, ClewTriggerKind kind)
{
  for (Stop *stop = stops; stop != NULL; stop = stop->next)
    if (is_at (stop, kind) && (stop->holders & client->bit) == 0 && !stop->is_new
        && (kind == CLEW_TRIGGER_HOLD || stop->is_unclaimed))
      {
        stop->holders |=
            clew_agent_announce (stop->occurrence, stop->thread, &stop->frames, client);
        stop->is_unclaimed &= kind != CLEW_TRIGGER_HOLD || stop->holders == 0;
      }
}

void
clew_agent_announce_interruptions (void)
{
  for (Stop *stop = stops; stop != NULL; stop = stop->next)
    if (stop->is_new)
      {
        stop->is_new = false;
        stop->holders = clew_agent_announce (stop->occurrence, stop->thread, &stop->frames, NULL);
        /* Another thread could change the state that the user wants to see, or exit. */
        if (is_at (stop, CLEW_TRIGGER_DEATH) && !may_die)
          clew_agent_pause_threads ();
      }
}

void
clew_agent_visit_stopped_threads (void (*visit) (const ClewThreadView *view, void *data),
                                  void *data)
{
  for (const Stop *stop = stops; stop != NULL; stop = stop->next)
    if (!stop->is_non_mpi_thread || is_at (stop, CLEW_TRIGGER_DEATH))
      visit (&(ClewThreadView){ .number = stop->thread, .python = stop->occurrence->python }, data);
}

void
clew_agent_visit_non_mpi_threads (void (*visit) (const ClewThreadView *view, void *data),
                                  void *data)
{
  for (const Stop *stop = stops; stop != NULL; stop = stop->next)
    if (stop->is_non_mpi_thread && is_at (stop, CLEW_TRIGGER_DEATH))
      visit (&(ClewThreadView){ .number = stop->thread, .id = stop->id }, data);
}

ClewAgentTask **
clew_agent_find_task_place (const ClewAgentClient *client, int64_t thread)
{
  Stop *stop = stops;

  while (stop != NULL && !is_for (stop, client, thread))
    stop = stop->next;
  pthread_cond_broadcast (&news);
  return stop != NULL ? &stop->task : NULL;
}

/* As if it were variadic, so that printf works too. Returns: the result's bits. */
static uint64_t
call_function (const ClewFunctionCall *call)
{
  const uint64_t *i = call->integers;
  const double *r = call->reals;
  uint64_t bits;
  double real;

#define CALL_AS(type)                                                                              \
  ((type (*) (uint64_t, ...)) (uintptr_t) call->function) (                                        \
      i[0], i[1], i[2], i[3], i[4], i[5], r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7])

  if (!call->returns_real)
    return CALL_AS (uint64_t);
  real = CALL_AS (double);
  memcpy (&bits, &real, sizeof bits);
  return bits;
}

static clew_client_status
run_call (const ClewMessage *request, ClewAnswer *answer)
{
  ClewFunctionCall call;

  clew_function_call_decode (request, &call);
  answer->words[0] = call_function (&call);
  return CLEW_CLIENT_OK;
}

clew_client_status
clew_agent_call (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  ClewAgentTask **place = clew_agent_find_task_place (client, request->words[0]);
  clew_client_status status;
  ClewFunctionCall call;

  if (!CAN_CALL)
    return CLEW_CLIENT_UNSUPPORTED;
  if (!clew_function_call_decode (request, &call))
    return CLEW_CLIENT_INVALID;
  if (place == NULL)
    return CLEW_CLIENT_NOT_STOPPED;
  if (!clew_sites_is_code ((const void *) (uintptr_t) call.function))
    return CLEW_CLIENT_BAD_ADDRESS;
  status = clew_agent_put_task (place, client, request, run_call);
  answer->is_deferred = status == CLEW_CLIENT_OK;
  return status;
}

static bool
must_stay (const Stop *stop)
{
  if (is_at (stop, CLEW_TRIGGER_PAUSE))
    return clew_agent_is_paused;
  if (is_at (stop, CLEW_TRIGGER_DEATH))
    return !may_die;
  return stop->holders != 0 || stop->is_unclaimed;
}

static void
run_command_loop (Stop *stop)
{
  Stop **link = &stops;

  clew_agent_note_stop ();
  stop->next = stops;
  stops = stop;
  while (stop->task != NULL || must_stay (stop))
    if (stop->task != NULL)
      clew_agent_run_task (&stop->task);
    else
      pthread_cond_wait (&news, &clew_agent_mutex);
  while (*link != stop)
    link = &(*link)->next;
  *link = stop->next;
}

/* Without the mutex: unwinding takes the loader's lock. */
static void
find_frames (Stop *stop)
{
  ClewStack stack;

  pthread_mutex_unlock (&clew_agent_mutex);
  clew_unwind_from (stop->occurrence->caller, &stack);
  if (stack.depth > CLEW_MAX_FRAMES)
    stack.depth = CLEW_MAX_FRAMES;
  clew_buffer_add (&stop->frames, stack.frames, stack.depth * sizeof (uint64_t));
  pthread_mutex_lock (&clew_agent_mutex);
}

void
clew_agent_signal (const ClewOccurrence *occurrence)
{
  Stop stop = { .occurrence = occurrence, .thread = clew_invocation_thread_number () };
  bool is_hold = occurrence->trigger.kind == CLEW_TRIGGER_HOLD;
  int program_errno = errno;
  int cancellability;

  if (is_signalling || !clew_agent_is_running ())
    return;
  is_signalling = true;
  pthread_setcancelstate (PTHREAD_CANCEL_DISABLE, &cancellability);
  pthread_mutex_lock (&clew_agent_mutex);
  if (occurrence->trigger.kind == CLEW_TRIGGER_END)
    clew_agent_end_silence (occurrence->call);
  if (is_hold || clew_agent_announce (occurrence, stop.thread, NULL, NULL) != 0)
    {
      find_frames (&stop);
      stop.holders = clew_agent_announce (occurrence, stop.thread, &stop.frames, NULL);
      stop.is_unclaimed = is_hold && stop.holders == 0;
    }
  if (stop.holders != 0 || stop.is_unclaimed)
    run_command_loop (&stop);
  pthread_mutex_unlock (&clew_agent_mutex);
  pthread_setcancelstate (cancellability, NULL);
  free (stop.frames.bytes);
  is_signalling = false;
  clew_agent_join_pause ();
  errno = program_errno;
}

static void
recognize_thread (const ClewThreadView *view, void *data)
{
  Stop *stop = data;

  if (view->id == stop->id)
    {
      stop->thread = view->number;
      stop->is_non_mpi_thread = false;
    }
  else if (stop->is_non_mpi_thread && view->number >= stop->thread)
    stop->thread = view->number + 1;
}

void
clew_agent_interrupt (const ClewOccurrence *occurrence, const ClewBuffer *frames)
{
  Stop stop = {
    .occurrence = occurrence, .frames = *frames, .id = clew_thread_id (), .is_non_mpi_thread = true
  };
  int cancellability;

  if (is_signalling || !clew_agent_is_running ())
    return;
  is_signalling = true;
  pthread_setcancelstate (PTHREAD_CANCEL_DISABLE, &cancellability);
  pthread_mutex_lock (&clew_agent_mutex);
  clew_invocation_visit_threads (recognize_thread, &stop);
  /* MPI's own threads are of no interest, unless they crash. */
  stop.is_new = stop.is_unclaimed = !stop.is_non_mpi_thread || is_at (&stop, CLEW_TRIGGER_DEATH);
  for (const Stop *other = stops; other != NULL; other = other->next)
    if (stop.is_non_mpi_thread && other->is_unclaimed && other->thread >= stop.thread)
      stop.thread = other->thread + 1;
  clew_agent_wake ();
  run_command_loop (&stop);
  pthread_mutex_unlock (&clew_agent_mutex);
  pthread_setcancelstate (cancellability, NULL);
  is_signalling = false;
}

bool
clew_agent_has_this_thread (void)
{
  return is_signalling;
}

bool
clew_agent_has_stops (void)
{
  bool has_stops;

  pthread_mutex_lock (&clew_agent_mutex);
  has_stops = stops != NULL;
  pthread_mutex_unlock (&clew_agent_mutex);
  return has_stops;
}
