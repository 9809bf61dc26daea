#include "clew-relay-question.h"

#include "clew-jobs.h"

#define MAX_ANSWER (1u << 30)

struct _ClewRelayQuestion
{
  clew_client *client;
  const char *host; /* interned */
  ClewLink *relay;
  ClewTicket *ticket; /* the client frees one that is left over */
};

ClewRelayQuestion *
clew_relay_ask (clew_client *client, const char *host, ClewMessageKind kind, GVariant *request)
{
  g_autoptr (GVariant) own = g_variant_ref_sink (request);
  ClewMessage message = { kind, CLEW_RELAY_RANK, .data = g_variant_get_data (own),
                          .size = g_variant_get_size (own) };
  ClewRelayQuestion *question = g_new (ClewRelayQuestion, 1);

  question->client = client;
  question->host = clew_intern (host != NULL ? host : g_get_host_name ());
  question->relay = clew_client_open_relay (client, host);
  question->ticket = clew_client_post_on (client, question->relay, &message);
  return question;
}

void
clew_relay_question_free (ClewRelayQuestion *question)
{
  g_free (question);
}

GBytes *
clew_relay_question_await (ClewRelayQuestion *question, int timeout, GError **error)
{
  g_autofree ClewRelayQuestion *own = question;
  g_autoptr (GByteArray) answer = g_byte_array_new ();
  ClewMessage reply;
  clew_client_status status = clew_client_await (own->client, own->ticket, timeout, &reply);

  while (status == CLEW_CLIENT_OK)
    {
      ClewMessage more = { CLEW_KIND_MORE, CLEW_RELAY_RANK, .words = { answer->len + reply.size } };

      g_byte_array_append (answer, reply.data, reply.size);
      if (reply.size == 0 || answer->len >= MIN (reply.words[1], MAX_ANSWER))
        return g_byte_array_free_to_bytes (g_steal_pointer (&answer));
      status = clew_client_await (own->client, clew_client_post_on (own->client, own->relay, &more),
                                  CLEW_REPLY_TIMEOUT, &reply);
    }
  if (status == CLEW_CLIENT_ENDED)
    clew_jobs_refuse_host (own->host, error);
  else if (status == CLEW_CLIENT_UNSUPPORTED)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("the clew on %s is an older version; CLEW_PROGRAM names another"), own->host);
  else if (!clew_status_check (status, error) && status != CLEW_CLIENT_CANCELLED)
    g_prefix_error (error, "%s: ", own->host);
  return NULL;
}
