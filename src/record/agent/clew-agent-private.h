/* What the agent's files share. All of it needs clew_agent_mutex, unless it says otherwise. */
#pragma once

#include "clew-agent.h"
#include "clew-channel.h"

#include <pthread.h>

#define CLEW_MAX_CLIENTS 64

typedef struct
{
  ClewChannel channel;
  uint64_t bit; /* stands for it in a set of clients; 0 while this place is free */
  pid_t pid;
} ClewAgentClient;

/* An event, as the thread that meets it describes it. */
typedef struct
{
  ClewTrigger trigger;
  const void *caller;
  const ClewInvocation *call; /* nullable; pairs a BEGIN with its END */
  int64_t peer;
  int64_t tag;
  const void *buffer;
  uint64_t length;
  uint64_t number;
  PyThreadState *python; /* nullable */
} ClewOccurrence;

/* The reply to a request, beyond its status. */
typedef struct
{
  uint64_t words[CLEW_MAX_WORDS - 1];
  ClewBuffer data;
  bool is_deferred; /* another thread will send it */
} ClewAnswer;

/* Carries out a request on the agent's thread. It must not wait for the rank, or call MPI. */
typedef clew_client_status ClewAgentService (ClewAgentClient *client, const ClewMessage *request,
                                             ClewAnswer *answer);

/* A request that another thread carries out, since it may take long. */
typedef clew_client_status ClewAgentWork (const ClewMessage *request, ClewAnswer *answer);

typedef struct
{
  ClewAgentClient *client; /* NULL once it has gone */
  ClewAgentWork *work;
  ClewMessage request;
  uint8_t data[]; /* the request's */
} ClewAgentTask;

extern pthread_mutex_t clew_agent_mutex;

/* clew-agent.c */

/* Returns: whether this process has an agent. Needs no mutex. */
bool clew_agent_is_running (void);

/* Sends @message as this rank's, from any thread. */
void clew_agent_send (ClewAgentClient *client, ClewMessage *message);

/* Makes the agent's thread look for new stops. */
void clew_agent_wake (void);

/* A rank that has once been stopped dies with the process that started it. */
void clew_agent_note_stop (void);

/* clew-agent-welcome.c: the first needs no mutex, and is for the thread that initialised MPI. */
void clew_agent_prepare_welcome (const char *job, uint32_t n_ranks);
void clew_agent_welcome (ClewAgentClient *client);

/* clew-agent-requests.c */
void clew_agent_serve (ClewAgentClient *client, const ClewMessage *request);
void clew_agent_forget_admission (const ClewAgentClient *client);

/* Puts a new task in @place, unless that has one. */
clew_client_status clew_agent_put_task (ClewAgentTask **place, ClewAgentClient *client,
                                        const ClewMessage *request, ClewAgentWork *work);

/* Does the work of the task in @place, without the mutex; then replies, and empties @place. */
void clew_agent_run_task (ClewAgentTask **place);

/* clew-agent-python.c */
ClewAgentService clew_agent_list_python_frames;
ClewAgentService clew_agent_evaluate_python;

/* Adds @site (nullable) and its callers to @list, as items. */
void clew_agent_add_python_site (ClewBuffer *list, const ClewPythonSite *site);

/* Returns: whether a frame of @thread (nullable) is at @line of a file whose path ends in @file. */
bool clew_agent_is_at_python_line (PyThreadState *thread, const char *file, uint64_t line);

void clew_agent_forget_python (const ClewAgentClient *client);

/* clew-agent-monitor.c */
ClewAgentService clew_agent_tell_figures;
ClewAgentService clew_agent_lower;

/* clew-agent-pause.c */
ClewAgentService clew_agent_pause;

/* Whether all threads are to stand still. */
extern bool clew_agent_is_paused;

/* Pauses the rank, from the agent's thread. */
void clew_agent_pause_threads (void);

/* Stops the calling thread if the rank is paused. Call it without the mutex. */
void clew_agent_join_pause (void);

/* clew-agent-handlers.c */
ClewAgentService clew_agent_install;
ClewAgentService clew_agent_uninstall;
void clew_agent_forget_handlers (const ClewAgentClient *client);

/* Tells each client that has a handler for it of @occurrence on @thread, whose stack is @frames.
 * With no @frames it tells nobody. Returns: the set of those clients, or those that it might be. */
uint64_t clew_agent_announce (const ClewOccurrence *occurrence, uint32_t thread,
                              const ClewBuffer *frames, const ClewAgentClient *only);

/* Ends the silence that @call's BEGIN may have started. */
void clew_agent_end_silence (const ClewInvocation *call);

/* clew-agent-stops.c */
ClewAgentService clew_agent_call;
ClewAgentService clew_agent_continue;
void clew_agent_forget_stops (const ClewAgentClient *client);

/* Returns: (nullable): where to put a task for @thread, if @client has stopped that. The thread
 * looks there as soon as the mutex is free. */
ClewAgentTask **clew_agent_find_task_place (const ClewAgentClient *client, int64_t thread);

/* Signals the threads that wait at events of @kind to @client, which has just installed a handler
 * for that. */
void clew_agent_offer_stops (const ClewAgentClient *client, ClewTriggerKind kind);

/* Signals the threads that have been interrupted since the last time. For the agent's thread. */
void clew_agent_announce_interruptions (void);

/* Like clew_invocation_visit_threads, these show the stopped threads, or those of them that have
 * never called MPI. */
void clew_agent_visit_stopped_threads (void (*visit) (const ClewThreadView *view, void *data),
                                       void *data);
void clew_agent_visit_non_mpi_threads (void (*visit) (const ClewThreadView *view, void *data),
                                       void *data);

/* Stops the calling thread, which may be anywhere, at a PAUSE or a DEATH. It takes the mutex, and
 * allocates nothing: the agent's thread tells the clients. */
void clew_agent_interrupt (const ClewOccurrence *occurrence, const ClewBuffer *frames);

/* Signals @occurrence on the calling thread, and runs its command loop. It takes the mutex. */
void clew_agent_signal (const ClewOccurrence *occurrence);

/* Adds an item for each caller of @thread's latest call, unless that no longer returns to @caller.
 */
void clew_agent_add_callers (ClewBuffer *list, uint32_t thread, uintptr_t caller);
clew_client_status clew_agent_list_callers (ClewAgentClient *client, const ClewMessage *request,
                                            ClewAnswer *answer);
