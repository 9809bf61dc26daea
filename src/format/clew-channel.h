/* Messages over a stream that never blocks, so that no peer can hold up another. */
#pragma once

#include "clew-protocol.h"

#include <poll.h>

/* It starts as { fd }. */
typedef struct
{
  int fd;          /* not blocking; or -1 */
  bool has_ended;  /* nothing more will come */
  bool is_garbled; /* because of a malformed message */
  ClewBuffer in;
  size_t n_taken; /* of .in */
  ClewBuffer out;
} ClewChannel;

/* Closes the descriptor, and frees the buffers. */
void clew_channel_close (ClewChannel *channel);

/* Returns: what to wait for. */
struct pollfd clew_channel_poll (const ClewChannel *channel);

/* Reads what has come. That voids the messages that were taken. */
void clew_channel_fill (ClewChannel *channel);

/* Returns: whether a whole message was there. */
bool clew_channel_take (ClewChannel *channel, ClewMessage *message);

/* Writes as much as the stream takes; clew_channel_flush goes on with the rest. */
void clew_channel_send (ClewChannel *channel, const ClewMessage *message);
void clew_channel_flush (ClewChannel *channel);

/* Sends @reply, with @status as its first word, as the answer to @request. */
void clew_channel_reply (ClewChannel *channel, const ClewMessage *request,
                         clew_client_status status, ClewMessage *reply);

/* Returns: whether so much waits to be written that no more requests should be taken. */
static inline bool
clew_channel_is_clogged (const ClewChannel *channel)
{
  return channel->out.length > CLEW_MAX_DATA;
}
