/* What the parts of the OTF2 reader share: definitions, then each rank's records, then its log. */
#pragma once

#include "clew-builder.h"
#include "clew-otf2-common.h"

/* An MPI function. A tracer may define many regions for one. */
typedef struct
{
  const char *name;
  const char *word; /* "comm_split" */
  const ClewMpiCallInfo *info;
  gboolean communicates;
  int was_called; /* atomic, as is the next */
  int has_records;
} ClewOtf2Function;

typedef struct
{
  ClewOtf2Function *function; /* NULL for the user's own regions */
  gboolean is_user_event;
  ClewSite site;
} ClewOtf2Region;

/* A node of the calling context tree: a frame of a stack, and through its parent the whole stack.
 */
typedef struct
{
  OTF2_RegionRef region;
  OTF2_SourceCodeLocationRef source;
  OTF2_CallingContextRef parent;
  int site; /* atomic; one past that of the calls made there, or 0 until one needs it */
} ClewOtf2CallingContext;

typedef struct
{
  guint32 index;       /* in the builder; CLEW_NONE if each rank has its own */
  guint32 id;          /* what users see; for one of each rank, that of rank 0 */
  GArray *members;     /* world ranks */
  guint32 first_group; /* as in ClewComm */
  gboolean has_world_peers;
} ClewOtf2Comm;

/* Counts of what the records lack. */
typedef enum
{
  CLEW_OTF2_LOST_COMPLETIONS,
  CLEW_OTF2_OPEN_CALLS,
  CLEW_OTF2_PAUSES,
  CLEW_OTF2_FREED_RECEIVES,
  CLEW_OTF2_UNSURE_FREES,
  CLEW_OTF2_SILENT_BYSTANDERS,
  CLEW_OTF2_BAD_RECORDS,
  CLEW_OTF2_N_FLAWS,
} ClewOtf2Flaw;

/* Once the definitions are read, threads share it. Its tables go by OTF2's references. */
typedef struct
{
  char *anchor;
  GCancellable *cancellable;
  ClewBuilder *builder;
  guint32 n_ranks;
  gboolean is_own;     /* Clew wrote it */
  gboolean is_untimed; /* its times are made up */
  gboolean has_intercomms;
  guint64 first_tick;
  guint64 ticks_per_second;
  GHashTable *strings;    /* interned */
  GHashTable *regions;    /* ClewOtf2Region */
  GHashTable *contexts;   /* ClewOtf2CallingContext */
  GHashTable *comms;      /* ClewOtf2Comm */
  GHashTable *attributes; /* their names */
  GHashTable *sources;    /* ClewSite */
  GHashTable *functions;  /* ClewOtf2Function, by name */
  GPtrArray *threads;     /* for each rank, a GArray of OTF2_LocationRef */

  GMutex mutex; /* guards the rest */
  guint64 flaws[CLEW_OTF2_N_FLAWS];
  GArray *damaged_ranks;
} ClewOtf2Import;

static inline gpointer
clew_otf2_look_up (GHashTable *table, guint32 reference)
{
  return g_hash_table_lookup (table, GUINT_TO_POINTER (reference));
}

#define CLEW_OTF2_MEMO_SIZE 32

/* One thread's latest look-ups in one table, since every record needs one. It starts as zeros. */
typedef struct
{
  guint32 references[CLEW_OTF2_MEMO_SIZE];
  gpointer values[CLEW_OTF2_MEMO_SIZE];
} ClewOtf2Memo;

static inline gpointer
clew_otf2_recall (ClewOtf2Memo *memo, GHashTable *table, guint32 reference)
{
  guint slot = reference % CLEW_OTF2_MEMO_SIZE;

  if (memo->values[slot] == NULL || memo->references[slot] != reference)
    {
      memo->references[slot] = reference;
      memo->values[slot] = clew_otf2_look_up (table, reference);
    }
  return memo->values[slot];
}

/* Fills @import's tables, and makes its builder. */
gboolean clew_otf2_read_definitions (ClewOtf2Import *import, OTF2_Reader *reader, GError **error);

/* Returns: (transfer none) (nullable): the MPI function that a region named @name stands for. */
ClewOtf2Function *clew_otf2_get_function (ClewOtf2Import *import, const char *name);

/* Returns: the site of the calls that are made in @context, or of the call that it stands for. */
guint32 clew_otf2_find_context_site (ClewOtf2Import *import, ClewOtf2CallingContext *context);

typedef enum
{
  CLEW_OTF2_NOTHING,
  CLEW_OTF2_ENTER,
  CLEW_OTF2_LEAVE,
  CLEW_OTF2_SEND,
  CLEW_OTF2_SEND_COMPLETE,
  CLEW_OTF2_POST, /* of a receive or a collective */
  CLEW_OTF2_RECEIVE,
  CLEW_OTF2_COLLECTIVE,
  CLEW_OTF2_CANCELLED,
  CLEW_OTF2_PAUSE,
  CLEW_OTF2_EXIT,
} ClewOtf2RecordType;

/* One is cleared for each record, which compilers do far more slowly beyond 80 bytes. */
typedef struct
{
  guint8 type; /* ClewOtf2RecordType */
  guint8 has_request;
  guint32 subject; /* a region or a communicator */
  union
  {
    guint32 peer; /* or root */
    guint32 site; /* of an entry: one past that of its calling context, or 0 */
  };
  guint32 tag; /* or operation */
  guint64 sent;
  guint64 received;
  guint64 request;
  guint64 tick;

  /* From its attributes. */
  guint32 flags; /* ClewShapeFlags */
  union
  {
    guint32 fields; /* of an entry */
    guint32 sizes;  /* of a collective: one past the reference of their text, or 0 */
  };
  guint64 failed_polls;
  const ClewSite *source;
  const char *word;
} ClewOtf2Record;

/* Reads the threads of each rank into its log, in the order of their times. */
void clew_otf2_read_ranks (ClewOtf2Import *import);

/* Turns one rank's records into calls and events. */
typedef struct _ClewOtf2Rank ClewOtf2Rank;

ClewOtf2Rank *clew_otf2_rank_new (ClewOtf2Import *import, guint32 number, guint n_threads);
void clew_otf2_rank_add (ClewOtf2Rank *rank, guint thread, const ClewOtf2Record *record);

/* Frees @rank. */
void clew_otf2_rank_finish (ClewOtf2Rank *rank, gboolean is_damaged);
