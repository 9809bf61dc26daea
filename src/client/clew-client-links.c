/* A client's links to agents and relays, and which ranks it reaches through them. */
#include "clew-client-private.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int
clew_client_count_ranks (const clew_client *client)
{
  return client->n_ranks;
}

const clew_rank_info *
clew_client_get_rank (const clew_client *client, int rank)
{
  const ClewPeer *peer = (uint32_t) rank < client->n_ranks ? client->ranks[rank] : NULL;

  return peer != NULL ? &peer->info : NULL;
}

int
clew_client_is_alive (const clew_client *client, int rank)
{
  return clew_client_get_rank (client, rank) != NULL && client->ranks[rank]->link != NULL;
}

bool
clew_client_is_behind (const clew_client *client, const ClewLink *link, uint32_t rank)
{
  return clew_client_is_alive (client, rank) && client->ranks[rank]->link == link;
}

ClewLink *
clew_client_add_link (clew_client *client, int fd, uint32_t rank)
{
  ClewLink *link = malloc (sizeof *link);

  if (link != NULL)
    {
      *link = (ClewLink){ client->links, { fd }, rank, .is_marked = rank != CLEW_RELAY_RANK };
      client->links = link;
    }
  else if (fd >= 0)
    close (fd);
  return link;
}

void
clew_client_lose_rank (clew_client *client, ClewLink *link, uint32_t rank)
{
  if (!clew_client_is_behind (client, link, rank))
    return;
  client->ranks[rank]->link = NULL;
  client->n_alive--;
  for (ClewTicket *ticket = client->tickets; ticket != NULL; ticket = ticket->next)
    ticket->is_settled |= ticket->rank == rank;
}

void
clew_client_cut_link (clew_client *client, ClewLink *link)
{
  clew_channel_close (&link->channel);
  link->n_awaited = 0;
  for (const ClewPeer *peer = client->peers; peer != NULL; peer = peer->next)
    if (peer->link == link)
      clew_client_lose_rank (client, link, peer->info.rank);
  for (ClewTicket *ticket = client->tickets; ticket != NULL; ticket = ticket->next)
    ticket->is_settled |= ticket->link == link;
}

bool
clew_is_this_host (const char *host)
{
  char own[HOST_NAME_MAX + 1] = "";
  size_t length = strlen (host);

  gethostname (own, sizeof own - 1);
  return (strncmp (own, host, length) == 0 && (own[length] == '\0' || own[length] == '.'))
         || strcmp (host, "localhost") == 0 || strcmp (host, "127.0.0.1") == 0;
}

ClewLink *
clew_client_get_relay (clew_client *client, const char *route)
{
  ClewLink *link;

  for (link = client->links; link != NULL; link = link->next)
    if (link->rank == CLEW_RELAY_RANK
        && (link->route == NULL || route == NULL ? link->route == route
                                                 : strcmp (link->route, route) == 0))
      return link;
  link = clew_client_add_link (client, -1, CLEW_RELAY_RANK);
  if (link == NULL || (route != NULL && (link->route = strdup (route)) == NULL))
    return NULL;
  link->is_wanted = true;
  return link;
}

clew_client_status
clew_client_add_host (clew_client *client, const char *host)
{
  return clew_is_this_host (host) || clew_client_get_relay (client, host) != NULL
             ? CLEW_CLIENT_OK
             : CLEW_CLIENT_NO_MEMORY;
}

void
clew_client_note_hosts (clew_client *client, const char *hosts)
{
  char *list = strdup (hosts);
  ClewLink *link;

  for (char *rest = list, *host; (host = strsep (&rest, ",")) != NULL;)
    if (host[0] != '\0' && !clew_is_this_host (host)
        && (link = clew_client_get_relay (client, host)) != NULL)
      link->is_needed = true;
  free (list);
}

void
clew_client_start_relay (clew_client *client, ClewLink *link)
{
  link->is_wanted = false;
  link->process = clew_relay_process_start (client->program, link->route, &link->channel.fd);
  if (link->process == 0)
    clew_client_cut_link (client, link);
}

ClewLink *
clew_client_open_relay (clew_client *client, const char *host)
{
  ClewLink *link = clew_client_get_relay (client, host);

  if (link != NULL && link->is_wanted)
    clew_client_start_relay (client, link);
  return link;
}

ClewLink *
clew_client_find_relay (clew_client *client, int rank)
{
  const ClewPeer *peer = client->ranks[rank];

  return peer->info.route != NULL ? peer->link : clew_client_open_relay (client, NULL);
}

void
clew_client_greet_relay (clew_client *client, ClewLink *link, const char *host)
{
  bool is_known = clew_is_this_host (host);

  link->has_greeted = true;
  if (link->route == NULL || client->job[0] == '\0')
    return;
  for (const ClewLink *other = client->links; other != NULL; other = other->next)
    is_known |= other->host != NULL && strcmp (other->host, host) == 0;
  if (is_known)
    clew_client_cut_link (client, link);
  else
    link->host = strdup (host);
}
