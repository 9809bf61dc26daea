/* A run in memory: each rank's calls, and the events that those calls made.
 *
 * Runs repeat themselves, so a call or an event is 16 bytes that point into a table of the
 * distinct ones: signatures for calls, shapes for events. A finished trace never changes, and
 * any thread may read it. All strings in it are interned, and all ranks are world ranks. */
#pragma once

#include "clew-end-kinds.h"
#include "clew-mpi-calls.h"
#include "clew-sizes.h"
#include "clew-tags.h"

#define CLEW_MAX_RANKS (1u << 22)
#define CLEW_MAX_EVENTS (1u << 30)

/* Times are nanoseconds. */
#define CLEW_NO_TIME G_MININT64

/* A time and a duration of this size still add up within 64 bits. */
#define CLEW_MAX_TIME G_GINT64_CONSTANT (4000000000000000000)

/* Special values of ClewShape.peer and .tag. */
#define CLEW_NO_PEER (-1)
#define CLEW_NO_TAG (-1)

/* A frame of a stack. Site 0 is the unknown one.
 *
 * Readers give a call or a communicator the innermost frame of its stack, and the builder puts the
 * user's frame in its place (clew-user-site.h). Where that lies further out, it is a copy with an
 * .entry and an .innermost, so that two stacks never have the same site. */
typedef struct
{
  const char *file;     /* nullable; as the compiler saw it, so usually absolute */
  const char *function; /* nullable; demangled */
  const char *module;   /* nullable; the program or library */
  guint32 line;         /* 0 if unknown */
  guint32 caller;       /* the site one frame up, always a lower one; 0 if none was kept */

  /* The builder sets these. */
  const char *entry; /* nullable; the library's function that this line called */
  guint32 innermost; /* of the whole stack; 0 if that is this site */
  guint32 alike;     /* see clew_trace_line_of */
} ClewSite;

/* A source file as it was at the end of the run. Ask clew-source-files.h about it. */
typedef struct
{
  const char *file;     /* as sites name it */
  const char *checksum; /* its SHA-256, in hexadecimal */
  gboolean is_newer;    /* than the code that ran, so its lines may have moved already */
} ClewSourceFile;

typedef enum
{
  CLEW_CALL_OPEN = 1 << 0,        /* it never returned: the rank is still inside */
  CLEW_CALL_FAILED_POLL = 1 << 1, /* a test or probe that found nothing */
  CLEW_CALL_ERROR = 1 << 2,       /* it returned an error; the detail is its class */
} ClewCallFlags;

typedef struct
{
  const char *name; /* "MPI_Send"; NULL where the trace has only the event */
  guint32 site;
  guint32 thread; /* 0 is the one that initialised MPI */
  guint32 flags;  /* ClewCallFlags */
  gint32 detail;  /* an error's class, or the level of MPI_Pcontrol */
  /* Nullable, and only with CLEW_CALL_ERROR: "MPI_ERR_TAG", and "count=1, dest=0, tag=-5". */
  const char *error;
  const char *arguments;
  /* Its row of the call table, which the builder finds by the name. Never NULL. */
  const ClewMpiCallInfo *info;
} ClewSignature;

/* Calls stand in the order in which they were entered. Read them through clew_trace_call. */
typedef struct
{
  gint64 begin;
  guint32 signature;
  guint32 extent; /* the duration, or with CLEW_EXTENT_APART an index into the extents */
} ClewPackedCall;

#define CLEW_EXTENT_APART (1u << 31)
#define CLEW_EXTENT_UNKNOWN G_MAXUINT32

typedef struct
{
  gint64 duration;
  guint64 repeats;
} ClewExtent;

typedef struct
{
  const ClewSignature *signature;
  gint64 begin;    /* or CLEW_NO_TIME */
  gint64 duration; /* or CLEW_NO_TIME; for folded polls, from the first's entry to the last's end */
  guint64 repeats; /* 1, or the number of failed polls that it stands for */
} ClewCall;

typedef enum
{
  CLEW_KIND_SEND,
  CLEW_KIND_RECEIVE,
  CLEW_KIND_MULTICAST,
  CLEW_KIND_COLLECTIVE,
  CLEW_KIND_USER,
  CLEW_N_KINDS,
} ClewKind;

