/* A client's life, its event loop, and the requests that are on their way. */
#include "clew-client-private.h"

#include <errno.h>
#include <libintl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define N_(text) text

static const char *const explanations[] = {
  [CLEW_CLIENT_OK] = N_ ("all is well"),
  [CLEW_CLIENT_TIMEOUT] = N_ ("there was no answer in time"),
  [CLEW_CLIENT_CANCELLED] = N_ ("the wait was cancelled"),
  [CLEW_CLIENT_ENDED] = N_ ("the rank has ended, or cannot be reached"),
  [CLEW_CLIENT_INVALID] = N_ ("the request makes no sense"),
  [CLEW_CLIENT_UNSUPPORTED] = N_ ("the rank's agent cannot do that"),
  [CLEW_CLIENT_NO_MEMORY] = N_ ("there is not enough memory"),
  [CLEW_CLIENT_NO_EVENT] = N_ ("there is no such event"),
  [CLEW_CLIENT_NO_HANDLER] = N_ ("there is no such handler"),
  [CLEW_CLIENT_NO_LINE] = N_ ("the program has no code at that line, or was built without -g"),
  [CLEW_CLIENT_BAD_ADDRESS] = N_ ("that address cannot be used"),
  [CLEW_CLIENT_NOT_STOPPED] = N_ ("the rank is not stopped at an event"),
  [CLEW_CLIENT_BUSY] = N_ ("the thread is still in a function that was called earlier"),
  [CLEW_CLIENT_BAD_FOLDER] = N_ ("the folder of Clew's sockets is not yours alone"),
  [CLEW_CLIENT_NO_RELAY] = N_ ("\"clew relay\" could not be started"),
};

const char *
clew_client_explain (clew_client_status status)
{
  bool is_known = (size_t) status < sizeof explanations / sizeof *explanations;

  return dgettext (GETTEXT_PACKAGE, explanations[is_known ? status : CLEW_CLIENT_UNSUPPORTED]);
}

clew_client *
clew_client_new (const char *job)
{
  const char *program = getenv ("CLEW_PROGRAM");
  clew_client *client = malloc (sizeof *client);

  if (client == NULL)
    return NULL;
  *client =
      (clew_client){ strdup (job != NULL ? job : ""), strdup (program != NULL ? program : "clew"),
                     .cancel_fd = -1, .stops_end = &client->stops };
  if (client->job != NULL && client->program != NULL)
    return client;
  clew_client_free (client);
  return NULL;
}

#define FREE_LIST(list)                                                                            \
  for (void *first; (first = (list)) != NULL; free (first))                                        \
  (list) = (list)->next

void
clew_client_free (clew_client *client)
{
  if (client == NULL)
    return;
  for (ClewLink *link = client->links; link != NULL; link = link->next)
    clew_channel_close (&link->channel);
  for (ClewLink *link = client->links; link != NULL; link = link->next)
    {
      clew_relay_process_end (link->process);
      free (link->route);
      free (link->host);
    }
  for (ClewTicket *ticket = client->tickets; ticket != NULL; ticket = ticket->next)
    free (ticket->reply.bytes);
  FREE_LIST (client->links);
  FREE_LIST (client->tickets);
  FREE_LIST (client->peers);
  FREE_LIST (client->stops);
  free (client->shown);
  free (client->reply.bytes);
  free (client->ranks);
  free (client->program);
  free (client->job);
  free (client);
}

clew_client_status
clew_client_set_program (clew_client *client, const char *path)
{
  char *copy = strdup (path);

  if (copy == NULL)
    return CLEW_CLIENT_NO_MEMORY;
  free (client->program);
  client->program = copy;
  return CLEW_CLIENT_OK;
}

void
clew_client_set_cancel_fd (clew_client *client, int fd)
{
  client->cancel_fd = fd;
}

static int64_t
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C (1000) + time.tv_nsec / 1000000;
}

int64_t
clew_deadline_after (int timeout)
{
  return timeout >= 0 ? now () + timeout : INT64_MAX;
}

static void
attend (clew_client *client, ClewLink *link, short events)
{
  clew_channel_flush (&link->channel);
  if ((events & ~POLLOUT) != 0)
    clew_channel_fill (&link->channel);
  clew_client_take_messages (client, link);
  if (link->channel.has_ended)
    clew_client_cut_link (client, link);
}

