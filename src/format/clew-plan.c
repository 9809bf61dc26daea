#include "clew-plan.h"

#include "clew-collective-pattern.h"

#include <string.h>

const ClewWord clew_wtime_call_key[3] = { 2, CLEW_ITEM_HEAD (CLEW_ITEM_ENTER, 1),
                                          CLEW_CALL_KEY_WTIME };

static void *
take (char **next, size_t size)
{
  *next += size;
  return *next - size;
}

bool
clew_plan_init (ClewPlan *plan, void *bytes, size_t size)
{
  char *next = bytes;
  const ClewPlanHeader *header = take (&next, sizeof *header);

  if (size < sizeof *header || header->version != CLEW_PLAN_VERSION)
    return false;
  plan->header = header;
  plan->threads = take (&next, header->n_threads * sizeof *plan->threads);
  plan->steps = take (&next, header->n_steps * sizeof *plan->steps);
  plan->wtimes = take (&next, header->n_wtimes * sizeof *plan->wtimes);
  plan->words = take (&next, header->n_words * sizeof *plan->words);
  plan->matches = take (&next, header->n_matches * sizeof *plan->matches);
  return next == (char *) bytes + size;
}

/* Returns: the end of what it wrote. */
static ClewWord *
put_item (ClewWord *out, ClewItemKind kind, const ClewWord *arguments, size_t n_arguments)
{
  out[0] = CLEW_ITEM_HEAD (kind, n_arguments);
  memcpy (out + 1, arguments, n_arguments * sizeof *out);
  return out + 1 + n_arguments;
}

static ClewWord *
put_labels (ClewWord *out, const ClewWord *item, const ClewWord *labels, size_t n_labels)
{
  *out++ = *item;
  for (const ClewWord *slot = item + 1; slot < clew_item_after (item); slot++)
    *out++ = (uint64_t) *slot < n_labels ? labels[*slot] : CLEW_NO_SLOT;
  return out;
}

/* A reduction goes by the size of its result, which is the one that every version records. */
static ClewWord *
put_collective (ClewWord *out, const ClewWord *item, ClewMpiCall call)
{
  ClewCollectivePattern pattern = clew_collective_pattern (call);
  ClewWord arguments[] = { item[1], item[2], item[3], item[4] };

  if ((pattern == CLEW_COLLECTIVE_PATTERN_REDUCTION
       || pattern == CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER)
      && clew_item_after (item) > item + 6 && item[6] != CLEW_NO_SIZE)
    arguments[3] = item[6];
  return put_item (out, CLEW_ITEM_COLLECTIVE, arguments, 4);
}

static ClewWord *
put_key (ClewWord *out, const ClewWord *item, ClewMpiCall call, const ClewWord *labels,
         size_t n_labels)
{
  ClewItemKind kind = clew_item_kind (item);
  const ClewWord *arguments = item + 1;

  switch (kind)
    {
    case CLEW_ITEM_ENTER:
      return put_item (out, kind, arguments + 1, 1);
    case CLEW_ITEM_SEND:
      return put_item (out, kind, arguments, 4);
    case CLEW_ITEM_COLLECTIVE:
      return put_collective (out, item, call);
    /* The room in the buffer matters only if it is too little, and then the outcome differs. */
    case CLEW_ITEM_RECEIVE:
    case CLEW_ITEM_PROBE:
      return put_item (out, kind, arguments, 3);
    case CLEW_ITEM_AWAIT:
    case CLEW_ITEM_START:
    case CLEW_ITEM_CANCEL:
    case CLEW_ITEM_FREE:
      return put_labels (out, item, labels, n_labels);
    /* A receive from MPI_PROC_NULL may share its handle with sends. */
    case CLEW_ITEM_RECEIVED:
      return arguments[1] == CLEW_PEER_NULL ? put_item (out, CLEW_ITEM_DONE, arguments, 1)
                                            : put_item (out, kind, arguments, 4);
    case CLEW_ITEM_LEVEL:
    case CLEW_ITEM_PARTITIONS:
    case CLEW_ITEM_ARRIVED:
    case CLEW_ITEM_ERROR:
    case CLEW_ITEM_DONE:
    case CLEW_ITEM_CANCELLED:
      return put_item (out, kind, arguments, 1);
    case CLEW_ITEM_READY:
      return put_item (out, kind, arguments + 1, clew_item_after (item) - (arguments + 1));
    case CLEW_ITEM_EVENT:
    case CLEW_ITEM_COMM:
      return put_item (out, kind, arguments, clew_item_after (item) - arguments);
    default:
      return out;
    }
}

void
clew_call_key_make (ClewWord *key, const ClewWord *next, const ClewWord *end,
                    const ClewWord *labels, size_t n_labels)
{
  bool is_entry = next < end && clew_item_kind (next) == CLEW_ITEM_ENTER;
  ClewMpiCall call = is_entry ? next[2] : CLEW_UNLISTED_CALL;
  ClewWord *out = key + 1;

  for (; next < end; next = clew_item_after (next))
    out = put_key (out, next, call, labels, n_labels);
  key[0] = out - (key + 1);
}

bool
clew_call_key_equal (const ClewWord *a, const ClewWord *b)
{
  return a[0] == b[0] && memcmp (a + 1, b + 1, a[0] * sizeof *a) == 0;
}

ClewWord
clew_call_key_label (const ClewWord *entry)
{
  const ClewWord *receive =
      clew_item_find (entry + 1, CLEW_CALL_KEY_END (entry), CLEW_ITEM_RECEIVE);

  if (receive == NULL || receive[2] < CLEW_PEER_ANY || receive[2] > INT32_MAX - 2)
    return 0;
  return CLEW_LABEL (receive[2], receive[3]);
}