/* The letter of each ClewKind. */
#define CLEW_KIND_LETTERS "WRMCU"

typedef enum
{
  CLEW_SHAPE_ANY_SOURCE = 1 << 0,      /* posted with MPI_ANY_SOURCE */
  CLEW_SHAPE_ANY_TAG = 1 << 1,         /* posted with MPI_ANY_TAG */
  CLEW_SHAPE_PROBED_WILDCARD = 1 << 2, /* first found by a wildcard probe; pairing sets it */
  CLEW_SHAPE_SYNCHRONOUS = 1 << 3,     /* the send modes */
  CLEW_SHAPE_BUFFERED = 1 << 4,
  CLEW_SHAPE_READY = 1 << 5,
  CLEW_SHAPE_NONBLOCKING = 1 << 6,
  CLEW_SHAPE_PLACED = 1 << 7,         /* its order is its very place: see clew_log_add_event */
  CLEW_SHAPE_MAYBE_WILDCARD = 1 << 8, /* the tracer did not say how the receive was posted */
  CLEW_SHAPE_WILDCARD = CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_ANY_TAG | CLEW_SHAPE_PROBED_WILDCARD,
} ClewShapeFlags;

/* All that alike events of one rank have in common. It has no padding, so that it can be hashed. */
typedef struct
{
  guint16 kind;  /* ClewKind */
  guint16 flags; /* ClewShapeFlags */
  guint32 rank;  /* the builder sets it */
  gint32 peer;   /* W: destination; R: source; C: root; else CLEW_NO_PEER */
  gint32 tag;    /* CLEW_NO_TAG where there is only a word */
  guint32 comm;  /* an index into the communicators; 0 is the world */
  guint32 list;  /* M: destinations, ascending; C: neighbours heard from; U: fields; 0 is empty */
  guint64 size;  /* bytes */
  /* The tag's name: "bcast", "barrier", a user event's name. For a numbered tag, readers leave it
   * NULL, and the trace fills it in from its ClewTags. */
  const char *word;
  const char *name;       /* "W_pivot"; the trace sets it */
  const ClewSizes *sizes; /* nullable; of a collective, be it a C, M or R; in the trace's pool */
} ClewShape;

/* Events are numbered through the whole trace, rank after rank. */
typedef struct
{
  guint32 shape;
  guint32 call; /* among its rank's calls: where a W or M is posted, and an R or C completes */
  /* The operation's other call: the one that completed (or, if open, awaits) a send, or posted
   * a receive or collective. It is .call for a blocking one, and CLEW_NONE if there is none. */
  guint32 other_call;
  /* W, R: the event at the other end, or CLEW_NONE. M: see clew_trace_receives.
   * C: an index into the trace's parts. */
  guint32 partner;
} ClewEvent;

typedef enum
{
  CLEW_ASIDE_UNFINISHED, /* a receive, probe or collective that was posted and never completed */
  CLEW_ASIDE_STARTED,    /* the start of a nonblocking collective that did complete */
  CLEW_ASIDE_PROBE,      /* a successful probe, with the shape of an R */
  CLEW_ASIDE_CANCELLED,
  CLEW_ASIDE_NULL_PEER, /* a send to or receive from MPI_PROC_NULL */
  /* A wait for other ranks that no event shows. As a C, it is MPI_Comm_disconnect. As an R, it is
   * an open MPI_Intercomm_create: a leader's for the other leader, with their tag, or a member's
   * for its own leader, with none. */
  CLEW_ASIDE_WAIT,
} ClewAsideKind;

/* An operation that is no event. Its shape holds what was posted, so a wildcard that never
 * completed has CLEW_NO_PEER or CLEW_NO_TAG. */
typedef struct
{
  ClewAsideKind kind;
  guint32 shape;
  guint32 call;       /* that posted it */
  guint32 other_call; /* that completed, freed or (if open) awaits it, or CLEW_NONE */
  guint32 position;   /* how many events of its rank come before it */
  guint32 order;      /* as for clew_log_add_event; in a finished trace, its place */
  guint32 send;       /* the send that a probe found or a receive would meet; pairing sets it */
} ClewAside;

