/* The commands that a client gives an agent. */
#include "clew-client-private.h"

#include <stdlib.h>
#include <string.h>

static size_t
piece_size (size_t size, size_t done)
{
  return size - done < CLEW_MAX_DATA ? size - done : CLEW_MAX_DATA;
}

/* Gives @request the @data, and empties those. @link is nullable. */
static clew_client_status
ask_with (clew_client *client, ClewLink *link, ClewMessage *request, ClewBuffer *data, int timeout,
          ClewMessage *reply)
{
  clew_client_status status = data->has_failed ? CLEW_CLIENT_NO_MEMORY : CLEW_CLIENT_INVALID;

  request->data = data->bytes;
  request->size = data->length;
  if (!data->has_failed && data->length <= CLEW_MAX_DATA)
    status = clew_client_await (client,
                                link != NULL ? clew_client_post_on (client, link, request)
                                             : clew_client_post (client, request),
                                timeout, reply);
  free (data->bytes);
  *data = (ClewBuffer){ 0 };
  return status;
}

typedef struct
{
  const char *file;
  size_t file_length;
  uint64_t number;
  bool is_python;
} SourceLine;

/* Returns: whether @text is like "gauss.c:41". */
static bool
parse_line (const char *text, SourceLine *line)
{
  static const char suffix[] = ".py";
  const char *colon = strrchr (text, ':');
  char *end;

  if (colon == NULL)
    return false;
  *line = (SourceLine){ text, colon - text, strtoul (colon + 1, &end, 10) };
  line->is_python = line->file_length >= strlen (suffix)
                    && memcmp (colon - strlen (suffix), suffix, strlen (suffix)) == 0;
  return line->number != 0 && *end == '\0';
}

/* The relay on the rank's host has its files, and the means to read them. */
static clew_client_status
locate (clew_client *client, int rank, const SourceLine *line, ClewMessage *ranges)
{
  ClewMessage request = { CLEW_KIND_LOCATE, CLEW_RELAY_RANK, .words = { line->number } };
  ClewBuffer data = { 0 };
  clew_client_status status;
  ClewMessage modules;
  ClewLink *relay;

  status = clew_client_ask (client, &(ClewMessage){ CLEW_KIND_MODULES, rank }, &modules);
  if (status != CLEW_CLIENT_OK)
    return status;
  relay = clew_client_find_relay (client, rank);
  if (relay == NULL)
    return CLEW_CLIENT_NO_RELAY;
  request.words[1] = modules.size;
  clew_buffer_add (&data, modules.data, modules.size);
  clew_buffer_add (&data, line->file, line->file_length);
  clew_buffer_add_text (&data, "");
  status = ask_with (client, relay, &request, &data, -1, ranges);
  return status == CLEW_CLIENT_ENDED ? CLEW_CLIENT_NO_RELAY : status;
}

clew_client_status
clew_client_install (clew_client *client, int rank, int thread, const char *event, uint64_t id,
                     const char *line, unsigned flags)
{
  ClewMessage request = { CLEW_KIND_INSTALL, rank, .words = { id, thread, flags } };
  ClewMessage ranges = { 0 };
  ClewBuffer data = { 0 };
  clew_client_status status = CLEW_CLIENT_OK;
  SourceLine place = { 0 };

  if (line != NULL && !parse_line (line, &place))
    return CLEW_CLIENT_INVALID;
  if (line != NULL && !place.is_python)
    status = locate (client, rank, &place, &ranges);
  if (status != CLEW_CLIENT_OK)
    return status;
  request.words[3] = ranges.size / (2 * sizeof (uint64_t));
  clew_buffer_add (&data, ranges.data, request.words[3] * 2 * sizeof (uint64_t));
  clew_buffer_add_text (&data, event);
  /* A script has no addresses, so the agent compares its frames' names. */
  if (place.is_python)
    {
      request.words[4] = place.number;
      clew_buffer_add (&data, place.file, place.file_length);
      clew_buffer_add_text (&data, "");
    }
  return ask_with (client, NULL, &request, &data, CLEW_REPLY_TIMEOUT, NULL);
}

clew_client_status
clew_client_uninstall (clew_client *client, int rank, uint64_t id)
{
  return clew_client_ask (client, &(ClewMessage){ CLEW_KIND_UNINSTALL, rank, .words = { id } },
                          NULL);
}

clew_client_status
clew_client_read (clew_client *client, int rank, uint64_t address, void *bytes, size_t size)
{
  for (size_t done = 0, piece; (piece = piece_size (size, done)) > 0; done += piece)
    {
      ClewMessage request = { CLEW_KIND_READ, rank, .words = { address + done, piece } };
      ClewMessage reply;
      clew_client_status status = clew_client_ask (client, &request, &reply);

      if (status != CLEW_CLIENT_OK || reply.size != piece)
        return status != CLEW_CLIENT_OK ? status : CLEW_CLIENT_INVALID;
      memcpy ((char *) bytes + done, reply.data, piece);
    }
  return CLEW_CLIENT_OK;
}

