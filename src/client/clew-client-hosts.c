/* Finding a job's ranks, here and through a relay on each other host. */
#include "clew-client-private.h"
#include "clew-sockets.h"

#include <stdlib.h>
#include <string.h>

/* Milliseconds between looks for ranks that have yet to start. */
#define SCAN_INTERVAL 40

/* How long a listing waits for ranks that say nothing, such as those that gdb has halted. */
#define TIME_LIMIT 2000

static bool
has_failed (const ClewLink *link)
{
  return link->route != NULL && !link->is_wanted && !link->has_greeted && link->channel.fd < 0;
}

const char *
clew_client_get_failed_host (const clew_client *client)
{
  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    if (has_failed (link))
      return link->route;
  return NULL;
}

bool
clew_client_is_looking (const clew_client *client)
{
  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    if (link->route != NULL && (link->is_wanted || link->channel.fd >= 0))
      return true;
  return false;
}

bool
clew_client_is_connecting (const clew_client *client)
{
  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    if (link->route != NULL && link->channel.fd >= 0 && !link->has_greeted)
      return true;
  return false;
}

/* Returns: whether the job is on other hosts, and none of them can be reached. */
static bool
are_hosts_unreachable (const clew_client *client)
{
  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    if (link->is_needed && has_failed (link))
      return !clew_client_is_looking (client);
  return false;
}

static bool
is_unknown (unsigned rank, void *data)
{
  const clew_client *client = data;

  if (clew_client_get_rank (client, rank) != NULL)
    return false;
  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    if (link->rank == rank && link->channel.fd >= 0)
      return false;
  return true;
}

static void
adopt (int socket, unsigned rank, void *client)
{
  ClewLink *link = clew_client_add_link (client, socket, rank % CLEW_MAX_JOB_SIZE);

  if (link != NULL)
    link->n_awaited = 1;
}

static ClewTicket *
post_scan (clew_client *client, ClewLink *link)
{
  return clew_client_post_on (client, link,
                              &(ClewMessage){ CLEW_KIND_SCAN, CLEW_RELAY_RANK, .data = client->job,
                                              .size = strlen (client->job) + 1 });
}

static void
scan_elsewhere (clew_client *client)
{
  for (ClewLink *link = client->links; link != NULL; link = link->next)
    {
      if (link->route != NULL && link->is_wanted)
        clew_client_start_relay (client, link);
      if (link->host == NULL || (link->scan != NULL && !link->scan->is_settled))
        continue;
      if (link->scan != NULL)
        clew_client_await (client, link->scan, 0, NULL);
      link->scan = link->channel.fd >= 0 ? post_scan (client, link) : NULL;
    }
}

static bool
is_complete (const clew_client *client)
{
  return client->n_ranks > 0 && client->n_reached == client->n_ranks;
}

static clew_client_status
scan_once (clew_client *client)
{
  int64_t deadline = clew_deadline_after (SCAN_INTERVAL);
  clew_client_status status = CLEW_CLIENT_OK;

  if (!clew_sockets_scan (client->job, is_unknown, adopt, client))
    return CLEW_CLIENT_BAD_FOLDER;
  while (status == CLEW_CLIENT_OK && !is_complete (client) && clew_deadline_after (0) <= deadline)
    status = clew_client_pump (client, deadline);
  if (status != CLEW_CLIENT_OK && status != CLEW_CLIENT_TIMEOUT)
    return status;
  if (is_complete (client))
    return CLEW_CLIENT_OK;
  if (!client->is_all_here)
    scan_elsewhere (client);
  return are_hosts_unreachable (client) ? CLEW_CLIENT_NO_RELAY : CLEW_CLIENT_TIMEOUT;
}

clew_client_status
clew_client_attach (clew_client *client, int timeout)
{
  int64_t deadline = clew_deadline_after (timeout);
  clew_client_status status;

  if (!clew_job_name_is_valid (client->job))
    return CLEW_CLIENT_INVALID;
  do
    status = scan_once (client);
  while (status == CLEW_CLIENT_TIMEOUT && clew_deadline_after (0) < deadline);
  return status;
}

/* It waits without limit, since the remote shell may be asking for a password. */
static clew_client_status
scan_host (clew_client *client, const char *host)
{
  ClewLink *link = clew_client_open_relay (client, host);
  clew_client_status status;
  ClewMessage reply;

  if (link == NULL)
    return CLEW_CLIENT_NO_MEMORY;
  status = clew_client_await (client, post_scan (client, link), -1, &reply);
  if (status == CLEW_CLIENT_OK)
    link->n_awaited += reply.words[1] % CLEW_MAX_JOB_SIZE;
  return status == CLEW_CLIENT_ENDED ? CLEW_CLIENT_NO_RELAY : status;
}

static clew_client_status
await_welcomes (clew_client *client)
{
  int64_t deadline = clew_deadline_after (TIME_LIMIT);
  clew_client_status status = CLEW_CLIENT_OK;

  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    while (link->n_awaited > 0 && status == CLEW_CLIENT_OK)
      status = clew_client_pump (client, deadline);
  return status == CLEW_CLIENT_TIMEOUT ? CLEW_CLIENT_OK : status;
}

static bool
is_first_of_job (const clew_client *client, const ClewPeer *peer)
{
  for (const ClewPeer *other = client->peers; other != NULL; other = other->next)
    if (other->info.rank < peer->info.rank && strcmp (other->info.job, peer->info.job) == 0)
      return false;
  return true;
}

clew_client_status
clew_client_list_jobs (clew_client *client, const char *host, clew_rank_visitor visit, void *data)
{
  clew_client *lister = clew_client_new (NULL);
  clew_client_status status =
      lister != NULL ? clew_client_set_program (lister, client->program) : CLEW_CLIENT_NO_MEMORY;

  if (status == CLEW_CLIENT_OK)
    {
      lister->cancel_fd = client->cancel_fd;
      if (host != NULL && !clew_is_this_host (host))
        status = scan_host (lister, host);
      else if (!clew_sockets_scan ("", is_unknown, adopt, lister))
        status = CLEW_CLIENT_BAD_FOLDER;
    }
  if (status == CLEW_CLIENT_OK)
    status = await_welcomes (lister);
  if (status == CLEW_CLIENT_OK)
    for (const ClewPeer *peer = lister->peers; peer != NULL; peer = peer->next)
      if (is_first_of_job (lister, peer))
        visit (&peer->info, data);
  clew_client_free (lister);
  return status;
}