typedef struct
{
  const char *name;
  ClewScalar value;
} ClewField;

typedef struct
{
  guint32 id;          /* what users see; 0 is the world */
  guint32 members;     /* a list, in the communicator's order; both groups of an intercomm */
  guint32 first_group; /* the size of an intercommunicator's first group, else 0 */
  const char *name;    /* nullable */
  guint32 site;        /* of the call that made it, on its lowest rank; 0 if unknown */
} ClewComm;

/* The lengths of a rank's queues inside MPI as one of its calls returned. */
typedef struct
{
  guint32 call;
  guint32 unexpected; /* messages that no receive has taken */
  guint32 posted;     /* receives that no message has met */
} ClewQueueSample;

/* One thing that is known of how a rank or one of its threads ended. clew-end-kinds.h has the
 * kinds. Ask clew-standing.h what they add up to. */
typedef struct
{
  ClewEndKind kind;
  guint32 flags;  /* ClewEndFlags */
  guint32 thread; /* CLEW_NONE if it never called MPI */
  guint32 site;   /* the innermost frame of its stack */
  gint64 time;    /* or CLEW_NO_TIME */
  gint32 number;
  guint64 detail;
  const char *name;      /* nullable; "SIGSEGV", "MPI_ERR_TAG" */
  const char *arguments; /* nullable; of the call that raised an error */
  guint32 user_site;     /* the user's frame in its stack, or 0; the builder sets it */
} ClewEnd;

typedef enum
{
  CLEW_JOB_UNTOLD, /* the trace does not say */
  CLEW_JOB_RUNNING,
  CLEW_JOB_ENDED,    /* by itself, or by its launcher */
  CLEW_JOB_STOPPED,  /* by a time limit, a signal to Clew, or the user */
  CLEW_JOB_WATCHDOG, /* it was stopped because no call completed */
} ClewJobState;

typedef struct
{
  ClewJobState state;
  gint32 status; /* the launcher's, as a shell gives it; 0 if unknown */
} ClewJobEnd;

/* A period in which a rank worked although it was polling, or had a thread inside MPI. */
typedef struct
{
  guint32 call; /* .begin counts from this call's, and so moves with it; or CLEW_NONE */
  gint64 begin;
  gint64 duration;
  gint64 compute;  /* how much of it was work */
  gint64 overhead; /* how much went to polls that held up the work; the rest was waiting */
} ClewWork;

typedef struct
{
  const char *host;   /* nullable */
  gboolean finalized; /* it reached MPI_Finalize, and the callbacks that run there have ended */
  GArray *ends;       /* nullable; ClewEnd, in their order */
  guint32 n_calls;
  ClewPackedCall *calls;
  ClewSignature *signatures;
  ClewExtent *extents;
  GArray *queues; /* nullable; ClewQueueSample, one for each change */
  GArray *work;   /* ClewWork; NULL if the trace's maker did not measure it */
  /* Nullable; where measurement has gaps: the call after each, ascending, or CLEW_NONE for a gap
   * that no call follows. See clew-measurement-gaps.h. */
  GArray *gaps;
} ClewRank;

typedef enum
{
  CLEW_NOTE_REMARK,
  CLEW_NOTE_LACKS_RECORDS, /* the tracer left records out: unpaired messages prove nothing */
  CLEW_NOTE_DAMAGED,       /* part of the trace was lost or cut short */
  CLEW_NOTE_LACKS_ORDER,   /* the run synchronizes in ways that add no ordering here */
  CLEW_NOTE_DISORDER,      /* a collective orders nothing */
  CLEW_NOTE_GAP,           /* records are missing, but only at the ranks' gaps */
} ClewNoteKind;

/* A sentence for the user on what the trace lacks. */
typedef struct
{
  ClewNoteKind kind;
  const char *text;
} ClewNote;

/* One member's share in a collective. */
typedef struct
{
  guint32 collective;
  guint32 event; /* CLEW_NONE if it never completed */
  guint32 aside; /* where it started, if it is nonblocking or unfinished; else CLEW_NONE */
} ClewPart;

typedef struct _ClewOrder ClewOrder;
typedef struct _ClewTrace ClewTrace;

