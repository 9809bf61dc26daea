/* Requests that a rank had neither completed nor freed when it reached MPI_Finalize.
 *
 * This is the pattern for a check that follows the calls: it holds only what is in flight, and
 * reports when the pass is over. */

#include "clew-call-work.h"
#include "clew-check-private.h"

typedef struct
{
  ClewOperation operation;
  const ClewSignature *signature; /* of the call that started it */
} Request;

static void
add_started (const ClewCallRecord *record, gpointer requests)
{
  for (guint32 i = 0; i < record->started.length; i++)
    {
      Request request = { record->started.items[i], record->call.signature };

      if (request.operation.shape->flags & CLEW_SHAPE_NONBLOCKING)
        g_hash_table_insert (requests, GUINT_TO_POINTER (request.operation.id),
                             g_memdup2 (&request, sizeof request));
    }
}

static void
remove_ended (const ClewCallRecord *record, gpointer requests)
{
  for (guint32 i = 0; i < record->ended.length; i++)
    if (record->ended.items[i].shape->flags & CLEW_SHAPE_NONBLOCKING)
      g_hash_table_remove (requests, GUINT_TO_POINTER (record->ended.items[i].id));
}

/* Sends first, and then by rank and call, so that the report does not depend on the pass. */
static int
compare_requests (gconstpointer a, gconstpointer b)
{
  const ClewOperation *left = &((const Request *) a)->operation;
  const ClewOperation *right = &((const Request *) b)->operation;

  if (left->event != right->event)
    return clew_compare_indices (&left->event, &right->event);
  if (left->shape->rank != right->shape->rank)
    return clew_compare_indices (&left->shape->rank, &right->shape->rank);
  return clew_compare_indices (&left->call, &right->call);
}

static void
report_request (ClewChecker *checker, const Request *request)
{
  const ClewSignature *signature = request->signature;
  const ClewOperation *operation = &request->operation;
  ClewPlace place = { operation->shape->rank, operation->call, operation->event };
  g_autofree char *at = NULL;
  ClewFinding *finding;

  /* Until MPI_Finalize it may yet be completed, and so it may have been in a gap. */
  if (!clew_standings_has_finished (checker->standings, place.rank)
      || !clew_call_follows_gaps (checker->trace, place.rank, place.call))
    return;
  finding =
      clew_checker_count_at (checker, CLEW_FINDING_UNFINISHED_REQUEST, signature->site, place.rank);
  if (finding->count > 1)
    return;
  at = clew_phrase_site (checker->trace, signature->site);
  clew_finding_add_place (finding, place, signature->site);
  clew_finding_say (
      finding,
      /* Translators: the strings are an MPI call, and " at FILE:LINE" or nothing. */
      _ ("rank %u started a request with %s%s, and finished without completing or freeing it"),
      place.rank, clew_signature_name (signature), at);
}

static void
report_requests (ClewChecker *checker, gpointer requests)
{
  g_autoptr (GList) sorted = g_list_sort (g_hash_table_get_values (requests), compare_requests);

  for (const GList *link = sorted; link != NULL; link = link->next)
    report_request (checker, link->data);
}

void
clew_check_unfinished (ClewChecker *checker)
{
  GHashTable *requests;

  /* That is far quicker to learn than a pass over the calls. */
  if (!clew_trace_has_unended_operations (checker->trace))
    return;
  requests = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  clew_checker_follow_calls (checker, (ClewVisitor){ add_started, remove_ended, requests },
                             report_requests, (GDestroyNotify) g_hash_table_unref);
}
