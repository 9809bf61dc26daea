/* Requests that a replay posts in place of the program's. An operation that was cancelled must
 * match nothing, and a persistent wildcard needs another source each time it starts; a persistent
 * send may have to go as a copy. The program keeps its own handle of a persistent request, and the
 * substitute is swapped in around each call. */
#pragma once

#include "clew-cores.h"
#include "clew-plan.h"

void clew_substitutes_start (void);

/* Lets MPI move the rank's messages, and receives none. */
void clew_substitutes_drive_progress (void);

/* Makes *@request one that ends only by being cancelled. Returns: MPI's result. */
int clew_substitutes_post_unmatchable (MPI_Request *request);

/* Makes *@request one that is complete. Returns: MPI's result. */
int clew_substitutes_post_finished (MPI_Request *request);

/* Remember a persistent receive or send that has just been made. */
void clew_substitutes_add_receive (const ClewReceiveArguments *a);
void clew_substitutes_add_send (const ClewSendArguments *a);

bool clew_substitutes_is_send (MPI_Request request);

/* Sends a copy in place of starting the send @request. Returns: MPI's result. */
int clew_substitutes_start_copy (MPI_Request request);

/* Starts *@request, or a substitute that will come to @match. Returns: MPI's result. */
int clew_substitutes_start_request (MPI_Request *request, const ClewPlanMatch *match);

/* For a request that is about to be freed. */
void clew_substitutes_remove (MPI_Request request);

/* Returns: (transfer full) (nullable): the program's own handles, for clew_substitutes_swap_out. */
MPI_Request *clew_substitutes_swap_in (MPI_Request *requests, int count);
void clew_substitutes_swap_out (MPI_Request *requests, int count, MPI_Request *own);

/* Narrows the wildcards among *@source and *@tag to @match. */
static inline void
clew_match_narrow (const ClewPlanMatch *match, int *source, int *tag)
{
  if (match->fate != CLEW_FATE_COMPLETED)
    return;
  if (*source == MPI_ANY_SOURCE && match->source >= 0)
    *source = match->source;
  if (*tag == MPI_ANY_TAG && match->tag >= 0)
    *tag = match->tag;
}
