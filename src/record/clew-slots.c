#include "clew-slots.h"

#include "clew-comms.h"

/* How many slots with one handle are searched for the one in the very same variable. */
#define MAX_LOOKAHEAD 16

/* Links are a slot plus one, so that zeroed memory is an empty list. */
typedef struct
{
  uintptr_t handle;
  const void *variable;
  unsigned flags;
  bool is_used;
  uint32_t next;
} Slot;

/* The unclaimed slots whose handles hash alike, oldest first. */
typedef struct
{
  uint32_t first;
  uint32_t last;
} Bucket;

static struct
{
  Slot *slots;
  size_t capacity;
  size_t lowest_free; /* no free slot lies below it */
  Bucket *buckets;
  size_t n_buckets;
} table;

static inline Bucket *
bucket_of (uintptr_t handle)
{
  return &table.buckets[clew_hash (handle, 32) & (table.n_buckets - 1)];
}

static inline void
append (uint32_t link)
{
  Slot *slot = &table.slots[link - 1];
  Bucket *bucket = bucket_of (slot->handle);

  slot->next = 0;
  *(bucket->first != 0 ? &table.slots[bucket->last - 1].next : &bucket->first) = link;
  bucket->last = link;
}

static CLEW_COLD bool
grow (void)
{
  size_t n_old = table.n_buckets;

  if (!clew_grow (&table.buckets, &table.n_buckets, table.capacity + 1, sizeof (Bucket)))
    return false;
  for (size_t i = 0; i < n_old; i++)
    {
      uint32_t link = table.buckets[i].first;

      table.buckets[i] = (Bucket){ 0 };
      for (uint32_t next; link != 0; link = next)
        {
          next = table.slots[link - 1].next;
          append (link);
        }
    }
  return clew_grow (&table.slots, &table.capacity, table.capacity + 1, sizeof (Slot));
}

static void
add (ClewRecord *record, uintptr_t handle, const void *variable, unsigned flags)
{
  size_t slot = table.lowest_free;

  while (slot < table.capacity && table.slots[slot].is_used)
    slot++;
  if (slot == table.capacity && !grow ())
    return;
  table.lowest_free = slot + 1;
  table.slots[slot] = (Slot){ handle, variable, flags, .is_used = true };
  append (slot + 1);
  CLEW_RECORD_ADD (record, CLEW_ITEM_SLOT, slot);
}

static int
claim (uintptr_t handle, const void *variable, unsigned kind)
{
  Bucket *bucket = table.n_buckets != 0 ? bucket_of (handle) : &(Bucket){ 0 };
  uint32_t found = 0;
  uint32_t before_found = 0;
  int n_seen = 0;

  for (uint32_t link = bucket->first, before = 0; link != 0 && n_seen < MAX_LOOKAHEAD;
       before = link, link = table.slots[link - 1].next)
    {
      const Slot *slot = &table.slots[link - 1];

      if (slot->handle != handle || (slot->flags & CLEW_SLOT_MESSAGE) != kind)
        continue;
      if (n_seen++ == 0 || slot->variable == variable)
        {
          found = link;
          before_found = before;
        }
      if (slot->variable == variable)
        break;
    }
  if (found == 0)
    return CLEW_NO_SLOT;
  *(before_found != 0 ? &table.slots[before_found - 1].next : &bucket->first) =
      table.slots[found - 1].next;
  if (bucket->last == found)
    bucket->last = before_found;
  return found - 1;
}

void
clew_slots_add_request (ClewRecord *record, const MPI_Request *request, unsigned flags)
{
  add (record, CLEW_HANDLE (*request), request, flags);
}

void
clew_slots_add_message (ClewRecord *record, const MPI_Message *message)
{
  add (record, CLEW_HANDLE (*message), message, CLEW_SLOT_MESSAGE);
}

int
clew_slots_claim_request (const MPI_Request *request)
{
  if (request == NULL || *request == MPI_REQUEST_NULL)
    return CLEW_NO_SLOT;
  return claim (CLEW_HANDLE (*request), request, 0);
}

int
clew_slots_claim_message (const MPI_Message *message)
{
  return message != NULL ? claim (CLEW_HANDLE (*message), message, CLEW_SLOT_MESSAGE)
                         : CLEW_NO_SLOT;
}

void
clew_slots_release (int slot)
{
  if (slot == CLEW_NO_SLOT)
    return;
  table.slots[slot].is_used = false;
  if ((size_t) slot < table.lowest_free)
    table.lowest_free = slot;
}

void
clew_slots_restore (int slot)
{
  Bucket *bucket;

  if (slot == CLEW_NO_SLOT)
    return;
  bucket = bucket_of (table.slots[slot].handle);
  table.slots[slot].next = bucket->first;
  if (bucket->first == 0)
    bucket->last = slot + 1;
  bucket->first = slot + 1;
}

void
clew_slots_activate (int slot, const MPI_Request *request)
{
  table.slots[slot].handle = CLEW_HANDLE (*request);
  table.slots[slot].flags |= CLEW_SLOT_ACTIVE;
}

unsigned *
clew_slots_flags (int slot)
{
  return &table.slots[slot].flags;
}

void
clew_record_add_status (ClewRecord *record, int position, const MPI_Status *status)
{
  MPI_Count bytes;
  int count = 0;

  PMPI_Get_count (status, MPI_BYTE, &count);
  bytes = count;
  if (count == MPI_UNDEFINED)
    PMPI_Get_elements_x (status, MPI_BYTE, &bytes);
  CLEW_RECORD_ADD (record, CLEW_ITEM_RECEIVED, position, clew_peer_word (status->MPI_SOURCE),
                   clew_tag_word (status->MPI_TAG), bytes);
}
