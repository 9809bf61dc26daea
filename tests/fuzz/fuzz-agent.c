/* The input is a stream of the agent's protocol. It is read as an agent would, and as a client
 * would from an agent and from a relay. The client is never pumped, so it reaches for no host. */

#include "clew-client-internal.h"
#include "fuzz.h"

static void
use_text (const char *text)
{
  g_free (g_strdup (text));
}

static void
trigger_reads_back (const ClewTrigger *trigger)
{
  ClewBuffer name = { 0 };
  ClewTrigger copy;

  clew_buffer_add_trigger (&name, trigger);
  g_assert_true (clew_trigger_parse ((const char *) name.bytes, &copy));
  g_assert_true (copy.kind == trigger->kind && copy.call == trigger->call);
  free (name.bytes);
}

static void
message_reads_back (const ClewMessage *message)
{
  ClewBuffer bytes = { 0 };
  ClewMessage copy;

  clew_buffer_add_message (&bytes, message);
  g_assert_cmpint (clew_message_decode (bytes.bytes, bytes.length, &copy), ==, bytes.length);
  g_assert_cmpmem (copy.words, sizeof copy.words, message->words, sizeof message->words);
  g_assert_cmpmem (copy.data, copy.size, message->data, message->size);
  free (bytes.bytes);
}

static void
decode (ClewMessage message)
{
  ClewInstallation installation;
  ClewFunctionCall call;
  ClewMessage item;

  message_reads_back (&message);
  clew_function_call_decode (&message, &call);
  if (clew_installation_decode (&message, &installation) == CLEW_CLIENT_OK)
    trigger_reads_back (&installation.trigger);
  while (clew_message_take_item (&message, &item))
    use_text (clew_module_decode (&item).path);
}

static void
use_rank (const clew_rank_info *rank, void *data)
{
  use_text (rank->folder);
}

static void
digest (const char *job, bool is_from_relay, const uint8_t *data, size_t size)
{
  clew_client *client = clew_client_new (job);
  clew_client_status status;
  const clew_stop *stop;

  clew_client_digest (client, is_from_relay, data, size, use_rank, NULL);
  while ((status = clew_client_wait (client, 0, &stop)) == CLEW_CLIENT_OK)
    {
      use_text (stop->event);
      g_free (g_memdup2 (stop->frames, stop->n_frames * sizeof (uint64_t)));
    }
  g_assert_cmpint (status, ==, CLEW_CLIENT_ENDED);
  clew_client_free (client);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  ClewMessage stream = { .data = data, .size = size };
  ClewMessage message;

  while (clew_message_take_item (&stream, &message))
    decode (message);
  digest ("job", false, data, size);
  digest ("job", true, data, size);
  digest (NULL, true, data, size);
  return 0;
}
