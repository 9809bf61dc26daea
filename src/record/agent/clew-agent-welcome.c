/* What a rank tells each new client of itself and its job. */
#include "clew-agent-private.h"
#include "clew-job.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static ClewMessage welcome = { CLEW_KIND_WELCOME };

static void
add_command (ClewBuffer *texts)
{
  char words[4096];
  int fd = open ("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  ssize_t size = fd >= 0 ? read (fd, words, sizeof words) : 0;

  for (ssize_t i = 0; i < size - 1; i++)
    clew_buffer_add (texts, words[i] != '\0' ? &words[i] : " ", 1);
  clew_buffer_add_text (texts, "");
  if (fd >= 0)
    close (fd);
}

/* From the launcher's own table: a message of the agent's could meet a rank that has no agent. */
static void
add_hosts (ClewBuffer *texts, bool has_others)
{
  const char *job = getenv ("PMIX_NAMESPACE");
  void *pmix = has_others && job != NULL ? dlopen ("libpmix.so.2", RTLD_LAZY | RTLD_NOLOAD) : NULL;
  int (*resolve) (const char *, char **) = pmix != NULL ? dlsym (pmix, "PMIx_Resolve_nodes") : NULL;
  char *hosts = NULL;

  if (resolve != NULL)
    resolve (job, &hosts);
  clew_buffer_add_text (texts, hosts != NULL && strlen (hosts) < CLEW_MAX_DATA / 2 ? hosts : "");
  free (hosts);
  if (pmix != NULL)
    dlclose (pmix);
}

void
clew_agent_prepare_welcome (const char *job, uint32_t n_ranks)
{
  char host[HOST_NAME_MAX + 1] = "";
  unsigned n_local_ranks = clew_job_placement ().n_local_ranks;
  ClewBuffer texts = { 0 };

  gethostname (host, sizeof host - 1);
  clew_buffer_add_text (&texts, job);
  add_command (&texts);
  clew_buffer_add_text (&texts, host);
  clew_buffer_add_text (&texts, clew_job_get_folder ());
  add_hosts (&texts, n_ranks > 1 && n_local_ranks != n_ranks);
  welcome =
      (ClewMessage){ CLEW_KIND_WELCOME, .words = { n_ranks, n_local_ranks, getpid (), time (NULL) },
                     .data = texts.bytes, .size = texts.length };
}

void
clew_agent_welcome (ClewAgentClient *client)
{
  clew_agent_send (client, &welcome);
}
