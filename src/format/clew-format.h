/* The bytes of a recording. docs/recording-format.md describes them for other readers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "recordings are little-endian");

#define CLEW_FORMAT_VERSION 2
#define CLEW_FORMAT_MAGIC "CLEWRANK"

/* The files of a recording's folder. */
#define CLEW_RANK_FILE_PREFIX "rank-"
#define CLEW_RANK_FILE_SUFFIX ".rec"
#define CLEW_RANK_FILE CLEW_RANK_FILE_PREFIX "%u" CLEW_RANK_FILE_SUFFIX
#define CLEW_END_FILE_SUFFIX ".end"
#define CLEW_MANIFEST_FILE "recording.ini"
#define CLEW_LINES_FILE "lines.ini"
#define CLEW_NOTICE_FILE "notice.txt"
#define CLEW_WARNING_FILE "warning.txt"

/* One moment on both of a host's clocks. */
typedef struct
{
  uint64_t ticks;
  int64_t nanoseconds; /* CLOCK_MONOTONIC */
} ClewInstant;

typedef struct
{
  char magic[8];
  uint32_t version;
  uint32_t rank;
  uint32_t n_ranks;
  uint32_t pid;
  uint64_t run;   /* tells one `clew record` from another */
  uint64_t job;   /* tells one job from another within it; 0 if the launcher does not say */
  uint64_t clock; /* equal for ranks that read the same clocks */
  ClewInstant start;
  int64_t wall; /* CLOCK_REALTIME at .start */
  char host[76];
  uint8_t is_under_hydra; /* MPICH's launcher, which has its own exit statuses */
  uint8_t is_singleton;   /* MPI made it a job of its own, though its launcher started several */
  uint16_t n_local_ranks; /* on its host; 0 if the launcher does not say */
  uint64_t checksum;      /* of all the above */
} ClewFileHeader;

/* Block k ends at most k + 1 times this far into the file. The first follows the file's header. */
#define CLEW_BLOCK_SIZE 65536

typedef enum
{
  CLEW_BLOCK_OPEN,   /* still being written, or its rank died; it has no checksum */
  CLEW_BLOCK_FULL,   /* another follows */
  CLEW_BLOCK_LAST,   /* the process ended */
  CLEW_BLOCK_LIMIT,  /* the recording stopped at --max-size */
  CLEW_BLOCK_FAILED, /* the recording stopped for .error */
} ClewBlockState;

typedef struct
{
  uint32_t used;  /* bytes of .frames */
  uint16_t state; /* ClewBlockState */
  uint16_t error; /* an errno */
  union
  {
    uint64_t checksum;
    uint64_t n_completed; /* while it is open: the rank's calls so far, but for failed polls */
  };
  ClewInstant instant;
  uint8_t frames[];
} ClewBlock;

/* The blocks' frames, joined, are one stream. A frame starts with a varint: */
typedef enum
{
  CLEW_FRAME_DEFINE,     /* a record, ticks: uses a new record, which takes the next number */
  CLEW_FRAME_FORGET,     /* numbering starts again */
  CLEW_FRAME_FACT,       /* a record that has no time and takes no number */
  CLEW_FRAME_POLL_COUNT, /* a record's number, ticks, a ClewPollCount */
  CLEW_FRAME_WTIME,      /* a thread, the signed change in the bits of MPI_Wtime's value */
  CLEW_FRAME_WORK, /* the signed ticks from the stream's time to its begin, a ClewWorkShares */
  CLEW_FRAME_RECORD = 8, /* plus a record's number; ticks: uses that record */
} ClewFrameKind;

/* More failures of the poll that a record last entered. It is updated in place. */
typedef struct
{
  uint32_t count;
  uint32_t ticks; /* from the stream's time to the end of the last one */
} ClewPollCount;

/* A period in which a rank worked between polls, or on one thread while another was inside MPI.
 * It is updated in place. The shares are of CLEW_WHOLE_SHARE, and the rest was waiting. */
typedef struct
{
  uint32_t ticks;
  uint16_t compute;
  uint16_t overhead;
} ClewWorkShares;

#define CLEW_WHOLE_SHARE UINT16_MAX

/* A record is a count of words and the words, which form items: a head, then its arguments.
 * Readers skip items that they do not know, and arguments beyond those that they know. */
