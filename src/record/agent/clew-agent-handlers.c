/* Which client hears of which event. */
#include "clew-agent-private.h"

#include <stdlib.h>

/* Bounds what a faulty client can take from the rank. */
#define MAX_HANDLER_BYTES (16 * CLEW_MAX_DATA)

typedef struct _Handler Handler;
struct _Handler
{
  Handler *next;
  ClewAgentClient *client;
  ClewInstallation installation;
  size_t size;
  uint64_t ranges[]; /* all the data of its request, from which .installation borrows */
};

/* A client hears nothing from a thread until a call ends. */
typedef struct _Silence Silence;
struct _Silence
{
  Silence *next;
  const ClewAgentClient *client;
  uint32_t thread;
  const ClewInvocation *call;
};

bool clew_agent_is_armed;

static Handler *handlers; /* in the order of their coming */
static Silence *silences;
static size_t handler_bytes;

static void
update_switch (void)
{
  __atomic_store_n (&clew_agent_is_armed, handlers != NULL || silences != NULL, __ATOMIC_RELAXED);
}

clew_client_status
clew_agent_install (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  size_t size = sizeof (Handler) + request->size;
  Handler *handler = handler_bytes + size <= MAX_HANDLER_BYTES ? malloc (size) : NULL;
  Handler **end = &handlers;
  ClewMessage copy = *request;
  clew_client_status status;

  if (handler == NULL)
    return CLEW_CLIENT_NO_MEMORY;
  *handler = (Handler){ .client = client, .size = size };
  copy.data = memcpy (handler->ranges, request->data, request->size);
  status = clew_installation_decode (&copy, &handler->installation);
  if (status != CLEW_CLIENT_OK)
    {
      free (handler);
      return status;
    }
  while (*end != NULL)
    end = &(*end)->next;
  *end = handler;
  handler_bytes += size;
  update_switch ();
  if (handler->installation.trigger.kind >= CLEW_TRIGGER_HOLD)
    clew_agent_offer_stops (client, handler->installation.trigger.kind);
  return CLEW_CLIENT_OK;
}

/* With no @id, removes them all. Returns: whether there were any. */
static bool
remove_handlers (const ClewAgentClient *client, const uint64_t *id)
{
  size_t before = handler_bytes;

  for (Handler **link = &handlers, *handler; (handler = *link) != NULL;)
    if (handler->client == client && (id == NULL || handler->installation.id == *id))
      {
        *link = handler->next;
        handler_bytes -= handler->size;
        free (handler);
      }
    else
      link = &handler->next;
  update_switch ();
  return handler_bytes != before;
}

static void
remove_silences (const ClewAgentClient *client, const ClewInvocation *call)
{
  for (Silence **link = &silences, *silence; (silence = *link) != NULL;)
    if (silence->client == client || silence->call == call)
      {
        *link = silence->next;
        free (silence);
      }
    else
      link = &silence->next;
  update_switch ();
}

clew_client_status
clew_agent_uninstall (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  return remove_handlers (client, &request->words[0]) ? CLEW_CLIENT_OK : CLEW_CLIENT_NO_HANDLER;
}

void
clew_agent_forget_handlers (const ClewAgentClient *client)
{
  remove_handlers (client, NULL);
  remove_silences (client, NULL);
}

void
clew_agent_end_silence (const ClewInvocation *call)
{
  if (silences != NULL)
    remove_silences (NULL, call);
}

static void
start_silence (const ClewAgentClient *client, uint32_t thread, const ClewInvocation *call)
{
  Silence *silence = malloc (sizeof *silence);

  if (silence == NULL)
    return;
  *silence = (Silence){ silences, client, thread, call };
  silences = silence;
}

/* Returns: the set of clients that hear nothing from @thread. */
static uint64_t
find_muted (uint32_t thread)
{
  uint64_t muted = 0;

  for (const Silence *silence = silences; silence != NULL; silence = silence->next)
    muted |= silence->thread == thread ? silence->client->bit : 0;
  return muted;
}

static bool
is_wanted (const ClewInstallation *installation, const ClewTrigger *trigger, uint32_t thread)
{
  return installation->trigger.kind == trigger->kind
         && (installation->thread == CLEW_ANY_THREAD || installation->thread == thread)
         && (installation->trigger.call == 0 || installation->trigger.call == trigger->call)
         && (installation->trigger.name == NULL
             || strcmp (installation->trigger.name, trigger->name) == 0);
}

/* A return address is just past its call, which may be the last thing on its line. */
static bool
is_at_line (const Handler *handler, const ClewOccurrence *occurrence, const ClewBuffer *frames)
{
  const uint64_t *addresses = (const void *) frames->bytes;

  if (handler->installation.python_line != 0)
    return clew_agent_is_at_python_line (occurrence->python, handler->installation.python_file,
                                         handler->installation.python_line);
  for (size_t i = 0; i < frames->length / sizeof *addresses; i++)
    for (size_t j = 0; j < handler->installation.n_ranges; j++)
      if (addresses[i] > handler->ranges[2 * j] && addresses[i] <= handler->ranges[2 * j + 1])
        return true;
  return handler->installation.n_ranges == 0;
}

static void
send_stop (const Handler *handler, const ClewOccurrence *what, uint32_t thread,
           const ClewBuffer *frames)
{
  ClewMessage stop = {
    CLEW_KIND_STOP,
    .words = { handler->installation.id, thread, what->peer, what->tag, (uintptr_t) what->buffer,
               what->length, what->number, frames->length / sizeof (uint64_t) },
  };
  ClewBuffer data = { 0 };

  clew_buffer_add (&data, frames->bytes, frames->length);
  clew_buffer_add_trigger (&data, &what->trigger);
  stop.data = data.bytes;
  stop.size = data.length;
  clew_agent_send (handler->client, &stop);
  free (data.bytes);
}

uint64_t
clew_agent_announce (const ClewOccurrence *occurrence, uint32_t thread, const ClewBuffer *frames,
                     const ClewAgentClient *only)
{
  /* A replay's breakpoint is a cut through all ranks, which no rank may miss; nor a pause. */
  uint64_t muted = occurrence->trigger.kind < CLEW_TRIGGER_BREAKPOINT ? find_muted (thread) : 0;
  uint64_t told = 0;

  muted |= only != NULL ? ~only->bit : 0;
  for (const Handler *handler = handlers; handler != NULL; handler = handler->next)
    {
      if ((handler->client->bit & muted) != 0
          || !is_wanted (&handler->installation, &occurrence->trigger, thread)
          || (frames != NULL && !is_at_line (handler, occurrence, frames)))
        continue;
      told |= handler->client->bit;
      if (frames != NULL)
        send_stop (handler, occurrence, thread, frames);
      if (frames != NULL && (handler->installation.flags & CLEW_IGNORE_NESTED) != 0)
        start_silence (handler->client, thread, occurrence->call);
    }
  return told;
}
