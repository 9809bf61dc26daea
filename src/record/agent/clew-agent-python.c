/* The requests about a thread's Python frames. */
#include "clew-agent-private.h"
#include "clew-clock.h"
#include "clew-python-eval.h"
#include "clew-python-stack.h"
#include "clew-quiet-thread.h"

#include <stdlib.h>

#define NANOSECONDS_PER_MILLISECOND 1000000

/* A question about a thread that is not stopped, while a thread of its own works on it. */
static ClewAgentTask *background_task;

/* What a task keeps in its request, after the client's words. */
enum
{
  WORD_STATE = CLEW_MAX_WORDS - 2,
  WORD_DEADLINE,
};

static void
match_thread (const ClewThreadView *view, void *data)
{
  ClewThreadView *wanted = data;

  if (view->number == wanted->number)
    wanted->python = view->python;
}

/* Returns: (nullable) */
static PyThreadState *
find_state (uint32_t thread)
{
  ClewThreadView wanted = { thread };

  clew_invocation_visit_threads (match_thread, &wanted);
  clew_agent_visit_stopped_threads (match_thread, &wanted);
  return wanted.python;
}

static void
add_frame (ClewBuffer *list, const char *file, const char *function, const char *module, int line)
{
  ClewBuffer texts = { 0 };

  clew_buffer_add_text (&texts, file);
  clew_buffer_add_text (&texts, function);
  clew_buffer_add_text (&texts, module);
  clew_buffer_add_message (list, &(ClewMessage){ CLEW_KIND_ITEM, .words = { line },
                                                 .data = texts.bytes, .size = texts.length });
  free (texts.bytes);
}

void
clew_agent_add_python_site (ClewBuffer *list, const ClewPythonSite *site)
{
  for (; site != NULL; site = site->caller)
    add_frame (list, site->file, site->function, "", site->line);
}

static bool
add_place (const ClewPythonPlace *place, void *list)
{
  add_frame (list, place->file, place->function, place->module, place->line);
  return true;
}

clew_client_status
clew_agent_list_python_frames (ClewAgentClient *client, const ClewMessage *request,
                               ClewAnswer *answer)
{
  ClewPythonRoom room;

  answer->words[0] = clew_python_interpreter.start;
  answer->words[1] = clew_python_interpreter.end;
  clew_python_visit_stack (find_state (request->words[0]), &room, add_place, &answer->data);
  return CLEW_CLIENT_OK;
}

typedef struct
{
  const char *file;
  uint64_t line;
  bool is_found;
} LineSearch;

static bool
look_for_line (const ClewPythonPlace *place, void *data)
{
  LineSearch *search = data;

  for (const char *tail = place->file;
       tail != NULL && *tail != '\0' && (uint64_t) place->line == search->line;
       tail = strchr (tail + 1, '/'))
    search->is_found |=
        strcmp (tail, search->file) == 0 || strcmp (tail + (*tail == '/'), search->file) == 0;
  return !search->is_found;
}

bool
clew_agent_is_at_python_line (PyThreadState *thread, const char *file, uint64_t line)
{
  LineSearch search = { file, line };
  ClewPythonRoom room;

  clew_python_visit_stack (thread, &room, look_for_line, &search);
  return search.is_found;
}

static clew_client_status
evaluate (const ClewMessage *request, ClewAnswer *answer)
{
  const ClewPythonQuestion question = {
    request->words[1],
    (PyThreadState *) (uintptr_t) request->words[WORD_STATE],
    clew_message_text (request, 0, 0),
    clew_message_text (request, 0, 1),
    clew_message_text (request, 0, 2),
    clew_message_text (request, 0, 3),
    (int64_t) request->words[WORD_DEADLINE],
  };
  bool has_value = false;
  clew_client_status status = clew_python_evaluate (&question, &answer->data, &has_value);

  answer->words[0] = has_value;
  return status;
}

static void *
run_background_task (void *unused)
{
  pthread_mutex_lock (&clew_agent_mutex);
  clew_agent_run_task (&background_task);
  pthread_mutex_unlock (&clew_agent_mutex);
  return NULL;
}

/* The agent's own thread must not wait for the GIL. */
clew_client_status
clew_agent_evaluate_python (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  ClewAgentTask **place = clew_agent_find_task_place (client, request->words[0]);
  ClewMessage copy = *request;
  clew_client_status status;

  if (request->words[1] > CLEW_PYTHON_LOCALS || request->words[2] > INT_MAX)
    return CLEW_CLIENT_INVALID;
  copy.words[WORD_STATE] = (uintptr_t) find_state (request->words[0]);
  copy.words[WORD_DEADLINE] =
      clew_clock_nanoseconds (CLOCK_MONOTONIC) + request->words[2] * NANOSECONDS_PER_MILLISECOND;
  if (copy.words[WORD_STATE] == 0)
    return CLEW_CLIENT_OK;
  status = clew_agent_put_task (place != NULL ? place : &background_task, client, &copy, evaluate);
  if (status == CLEW_CLIENT_OK && place == NULL
      && clew_start_quiet_thread (run_background_task) != 0)
    {
      free (background_task);
      background_task = NULL;
      status = CLEW_CLIENT_NO_MEMORY;
    }
  answer->is_deferred = status == CLEW_CLIENT_OK;
  return status;
}

void
clew_agent_forget_python (const ClewAgentClient *client)
{
  if (background_task != NULL && background_task->client == client)
    background_task->client = NULL;
}
