/* The table of requests, and those that need no stopped thread. */
#include "clew-agent-private.h"
#include "clew-sites.h"
#include "clew-snapshot.h"
#include "clew-thread-id.h"

#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

/* Yama keeps one debugger for a process, so the latest request counts. */
static const ClewAgentClient *admitter;

/* The kernel copies, so that a bad address is an error and no crash. */
static clew_client_status
read_data (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  struct iovec from = { (void *) (uintptr_t) request->words[0], request->words[1] };
  struct iovec to = { .iov_len = from.iov_len };

  if (to.iov_len > CLEW_MAX_DATA)
    return CLEW_CLIENT_INVALID;
  to.iov_base = clew_buffer_reserve (&answer->data, to.iov_len);
  if (process_vm_readv (clew_thread_id (), &to, 1, &from, 1, 0) != (ssize_t) to.iov_len)
    return CLEW_CLIENT_BAD_ADDRESS;
  answer->data.length = to.iov_len;
  return CLEW_CLIENT_OK;
}

static clew_client_status
write_data (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  struct iovec from = { (void *) request->data, request->size };
  struct iovec to = { (void *) (uintptr_t) request->words[0], request->size };

  return process_vm_writev (clew_thread_id (), &from, 1, &to, 1, 0) == (ssize_t) request->size
             ? CLEW_CLIENT_OK
             : CLEW_CLIENT_BAD_ADDRESS;
}

/* No handler can put this off, and the recording loses nothing by it. */
static clew_client_status
terminate (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  /* With no word left, the rank would seem to have crashed. */
  clew_snapshot_take (&(ClewDeath){ CLEW_END_TERMINATED, SIGKILL, .flags = CLEW_END_BY_LAUNCHER,
                                    .name = "SIGKILL" },
                      NULL);
  kill (getpid (), SIGKILL);
  answer->is_deferred = true;
  return CLEW_CLIENT_OK;
}

static void
add_thread (const ClewThreadView *thread, void *list)
{
  const char *call = thread->inside != NULL ? thread->inside->name : "";
  uintptr_t caller = thread->inside != NULL ? (uintptr_t) thread->caller : 0;

  clew_buffer_add_message (list, &(ClewMessage){ CLEW_KIND_ITEM,
                                                 .words = { thread->number, thread->id, caller },
                                                 .data = call, .size = strlen (call) + 1 });
}

static clew_client_status
list_threads (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  clew_invocation_visit_threads (add_thread, &answer->data);
  clew_agent_visit_non_mpi_threads (add_thread, &answer->data);
  return CLEW_CLIENT_OK;
}