clew_client_status
clew_client_write (clew_client *client, int rank, uint64_t address, const void *bytes, size_t size)
{
  clew_client_status status = CLEW_CLIENT_OK;

  for (size_t done = 0, piece; status == CLEW_CLIENT_OK && (piece = piece_size (size, done)) > 0;
       done += piece)
    status = clew_client_ask (client,
                              &(ClewMessage){ CLEW_KIND_WRITE, rank, .words = { address + done },
                                              .data = (const char *) bytes + done, .size = piece },
                              NULL);
  return status;
}

/* A value's bits, as they lie in a register. */
typedef union
{
  uint64_t word;
  double real;
  float short_real;
} Bits;

static void
add_argument (ClewBuffer *data, const clew_value *value)
{
  Bits pair[2] = { { value->type }, { value->type == CLEW_VALUE_INTEGER ? value->integer : 0 } };

  if (value->type == CLEW_VALUE_DOUBLE)
    pair[1].real = value->real;
  if (value->type == CLEW_VALUE_FLOAT)
    pair[1].short_real = (float) value->real;
  clew_buffer_add (data, pair, sizeof pair);
}

clew_client_status
clew_client_call (clew_client *client, int rank, int thread, uint64_t function,
                  const clew_value *arguments, size_t n_arguments, clew_value *result)
{
  ClewMessage request = { CLEW_KIND_CALL, rank,
                          .words = { thread, function, result->type, n_arguments } };
  ClewMessage reply = { 0 };
  ClewBuffer data = { 0 };
  clew_client_status status;
  Bits bits;

  for (size_t i = 0; i < n_arguments; i++)
    add_argument (&data, &arguments[i]);
  for (size_t i = 0; i < n_arguments; i++)
    if (arguments[i].type == CLEW_VALUE_STRING)
      clew_buffer_add_text (&data, arguments[i].string);
  status = ask_with (client, NULL, &request, &data, -1, &reply);
  bits.word = reply.words[1];
  if (result->type == CLEW_VALUE_INTEGER)
    result->integer = bits.word;
  else
    result->real = result->type == CLEW_VALUE_FLOAT ? bits.short_real : bits.real;
  return status;
}

clew_client_status
clew_client_continue (clew_client *client, int rank, int thread)
{
  return clew_client_ask (client, &(ClewMessage){ CLEW_KIND_CONTINUE, rank, .words = { thread } },
                          NULL);
}

clew_client_status
clew_client_terminate (clew_client *client)
{
  int64_t deadline = clew_deadline_after (CLEW_REPLY_TIMEOUT);
  clew_client_status status = CLEW_CLIENT_OK;

  for (const ClewPeer *peer = client->peers; peer != NULL; peer = peer->next)
    if (peer->link != NULL)
      clew_channel_send (&peer->link->channel,
                         &(ClewMessage){ CLEW_KIND_TERMINATE, peer->info.rank });
  while (client->n_alive > 0 && status == CLEW_CLIENT_OK)
    status = clew_client_pump (client, deadline);
  return status;
}

clew_client_status
clew_client_list_threads (clew_client *client, int rank, clew_thread_visitor visit, void *data)
{
  ClewMessage list = { 0 };
  ClewMessage item;
  clew_client_status status =
      clew_client_ask (client, &(ClewMessage){ CLEW_KIND_THREADS, rank }, &list);

  while (clew_message_take_item (&list, &item))
    visit (&(clew_thread_info){ item.words[0], item.words[1], clew_message_text (&item, 0, 0),
                                item.words[2] },
           data);
  return status;
}

clew_client_status
clew_client_list_modules (clew_client *client, int rank, clew_module_visitor visit, void *data)
{
  ClewMessage list = { 0 };
  ClewMessage item;
  clew_client_status status =
      clew_client_ask (client, &(ClewMessage){ CLEW_KIND_MODULES, rank }, &list);

  while (clew_message_take_item (&list, &item))
    {
      clew_module_info module = clew_module_decode (&item);

      visit (&module, data);
    }
  return status;
}

clew_client_status
clew_client_admit_debugger (clew_client *client, int rank, int is_admitted)
{
  const clew_rank_info *info = clew_client_get_rank (client, rank);
  ClewAdmission admission =
      info != NULL && info->route != NULL ? CLEW_ADMIT_USER : CLEW_ADMIT_CLIENT;

  return clew_client_ask (
      client,
      &(ClewMessage){ CLEW_KIND_ADMIT, rank,
                      .words = { is_admitted ? admission : CLEW_ADMIT_NOBODY } },
      NULL);
}
