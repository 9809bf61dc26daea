/* A deadlock's ranks, each with the one thing that best explains its wait. */
#pragma once

#include "clew-near-miss.h"
#include "clew-wait-for-graph.h"

typedef struct
{
  const ClewPending *pending; /* NULL for a rank that is not stuck */
  ClewNearMiss near_miss;
  guint32 awaited; /* one rank that it waits for in vain, or CLEW_NONE */
  ClewHangRole role;
  guint32 group;          /* or CLEW_NONE */
  gboolean is_behind_odd; /* it waits for a rank that is in a collective nearly alone */
} ClewHungRank;

typedef struct
{
  const ClewChecker *checker;
  const GArray *graph;
  ClewHungRank *ranks;
} ClewHang;

/* Writes the text and places of a finding that has its groups. If it @is_explained already, that is
 * only who waits as a result. */
void clew_hang_describe (const ClewHang *hang, ClewFinding *finding, gboolean is_explained);

/* Returns: the call in which the stuck @rank waits. */
static inline ClewPlace
clew_hang_place_of (const ClewHang *hang, guint32 rank)
{
  return (ClewPlace){ rank, hang->ranks[rank].pending->waiting_call,
                      hang->ranks[rank].pending->event };
}
