/* The program's outstanding requests and matched messages.
 *
 * Each holds the lowest free slot, so that a loop uses the same slots in every round and its
 * records repeat. A call claims the slots that it works on, which hides them from other claims, and
 * afterwards releases or restores each. Callers hold the recorder's lock.
 *
 * An MPI may give one handle to all requests that finish at once, and nothing would then tell which
 * of them the program waits for. So where a handle is in use already, the program gets an alias: a
 * finished request of the slot's own. A claim turns it back, so MPI sees only its own handles. */
#pragma once

#include "clew-record.h"

#include <mpi.h>

typedef enum
{
  CLEW_SLOT_RECEIVES = 1 << 0,
  CLEW_SLOT_ACTIVE = 1 << 1,
  CLEW_SLOT_MESSAGE = 1 << 2,
  CLEW_SLOT_HAS_SOURCE = 1 << 3, /* a receive from a real peer, whose status no alias could give */
} ClewSlotFlags;

/* Give the new handle a slot, and add that to @record. */
void clew_slots_add_request (ClewRecord *record, MPI_Request *request, unsigned flags);
void clew_slots_add_message (ClewRecord *record, const MPI_Message *message);

/* Return: the slot, or CLEW_NO_SLOT. The pointer is nullable. */
int clew_slots_claim_request (MPI_Request *request);
int clew_slots_claim_message (const MPI_Message *message);

/* Returns: the slot of the persistent @request or CLEW_NO_SLOT, even while it is claimed. */
int clew_slots_find_request (MPI_Request request);

/* Frees all slots, whose handles mean nothing once MPI has been started again. */
void clew_slots_clear (void);

/* Both ignore CLEW_NO_SLOT. Restoring in the reverse order of the claims undoes them. */
void clew_slots_release (int slot);
void clew_slots_restore (int slot, MPI_Request *request);

/* Marks a claimed slot as started. Open MPI may have given it a new handle. */
void clew_slots_activate (int slot, const MPI_Request *request);

/* Returns: (transfer none): the ClewSlotFlags of @slot, until the next one is added. */
unsigned *clew_slots_flags (int slot);

/* Adds what @status says of a finished receive or probe to @record. */
void clew_record_add_status (ClewRecord *record, int position, const MPI_Status *status);
