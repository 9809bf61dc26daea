/* What the library's files share, and what Clew's own programs may use beyond clew-client.h. */
#pragma once

#include "clew-channel.h"

/* For an agent that a debugger has halted, or a host that has gone. */
#define CLEW_REPLY_TIMEOUT 20000

/* A request that has been sent. Many may be on their way at once. */
typedef struct _ClewTicket ClewTicket;

/* Sends @request to the agent of its .rank.
 * Returns: (transfer full) (nullable): a ticket, which must be given to clew_client_await. */
ClewTicket *clew_client_post (clew_client *client, const ClewMessage *request);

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

/* Returns: (transfer none) (nullable): a host whose relay could not be started. */
const char *clew_client_get_failed_host (const clew_client *client);

/* Return: whether the client knows of other hosts that may have ranks, and whether the remote shell
 * is still on its way to one. */
bool clew_client_is_looking (const clew_client *client);
bool clew_client_is_connecting (const clew_client *client);

/* Takes in @size bytes as if an agent, or a relay, had sent them. For fuzzers. */
void clew_client_digest (clew_client *client, bool is_from_relay, const void *bytes, size_t size);

/* The rest is the library's own. */

/* A connection to one agent, or to a relay and all the agents behind it. */
typedef struct _ClewLink ClewLink;
struct _ClewLink
{
  ClewLink *next;
  ClewChannel channel;
  uint32_t rank;     /* or CLEW_RELAY_RANK */
  char *route;       /* nullable; the host of a relay elsewhere */
  char *host;        /* nullable; what a relay calls its host */
  pid_t process;     /* of a relay or its remote shell; or 0 */
  bool is_marked;    /* CLEW_RELAY_MARK has passed */
  bool is_needed;    /* a rank has told of its host */
  bool is_wanted;    /* its relay has yet to be started */
  bool has_greeted;  /* and so has not failed */
  ClewTicket *scan;  /* nullable */
  int64_t n_awaited; /* welcomes */
};

/* A rank that has greeted. */
typedef struct _ClewPeer ClewPeer;
struct _ClewPeer
{
  ClewPeer *next;
  ClewLink *link; /* NULL once it has ended */
  clew_rank_info info;
  char texts[];
};

typedef struct _ClewQueuedStop ClewQueuedStop;
struct _ClewQueuedStop
{
  ClewQueuedStop *next;
  clew_stop stop;
  uint64_t data[];
};

struct _ClewTicket
{
  ClewTicket *next;
  ClewLink *link;
  uint32_t rank;
  uint32_t serial;
  bool is_settled;
  ClewBuffer reply; /* empty if none will come */
};

struct clew_client
{
  char *job;
  char *program;
  int cancel_fd;
  ClewLink *links;
  ClewPeer *peers;
  ClewPeer **ranks; /* by number */
  uint32_t n_ranks;
  uint32_t n_reached;
  uint32_t n_alive;
  bool is_all_here;
  ClewTicket *tickets;
  uint32_t serial;
  ClewBuffer reply;
  ClewQueuedStop *stops;
  ClewQueuedStop **stops_end;
  ClewQueuedStop *shown;
};

/* clew-client.c */

/* Returns: the moment @timeout from now, for clew_client_pump. */
int64_t clew_deadline_after (int timeout);

/* Waits until something comes, or @deadline, and takes it in. */
clew_client_status clew_client_pump (clew_client *client, int64_t deadline);

/* Returns: (transfer none) (nullable): a new link, which owns @fd in any case. */
ClewLink *clew_client_add_link (clew_client *client, int fd, uint32_t rank);

/* Closes @link, and ends all that depends on it. It stays in the list. */
void clew_client_cut_link (clew_client *client, ClewLink *link);

/* @link is nullable. */
ClewTicket *clew_client_post_on (clew_client *client, ClewLink *link, const ClewMessage *request);

/* clew-client-inbox.c */
void clew_client_take_messages (clew_client *client, ClewLink *link);
void clew_client_lose_rank (clew_client *client, ClewLink *link, uint32_t rank);

/* clew-client-hosts.c */

/* Notes the hosts in a list with commas, which a rank has told of. */
void clew_client_note_hosts (clew_client *client, const char *hosts);

/* Returns: (transfer none) (nullable): the relay on @rank's host, which is started if need be. */
ClewLink *clew_client_find_relay (clew_client *client, const ClewPeer *rank);

/* Takes a relay's welcome, and cuts its link if that host is reached already. */
void clew_client_greet_relay (clew_client *client, ClewLink *link, const char *host);

/* clew-remote.c */

/* Starts the relay of @link, or cuts the link. */
void clew_client_start_relay (clew_client *client, ClewLink *link);
void clew_relay_process_end (pid_t process);
