/* Faults that need no model: hangs, lost messages, unsafe sends and races.
 * Events here are those of the plain trace. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_FINDING_DEADLOCK,
  CLEW_FINDING_COLLECTIVE_MISMATCH,
  CLEW_FINDING_UNRECEIVED_MESSAGE,
  CLEW_FINDING_UNFINISHED_REQUEST,
  CLEW_FINDING_NEEDS_BUFFERING,
  CLEW_FINDING_RACE, /* the only one that is a warning, not an error */
} ClewFindingKind;

/* Returns: (transfer none): "deadlock", "needs-buffering", and so on. */
const char *clew_finding_kind_name (ClewFindingKind kind);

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

/* Like ranks of a deadlock: a node of its wait-for graph. */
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
  GString *text;  /* lines, with no newline at the end; the first can stand alone */
  GArray *ranks;  /* guint32, ascending */
  GArray *places; /* ClewPlace */
  guint64 count;  /* how often it happens at these source lines */
  GArray *groups; /* ClewHangGroup, causes first; only of a deadlock */
} ClewFinding;

typedef struct
{
  ClewTrace *trace;
  GPtrArray *findings; /* ClewFinding, by kind */
  const char *note;    /* nullable: why some checks were left out */
} ClewChecks;

/* For a fixed number of ranks, it takes time about linear in the trace. Cancelling skips checks.
 * Returns: (transfer full) */
ClewChecks *clew_checks_new (ClewTrace *trace, GCancellable *cancellable);
void clew_checks_free (ClewChecks *checks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewChecks, clew_checks_free)

static inline guint32
clew_place_site (const ClewTrace *trace, ClewPlace place)
{
  return clew_trace_call (trace, place.rank, place.call).signature->site;
}
