/* What the library's files share. Each calls only those before it:
 *
 *   clew-remote.c           starts programs on other hosts
 *   clew-client-links.c     keeps the links, and the ranks behind them
 *   clew-client-inbox.c     takes in the messages that come over a link
 *   clew-client.c           waits for messages, and sends requests
 *   clew-client-hosts.c     finds a job's ranks
 *   clew-client-commands.c  gives an agent commands
 */
#pragma once

#include "clew-client-internal.h"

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

/* clew-remote.c */

/* Starts the relay of @program on @host (nullable), with a socket to it in @fd.
 * Returns: the process, or 0. */
pid_t clew_relay_process_start (const char *program, const char *host, int *fd);
void clew_relay_process_end (pid_t process);

/* clew-client-links.c */

/* Returns: (transfer none) (nullable): a new link, which owns @fd in any case. */
ClewLink *clew_client_add_link (clew_client *client, int fd, uint32_t rank);

/* Closes @link, and ends all that depends on it. It stays in the list. */
void clew_client_cut_link (clew_client *client, ClewLink *link);

/* Returns: whether @rank is alive, and is reached through @link. */
bool clew_client_is_behind (const clew_client *client, const ClewLink *link, uint32_t rank);
void clew_client_lose_rank (clew_client *client, ClewLink *link, uint32_t rank);

/* Notes the hosts in a list with commas, which a rank has told of. */
void clew_client_note_hosts (clew_client *client, const char *hosts);

/* Returns: (transfer none) (nullable): the link to the relay at @route, which is NULL for one on
 * this host. The relay may have yet to be started. */
ClewLink *clew_client_get_relay (clew_client *client, const char *route);

/* Starts the relay of @link, or cuts the link. */
void clew_client_start_relay (clew_client *client, ClewLink *link);

/* Takes a relay's welcome, and cuts its link if that host is reached already. */
void clew_client_greet_relay (clew_client *client, ClewLink *link, const char *host);

/* clew-client-inbox.c */

void clew_client_take_messages (clew_client *client, ClewLink *link);
