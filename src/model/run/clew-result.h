/* What one statement produced. It never changes, and any thread may read it. */
#pragma once

#include "clew-match.h"
#include "clew-partition.h"
#include "clew-stop-report.h"

typedef enum
{
  CLEW_RESULT_MATCH,
  CLEW_RESULT_PRINT, /* pictures put its values beside the nodes */
  CLEW_RESULT_SHOW,  /* pictures plot its values, and colour the nodes by them */
  CLEW_RESULT_ASSERT,
  CLEW_RESULT_PARTITION,
  CLEW_RESULT_VIEW,
  CLEW_RESULT_SELECT,
  CLEW_RESULT_BREAK,
} ClewResultKind;

/* Nodes are always those of .match->tree. */
typedef struct
{
  ClewResultKind kind;
  char *statement; /* its text */
  ClewMatch *match;

  /* print, show, assert */
  const char *node_name;
  char *expression;
  ClewColumn *values;

  /* assert */
  gboolean holds;
  GArray *failed_at;   /* guint32 rows of .values */
  GPtrArray *evidence; /* char *: for the first few of them, the values that were tested */

  ClewPartition *partition; /* partition, view */
  ClewTree *view;           /* view */
  guint32 node;             /* select; break: its last target */
  ClewStopReport *stop;     /* break */
  ClewBreak break_kind;     /* break */
} ClewResult;

ClewResult *clew_result_ref (ClewResult *result);
void clew_result_unref (ClewResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewResult, clew_result_unref)

/* Returns: whether it is a failed match or assertion. With @strict, unmatched or unpaired events
 * fail a match too. */
gboolean clew_result_fails (const ClewResult *result, gboolean strict);

/* For a break. Returns: (transfer full) (nullable): the statements that select the next node with
 * events beside its target, or else beside an ancestor of that, and break there in the same way. */
char *clew_result_write_step (const ClewResult *result);

/* Returns: (transfer full): the report, without any tree: whole lines that fit a screen. The
 * first line of a match's is its verdict. */
char *clew_result_report (const ClewResult *result);
