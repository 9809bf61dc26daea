/* The callers of a thread's latest MPI call, as the recorder found them. The thread does not stop.
 */
#include "clew-agent-private.h"

#include <limits.h>

/* The user's frame lies within these, and each costs a look at the file system. */
#define MOST_CALLERS 64

typedef struct
{
  uint32_t thread;
  uintptr_t caller;
  size_t depth;
  const void *frames[MOST_CALLERS + 1];
} Copy;

static void
copy_stack (const ClewThreadView *thread, void *data)
{
  const void *const volatile *addresses = thread->stack.addresses;
  Copy *copy = data;

  if (thread->number != copy->thread || addresses == NULL)
    return;
  for (copy->depth = 0; copy->depth < thread->stack.depth && copy->depth <= MOST_CALLERS;
       copy->depth++)
    copy->frames[copy->depth] = addresses[copy->depth];
  /* The thread has gone on to another call. */
  if ((uintptr_t) addresses[0] != copy->caller)
    copy->depth = 0;
}

void
clew_agent_add_callers (ClewBuffer *list, uint32_t thread, uintptr_t caller)
{
  Copy copy = { thread, caller };

  clew_invocation_visit_threads (copy_stack, &copy);
  for (size_t i = 1; i < copy.depth; i++)
    {
      char identity[CLEW_IDENTITY_SIZE] = "";
      char texts[PATH_MAX + CLEW_IDENTITY_SIZE] = "";
      uint64_t offset = clew_sites_locate (copy.frames[i], texts, identity);
      char *end = stpcpy (strchr (texts, '\0') + 1, identity);

      clew_buffer_add_message (
          list, &(ClewMessage){ CLEW_KIND_ITEM, .words = { (uintptr_t) copy.frames[i], offset },
                                .data = texts, .size = end + 1 - texts });
    }
}

clew_client_status
clew_agent_list_callers (ClewAgentClient *client, const ClewMessage *request, ClewAnswer *answer)
{
  clew_agent_add_callers (&answer->data, request->words[0], request->words[1]);
  return CLEW_CLIENT_OK;
}
