/* What Clew's own programs may use beyond the public clew-client.h. */
#pragma once

#include "clew-channel.h"

/* For an agent that a debugger has halted, or a host that has gone. */
#define CLEW_REPLY_TIMEOUT 20000

/* A connection to one agent, or to a relay and all the agents behind it. */
typedef struct _ClewLink ClewLink;

/* A request that has been sent. Many may be on their way at once. */
typedef struct _ClewTicket ClewTicket;

/* Sends @request to the agent of its .rank.
 * Returns: (transfer full) (nullable): a ticket, which must be given to clew_client_await. */
ClewTicket *clew_client_post (clew_client *client, const ClewMessage *request);

/* The same over @link (nullable), such as a relay's. */
ClewTicket *clew_client_post_on (clew_client *client, ClewLink *link, const ClewMessage *request);

/* Returns: whether the answer has come, or none will. */
bool clew_ticket_is_settled (const ClewTicket *ticket);

/* Returns: the moment @timeout from now, for clew_client_pump. */
int64_t clew_deadline_after (int timeout);

/* Waits until something comes, or @deadline, and takes it in. */
clew_client_status clew_client_pump (clew_client *client, int64_t deadline);

/* Waits for the answer, and frees @ticket. @reply (nullable) lasts until the next such wait.
 * Returns: the reply's status, or why there is none. */
clew_client_status clew_client_await (clew_client *client, ClewTicket *ticket, int timeout,
                                      ClewMessage *reply);

/* Both steps, within CLEW_REPLY_TIMEOUT. */
clew_client_status clew_client_ask (clew_client *client, const ClewMessage *request,
                                    ClewMessage *reply);

/* Returns: (transfer full): the arguments that run @words on @host through the user's remote shell,
 * or here if @host is NULL. They are one block, for free(); NULL if @host is no host's name. */
char **clew_remote_command (const char *host, const char *const *words);

bool clew_is_this_host (const char *host);

/* Returns: (transfer none) (nullable): the relay on @host, which is NULL for this one. It is
 * started if need be. */
ClewLink *clew_client_open_relay (clew_client *client, const char *host);

/* @rank must have greeted.
 * Returns: (transfer none) (nullable): the relay on @rank's host, which is started if need be. */
ClewLink *clew_client_find_relay (clew_client *client, int rank);

/* Returns: (transfer none) (nullable): a host whose relay could not be started. */
const char *clew_client_get_failed_host (const clew_client *client);

/* Return: whether the client knows of other hosts that may have ranks, and whether the remote shell
 * is still on its way to one. */
bool clew_client_is_looking (const clew_client *client);
bool clew_client_is_connecting (const clew_client *client);

/* Takes in @size bytes as if an agent, or a relay, had sent them. For fuzzers: @visit
 * is shown each rank that has greeted. */
void clew_client_digest (clew_client *client, bool is_from_relay, const void *bytes, size_t size,
                         clew_rank_visitor visit, void *data);