struct _ClewTrace
{
  /* What naming tags leaves alone. It belongs to .plain. */
  guint32 n_ranks;
  ClewRank *ranks;
  GArray *sites;         /* ClewSite */
  GArray *source_files;  /* ClewSourceFile */
  GArray *comms;         /* ClewComm */
  GPtrArray *field_sets; /* GArray of ClewField; ClewShape.list of a U */
  const char *format;    /* "recording", "XML", "OTF2" */
  const char *command;   /* nullable; the recorded command line, quoted for a shell */
  ClewJobEnd job;
  ClewSizesPool *sizes;

  /* The same run with no sends merged into multicasts, which is what writers store. */
  ClewTrace *plain;

  ClewTags *tags;
  GPtrArray *lists; /* GArray of guint32 ranks */
  GArray *notes;    /* ClewNote */
  guint32 n_events;
  ClewEvent *events;
  guint32 *first_event; /* for each rank, and one past the last */
  guint32 n_shapes;
  ClewShape *shapes;
  GArray *asides;      /* ClewAside, by rank and then as they were added */
  GArray *fan_out;     /* guint32: the receives of multicasts */
  GArray *parts;       /* ClewPart, by collective and then in the communicator's order */
  GArray *collectives; /* guint32: each one's first part, and one past the last */
  /* Nullable, and only in .plain: each R's place among its channel's receives and each C's among
   * its communicator's collectives, where some are not in the order of the events. */
  guint32 *places;
  ClewOrder *order;

  /*< private >*/
  gint64 *idle;
  GPtrArray *shares;
};

ClewTrace *clew_trace_ref (ClewTrace *trace);
void clew_trace_unref (ClewTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTrace, clew_trace_unref)

/* Returns: (transfer full): the same run under @tags in place of its own, with the sends of
 * multicast tags merged and the events numbered anew. */
ClewTrace *clew_trace_new_with_tags (ClewTrace *trace, const ClewTags *tags);

ClewCall clew_trace_call (const ClewTrace *trace, guint32 rank, guint32 call);

/* Returns: the call that made @event. */
ClewCall clew_trace_event_call (const ClewTrace *trace, guint32 event);

/* Returns: (transfer none): the receives of a W or M, one for each destination in ascending
 * order, with CLEW_NONE for a missing one. */
const guint32 *clew_trace_receives (const ClewTrace *trace, guint32 event, guint32 *n_receives);

/* Returns: the receive of a W or M on @rank, or CLEW_NONE. */
guint32 clew_trace_receive_on (const ClewTrace *trace, guint32 send, guint32 rank);

/* Returns: whether a W, M or R lacks no partner. Other events lack none. */
gboolean clew_trace_is_paired (const ClewTrace *trace, guint32 event);

/* Returns: how long @event's call waited for other ranks on its behalf, or CLEW_NO_TIME. */
gint64 clew_trace_idle (const ClewTrace *trace, guint32 event);

typedef struct
{
  guint64 calls; /* folded polls count singly */
  guint64 messages;
  guint64 unpaired_sends; /* one for each missing receive */
  guint64 unpaired_receives;
  gboolean complete;
} ClewTotals;

ClewTotals clew_trace_totals (const ClewTrace *trace);

/* Returns: whether more than one thread of @rank has called MPI. */
gboolean clew_trace_has_threads (const ClewTrace *trace, guint32 rank);

/* Returns: how many events of the plain trace @event stands for: 1, but for a merged M. */
guint32 clew_trace_n_merged (const ClewTrace *trace, guint32 event);

/* Returns: the number in @trace of an @event of its plain trace; for a merged send, its M's. */
guint32 clew_trace_event_from_plain (const ClewTrace *trace, guint32 event);

/* Returns: whether the collective named @word is an M and its Rs, and so no C. */
gboolean clew_word_names_multicast (const char *word);

/* The accessors. Outside this folder, nothing indexes the arrays, so their layout can change. */

static inline const ClewRank *
clew_trace_rank (const ClewTrace *trace, guint32 rank)
{
  return &trace->ranks[rank];
}

static inline guint32
clew_trace_n_calls (const ClewTrace *trace, guint32 rank)
{
  return trace->ranks[rank].n_calls;
}

