#include "clew-relay.h"

#include "clew-channel.h"
#include "clew-host-probe.h"
#include "clew-host-stacks.h"
#include "clew-program.h"
#include "clew-sockets.h"

#include <glib-unix.h>

typedef struct
{
  ClewChannel channel;
  guint32 rank;
} Agent;

typedef struct
{
  ClewChannel requests;
  ClewChannel answers;
  GArray *agents; /* Agent */
  ClewBuilds *builds;
  GVariant *answer; /* nullable; the last that may need several messages */
} Relay;

typedef clew_client_status (*Service) (Relay *relay, const ClewMessage *request, ClewMessage *reply,
                                       GByteArray *data);

static Agent *
find_agent (const Relay *relay, guint32 rank)
{
  for (guint i = 0; i < relay->agents->len; i++)
    if (g_array_index (relay->agents, Agent, i).rank == rank)
      return &g_array_index (relay->agents, Agent, i);
  return NULL;
}

static bool
is_unknown (unsigned rank, void *relay)
{
  return find_agent (relay, rank) == NULL;
}

static void
adopt (int socket, unsigned rank, void *data)
{
  const Relay *relay = data;
  Agent agent = { { socket }, rank };

  g_array_append_val (relay->agents, agent);
}

static clew_client_status
scan (Relay *relay, const ClewMessage *request, ClewMessage *reply, GByteArray *data)
{
  guint n_known = relay->agents->len;

  if (!clew_sockets_scan (clew_message_text (request, 0, 0), is_unknown, adopt, relay))
    return CLEW_CLIENT_BAD_FOLDER;
  reply->words[1] = relay->agents->len - n_known;
  return CLEW_CLIENT_OK;
}

static clew_client_status
locate (Relay *relay, const ClewMessage *request, ClewMessage *reply, GByteArray *data)
{
  g_autoptr (ClewProgram) program = clew_program_new (relay->builds);
  g_autoptr (GArray) ranges = NULL;
  ClewMessage modules = { .data = request->data, .size = MIN (request->words[1], request->size) };
  const char *file = clew_message_text (request, modules.size, 0);
  ClewMessage item;

  while (clew_message_take_item (&modules, &item))
    {
      clew_module_info module = clew_module_decode (&item);

      clew_program_add_module (&module, program);
    }
  ranges = clew_program_find_line (program, file, request->words[0]);
  g_byte_array_append (data, (guint8 *) ranges->data,
                       MIN (ranges->len * sizeof (ClewAddressRange), CLEW_MAX_DATA / 2));
  return ranges->len > 0 ? CLEW_CLIENT_OK : CLEW_CLIENT_NO_LINE;
}

static clew_client_status
probe_host (Relay *relay, const ClewMessage *request, ClewMessage *reply, GByteArray *data)
{
  ClewHostReading reading = clew_host_probe ();

  memcpy (reply->words + 1, &reading, sizeof reading);
  return CLEW_CLIENT_OK;
}

static void
add_text (GByteArray *data, const char *text)
{
  text = text != NULL ? text : "";
  g_byte_array_append (data, (const guint8 *) text, strlen (text) + 1);
}

static clew_client_status
find_line (Relay *relay, const ClewMessage *request, ClewMessage *reply, GByteArray *data)
{
  g_autoptr (ClewProgram) program = clew_program_new (relay->builds);
  clew_module_info module = { clew_message_text (request, 0, 0), clew_message_text (request, 0, 1),
                              .end = G_MAXUINT64 };
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ClewSite));

  clew_program_add_module (&module, program);
  clew_program_look_up (program, request->words[0], sites);
  reply->words[1] = g_array_index (sites, ClewSite, 0).line;
  reply->words[2] = sites->len - 1;
  for (guint i = 0; i < sites->len; i++)
    {
      const ClewSite *site = &g_array_index (sites, ClewSite, i);
      g_autofree char *line = g_strdup_printf ("%u", site->line);

      if (i > 0)
        add_text (data, line);
      add_text (data, site->file);
      add_text (data, site->function);
    }
  return CLEW_CLIENT_OK;
}

static clew_client_status
send_more (Relay *relay, const ClewMessage *request, ClewMessage *reply, GByteArray *data)
{
  gsize size = relay->answer != NULL ? g_variant_get_size (relay->answer) : 0;
  guint64 offset = request->kind == CLEW_KIND_MORE ? request->words[0] : 0;

  reply->words[1] = size;
  if (offset < size)
    g_byte_array_append (data, (const guint8 *) g_variant_get_data (relay->answer) + offset,
                         MIN (size - offset, CLEW_MAX_DATA / 2));
  return CLEW_CLIENT_OK;
}

