/* Faults that need no model: crashes, hangs, lost messages, unsafe sends and races.
 * Events here are those of the plain trace. */
#pragma once

#include "clew-standing.h"

/* A row of clew-check-table.h. */
typedef guint ClewFindingKind;

/* Returns: (transfer none): "deadlock", "needs-buffering", and so on. */
const char *clew_finding_kind_name (ClewFindingKind kind);

/* Returns: (transfer none): "Deadlock", "Unsafe send", and so on, translated. */
const char *clew_finding_kind_title (ClewFindingKind kind);

/* A call that a finding speaks of. */
typedef struct
{
  guint32 rank;
  guint32 call;
  guint32 event; /* or CLEW_NONE */
} ClewPlace;

typedef enum
{
  CLEW_HANG_CAUSE,
  CLEW_HANG_VICTIM,
  CLEW_HANG_FINISHED, /* it has reached MPI_Finalize, and others wait for it */
} ClewHangRole;

/* Ranks of a deadlock that wait alike: a node of its wait-for graph, as it is shown. */
typedef struct
{
  ClewHangRole role;
  GArray *ranks; /* guint32, ascending */
  guint32 site;
  const char *call;   /* "MPI_Recv" */
  gboolean needs_any; /* one of those that it waits for would do; else it needs them all */
  GArray *awaited;    /* guint32, ascending: the groups that it waits for, perhaps itself */
} ClewHangGroup;

typedef struct
{
  ClewFindingKind kind;
  gboolean is_error;  /* else it is a warning */
  gboolean ended_run; /* it is why the run did not finish */
  GString *text;      /* lines, with no newline at the end; the first can stand alone */
  GArray *ranks;      /* guint32, ascending */
  GArray *victims;    /* guint32, ascending: ranks that it ended or held up */
  GArray *places;     /* ClewPlace, the cause first */
  GArray *sites;      /* guint32: each place's line, which for a crash or a stall is not a call's */
  guint64 count;      /* how often it happens at these source lines */
  GArray *groups;     /* ClewHangGroup, causes first; only of a hang */

  /*< private >*/
  guint row;            /* of the check that reported it */
  GHashTable *ranks_at; /* nullable; from a site to a GArray of ranks */
  gboolean is_parting;  /* collectives went out of step before the fault showed */
} ClewFinding;

typedef enum
{
  CLEW_VERDICT_CLEAN,
  CLEW_VERDICT_FAULT,
  CLEW_VERDICT_UNFINISHED, /* it still runs, or was ended from outside while it could go on */
  CLEW_VERDICT_UNKNOWN,    /* no error was found, but the trace does not show that there is none */
} ClewRunVerdict;

/* Returns: (transfer none): "clean", and so on. */
const char *clew_verdict_name (ClewRunVerdict verdict);

typedef struct
{
  ClewTrace *trace;
  ClewStandings *standings;
  GPtrArray *findings; /* ClewFinding: errors first, and of those what ended the run */
  ClewRunVerdict verdict;
  const char *note;    /* nullable: why some checks were left out */
  const char *summary; /* the verdict as a sentence; NULL for a fault */
} ClewChecks;

/* For a fixed number of ranks, it takes time about linear in the trace. Cancelling skips checks.
 * Returns: (transfer full) */
ClewChecks *clew_checks_new (ClewTrace *trace, GCancellable *cancellable);
void clew_checks_free (ClewChecks *checks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewChecks, clew_checks_free)

/* Returns: whether @finding can explain why a job that still runs makes no progress. */
gboolean clew_checks_is_hang (const ClewChecks *checks, const ClewFinding *finding);

/* Both return: (transfer full): lines as `clew check` prints them. */
char *clew_finding_to_text (const ClewFinding *finding);
char *clew_checks_to_text (const ClewChecks *checks);

static inline guint32
clew_place_site (const ClewTrace *trace, ClewPlace place)
{
  return place.call != CLEW_NONE ? clew_trace_call (trace, place.rank, place.call).signature->site
                                 : 0;
}

/* Returns: what places at one line have in common, whatever their callers. */
static inline guint32
clew_place_line (const ClewTrace *trace, ClewPlace place)
{
  return clew_trace_line_of (trace, clew_place_site (trace, place));
}
