/* What each call would have had to wait for, had MPI buffered no standard send and let no
 * collective return before all its members had come.
 *
 * A call waits for conditions. Calls are numbered through the whole trace, and condition N is that
 * call N has been entered. After those comes one for each collective instance: that all its
 * participants have entered it. */
#pragma once

#include "clew-check-private.h"

typedef enum
{
  CLEW_NEED_CERTAIN,    /* the real run waited for it too */
  CLEW_NEED_COLLECTIVE, /* it may have returned early */
  CLEW_NEED_RECEIVER,   /* it may have been buffered */
} ClewNeedKind;

typedef struct
{
  guint32 call; /* first, so that needs sort as indices */
  guint32 condition;
  guint32 event; /* or CLEW_NONE */
  ClewNeedKind kind;
} ClewNeed;

typedef struct
{
  guint32 *first_call; /* for each rank, and one past the last */
  GArray *needs;       /* ClewNeed, by call */
  /* A bit for each call in which other timing could have taken its rank another way: one that has
   * a wildcard with a choice of senders posted, or other threads beside it. */
  guint64 *has_choice;
} ClewStrictNeeds;

ClewStrictNeeds clew_strict_needs_find (const ClewChecker *checker);
void clew_strict_needs_clear (ClewStrictNeeds *strict);
