/* The cores of the calls that start, abandon, wait for and test requests. */
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-slots.h"

#include <errno.h>
#include <stdlib.h>

/* Up to this many requests need no allocation. */
#define FEW 32

typedef struct
{
  int slot;
  bool is_pending; /* neither null nor inactive */
} Claim;

/* The requests of one call, whether it takes one or an array. */
typedef struct
{
  int count;
  MPI_Request *requests;
  Claim *claims;
  MPI_Status *statuses; /* for a program that ignores them */
  Claim few_claims[FEW];
  MPI_Status few_statuses[FEW];
} Batch;

/* Until the program cancels something, no status need be asked whether it was. */
static bool has_cancelled;

static inline void
batch_init (Batch *batch, MPI_Request *request, int count, MPI_Request *requests)
{
  batch->requests = request != NULL ? request : requests;
  batch->count = request != NULL ? 1 : requests != NULL && count > 0 ? count : 0;
  batch->claims = batch->few_claims;
  batch->statuses = batch->few_statuses;
}

static inline void
batch_clear (Batch *batch)
{
  if (batch->statuses != batch->few_statuses)
    free (batch->statuses);
}

/* Returns: false if memory ran out, which stops the recording. */
static inline bool
batch_allocate (Batch *batch)
{
  if (batch->count <= FEW)
    return true;
  batch->statuses = malloc (batch->count * (sizeof (MPI_Status) + sizeof (Claim)));
  if (batch->statuses != NULL)
    batch->claims = (Claim *) (batch->statuses + batch->count);
  else if (clew_invocation_lock ())
    {
      clew_output_fail (ENOMEM);
      clew_invocation_unlock ();
    }
  return batch->statuses != NULL;
}

/* Claim first: MPI resets the handles of the requests that it completes. */
static inline void
batch_claim (Batch *batch)
{
  for (int i = 0; i < batch->count; i++)
    {
      Claim *claim = &batch->claims[i];

      claim->slot = clew_slots_claim_request (&batch->requests[i]);
      claim->is_pending = claim->slot != CLEW_NO_SLOT
                              ? (*clew_slots_flags (claim->slot) & CLEW_SLOT_ACTIVE) != 0
                              : batch->requests[i] != MPI_REQUEST_NULL;
    }
}

static inline void
batch_settle (const Batch *batch)
{
  for (int i = batch->count - 1; i >= 0; i--)
    if (batch->requests[i] == MPI_REQUEST_NULL)
      clew_slots_release (batch->claims[i].slot);
    else
      clew_slots_restore (batch->claims[i].slot, &batch->requests[i]);
}

int
clew_wrap_start (ClewInvocation *call, ClewStartArguments *a)
{
  ClewRecord *record;
  Batch batch;

  batch_init (&batch, a->request, a->count, a->requests);
  if (!batch_allocate (&batch))
    return call->invoke (a);
  record = clew_invocation_begin (call);
  batch_claim (&batch);
  clew_record_open_item (record, CLEW_ITEM_START);
  for (int i = 0; i < batch.count; i++)
    clew_record_append (record, batch.claims[i].slot);

  clew_invocation_resume (call, clew_invocation_run (call));
  for (int i = 0; i < batch.count && call->result == MPI_SUCCESS; i++)
    if (batch.claims[i].slot != CLEW_NO_SLOT)
      clew_slots_activate (batch.claims[i].slot, &batch.requests[i]);
  batch_settle (&batch);
  batch_clear (&batch);
  return clew_invocation_end (call);
}

int
clew_wrap_abandon (ClewInvocation *call, ClewAbandonArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  bool frees = clew_invocation_is (call, CLEW_TRAIT_FREES);
  MPI_Request handle = a->request != NULL ? *a->request : MPI_REQUEST_NULL;
  MPI_Request own = handle;
  int slot = clew_slots_claim_request (frees ? a->request : &own);

  CLEW_RECORD_ADD (record, frees ? CLEW_ITEM_FREE : CLEW_ITEM_CANCEL, slot);
  /* At once: another thread may be about to wait for the request that this one cancels. For the
   * same reason, an alias stays in the program's variable. */
  if (frees)
    clew_slots_release (slot);
  else
    clew_slots_restore (slot, &handle);
  if (own != handle)
    a->request = &own;
  has_cancelled |= !frees;
  return clew_invocation_finish (call);
}

