/* How sets of events are ordered by happened-before. */
#pragma once

#include "clew-trace.h"

/* Of A to B. Bit 0 is A ~> B, and bit 1 is B ~> A. */
typedef enum
{
  CLEW_PARALLEL,
  CLEW_PRECEDES,
  CLEW_FOLLOWS,
  CLEW_OVERLAPS,
} ClewRelation;

/* Returns: (transfer none): the language's word for it. */
const char *clew_relation_name (ClewRelation relation);

/* Answers any question exactly, and a series of them in linear time overall where they move
 * forward through the run. Sets of events are non-empty arrays of guint32. */
typedef struct _ClewRelater ClewRelater;

ClewRelater *clew_relater_new (const ClewTrace *trace);
void clew_relater_free (ClewRelater *relater);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewRelater, clew_relater_free)

/* It is quickest with the earlier set as @a. */
ClewRelation clew_relater_relate (ClewRelater *relater, const GArray *a, const GArray *b);

/* @events holds disjoint sets one after another, and @ends says where each one ends.
 * Returns: the first set that is not parallel to all those before it, or CLEW_NONE. */
guint32 clew_relater_first_ordered (ClewRelater *relater, const GArray *events, const GArray *ends);

/* One step between ranks: a message, a probe's sight of one, or a collective. */
typedef struct
{
  guint32 from;
  guint32 to;
} ClewHop;

/* Returns: (transfer full) (element-type ClewHop) (nullable): a path from an event of @from to one
 * of @to with the fewest hops, or NULL if there is none. Its first and last entries are no hops:
 * they name the two ends, with .from equal to .to. */
GArray *clew_shortest_path (const ClewTrace *trace, const GArray *from, const GArray *to);