typedef int64_t ClewWord;

#define CLEW_ITEM_KINDS 64
#define CLEW_ITEM_HEAD(kind, n_arguments) ((ClewWord) (n_arguments) *CLEW_ITEM_KINDS + (kind))

/* Peers are ranks in the communicator. A text is its length and then its bytes, eight a word. */
typedef enum
{
  /* The first item of a timed record. */
  CLEW_ITEM_ENTER,  /* thread, call, site */
  CLEW_ITEM_RETURN, /* thread */

  /* What a call was asked to do. */
  CLEW_ITEM_SEND,       /* comm, peer, tag, bytes */
  CLEW_ITEM_RECEIVE,    /* comm, peer, tag, bytes */
  CLEW_ITEM_PROBE,      /* comm, peer, tag, 0 */
  CLEW_ITEM_COLLECTIVE, /* comm, root, 0, bytes, sizes: see clew-collective-pattern.h */
  CLEW_ITEM_AWAIT,      /* a slot or CLEW_NO_SLOT for each request */
  CLEW_ITEM_START,      /* likewise */
  CLEW_ITEM_CANCEL,     /* slot */
  CLEW_ITEM_FREE,       /* slot */
  CLEW_ITEM_TAKE,       /* the slot of a matched probe's message */
  CLEW_ITEM_LEVEL,      /* MPI_Pcontrol's level, or MPI_Abort's code */
  CLEW_ITEM_FIELD,      /* ClewFieldType, name, value */
  CLEW_ITEM_EVENT,      /* a user event's name, after its fields */

  /* What came of it. A position counts in the call's AWAIT; CLEW_OWN is the call's own receive. */
  CLEW_ITEM_ERROR,     /* MPI's error class; then its name, and the call's arguments */
  CLEW_ITEM_NOTHING,   /* the poll failed */
  CLEW_ITEM_SLOT,      /* the slot that now holds the call's operation */
  CLEW_ITEM_DONE,      /* position */
  CLEW_ITEM_RECEIVED,  /* position, source, tag, bytes */
  CLEW_ITEM_CANCELLED, /* position */
  CLEW_ITEM_MADE,      /* comm */

  /* Facts. Modules, sites and communicators are numbered from 1 as they come. */
  CLEW_ITEM_MODULE,     /* path, identity */
  CLEW_ITEM_SITE,       /* module or 0, return address within it, calling site or 0 */
  CLEW_ITEM_COMM,       /* parent or CLEW_NO_COMM, tag, local size, remote size, members */
  CLEW_ITEM_NEIGHBOURS, /* comm, the peers that it hears from */
  CLEW_ITEM_COMM_NAME,  /* comm, name */
  CLEW_ITEM_TAG_NAME,   /* tag, whether it is a multicast, name */
  CLEW_ITEM_QUEUES,     /* unexpected messages, posted receives: as the latest call returns */

  CLEW_ITEM_LEADERS,    /* asked: local leader, peer comm or CLEW_NO_COMM, remote leader, tag */
  CLEW_ITEM_DISCONNECT, /* asked: comm */
  CLEW_ITEM_LEFT,       /* what came: a jump or an exception took the thread out of the call */
  CLEW_ITEM_THREAD,     /* fact: thread, its ID, or 0 once it has exited */
  CLEW_ITEM_THREADS,    /* fact: the IDs of the program's living threads, if any may call MPI */
  CLEW_ITEM_FINALIZING, /* fact: MPI_Finalize has run the program's last callback */

  /* Only in a rank's file of ends. */
  CLEW_ITEM_END,   /* ClewEndKind, flags, thread ID, ticks, number, detail, name, arguments */
  CLEW_ITEM_FRAME, /* a return address within the latest MODULE; the innermost comes first */

  CLEW_ITEM_GAP, /* fact: ClewGap, site, name: the first such call that the recording misses */

  CLEW_ITEM_OPERATOR, /* a ClewOperatorKind, as a reduction to a root or a scan is entered */

  /* A fact that is numbered as a SITE; in a file of ends, a FRAME. */
  CLEW_ITEM_PYTHON_SITE = 38, /* line, calling site or 0, file, function */
  CLEW_ITEM_PYTHON_EXIT,      /* fact: thread ID, the clock's ticks, site, status, message */

  CLEW_ITEM_PARTITIONS = 41, /* asked: how many a partitioned request has */
  CLEW_ITEM_READY,           /* asked: slot, then the partitions as runs of (first, last) */
  CLEW_ITEM_ARRIVED,         /* asked: the partition that MPI_Parrived tests */
  CLEW_ITEM_PARTITIONED,     /* fact, numbered as a comm: comm, peer, tag, whether it sends */

  CLEW_ITEM_ENDLESS = 63, /* fact: thread: only a poll that succeeds can end its loop of polls */
  CLEW_N_ITEMS,
} ClewItemKind;

