#include "clew-slots.h"

#include "clew-comms.h"

/* How many slots with one handle are searched for the one in the very same variable. */
#define MAX_LOOKAHEAD 16

/* Aliases are never freed, and MPICH has room for only so many requests. */
#define MAX_ALIASES 16384

/* Links are a slot plus one, so that zeroed memory is an empty list. */
typedef struct
{
  uintptr_t handle;
  const void *variable;
  unsigned flags;
  bool is_used;
  uint32_t next;
  bool has_alias;
  MPI_Request alias; /* it outlives the slot's use, for the next request that needs one */
  MPI_Request aliased;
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
  size_t n_aliases;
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

/* Returns: the lowest free slot, or CLEW_NO_SLOT if memory ran out. */
static inline int
find_free (void)
{
  size_t slot = table.lowest_free;

  while (slot < table.capacity && table.slots[slot].is_used)
    slot++;
  return slot < table.capacity || grow () ? (int) slot : CLEW_NO_SLOT;
}

static inline void
fill (ClewRecord *record, int index, uintptr_t handle, const void *variable, unsigned flags)
{
  Slot *slot = &table.slots[index];

  table.lowest_free = index + 1;
  slot->handle = handle;
  slot->variable = variable;
  slot->flags = flags;
  slot->is_used = true;
  append (index + 1);
  CLEW_RECORD_ADD (record, CLEW_ITEM_SLOT, index);
}

static inline bool
goes_by_alias (const Slot *slot)
{
  return slot->has_alias && slot->handle == CLEW_HANDLE (slot->alias);
}

/* Returns: (nullable): an unclaimed slot that has @request. */
static inline Slot *
find_holder (MPI_Request request)
{
  for (uint32_t link = bucket_of (CLEW_HANDLE (request))->first; link != 0;
       link = table.slots[link - 1].next)
    if (table.slots[link - 1].handle == CLEW_HANDLE (request)
        && !(table.slots[link - 1].flags & CLEW_SLOT_MESSAGE))
      return &table.slots[link - 1];
  return NULL;
}

static int
query_alias (void *unused, MPI_Status *status)
{
  status->MPI_SOURCE = MPI_PROC_NULL;
  status->MPI_TAG = MPI_ANY_TAG;
  PMPI_Status_set_cancelled (status, 0);
  return PMPI_Status_set_elements (status, MPI_BYTE, 0);
}

static int
free_alias (void *unused)
{
  return MPI_SUCCESS;
}

static int
cancel_alias (void *unused, int is_complete)
{
  return MPI_SUCCESS;
}

/* An alias is a true request, so that Fortran can convert it, and it does no harm in a call that
 * Clew does not see. */
static CLEW_COLD bool
make_alias (Slot *slot)
{
  if (table.n_aliases == MAX_ALIASES
      || PMPI_Grequest_start (query_alias, free_alias, cancel_alias, NULL, &slot->alias)
             != MPI_SUCCESS)
    return false;
  PMPI_Grequest_complete (slot->alias);
  table.n_aliases++;
  return slot->has_alias = true;
}

/* @holder has the same handle as the new @request, which is to fill @slot. */
static void
tell_apart (Slot *slot, Slot *holder, MPI_Request *request, unsigned flags)
{
  int is_finished = 0;

  /* A call that Clew did not see has freed the alias, and MPI has used its handle again. */
  if (goes_by_alias (holder))
    holder->has_alias = false;
  else if ((flags & CLEW_SLOT_ACTIVE) && !(flags & CLEW_SLOT_HAS_SOURCE))
    PMPI_Request_get_status (*request, &is_finished, MPI_STATUS_IGNORE);
  if (is_finished && (slot->has_alias || make_alias (slot)))
    {
      slot->aliased = *request;
      *request = slot->alias;
    }
}

/* Waiting twice for one request is an error, but MPI allows it for a shared handle, so its alias
 * must too. */
static CLEW_COLD void
resolve_old_alias (MPI_Request *request)
{
  for (size_t i = 0; i < table.capacity; i++)
    if (table.slots[i].has_alias && table.slots[i].alias == *request)
      {
        *request = table.slots[i].aliased;
        return;
      }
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
clew_slots_add_request (ClewRecord *record, MPI_Request *request, unsigned flags)
{
  int slot = find_free ();
  Slot *holder;

  if (slot == CLEW_NO_SLOT)
    return;
  if ((holder = find_holder (*request)) != NULL)
    tell_apart (&table.slots[slot], holder, request, flags);
  fill (record, slot, CLEW_HANDLE (*request), request, flags);
}

void
clew_slots_add_message (ClewRecord *record, const MPI_Message *message)
{
  int slot = find_free ();

  if (slot != CLEW_NO_SLOT)
    fill (record, slot, CLEW_HANDLE (*message), message, CLEW_SLOT_MESSAGE);
}

int
clew_slots_claim_request (MPI_Request *request)
{
  int slot;

  if (request == NULL || *request == MPI_REQUEST_NULL)
    return CLEW_NO_SLOT;
  slot = claim (CLEW_HANDLE (*request), request, 0);
  if (slot == CLEW_NO_SLOT && table.n_aliases > 0)
    resolve_old_alias (request);
  else if (slot != CLEW_NO_SLOT && goes_by_alias (&table.slots[slot]))
    *request = table.slots[slot].aliased;
  return slot;
}

int
clew_slots_claim_message (const MPI_Message *message)
{
  return message != NULL ? claim (CLEW_HANDLE (*message), message, CLEW_SLOT_MESSAGE)
                         : CLEW_NO_SLOT;
}

int
clew_slots_find_request (MPI_Request request)
{
  const Slot *holder = table.n_buckets != 0 ? find_holder (request) : NULL;

  for (size_t i = 0; holder == NULL && i < table.capacity; i++)
    if (table.slots[i].is_used && table.slots[i].handle == CLEW_HANDLE (request))
      holder = &table.slots[i];
  return holder != NULL ? (int) (holder - table.slots) : CLEW_NO_SLOT;
}

void
clew_slots_clear (void)
{
  for (size_t i = 0; i < table.capacity; i++)
    table.slots[i] = (Slot){ 0 };
  for (size_t i = 0; i < table.n_buckets; i++)
    table.buckets[i] = (Bucket){ 0 };
  table.lowest_free = table.n_aliases = 0;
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
clew_slots_restore (int slot, MPI_Request *request)
{
  Bucket *bucket;

  if (slot == CLEW_NO_SLOT)
    return;
  if (goes_by_alias (&table.slots[slot]))
    *request = table.slots[slot].alias;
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
