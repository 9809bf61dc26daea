/* For a receive that hangs, the send that was probably meant for it. */
#pragma once

#include "clew-check-private.h"

/* The one thing in which they differ, the likeliest mistake first. */
typedef enum
{
  CLEW_NEAR_MISS_KIND_TAG,
  CLEW_NEAR_MISS_KIND_COMM,
  CLEW_NEAR_MISS_KIND_DESTINATION,
  CLEW_NEAR_MISS_KIND_SOURCE,
  CLEW_NEAR_MISS_KIND_NONE,
} ClewNearMissKind;

typedef struct
{
  ClewNearMissKind kind;
  guint32 send;
} ClewNearMiss;

typedef struct _ClewUnmatchedSends ClewUnmatchedSends;

/* Finds the unreceived sends on channels that have never delivered anything. Other unreceived
 * ones are just early for a later receive. */
ClewUnmatchedSends *clew_unmatched_sends_new (const ClewChecker *checker);
void clew_unmatched_sends_free (ClewUnmatchedSends *unmatched);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewUnmatchedSends, clew_unmatched_sends_free)

ClewNearMiss clew_unmatched_sends_find_near_miss (const ClewUnmatchedSends *unmatched,
                                                  const ClewShape *posted);