static int
add_module (struct dl_phdr_info *module, size_t size, void *list)
{
  char identity[CLEW_IDENTITY_SIZE] = "";
  char path[PATH_MAX] = "";
  ClewBuffer texts = { 0 };
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;

  for (const ElfW (Phdr) *segment = module->dlpi_phdr;
       segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
    if (segment->p_type == PT_LOAD)
      {
        start = end == 0 ? module->dlpi_addr + segment->p_vaddr : start;
        end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
      }
  clew_sites_locate ((const void *) start, path, identity);
  clew_buffer_add_text (&texts, path);
  clew_buffer_add_text (&texts, identity);
  if (identity[0] != '\0')
    clew_buffer_add_message (list, &(ClewMessage){ CLEW_KIND_ITEM,
                                                   .words = { module->dlpi_addr, start, end },
                                                   .data = texts.bytes, .size = texts.length });
  free (texts.bytes);
  return 0;
}

static clew_client_status
list_modules (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  dl_iterate_phdr (add_module, &answer->data);
  return CLEW_CLIENT_OK;
}

void
clew_agent_forget_admission (const ClewAgentClient *client)
{
  if (admitter != client)
    return;
  prctl (PR_SET_PTRACER, 0UL, 0UL, 0UL, 0UL);
  admitter = NULL;
}

/* It fails only where there is no Yama, and so nothing to allow. */
static clew_client_status
admit (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  if (request->words[0] > CLEW_ADMIT_USER)
    return CLEW_CLIENT_INVALID;
  clew_agent_forget_admission (client);
  if (request->words[0] == CLEW_ADMIT_NOBODY)
    return CLEW_CLIENT_OK;
  prctl (PR_SET_PTRACER,
         request->words[0] == CLEW_ADMIT_USER ? PR_SET_PTRACER_ANY : (unsigned long) client->pid,
         0UL, 0UL, 0UL);
  admitter = client;
  return CLEW_CLIENT_OK;
}

static ClewAgentService *const services[] = {
  [CLEW_KIND_INSTALL] = clew_agent_install,
  [CLEW_KIND_UNINSTALL] = clew_agent_uninstall,
  [CLEW_KIND_READ] = read_data,
  [CLEW_KIND_WRITE] = write_data,
  [CLEW_KIND_CALL] = clew_agent_call,
  [CLEW_KIND_CONTINUE] = clew_agent_continue,
  [CLEW_KIND_TERMINATE] = terminate,
  [CLEW_KIND_THREADS] = list_threads,
  [CLEW_KIND_MODULES] = list_modules,
  [CLEW_KIND_ADMIT] = admit,
  [CLEW_KIND_PAUSE] = clew_agent_pause,
  [CLEW_KIND_PYTHON_FRAMES] = clew_agent_list_python_frames,
  [CLEW_KIND_PYTHON] = clew_agent_evaluate_python,
  [CLEW_KIND_CALLERS] = clew_agent_list_callers,
  [CLEW_KIND_FIGURES] = clew_agent_tell_figures,
  [CLEW_KIND_LOWER] = clew_agent_lower,
};

/* @client is nullable. It frees the data of @answer. */
static void
send_reply (ClewAgentClient *client, const ClewMessage *request, clew_client_status status,
            ClewAnswer *answer)
{
  ClewMessage reply = { CLEW_KIND_REPLY, .serial = request->serial };

  if (answer->data.has_failed || answer->data.length > CLEW_MAX_DATA)
    status = CLEW_CLIENT_NO_MEMORY;
  reply.words[0] = status;
  memcpy (reply.words + 1, answer->words, sizeof answer->words);
  reply.data = answer->data.bytes;
  reply.size = status == CLEW_CLIENT_OK ? answer->data.length : 0;
  if (client != NULL && !answer->is_deferred)
    clew_agent_send (client, &reply);
  free (answer->data.bytes);
}

void
clew_agent_serve (ClewAgentClient *client, const ClewMessage *request)
{
  clew_client_status status = CLEW_CLIENT_UNSUPPORTED;
  ClewAnswer answer = { 0 };

  if (request->kind < sizeof services / sizeof *services && services[request->kind] != NULL)
    status = services[request->kind](client, request, &answer);
  send_reply (client, request, status, &answer);
}

clew_client_status
clew_agent_put_task (ClewAgentTask **place, ClewAgentClient *client, const ClewMessage *request,
                     ClewAgentWork *work)
{
  ClewAgentTask *task;

  if (*place != NULL)
    return CLEW_CLIENT_BUSY;
  task = malloc (sizeof *task + request->size);
  if (task == NULL)
    return CLEW_CLIENT_NO_MEMORY;
  *task = (ClewAgentTask){ client, work, *request };
  task->request.data = memcpy (task->data, request->data, request->size);
  *place = task;
  return CLEW_CLIENT_OK;
}

void
clew_agent_run_task (ClewAgentTask **place)
{
  ClewAgentTask *task = *place;
  ClewAnswer answer = { 0 };
  pid_t process = getpid ();
  clew_client_status status;

  pthread_mutex_unlock (&clew_agent_mutex);
  status = task->work (&task->request, &answer);
  /* The work has forked, and its child has no program to go back to. */
  if (getpid () != process)
    _exit (0);
  pthread_mutex_lock (&clew_agent_mutex);
  send_reply (task->client, &task->request, status, &answer);
  *place = NULL;
  free (task);
}
