/* For a receive that hangs, the send that was probably meant for it. */
#pragma once

#include "clew-check-private.h"

/* The one thing in which they differ, the likeliest slip first. */
typedef enum
{
  CLEW_SLIP_TAG,
  CLEW_SLIP_COMM,
  CLEW_SLIP_DESTINATION,
  CLEW_SLIP_SOURCE,
  CLEW_SLIP_NONE,
} ClewSlip;

typedef struct
{
  ClewSlip slip;
  guint32 send;
} ClewNearMiss;

typedef struct _ClewStrays ClewStrays;

/* Finds the unreceived sends on channels that have never delivered anything. Other unreceived
 * ones are just early for a later receive. */
ClewStrays *clew_strays_new (const ClewChecker *checker);
void clew_strays_free (ClewStrays *strays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewStrays, clew_strays_free)

ClewNearMiss clew_strays_find_near_miss (const ClewStrays *strays, const ClewShape *posted);
