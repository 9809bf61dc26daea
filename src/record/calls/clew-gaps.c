#include "clew-gaps.h"

#include "clew-comms.h"
#include "clew-heartbeat.h"
#include "clew-invocation.h"
#include "clew-job.h"
#include "clew-sites.h"

#include <stdlib.h>

/* The three texts join into one clause, around the name of a call. */
static void
warn (const char *before, const char *name, const char *after)
{
  static bool has_warned;

  if (has_warned || !clew_job_has_folder ())
    return;
  has_warned = true;
  clew_job_make_folder ();
  clew_job_warn ("%s%s%s, so %s", before, name, after,
                 getenv (CLEW_SETTING_PLANS) != NULL
                     ? "the replay may differ from the recorded run"
                     : "the run cannot be checked in full; \"clew info\" says what is missing");
}

/* Only MPI_Init or MPI_Session_init opens a rank's file, and it may never come. */
static void
explain_no_init (const char *name)
{
  if (!clew_job_has_folder ())
    return;
  clew_job_make_folder ();
  clew_job_notify ("the program calls %s before MPI_Init or MPI_Session_init, and nothing is "
                   "recorded unless one of those follows",
                   name);
}

bool
clew_gaps_note (ClewGap gap, const char *name, const void *caller)
{
  ClewRecord *fact;
  uint32_t site;

  clew_heartbeat_note_gap ();
  if (!clew_invocation_lock ())
    return false;
  site = caller != NULL ? clew_sites_find (caller, 0) : 0;
  fact = clew_stream_begin_fact ();
  CLEW_RECORD_ADD (fact, CLEW_ITEM_GAP, gap, site);
  clew_record_append_text (fact, name);
  clew_stream_end_fact ();

  if (gap == CLEW_GAP_UNWATCHED)
    warn ("Clew cannot watch for calls that it does not record", "", "");
  else if (clew_comms_are_live)
    warn ("the program calls ", name, ", which Clew does not record");
  else
    explain_no_init (name);
  clew_invocation_unlock ();
  return true;
}

void
clew_gaps_warn_of_window_sync (const ClewMpiCallInfo *call)
{
  warn ("the program calls ", call->name, ", and Clew does not know how that orders the ranks");
}

void
clew_gaps_warn_of_outsiders (void)
{
  warn ("the program has spawned or connected processes, which Clew does not record", "", "");
}