clew_client_status
clew_client_pump (clew_client *client, int64_t deadline)
{
  int64_t left = deadline - now ();
  clew_client_status status = CLEW_CLIENT_OK;
  struct pollfd *waits;
  size_t n_waits = 1;
  size_t i = 1;

  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    n_waits += link->channel.fd >= 0;
  waits = calloc (n_waits, sizeof *waits);
  if (waits == NULL)
    return CLEW_CLIENT_NO_MEMORY;
  waits[0] = (struct pollfd){ client->cancel_fd, POLLIN };
  for (const ClewLink *link = client->links; link != NULL; link = link->next)
    if (link->channel.fd >= 0)
      waits[i++] = clew_channel_poll (&link->channel);

  switch (poll (waits, n_waits, deadline == INT64_MAX ? -1 : left > 0 ? left : 0))
    {
    case -1:
      status = errno == EINTR ? CLEW_CLIENT_OK : CLEW_CLIENT_NO_MEMORY;
      break;
    case 0:
      status = CLEW_CLIENT_TIMEOUT;
      break;
    default:
      status = waits[0].revents != 0 ? CLEW_CLIENT_CANCELLED : CLEW_CLIENT_OK;
    }
  i = 1;
  for (ClewLink *link = client->links; link != NULL; link = link->next)
    if (link->channel.fd >= 0 && waits[i++].revents != 0)
      attend (client, link, waits[i - 1].revents);
  free (waits);
  return status;
}

ClewTicket *
clew_client_post_on (clew_client *client, ClewLink *link, const ClewMessage *request)
{
  ClewTicket *ticket = malloc (sizeof *ticket);
  ClewMessage numbered = *request;

  if (ticket == NULL)
    return NULL;
  numbered.serial = ++client->serial;
  *ticket = (ClewTicket){ client->tickets, link, request->rank, numbered.serial,
                          .is_settled = link == NULL || link->channel.fd < 0 };
  client->tickets = ticket;
  if (!ticket->is_settled)
    clew_channel_send (&link->channel, &numbered);
  return ticket;
}

ClewTicket *
clew_client_post (clew_client *client, const ClewMessage *request)
{
  bool is_alive = clew_client_is_alive (client, request->rank);

  return clew_client_post_on (client, is_alive ? client->ranks[request->rank]->link : NULL,
                              request);
}

bool
clew_ticket_is_settled (const ClewTicket *ticket)
{
  return ticket->is_settled;
}

clew_client_status
clew_client_await (clew_client *client, ClewTicket *ticket, int timeout, ClewMessage *reply)
{
  int64_t deadline = clew_deadline_after (timeout);
  clew_client_status status = CLEW_CLIENT_OK;
  ClewTicket **link = &client->tickets;
  ClewMessage answer = { 0 };

  if (ticket == NULL)
    return CLEW_CLIENT_NO_MEMORY;
  while (!ticket->is_settled && status == CLEW_CLIENT_OK)
    status = clew_client_pump (client, deadline);
  free (client->reply.bytes);
  client->reply = ticket->reply;
  if (clew_message_decode (client->reply.bytes, client->reply.length, &answer) > 0)
    status = answer.words[0] <= INT32_MAX ? answer.words[0] : CLEW_CLIENT_UNSUPPORTED;
  else if (ticket->is_settled)
    status = CLEW_CLIENT_ENDED;
  if (reply != NULL)
    *reply = answer;
  while (*link != ticket)
    link = &(*link)->next;
  *link = ticket->next;
  free (ticket);
  return status;
}

clew_client_status
clew_client_ask (clew_client *client, const ClewMessage *request, ClewMessage *reply)
{
  return clew_client_await (client, clew_client_post (client, request), CLEW_REPLY_TIMEOUT, reply);
}

clew_client_status
clew_client_wait (clew_client *client, int timeout, const clew_stop **stop)
{
  int64_t deadline = clew_deadline_after (timeout);
  clew_client_status status = CLEW_CLIENT_OK;

  free (client->shown);
  while (client->stops == NULL && status == CLEW_CLIENT_OK)
    status = client->n_alive > 0 ? clew_client_pump (client, deadline) : CLEW_CLIENT_ENDED;
  client->shown = client->stops;
  *stop = client->shown != NULL ? &client->shown->stop : NULL;
  if (client->shown == NULL)
    return status;
  client->stops = client->shown->next;
  if (client->stops == NULL)
    client->stops_end = &client->stops;
  return CLEW_CLIENT_OK;
}