static clew_client_status
answer_question (Relay *relay, const ClewMessage *request, ClewMessage *reply, GByteArray *data)
{
  g_autoptr (GBytes) question = g_bytes_new (request->data, request->size);

  g_clear_pointer (&relay->answer, g_variant_unref);
  relay->answer = g_variant_ref_sink (request->kind == CLEW_KIND_JOBS
                                          ? clew_job_scan_serve (question)
                                          : clew_host_stacks_serve (question, relay->requests.fd));
  return send_more (relay, request, reply, data);
}

static void
serve (Relay *relay, const ClewMessage *request)
{
  static const struct
  {
    ClewMessageKind kind;
    Service serve;
  } services[] = {
    { CLEW_KIND_SCAN, scan },
    { CLEW_KIND_LOCATE, locate },
    { CLEW_KIND_HOST, probe_host },
    { CLEW_KIND_LINE, find_line },
    { CLEW_KIND_JOBS, answer_question },
    { CLEW_KIND_STACKS, answer_question },
    { CLEW_KIND_MORE, send_more },
  };
  g_autoptr (GByteArray) data = g_byte_array_new ();
  clew_client_status status = CLEW_CLIENT_UNSUPPORTED;
  ClewMessage reply = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (services); i++)
    if (services[i].kind == request->kind)
      status = services[i].serve (relay, request, &reply, data);
  reply.data = data->data;
  reply.size = data->len;
  clew_channel_reply (&relay->answers, request, status, &reply);
}

static void
pass_requests (Relay *relay)
{
  ClewMessage request;

  clew_channel_fill (&relay->requests);
  while (clew_channel_take (&relay->requests, &request))
    {
      Agent *agent = find_agent (relay, request.rank);

      if (request.rank == CLEW_RELAY_RANK)
        serve (relay, &request);
      else if (agent != NULL)
        clew_channel_send (&agent->channel, &request);
      else
        clew_channel_reply (&relay->answers, &request, CLEW_CLIENT_ENDED, &(ClewMessage){ 0 });
    }
}

/* Returns: whether @agent is still there. */
static gboolean
pass_answers (Relay *relay, Agent *agent)
{
  ClewMessage answer;

  clew_channel_flush (&agent->channel);
  clew_channel_fill (&agent->channel);
  while (clew_channel_take (&agent->channel, &answer))
    clew_channel_send (&relay->answers, &answer);
  if (agent->channel.has_ended)
    clew_channel_send (&relay->answers, &(ClewMessage){ CLEW_KIND_GONE, agent->rank });
  return !agent->channel.has_ended;
}

static void
take_turn (Relay *relay)
{
  guint n_agents = clew_channel_is_clogged (&relay->answers) ? 0 : relay->agents->len;
  g_autofree struct pollfd *waits = g_new (struct pollfd, n_agents + 2);

  for (guint i = 0; i < n_agents; i++)
    waits[i] = clew_channel_poll (&g_array_index (relay->agents, Agent, i).channel);
  waits[n_agents] = clew_channel_poll (&relay->requests);
  waits[n_agents + 1] =
      (struct pollfd){ relay->answers.out.length > 0 ? relay->answers.fd : -1, POLLOUT };
  if (poll (waits, n_agents + 2, -1) < 0)
    return;
  for (guint i = n_agents; i-- > 0;)
    if (waits[i].revents != 0 && !pass_answers (relay, &g_array_index (relay->agents, Agent, i)))
      g_array_remove_index_fast (relay->agents, i);
  if (waits[n_agents].revents != 0)
    pass_requests (relay);
  clew_channel_flush (&relay->answers);
}

static void
clear_agent (gpointer agent)
{
  clew_channel_close (&((Agent *) agent)->channel);
}

void
clew_relay_run (void)
{
  g_autoptr (GArray) agents = g_array_new (FALSE, FALSE, sizeof (Agent));
  g_autoptr (ClewBuilds) builds = clew_builds_new ();
  Relay relay = { { dup (STDIN_FILENO) }, { dup (STDOUT_FILENO) }, agents, builds };
  const char *host = g_get_host_name ();

  g_array_set_clear_func (agents, clear_agent);
  g_unix_set_fd_nonblocking (relay.requests.fd, TRUE, NULL);
  g_unix_set_fd_nonblocking (relay.answers.fd, TRUE, NULL);
  clew_buffer_add (&relay.answers.out, CLEW_RELAY_MARK, strlen (CLEW_RELAY_MARK));
  clew_channel_send (&relay.answers, &(ClewMessage){ CLEW_KIND_RELAY, CLEW_RELAY_RANK, .data = host,
                                                     .size = strlen (host) + 1 });
  while (!relay.requests.has_ended && !relay.answers.has_ended)
    take_turn (&relay);
  /* A terminal that it shares must block again. */
  g_unix_set_fd_nonblocking (relay.requests.fd, FALSE, NULL);
  g_unix_set_fd_nonblocking (relay.answers.fd, FALSE, NULL);
  clew_channel_close (&relay.requests);
  clew_channel_close (&relay.answers);
  g_clear_pointer (&relay.answer, g_variant_unref);
}