typedef enum
{
  CLEW_OPERATOR_OWN,      /* the operator or the type is the program's */
  CLEW_OPERATOR_ROUNDING, /* MPI's, on floating-point numbers, whose order matters */
  CLEW_OPERATOR_EXACT,    /* MPI's, on integers */
} ClewOperatorKind;

typedef enum
{
  CLEW_FIELD_INTEGER,
  CLEW_FIELD_REAL, /* the value is its bits */
  CLEW_FIELD_TEXT,
} ClewFieldType;

/* Why calls that may move or order data are missing from a recording. */
typedef enum
{
  CLEW_GAP_UNKNOWN,   /* Clew does not record this call */
  CLEW_GAP_BYPASSED,  /* it does, but the call went past the recorder */
  CLEW_GAP_UNWATCHED, /* it could not watch for either; there is no site or name */
} ClewGap;

enum
{
  CLEW_PEER_ANY = -1,
  CLEW_PEER_NULL = -2,
  CLEW_PEER_ROOT = -3, /* MPI_ROOT */
  CLEW_PEER_NONE = -4, /* no root, or no legal rank */
  CLEW_TAG_ANY = -1,
  CLEW_TAG_NONE = -2,
  CLEW_NO_SLOT = -1,
  CLEW_NO_COMM = -1,
  CLEW_OWN = -1,
  CLEW_NO_LENGTH = -1, /* the MPI does not tell its queues */
  CLEW_OUTSIDER = -1,  /* a member from another MPI_COMM_WORLD */
};

#define CLEW_VARINT_MAX 10

/* Returns: the end of what it wrote. */
static inline uint8_t *
clew_varint_put (uint8_t *out, uint64_t value)
{
  for (; value >= 0x80; value >>= 7)
    *out++ = (uint8_t) (value | 0x80);
  *out++ = (uint8_t) value;
  return out;
}

/* Moves the sign to the lowest bit, so that small negative numbers make short varints. */
static inline uint64_t
clew_zigzag (int64_t value)
{
  return ((uint64_t) value << 1) ^ (uint64_t) (value >> 63);
}

static inline int64_t
clew_unzigzag (uint64_t value)
{
  return (int64_t) ((value >> 1) ^ -(value & 1));
}

#define CLEW_GOLDEN_RATIO UINT64_C (0x9e3779b97f4a7c15)

/* Returns: @key spread over @bits bits, for a hash table. */
static inline uint64_t
clew_hash (uint64_t key, int bits)
{
  return key * CLEW_GOLDEN_RATIO >> (64 - bits);
}

/* Any change within one eight-byte word changes the result. */
uint64_t clew_checksum (uint64_t seed, const void *bytes, size_t length);

uint64_t clew_header_checksum (const ClewFileHeader *header);

/* Covers the file and the block's place in it too, so that no block passes for another. */
uint64_t clew_block_checksum (const ClewFileHeader *header, uint64_t number, const ClewBlock *head,
                              const uint8_t *frames);

/* Returns: where block @number starts in its file. */
static inline uint64_t
clew_block_offset (uint64_t number)
{
  return number == 0 ? sizeof (ClewFileHeader) : number * CLEW_BLOCK_SIZE;
}

/* The room that clew_build_id_identity and clew_file_identity need. */
#define CLEW_IDENTITY_SIZE 129

/* A module's identity tells one build from another: its build ID, or else its size and time. */
void clew_build_id_identity (char *identity, const uint8_t *build_id, size_t length);
void clew_file_identity (char *identity, const char *path);
