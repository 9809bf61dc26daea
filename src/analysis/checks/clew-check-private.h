/* What the checks share. */
#pragma once

#include "clew-call-paths.h"
#include "clew-causal-pass.h"
#include "clew-check-table.h"
#include "clew-check.h"
#include "clew-collective-instances.h"
#include "clew-measurement-gaps.h"
#include "clew-table.h"
#include "clew-unreceived-sends.h"
#include "clew-wording.h"

typedef struct
{
  const ClewTrace *shown; /* as the user numbers its events */
  const ClewTrace *trace; /* the plain one */
  gboolean has_true_end;  /* no rank's last calls were lost */
  gboolean has_pairing;   /* no messages or collectives are missing */
  gboolean has_order;     /* nor is any other synchronization, or a rank of another world */
  const ClewStandings *standings;
  GArray *graph; /* the wait-for graph; only with a true end */
  ClewCollectiveInstances *instances;
  ClewUnreceivedSends *unreceived;
  ClewCallPaths *paths;
  GPtrArray *findings;

  /*< private >*/
  ClewTable *keys;
  guint row;         /* of the function that is running; CLEW_NONE in the pass over the calls */
  GArray *followers; /* ClewCallFollower */
} ClewChecker;

#define CLEW_DECLARE_KIND(kind, name, title, severity, needs, run) CLEW_FINDING_##kind,
#define CLEW_DECLARE_CHECK(kind, name, title, severity, needs, run) void run (ClewChecker *checker);

enum
{
  CLEW_CHECKS (CLEW_DECLARE_KIND)
};

CLEW_CHECKS (CLEW_DECLARE_CHECK)

typedef struct
{
  const char *name;
  const char *title;
  ClewSeverity severity;
  ClewCheckNeeds needs;
  void (*run) (ClewChecker *checker);
} ClewCheck;

/* A row for each ClewFindingKind. */
extern const ClewCheck clew_check_table[];

typedef void (*ClewReportFunc) (ClewChecker *checker, gpointer data);

typedef struct
{
  ClewVisitor visitor;
  ClewReportFunc report;
  GDestroyNotify free_data;
} ClewCallFollower;

/* Adds @visitor to the one pass over the calls that all checks share, which comes after their
 * functions have run. Then @report (nullable) is called, unless the pass was cancelled, and at last
 * @free_data (nullable). Both get the visitor's data. */
void clew_checker_follow_calls (ClewChecker *checker, ClewVisitor visitor, ClewReportFunc report,
                                GDestroyNotify free_data);

/* Counts one more fault on @rank. Faults with the same kind and @key are one finding.
 * Returns: (transfer none): the finding; its .count is 1 if it still needs its text and places. */
ClewFinding *clew_checker_count (ClewChecker *checker, ClewFindingKind kind, const guint32 *key,
                                 guint key_length, guint32 rank);

/* The same for faults that are one finding if they are at the same line, whatever its callers. */
ClewFinding *clew_checker_count_at (ClewChecker *checker, ClewFindingKind kind, guint32 site,
                                    guint32 rank);

/* Returns: the call that @thread (nullable) of @rank is in or made last, or the rank's last. */
ClewPlace clew_checker_place_of (const ClewChecker *checker, guint32 rank,
                                 const ClewThreadStanding *thread);

/* Returns: (transfer none) (nullable): the mismatch on the communicator of the collective that
 * the call at @place enters or awaits. */
ClewFinding *clew_checker_find_mismatch (const ClewChecker *checker, ClewPlace place);

void clew_finding_add_place (ClewFinding *finding, ClewPlace place, guint32 site);

/* Notes that the finding also concerns @rank at @site, without making that one of its places. */
void clew_finding_note_site (ClewFinding *finding, guint32 rank, guint32 site);

/* Where ranks came to one of the finding's lines by different callers, adds a line for each way. */
void clew_finding_say_forks (ClewFinding *finding, const ClewChecker *checker);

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

/* Both return: (transfer none): the call's name, or "a call". */
const char *clew_signature_name (const ClewSignature *signature);
const char *clew_call_name (const ClewTrace *trace, guint32 rank, guint32 call);

/* Returns: whether the call is a test, or ends with any one of its requests. */
gboolean clew_call_takes_any (const ClewSignature *signature);

/* @next gives each rank's successor, or CLEW_NONE.
 * Returns: (transfer full) (element-type GArray): the ranks of each cycle, in its order. */
GPtrArray *clew_find_cycles (const guint32 *next, guint32 n_ranks);
