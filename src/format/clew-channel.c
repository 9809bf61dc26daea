#include "clew-channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define READ_SIZE 16384

static void
drop_front (ClewBuffer *buffer, size_t size)
{
  buffer->length -= size;
  if (size > 0)
    memmove (buffer->bytes, buffer->bytes + size, buffer->length);
}

static bool
is_passing (ssize_t result)
{
  return result < 0 && (errno == EAGAIN || errno == EINTR);
}

void
clew_channel_close (ClewChannel *channel)
{
  if (channel->fd >= 0)
    close (channel->fd);
  free (channel->in.bytes);
  free (channel->out.bytes);
  *channel = (ClewChannel){ .fd = -1, .has_ended = true };
}

struct pollfd
clew_channel_poll (const ClewChannel *channel)
{
  return (struct pollfd){ channel->fd, POLLIN | (channel->out.length > 0 ? POLLOUT : 0) };
}

void
clew_channel_fill (ClewChannel *channel)
{
  uint8_t *room;
  ssize_t size;

  drop_front (&channel->in, channel->n_taken);
  channel->n_taken = 0;
  room = clew_buffer_reserve (&channel->in, READ_SIZE);
  size = room != NULL ? read (channel->fd, room, READ_SIZE) : 0;
  if (size > 0)
    channel->in.length += size;
  else if (!is_passing (size))
    channel->has_ended = true;
}

bool
clew_channel_take (ClewChannel *channel, ClewMessage *message)
{
  size_t size = channel->in.length - channel->n_taken;
  ssize_t length =
      size > 0 ? clew_message_decode (channel->in.bytes + channel->n_taken, size, message) : 0;

  if (length < 0)
    channel->has_ended = channel->is_garbled = true;
  else
    channel->n_taken += length;
  return length > 0;
}

void
clew_channel_flush (ClewChannel *channel)
{
  ClewBuffer *out = &channel->out;
  ssize_t size;

  channel->has_ended |= out->has_failed;
  if (out->length == 0 || out->has_failed)
    return;
  size = send (channel->fd, out->bytes, out->length, MSG_NOSIGNAL);
  if (size < 0 && errno == ENOTSOCK)
    size = write (channel->fd, out->bytes, out->length);
  /* A peer that has gone shows at the reading end, after its last messages. */
  if (!is_passing (size))
    drop_front (out, size >= 0 ? (size_t) size : out->length);
}

void
clew_channel_send (ClewChannel *channel, const ClewMessage *message)
{
  clew_buffer_add_message (&channel->out, message);
  clew_channel_flush (channel);
}

void
clew_channel_reply (ClewChannel *channel, const ClewMessage *request, clew_client_status status,
                    ClewMessage *reply)
{
  reply->kind = CLEW_KIND_REPLY;
  reply->rank = request->rank;
  reply->serial = request->serial;
  reply->words[0] = status;
  clew_channel_send (channel, reply);
}
