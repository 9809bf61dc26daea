/* What the checks share. */
#pragma once

#include "clew-check.h"
#include "clew-collective-instances.h"
#include "clew-table.h"
#include "clew-unreceived-sends.h"
#include "clew-wording.h"

typedef struct
{
  const ClewTrace *shown; /* as the user numbers its events */
  const ClewTrace *trace; /* the plain one */
  gboolean has_true_end;  /* no rank's last calls were lost */
  gboolean has_pairing;   /* no messages or collectives are missing */
  gboolean has_order;     /* nor is any other synchronization, or any process */
  const ClewStandings *standings;
  GArray *waiters; /* the wait-for graph; only with a true end */
  ClewCollectiveInstances *meetings;
  ClewUnreceivedSends *loose_sends;
  GPtrArray *findings;
  ClewTable *keys;
} ClewChecker;

/* Counts one more fault on @rank. Faults with the same kind and @key are one finding.
 * Returns: (transfer none): the finding; its .count is 1 if it still needs its text and places. */
ClewFinding *clew_checker_count (ClewChecker *checker, ClewFindingKind kind, const guint32 *key,
                                 guint key_length, guint32 rank);

/* Returns: the call that @thread (nullable) of @rank is in or made last, or the rank's last. */
ClewPlace clew_checker_place_of (const ClewChecker *checker, guint32 rank,
                                 const ClewThreadStanding *thread);

/* Returns: (transfer none) (nullable): the mismatch that has put the collective out of step which
 * the call at @place enters or awaits. */
ClewFinding *clew_checker_find_mismatch (const ClewChecker *checker, ClewPlace place);

void clew_finding_add_place (ClewFinding *finding, ClewPlace place, guint32 site);

/* Adds a line for each of the user's nearest frames above @site. */
void clew_finding_say_callers (ClewFinding *finding, const ClewTrace *trace, guint32 site);

/* Phrases to fill a whole sentence with. All return: (transfer full). */

/* " at gauss.c:41", or nothing for an unknown site. */
char *clew_phrase_site (const ClewTrace *trace, guint32 site);

/* The same for @place, which it adds to those of @finding. */
char *clew_finding_cite (ClewFinding *finding, const ClewTrace *trace, ClewPlace place);

/* "tag 7" */
char *clew_phrase_tag (const ClewShape *shape);

/* "rank 3" or "ranks 0..7" */
char *clew_phrase_ranks (const GArray *ranks);

/* Adds a line to the finding's text. */
void clew_finding_say (ClewFinding *finding, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Returns: (transfer none): the call's name, or "a call". */
const char *clew_call_name (const ClewTrace *trace, guint32 rank, guint32 call);

/* Returns: whether the call is a test, or ends with any one of its requests. */
gboolean clew_call_takes_any (const ClewSignature *signature);

/* @next gives each rank's successor, or CLEW_NONE.
 * Returns: (transfer full) (element-type GArray): the ranks of each cycle, in its order. */
GPtrArray *clew_find_cycles (const guint32 *next, guint32 n_ranks);

void clew_check_deaths (ClewChecker *checker);
void clew_check_handled_errors (ClewChecker *checker);
void clew_check_truncation (ClewChecker *checker);
void clew_check_stall (ClewChecker *checker);
void clew_check_deadlock (ClewChecker *checker);
void clew_check_collectives (ClewChecker *checker);
void clew_check_unreceived (ClewChecker *checker);
void clew_check_unfinished (ClewChecker *checker);
void clew_check_buffering (ClewChecker *checker);
void clew_check_races (ClewChecker *checker);
