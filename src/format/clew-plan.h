/* What `clew replay` tells each rank, and what the rank answers. Both are files in a folder that
 * lasts for one replay, so neither is a stored format. */
#pragma once

#include "clew-format.h"
#include "clew-mpi-calls.h"

#include <limits.h>

#define CLEW_PLAN_VERSION 3

/* A file's name is its kind and its rank. */
#define CLEW_REPLAY_FILE "%s-%u"
#define CLEW_PLAN_FILE "plan"
#define CLEW_REPLAY_PROGRESS_FILE "progress"

/* The exit status of a replay that departs from its recording. */
#define CLEW_STATUS_DEPARTED 125

/* What a rank does when it has taken all its steps. */
typedef enum
{
  CLEW_PLAN_FINAL, /* it has left MPI_Finalize, and no call may follow */
  CLEW_PLAN_HELD,  /* it hung or died here, and goes no further */
  CLEW_PLAN_FREE,  /* it runs on unforced */
} ClewPlanEnding;

/* The arrays of a ClewPlan follow it, in their order. */
typedef struct
{
  uint32_t version;
  uint32_t n_ranks;
  uint32_t ending;      /* ClewPlanEnding */
  uint16_t is_recorded; /* the replay is itself to be recorded */
  uint16_t can_stop;    /* it goes in segments: see clew-segment.h */
  uint32_t first_call;  /* after MPI_Init, among the rank's calls in the trace */
  uint32_t n_calls;
  uint64_t flipped; /* the match that --flip has changed, or 0 */
  uint64_t n_threads;
  uint64_t n_steps;
  uint64_t n_wtimes;
  uint64_t n_words;
  uint64_t n_matches;
} ClewPlanHeader;

typedef struct
{
  uint64_t first_step;
  uint64_t end_step;
  uint64_t first_wtime;
} ClewPlanThread;

/* A thread's steps are its calls as it entered them. The recording keeps no order among the failed
 * polls and the readings of MPI_Wtime that lie between two other calls: they form a poll run, whose
 * steps may be taken in any order, each as often as it repeats. */
typedef struct
{
  uint32_t entry;   /* a call key, by its place in the words */
  uint32_t outcome; /* likewise, or one of these: */
  union
  {
    uint32_t match; /* the first of those that it posts, or the one that it cancels; 0 is open */
    /* Of a wait or test that returned, in a replay that can stop: the places of its receives and
     * collectives among its requests, ascending, and stored like a call key. */
    uint32_t events;
  };
  uint32_t call; /* among the rank's calls in the trace */
  uint64_t repeats;
} ClewPlanStep;

enum
{
  CLEW_OUTCOME_OPEN, /* the recording has none */
  CLEW_OUTCOME_POLL_RUN,
  CLEW_N_SPECIAL_OUTCOMES,
};

typedef enum
{
  CLEW_FATE_OPEN, /* MPI decides */
  CLEW_FATE_COMPLETED,
  CLEW_FATE_CANCELLED,
} ClewFate;

/* What is to become of an operation, told when it is posted. */
typedef struct
{
  int32_t fate;   /* ClewFate */
  int32_t source; /* for a wildcard to take; negative to leave it */
  int32_t tag;    /* likewise */
} ClewPlanMatch;

typedef struct
{
  const ClewPlanHeader *header;
  const ClewPlanThread *threads; /* the first initialised MPI */
  ClewPlanStep *steps;
  const double *wtimes;
  const ClewWord *words;
  const ClewPlanMatch *matches;
} ClewPlan;

/* Points @plan into @bytes. Returns: whether they are a whole plan of this version. */
bool clew_plan_init (ClewPlan *plan, void *bytes, size_t size);

/* A call key is the part of a record that a replay must repeat: its length, and then its items. It
 * has no threads, sites or slots, so that a rebuilt program gives the same. */
#define CLEW_CALL_KEY_END(key) ((key) + 1 + (key)[0])

/* Stands for a ClewMpiCall in the call key of a reading of the clock. */
#define CLEW_CALL_KEY_WTIME (-1)
extern const ClewWord clew_wtime_call_key[3];

/* In a call key, a request goes by a label: CLEW_NO_SLOT, 0, or what a receive asks for. Sends have
 * no label of their own, since they may share a handle in one run and not in the next. */
#define CLEW_LABEL(peer, tag) (((peer) + 2) << 32 | (uint32_t) (tag))
#define CLEW_LABEL_PEER(label) (((label) >> 32) - 2)
#define CLEW_LABEL_TAG(label) ((int32_t) (label))

/* Writes the call key of the record from @next to @end into @key, which needs one word more than
 * the record. @labels are those of the first @n_labels slots. */
void clew_call_key_make (ClewWord *key, const ClewWord *next, const ClewWord *end,
                         const ClewWord *labels, size_t n_labels);

bool clew_call_key_equal (const ClewWord *a, const ClewWord *b);

/* Returns: the label of the request that the call with the key @entry makes. */
ClewWord clew_call_key_label (const ClewWord *entry);