static inline void
add_completion (ClewRecord *record, const Batch *batch, int position, const MPI_Status *status)
{
  unsigned unknown = 0;
  unsigned *flags;
  int was_cancelled = 0;
  int slot;

  if (position < 0 || position >= batch->count || !batch->claims[position].is_pending)
    return;
  slot = batch->claims[position].slot;
  flags = slot != CLEW_NO_SLOT ? clew_slots_flags (slot) : &unknown;
  *flags &= ~CLEW_SLOT_ACTIVE;
  if (has_cancelled && slot != CLEW_NO_SLOT)
    PMPI_Test_cancelled (status, &was_cancelled);

  if (was_cancelled)
    CLEW_RECORD_ADD (record, CLEW_ITEM_CANCELLED, position);
  else if (*flags & CLEW_SLOT_RECEIVES)
    clew_record_add_status (record, position, status);
  else
    CLEW_RECORD_ADD (record, CLEW_ITEM_DONE, position);
}

static inline bool
is_any_pending (const Batch *batch, const int *positions, int count)
{
  for (int i = 0; i < count; i++)
    if (batch->claims[positions[i]].is_pending)
      return true;
  return false;
}

/* In the order in which MPI gave them, which a replay must repeat. */
static inline void
add_completions (ClewRecord *record, const Batch *batch, const ClewInvocation *call,
                 const MPI_Status *statuses)
{
  const ClewCompleteArguments *a = call->arguments;
  int error = clew_error_class (call->result);
  bool lists_seen;
  int count;
  const int *positions = a->outcount != NULL ? a->indices : a->index;

  /* Any other error is about the call's own arguments. */
  if (error != MPI_SUCCESS && error != MPI_ERR_TRUNCATE && error != MPI_ERR_IN_STATUS)
    return;
  count = a->outcount != NULL ? *a->outcount : a->index != NULL ? 1 : batch->count;
  /* A call may choose a request that an earlier one has peeked at. A replay needs that too, unless
   * it can leave the choice among only such requests to MPI. */
  lists_seen = positions != NULL
               && (clew_invocation_is (call, CLEW_TRAIT_PEEK)
                   || (count > 1 && is_any_pending (batch, positions, count)));
  for (int i = 0; i < count; i++)
    if (lists_seen && positions[i] >= 0 && !batch->claims[positions[i]].is_pending)
      CLEW_RECORD_ADD (record, CLEW_ITEM_DONE, positions[i]);
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): MPI has filled the statuses */
    else if (error != MPI_ERR_IN_STATUS
             || clew_error_class (statuses[i].MPI_ERROR) != MPI_ERR_PENDING)
      add_completion (record, batch, positions != NULL ? positions[i] : i, &statuses[i]);
}

static inline bool
found_nothing (const ClewCompleteArguments *a)
{
  return (a->flag != NULL && !*a->flag) || (a->outcount != NULL && *a->outcount == 0);
}

/* Returns: where MPI will put the statuses, which pairing needs even if the program does not. */
static inline const MPI_Status *
keep_statuses (const ClewInvocation *call, ClewCompleteArguments *a, const Batch *batch)
{
  if (!clew_invocation_is (call, CLEW_TRAIT_MANY))
    return a->status = a->status != MPI_STATUS_IGNORE ? a->status : batch->statuses;
  return a->statuses = a->statuses != MPI_STATUSES_IGNORE ? a->statuses : batch->statuses;
}

CLEW_HOT_CORE int
clew_wrap_complete (ClewInvocation *call, ClewCompleteArguments *a)
{
  const MPI_Status *statuses;
  ClewRecord *record;
  Batch batch;
  int result;

  batch_init (&batch, call->number == CLEW_MPI_REQUEST_GET_STATUS ? &a->peeked : a->request,
              a->count, a->requests);
  if (!batch_allocate (&batch))
    return call->invoke (a);
  statuses = keep_statuses (call, a, &batch);
  record = clew_invocation_begin (call);
  batch_claim (&batch);
  clew_record_open_item (record, CLEW_ITEM_AWAIT);
  for (int i = 0; i < batch.count; i++)
    clew_record_append (record, batch.claims[i].is_pending ? batch.claims[i].slot : CLEW_NO_SLOT);

  result = clew_invocation_run (call);
  if (result == MPI_SUCCESS && clew_invocation_is (call, CLEW_TRAIT_POLL) && found_nothing (a))
    clew_invocation_resume_failed (call);
  else
    add_completions (clew_invocation_resume (call, result), &batch, call, statuses);
  batch_settle (&batch);
  batch_clear (&batch);
  return clew_invocation_end (call);
}
