/* The command loop of a thread that has signalled an event. */
#include "clew-agent-private.h"
#include "clew-recorder.h"
#include "clew-sites.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Where integers and reals have registers of their own, one call can pass any mixture. */
#if defined(__x86_64__) || defined(__aarch64__)
#define CAN_CALL true
#else
#define CAN_CALL false
#endif

/* A CALL on its way to a stopped thread. */
typedef struct
{
  ClewAgentClient *client; /* NULL once it has gone */
  uint32_t serial;
  ClewFunctionCall call;
  uint8_t data[]; /* of the request, which holds the strings */
} Errand;

/* It lies on the stopped thread's stack. */
typedef struct _Stop Stop;
struct _Stop
{
  Stop *next;
  const ClewOccurrence *occurrence;
  uint32_t thread;
  ClewBuffer frames;
  uint64_t holders;  /* the clients that have yet to continue it */
  bool is_unclaimed; /* held, for the first client that comes */
  Errand *errand;    /* nullable */
};

static Stop *stops;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;

/* Keeps the functions that clients call, and signal handlers, from signalling events. */
static CLEW_THREAD_LOCAL bool is_signalling;

static void
release (Stop *stop, const ClewAgentClient *client)
{
  stop->holders &= ~client->bit;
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
      if (stop->errand != NULL && stop->errand->client == client)
        stop->errand->client = NULL;
      if ((stop->holders & client->bit) != 0)
        release (stop, client);
    }
}

void
clew_agent_offer_hold (const ClewAgentClient *client)
{
  for (Stop *stop = stops; stop != NULL; stop = stop->next)
    if (stop->occurrence->trigger.kind == CLEW_TRIGGER_HOLD && (stop->holders & client->bit) == 0)
      {
        stop->holders |=
            clew_agent_announce (stop->occurrence, stop->thread, &stop->frames, client);
        stop->is_unclaimed &= stop->holders == 0;
      }
}

clew_client_status
clew_agent_call (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  ClewMessage copy = *request;
  ClewFunctionCall call;
  Stop *stop = stops;

  if (!CAN_CALL)
    return CLEW_CLIENT_UNSUPPORTED;
  if (!clew_function_call_decode (request, &call))
    return CLEW_CLIENT_INVALID;
  while (stop != NULL && !is_for (stop, client, request->words[0]))
    stop = stop->next;
  if (stop == NULL || stop->errand != NULL)
    return stop == NULL ? CLEW_CLIENT_NOT_STOPPED : CLEW_CLIENT_BUSY;
  if (!clew_sites_is_code ((const void *) (uintptr_t) call.function))
    return CLEW_CLIENT_BAD_ADDRESS;
  stop->errand = malloc (sizeof (Errand) + request->size);
  if (stop->errand == NULL)
    return CLEW_CLIENT_NO_MEMORY;
  *stop->errand = (Errand){ client, request->serial };
  copy.data = memcpy (stop->errand->data, request->data, request->size);
  clew_function_call_decode (&copy, &stop->errand->call);
  pthread_cond_broadcast (&news);
  answer->is_deferred = true;
  return CLEW_CLIENT_OK;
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

static void
run_errand (Stop *stop)
{
  Errand *errand = stop->errand;
  ClewMessage reply = { CLEW_KIND_REPLY, .serial = errand->serial };
  pid_t process = getpid ();

  pthread_mutex_unlock (&clew_agent_mutex);
  reply.words[1] = call_function (&errand->call);
  /* The function has forked, and its child has no program to go back to. */
  if (getpid () != process)
    _exit (0);
  pthread_mutex_lock (&clew_agent_mutex);
  if (errand->client != NULL)
    clew_agent_send (errand->client, &reply);
  stop->errand = NULL;
  free (errand);
}

static void
run_command_loop (Stop *stop)
{
  Stop **link = &stops;

  clew_agent_note_stop ();
  stop->next = stops;
  stops = stop;
  while (stop->errand != NULL || stop->holders != 0 || stop->is_unclaimed)
    if (stop->errand != NULL)
      run_errand (stop);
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
  clew_sites_unwind (stop->occurrence->caller, CLEW_MAX_FRAMES - 1, &stack);
  clew_buffer_add (&stop->frames, &stop->occurrence->caller, sizeof (uint64_t));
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
  errno = program_errno;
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
