/* What a client makes of each message that comes. None of them is trusted to be sound. */
#include "clew-client-private.h"

#include <stdlib.h>
#include <string.h>

typedef void (*Taker) (clew_client *client, ClewLink *link, const ClewMessage *message);

/* Returns: whether @rank is one that the client has been waiting for. */
static bool
make_room (clew_client *client, uint32_t rank, uint32_t n_ranks)
{
  if (client->ranks == NULL && (client->ranks = calloc (n_ranks, sizeof *client->ranks)) != NULL)
    client->n_ranks = n_ranks;
  return client->ranks != NULL && client->n_ranks == n_ranks && client->ranks[rank] == NULL;
}

static void
take_welcome (clew_client *client, ClewLink *link, const ClewMessage *message)
{
  const uint64_t *words = message->words;
  bool is_listing = client->job[0] == '\0';
  ClewMessage copy = *message;
  ClewPeer *peer;

  link->n_awaited--;
  if (words[0] > CLEW_MAX_JOB_SIZE || message->rank >= words[0] || words[2] > INT32_MAX
      || !(is_listing || make_room (client, message->rank, words[0]))
      || (peer = malloc (sizeof *peer + message->size)) == NULL)
    return;
  copy.data = memcpy (peer->texts, message->data, message->size);
  peer->info = (clew_rank_info){
    .job = clew_message_text (&copy, 0, 0),
    .command = clew_message_text (&copy, 0, 1),
    .host = clew_message_text (&copy, 0, 2),
    .route = link->route,
    .folder = clew_message_text (&copy, 0, 3),
    .rank = message->rank,
    .n_ranks = words[0],
    .pid = words[2],
    .start = words[3],
  };
  peer->link = link;
  peer->next = client->peers;
  client->peers = peer;
  if (is_listing)
    return;
  client->ranks[message->rank] = peer;
  client->n_alive++;
  client->is_all_here |= link->route == NULL && words[1] == words[0];
  if (client->n_reached++ == 0)
    clew_client_note_hosts (client, clew_message_text (&copy, 0, 4));
}

static void
take_stop (clew_client *client, ClewLink *link, const ClewMessage *message)
{
  const uint64_t *words = message->words;
  ClewMessage copy = *message;
  ClewQueuedStop *queued;

  if (!clew_client_is_behind (client, link, message->rank) || words[1] > INT32_MAX
      || words[7] > message->size / sizeof (uint64_t)
      || (queued = calloc (1, sizeof *queued + message->size)) == NULL)
    return;
  copy.data = memcpy (queued->data, message->data, message->size);
  queued->stop = (clew_stop){
    .id = words[0],
    .rank = message->rank,
    .thread = words[1],
    .event = clew_message_text (&copy, words[7] * sizeof (uint64_t), 0),
    .peer = words[2],
    .tag = words[3],
    .buffer = words[4],
    .length = words[5],
    .number = words[6],
    .frames = queued->data,
    .n_frames = words[7],
  };
  *client->stops_end = queued;
  client->stops_end = &queued->next;
}

static void
take_reply (clew_client *client, ClewLink *link, const ClewMessage *message)
{
  for (ClewTicket *ticket = client->tickets; ticket != NULL; ticket = ticket->next)
    if (ticket->serial == message->serial && ticket->link == link && !ticket->is_settled)
      {
        clew_buffer_add_message (&ticket->reply, message);
        ticket->is_settled = true;
        return;
      }
}

static void
take_relay (clew_client *client, ClewLink *link, const ClewMessage *message)
{
  if (link->rank == CLEW_RELAY_RANK && !link->has_greeted)
    clew_client_greet_relay (client, link, clew_message_text (message, 0, 0));
}

static void
take_gone (clew_client *client, ClewLink *link, const ClewMessage *message)
{
  clew_client_lose_rank (client, link, message->rank);
}

static void
skip_to_mark (ClewLink *link)
{
  ClewChannel *channel = &link->channel;
  size_t size = strlen (CLEW_RELAY_MARK);
  const uint8_t *mark = channel->in.length > 0
                            ? memmem (channel->in.bytes, channel->in.length, CLEW_RELAY_MARK, size)
                            : NULL;

  link->is_marked = mark != NULL;
  if (mark != NULL)
    channel->n_taken = mark + size - channel->in.bytes;
  else if (channel->in.length > CLEW_MAX_DATA)
    channel->has_ended = true;
}

void
clew_client_take_messages (clew_client *client, ClewLink *link)
{
  static const Taker takers[] = {
    [CLEW_KIND_WELCOME] = take_welcome, [CLEW_KIND_STOP] = take_stop,
    [CLEW_KIND_REPLY] = take_reply,     [CLEW_KIND_RELAY] = take_relay,
    [CLEW_KIND_GONE] = take_gone,
  };
  ClewMessage message;

  if (!link->is_marked)
    skip_to_mark (link);
  while (link->is_marked && clew_channel_take (&link->channel, &message))
    if (message.kind < sizeof takers / sizeof *takers && takers[message.kind] != NULL)
      takers[message.kind](client, link, &message);
}

void
clew_client_digest (clew_client *client, bool is_from_relay, const void *bytes, size_t size,
                    clew_rank_visitor visit, void *data)
{
  ClewLink *link = clew_client_add_link (client, -1, is_from_relay ? CLEW_RELAY_RANK : 0);

  if (link == NULL)
    return;
  clew_buffer_add (&link->channel.in, bytes, size);
  clew_client_take_messages (client, link);
  clew_client_cut_link (client, link);
  for (const ClewPeer *peer = client->peers; peer != NULL; peer = peer->next)
    visit (&peer->info, data);
}
