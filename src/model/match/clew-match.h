/* The outcome of one `match`. It never changes, and any thread may read it. */
#pragma once

#include "clew-relation.h"
#include "clew-tree.h"

typedef enum
{
  CLEW_MATCHED,
  CLEW_RELATION_FAILED,
  CLEW_SEARCH_FAILED,
} ClewStatus;

typedef enum
{
  CLEW_MISS_EVENT,    /* another event, or none, stood where one was expected */
  CLEW_MISS_TAKEN,    /* a lower rank had just taken the event */
  CLEW_MISS_FOLLOW,   /* `@` could not follow the event */
  CLEW_MISS_EMPTY,    /* the chain matched, but took nothing */
  CLEW_MISS_LEFTOVER, /* `end` found an event */
} ClewMissKind;

/* Why one rank's try failed, at the furthest point that it reached. */
typedef struct
{
  ClewMissKind kind;
  guint32 rank;         /* whose try it was */
  guint32 at_rank;      /* where the head was */
  guint32 found;        /* an event, or CLEW_NONE at the end of the rank */
  const char *expected; /* interned; the model's words, such as "R_7[size > 8] or C" */
} ClewMiss;

typedef struct
{
  const char *looking_for; /* a p-chain's name, or "end" */
  GArray *misses;          /* ClewMiss, one for each rank that it failed on, ascending */
} ClewAttempt;

typedef struct
{
  const char *name;
  ClewStatus status;
  ClewTree *tree;
  guint32 instances;
  guint32 last_instance; /* a node, or CLEW_NONE */
  guint32 unpaired;
  guint32 unmatched; /* this and .skipped are 0 after a search failure */
  guint32 skipped;

  /* The first relation that fails, also in a partial tree. */
  ClewAssertion broken; /* CLEW_ASSERTS_NOTHING if all hold */
  ClewRelation found;   /* of .earlier to .later */
  guint32 earlier;      /* nodes */
  guint32 later;
  GArray *path; /* nullable; ClewHop: the messages to blame */

  /* Where the search stopped. */
  GArray *attempts; /* ClewAttempt; NULL where the report does not say that it stopped */
  guint32 stopped_after;
} ClewMatch;

ClewMatch *clew_match_ref (ClewMatch *match);
void clew_match_unref (ClewMatch *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewMatch, clew_match_unref)