/* Returns: whether the key of the outcome of a call that makes a communicator ends with its
 * members, which only the outcome tells. */
static inline bool
clew_call_key_has_members (const ClewMpiCallInfo *info)
{
  return !clew_mpi_call_is (info, CLEW_TRAIT_BY_GROUP | CLEW_TRAIT_PERSISTENT);
}

/* Returns: the ClewMpiCall of the call key @entry, or CLEW_CALL_KEY_WTIME. */
static inline ClewWord
clew_call_key_call (const ClewWord *entry)
{
  return entry[2];
}

/* Returns: the item that follows @item. */
static inline const ClewWord *
clew_item_after (const ClewWord *item)
{
  return item + 1 + (uint64_t) *item / CLEW_ITEM_KINDS;
}

static inline ClewItemKind
clew_item_kind (const ClewWord *item)
{
  return (uint64_t) *item % CLEW_ITEM_KINDS;
}

/* Returns: (nullable): the first item of @kind from @next to @end. */
static inline const ClewWord *
clew_item_find (const ClewWord *next, const ClewWord *end, ClewItemKind kind)
{
  for (; next < end; next = clew_item_after (next))
    if (clew_item_kind (next) == kind)
      return next;
  return NULL;
}

/* Returns: whether an item of @kind says that an operation is over. Its position comes first. */
static inline bool
clew_item_kind_completes (ClewItemKind kind)
{
  return kind == CLEW_ITEM_DONE || kind == CLEW_ITEM_RECEIVED || kind == CLEW_ITEM_CANCELLED;
}

typedef enum
{
  CLEW_THREAD_COMPUTING,
  CLEW_THREAD_FORCED, /* inside a call that is known to return */
  CLEW_THREAD_OPEN,   /* inside one that may not */
  CLEW_THREAD_ABORTING,
  CLEW_THREAD_HELD, /* at the end of its recording */
} ClewThreadState;

typedef struct
{
  uint32_t state;    /* ClewThreadState */
  uint32_t is_spent; /* it has no step left to take */
  uint64_t step;     /* that it is inside, or else the next */
  uint64_t moves;    /* rises with every call */
} ClewThreadProgress;

typedef enum
{
  CLEW_DEPARTURE_NONE,
  CLEW_DEPARTURE_SIZE,    /* the job has another number of ranks */
  CLEW_DEPARTURE_ENTRY,   /* the rank made another call */
  CLEW_DEPARTURE_OUTCOME, /* something else came of the right one */

  /* Those that a rank cannot tell of itself. */
  CLEW_DEPARTURE_ABSENT,
  CLEW_DEPARTURE_EXIT,
  CLEW_DEPARTURE_DEATH,
  CLEW_DEPARTURE_STALL,
} ClewDepartureKind;

/* What a rank has read that its replay did not force. */
typedef enum
{
  CLEW_SUSPECT_NONE,

  /* Seen as it happened. */
  CLEW_SUSPECT_LOOP,
  CLEW_SUSPECT_NEW_READING,
  CLEW_SUSPECT_THREAD,

  /* Found in its modules. Only the first of these has a line. */
  CLEW_SUSPECT_COUNTER,
  CLEW_SUSPECT_DEVICE,
  CLEW_SUSPECT_PROCESS_ID,
  CLEW_SUSPECT_LIBRARY,
} ClewSuspectKind;

typedef struct
{
  uint32_t kind; /* ClewSuspectKind */
  char name[44]; /* of a function, an instruction or a file */
  uint64_t address;
  char module[PATH_MAX];
  char identity[CLEW_IDENTITY_SIZE];
} ClewSuspect;

#define CLEW_MAX_SUSPECTS 3
#define CLEW_NO_STEP UINT64_MAX
#define CLEW_MAX_FOUND 1024

typedef struct
{
  uint32_t kind; /* ClewDepartureKind; it is stored last */
  uint32_t n_ranks;
  uint64_t step;                  /* that was expected, or CLEW_NO_STEP */
  uint64_t repeats;               /* that it had left */
  ClewWord found[CLEW_MAX_FOUND]; /* a call key, whose last item may be cut short */
  /* A line "ADDRESS IDENTITY MODULE", with tabs, for each that fits, the innermost first. */
  char frames[4 * PATH_MAX];
  char python_frames[PATH_MAX]; /* a line "LINE FILE" for each that fits, the innermost first */
  ClewSuspect suspects[CLEW_MAX_SUSPECTS];
} ClewDeparture;

/* The rank writes it through a shared mapping, and holds an exclusive flock while it lives. */
typedef struct
{
  uint32_t is_ready;
  uint32_t has_exited; /* of its own accord */
  uint32_t stop;       /* the segment at whose end it stands, or 0 */
  uint32_t n_gated;    /* threads that wait for it to get there, and go on */
  uint32_t n_dying;    /* threads that are held just before they end it */
  char host[80];
  ClewDeparture departure;
  ClewThreadProgress threads[];
} ClewReplayProgress;
