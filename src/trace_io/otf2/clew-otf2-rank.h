/* One rank while it is imported: the calls that its regions make, and the events within them. */
#pragma once

#include "clew-otf2-reader.h"

#define CLEW_OTF2_NEW_REQUESTS 32

typedef struct
{
  guint64 id; /* first, as it is the key */
  gboolean is_open;
  gboolean is_send;
  guint32 call;
  guint32 position; /* of a send's event, or of the events that followed a post */
  guint32 order;
} ClewOtf2Request;

struct _ClewOtf2Rank
{
  ClewOtf2Import *import;
  guint32 number;
  ClewLog *log;
  guint64 flaws[CLEW_OTF2_N_FLAWS];

  GPtrArray *stacks; /* the open regions of each thread */
  gboolean initialized;
  gboolean finalized;
  gboolean is_paused;
  gboolean has_exited;

  ClewOtf2Memo regions;
  ClewOtf2Memo comms;

  /* Most requests end soon. One moves to the table only when another needs its place. */
  ClewOtf2Request new_requests[CLEW_OTF2_NEW_REQUESTS];
  GHashTable *old_requests;
  GArray *unended;      /* ClewOtf2Request, whose numbers were used again */
  GArray *silent_frees; /* calls of MPI_Request_free that name no request */
  guint32 n_persistent; /* requests that were made */
  GArray *pauses;       /* for each, the number of calls before it */
  GHashTable *own_comms;
  guint32 n_posts;
};

/* Where a record stands. */
typedef struct
{
  guint32 call;
  const ClewOtf2Function *function; /* nullable */
} ClewOtf2Context;

/* Adds what a record of communication says. */
void clew_otf2_rank_communicate (ClewOtf2Rank *rank, ClewOtf2Context context,
                                 const ClewOtf2Record *record);

/* Deals with a call that returned and held no record. */
void clew_otf2_rank_end_silent_call (ClewOtf2Rank *rank, ClewOtf2Context context);

/* Deals with the requests that were left open, once the rank has its gaps. */
void clew_otf2_rank_end_requests (ClewOtf2Rank *rank);