/* A rank's events have the numbers from its first to before its end. */
static inline guint32
clew_trace_first_event (const ClewTrace *trace, guint32 rank)
{
  return trace->first_event[rank];
}

static inline guint32
clew_trace_events_end (const ClewTrace *trace, guint32 rank)
{
  return trace->first_event[rank + 1];
}

static inline const ClewEvent *
clew_trace_event (const ClewTrace *trace, guint32 event)
{
  return &trace->events[event];
}

/* Returns: the shape with the number that an event or an aside holds. */
static inline const ClewShape *
clew_trace_nth_shape (const ClewTrace *trace, guint32 shape)
{
  return &trace->shapes[shape];
}

static inline guint32
clew_trace_n_asides (const ClewTrace *trace)
{
  return trace->asides->len;
}

static inline guint32
clew_trace_n_sites (const ClewTrace *trace)
{
  return trace->sites->len;
}

static inline guint32
clew_trace_n_comms (const ClewTrace *trace)
{
  return trace->comms->len;
}

static inline gboolean
clew_shape_sends (const ClewShape *shape)
{
  return shape->kind == CLEW_KIND_SEND || shape->kind == CLEW_KIND_MULTICAST;
}

static inline const ClewShape *
clew_trace_shape (const ClewTrace *trace, guint32 event)
{
  return &trace->shapes[trace->events[event].shape];
}

static inline guint32
clew_trace_rank_of (const ClewTrace *trace, guint32 event)
{
  return clew_trace_shape (trace, event)->rank;
}

/* Returns: @event's number on its own rank. */
static inline guint32
clew_trace_index_of (const ClewTrace *trace, guint32 event)
{
  return event - trace->first_event[clew_trace_rank_of (trace, event)];
}

/* Returns: the call that posted @event. */
static inline guint32
clew_trace_posting_call (const ClewTrace *trace, guint32 event)
{
  const ClewEvent *own = &trace->events[event];

  return clew_shape_sends (&trace->shapes[own->shape]) || own->other_call == CLEW_NONE
             ? own->call
             : own->other_call;
}

/* Returns: the call that completed or awaits @event; CLEW_NONE for a send that has none. */
static inline guint32
clew_trace_ending_call (const ClewTrace *trace, guint32 event)
{
  const ClewEvent *own = &trace->events[event];

  return clew_shape_sends (&trace->shapes[own->shape]) ? own->other_call : own->call;
}

static inline guint32
clew_trace_n_events_on (const ClewTrace *trace, guint32 rank)
{
  return trace->first_event[rank + 1] - trace->first_event[rank];
}

static inline const ClewSite *
clew_trace_site (const ClewTrace *trace, guint32 site)
{
  return &g_array_index (trace->sites, ClewSite, site);
}

/* One line is many sites: one for each stack that leads through it.
 * Returns: the first site that reads as @site does, by which to group them. */
static inline guint32
clew_trace_line_of (const ClewTrace *trace, guint32 site)
{
  return clew_trace_site (trace, site)->alike;
}

/* Returns: (transfer none): the site of the call that made @event. */
static inline const ClewSite *
clew_trace_event_site (const ClewTrace *trace, guint32 event)
{
  return clew_trace_site (trace, clew_trace_event_call (trace, event).signature->site);
}

static inline ClewAside *
clew_trace_aside (const ClewTrace *trace, guint32 aside)
{
  return &g_array_index (trace->asides, ClewAside, aside);
}

static inline const ClewComm *
clew_trace_comm (const ClewTrace *trace, guint32 comm)
{
  return &g_array_index (trace->comms, ClewComm, comm);
}

/* Returns: (transfer none) (element-type guint32) */
static inline const GArray *
clew_trace_list (const ClewTrace *trace, guint32 list)
{
  return g_ptr_array_index (trace->lists, list);
}

/* Returns: (transfer none) (element-type ClewField): the fields of a U; none for other kinds. */
static inline const GArray *
clew_trace_fields (const ClewTrace *trace, const ClewShape *shape)
{
  return g_ptr_array_index (trace->field_sets, shape->kind == CLEW_KIND_USER ? shape->list : 0);
}
