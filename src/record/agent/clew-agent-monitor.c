/* The requests of monitors. */
#include "clew-agent-private.h"
#include "clew-clock.h"
#include "clew-sampler.h"
#include "clew-sites.h"
#include "clew-thread-id.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The rank is described by the thread that has been inside MPI longest, or else by the one that was
 * there last. */
static void
choose_thread (const ClewThreadView *thread, void *data)
{
  ClewThreadView *chosen = data;
  bool is_inside = thread->inside != NULL;

  if (is_inside != (chosen->inside != NULL) ? is_inside
                                            : is_inside == (thread->entered < chosen->entered))
    *chosen = *thread;
}

clew_client_status
clew_agent_tell_figures (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  ClewSamplerReport report = clew_sampler_report (false);
  char identity[CLEW_IDENTITY_SIZE] = "";
  char path[PATH_MAX] = "";
  ClewThreadView thread = { 0 };
  int64_t ticks;

  clew_invocation_visit_threads (choose_thread, &thread);
  ticks = (int64_t) (clew_clock_ticks () - thread.entered);
  answer->words[0] = sizeof report.figures;
  answer->words[1] = report.is_full;
  answer->words[2] = getpriority (PRIO_PROCESS, getpid ());
  answer->words[3] = thread.inside != NULL;
  answer->words[4] = ticks > 0 ? (uint64_t) ((double) ticks * report.seconds_per_tick * 1e9) : 0;
  answer->words[5] = clew_sites_locate (thread.caller, path, identity);
  clew_buffer_add (&answer->data, &report.figures, sizeof report.figures);
  clew_buffer_add_text (&answer->data, thread.latest != NULL ? thread.latest->name : "");
  clew_buffer_add_text (&answer->data, path);
  clew_buffer_add_text (&answer->data, identity);
  clew_agent_add_callers (&answer->data, thread.number, (uintptr_t) thread.caller);
  answer->words[6] = answer->data.length;
  clew_agent_add_python_site (&answer->data, thread.python_site);
  return CLEW_CLIENT_OK;
}

/* On Linux each thread has a priority of its own. Clew's keep theirs, so that they still answer. */
clew_client_status
clew_agent_lower (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  int sampler = clew_sampler_report (false).thread_id;
  DIR *threads;

  if (request->words[0] > CLEW_MAX_NICE)
    return CLEW_CLIENT_INVALID;
  if ((threads = opendir ("/proc/self/task")) == NULL)
    return CLEW_CLIENT_UNSUPPORTED;
  for (const struct dirent *entry; (entry = readdir (threads)) != NULL;)
    {
      int id = atoi (entry->d_name);

      if (id > 0 && id != clew_thread_id () && id != sampler
          && getpriority (PRIO_PROCESS, id) < (int) request->words[0])
        setpriority (PRIO_PROCESS, id, (int) request->words[0]);
    }
  closedir (threads);
  return CLEW_CLIENT_OK;
}
