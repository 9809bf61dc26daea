#include "clew-counters.h"

#include "clew-clock.h"
#include "clew-comms.h"
#include "clew-recorder.h"
#include "clew-slots.h"

/* A running rank cannot know whether its peer has arrived. So a call communicates for about a
 * millisecond, and from then on waits. */
#define COMMUNICATING_TICKS 100000

/* Failed polls less than about 0.1 ms apart have no work between them. */
#define SPINNING_TICKS 10000

bool clew_counters_is_on;

static uint64_t counters[CLEW_N_COUNTERS];
static CLEW_THREAD_LOCAL uint64_t last_failure;

/* For each slot, what a start of its persistent request counts. */
static struct
{
  ClewCounters counter;
  ClewWord bytes;
} * persistent;
static size_t n_persistent;

static void
add (ClewCounters counter, uint64_t amount)
{
  __atomic_store_n (&counters[counter], counters[counter] + amount, __ATOMIC_RELAXED);
}

static void
add_message (ClewCounters counter, ClewWord bytes)
{
  add (counter, 1);
  add (counter + 1, bytes > 0 ? bytes : 0);
}

static uint64_t
ticks_between (uint64_t from, uint64_t to)
{
  return to > from ? to - from : 0;
}

static uint64_t
communicating_part (uint64_t ticks)
{
  return ticks < COMMUNICATING_TICKS ? ticks : COMMUNICATING_TICKS;
}

static void
count_started (ClewWord slot)
{
  if (slot != CLEW_NO_SLOT && (size_t) slot < n_persistent && persistent[slot].bytes >= 0
      && !(*clew_slots_flags ((int) slot) & CLEW_SLOT_RECEIVES))
    add_message (persistent[slot].counter, persistent[slot].bytes);
}

/* In the items that matter here, the second argument is a peer and the fourth a size. */
static void
count_items (const ClewInvocation *call, const ClewWord *item, size_t length)
{
  for (const ClewWord *end = item + length; item < end; item = clew_item_after (item))
    switch (clew_item_kind (item))
      {
      case CLEW_ITEM_SEND:
        if (item[2] != CLEW_PEER_NULL && !clew_invocation_is (call, CLEW_TRAIT_PERSISTENT))
          add_message (CLEW_COUNTERS_SENT, item[4]);
        break;
      case CLEW_ITEM_RECEIVED:
        if (item[2] != CLEW_PEER_NULL && call->info->family != CLEW_FAMILY_PROBE)
          add_message (CLEW_COUNTERS_RECEIVED, item[4]);
        break;
      case CLEW_ITEM_COLLECTIVE:
        if (!clew_invocation_is (call, CLEW_TRAIT_PERSISTENT))
          add_message (CLEW_COUNTERS_COLLECTIVES, item[4]);
        break;
      case CLEW_ITEM_START:
        for (const ClewWord *slot = item + 1; slot < clew_item_after (item); slot++)
          count_started (*slot);
        break;
      default:
        break;
      }
}

static void
count_failure (const ClewInvocation *call, uint64_t now)
{
  bool is_spinning = ticks_between (last_failure, call->ticks) < SPINNING_TICKS;

  add (CLEW_COUNTERS_WAITING, ticks_between (is_spinning ? last_failure : call->ticks, now));
  last_failure = now;
}

void
clew_counters_count (const ClewInvocation *call, const ClewRecord *outcome)
{
  uint64_t now = clew_clock_ticks ();
  uint64_t ticks = ticks_between (call->ticks, now);

  if (call->number == CLEW_USER_EVENT)
    return;
  add (CLEW_COUNTERS_CALLS, 1);
  if (outcome == NULL)
    {
      count_failure (call, now);
      return;
    }
  last_failure = 0;
  add (CLEW_COUNTERS_COMMUNICATING, communicating_part (ticks));
  add (CLEW_COUNTERS_WAITING, ticks - communicating_part (ticks));
  if (call->result != MPI_SUCCESS)
    return;
  if (call->epoch == clew_stream_epoch)
    count_items (call, call->entry->words, call->entry->length);
  count_items (call, outcome->words, outcome->length);
}

void
clew_counters_note_persistent (const ClewRecord *outcome, ClewCounters counter, ClewWord bytes)
{
  const ClewWord *item = outcome->words + outcome->head;

  if (outcome->length > 0 && clew_item_kind (item) == CLEW_ITEM_SLOT
      && clew_grow (&persistent, &n_persistent, item[1] + 1, sizeof *persistent))
    {
      persistent[item[1]].counter = counter;
      persistent[item[1]].bytes = bytes;
    }
}

static void
add_thread (const ClewThreadView *thread, void *data)
{
  ClewCountersReading *reading = data;
  uint64_t ticks = thread->inside != NULL ? ticks_between (thread->entered, reading->ticks) : 0;

  reading->n_threads++;
  reading->of[CLEW_COUNTERS_COMMUNICATING] += communicating_part (ticks);
  reading->of[CLEW_COUNTERS_WAITING] += ticks - communicating_part (ticks);
}

ClewCountersReading
clew_counters_read (void)
{
  ClewCountersReading reading = { .ticks = clew_clock_ticks () };

  for (ClewCounters counter = 0; counter < CLEW_N_COUNTERS; counter++)
    reading.of[counter] = __atomic_load_n (&counters[counter], __ATOMIC_RELAXED);
  clew_invocation_visit_threads (add_thread, &reading);
  return reading;
}
