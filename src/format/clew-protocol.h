/* The messages between agents, relays and clients. docs/agent.md describes them for others.
 *
 * A message is a header, some words, and data. Kinds, words and texts are only ever added: a reader
 * skips those that it does not know, and takes those that are missing as 0 or "". */
#pragma once

#include "clew-client.h"

#include <stdbool.h>
#include <sys/types.h>

#define CLEW_PROTOCOL_VERSION 1

#define CLEW_MAX_DATA (1 << 20)
#define CLEW_MAX_WORDS 32 /* that this version looks at */
#define CLEW_MAX_JOB_SIZE (1 << 22)
#define CLEW_MAX_FRAMES 64
#define CLEW_MAX_NICE 19

/* The rank of a message to or from a relay itself. */
#define CLEW_RELAY_RANK UINT32_MAX

/* A relay's first bytes. What a login script has printed before them is skipped. */
#define CLEW_RELAY_MARK "\nCLEW-RELAY\n"

/* Little-endian, like the words. */
typedef struct
{
  uint32_t length; /* of all that follows the header */
  uint8_t version;
  uint8_t n_words;
  uint16_t kind;
  uint32_t rank;
  uint32_t serial; /* a request's own, which its reply repeats */
} ClewMessageHeader;

/* Each comment gives the words; the data. Texts end with a NUL, and follow any array of words. */
typedef enum
{
  /* To a client. */
  CLEW_KIND_WELCOME = 1, /* ranks, ranks here, pid, start; job, command, host, folder, hosts */
  CLEW_KIND_STOP,  /* id, thread, peer, tag, buffer, length, number, frames; the frames, event */
  CLEW_KIND_REPLY, /* a clew_client_status, then what follows a request's arrow */
  CLEW_KIND_ITEM,  /* only within the data of a reply that is a list */
  CLEW_KIND_RELAY, /* ; host: a relay's welcome */
  CLEW_KIND_GONE,  /* from a relay: the rank has ended */

  /* To an agent. */
  CLEW_KIND_INSTALL = 32, /* id, thread, flags, ranges, Python line; each range's start and end,
                             event, Python file */
  CLEW_KIND_UNINSTALL,    /* id */
  CLEW_KIND_READ,         /* address, size -> ; bytes */
  CLEW_KIND_WRITE,        /* address; bytes */
  CLEW_KIND_CALL,      /* thread, function, result's type, arguments; type and bits of each, strings
                          -> bits */
  CLEW_KIND_CONTINUE,  /* thread */
  CLEW_KIND_TERMINATE, /* it has no reply */
  CLEW_KIND_THREADS,   /* -> ; items: thread, system's ID, caller; call */
  CLEW_KIND_MODULES,   /* -> ; items: bias, start, end; path, identity */
  CLEW_KIND_ADMIT,     /* a ClewAdmission */
  CLEW_KIND_PAUSE, /* stops every thread where it is, until one is continued; only in a replay */
  CLEW_KIND_PYTHON_FRAMES, /* thread -> the start and end of the interpreter's code; items, the
                              innermost first: line; file, function, Cython's module */
  CLEW_KIND_PYTHON,        /* thread, a ClewPythonOperation, milliseconds within which to start; the
                              frame's        file and function, expression, value -> whether it went well;
                              the        answer or        else the exception, or nothing if the thread has
                              no such        frame */
  CLEW_KIND_CALLERS, /* thread, its caller -> ; items, the innermost first: address, offset; path,
                        identity */

  /* To an agent, from a monitor. */
  CLEW_KIND_FIGURES =
      256,         /* -> bytes, whether the window is full, niceness, whether it is inside
                      its latest call, that call's age in nanoseconds, its offset, where its
                      Python frames start; that many bytes of clew_figures, the call, its
                      module's path and identity, and items as for CALLERS and PYTHON_FRAMES */
  CLEW_KIND_LOWER, /* niceness */

  /* To a relay. */
  CLEW_KIND_SCAN = 1024, /* ; job, or "" for all -> how many welcomes will follow */
  CLEW_KIND_LOCATE,      /* line, bytes; that many of a MODULES reply, file -> ; ranges */

  /* To a relay, from a monitor. */
  CLEW_KIND_HOST = 1280, /* -> nanoseconds, cores, load in thousandths, memory, available memory,
                            bytes received, bytes sent */
  CLEW_KIND_LINE, /* offset; a module's path and identity -> line, how many calls it was inlined
                     through; file, function, and the line, file and function of each such call */

  /* To a relay, for `clew stacks`. The data are GVariants, whose types control/stacks gives. */
  CLEW_KIND_JOBS = 1536, /* ; which jobs -> the answer's size; its start */
  CLEW_KIND_STACKS,      /* ; which ranks -> the answer's size; its start */
  CLEW_KIND_MORE,        /* offset -> the size of the last such answer; more of it */
} ClewMessageKind;

typedef enum
{
  CLEW_ADMIT_NOBODY,
  CLEW_ADMIT_CLIENT, /* and its descendants */
  CLEW_ADMIT_USER,
} ClewAdmission;

typedef enum
{
  CLEW_PYTHON_READ,
  CLEW_PYTHON_WRITE,  /* answers with the new value */
  CLEW_PYTHON_LOCALS, /* answers with each name and its value */
} ClewPythonOperation;

typedef struct
{
  uint16_t kind; /* ClewMessageKind */
  uint32_t rank;
  uint32_t serial;
  uint64_t words[CLEW_MAX_WORDS]; /* the zeros at the end are not sent */
  const void *data;               /* borrowed, and not aligned */
  size_t size;
} ClewMessage;

/* Bytes that grow. It starts as zeros, and its owner frees .bytes. */
typedef struct
{
  uint8_t *bytes;
  size_t length;
  size_t capacity;
  bool has_failed; /* something did not fit, so it takes no more */
} ClewBuffer;

/* Returns: (nullable): room for @size bytes after the buffer's end. */
uint8_t *clew_buffer_reserve (ClewBuffer *buffer, size_t size);
void clew_buffer_add (ClewBuffer *buffer, const void *bytes, size_t size);
void clew_buffer_add_text (ClewBuffer *buffer, const char *text);
void clew_buffer_add_message (ClewBuffer *buffer, const ClewMessage *message);

/* Reads the first message of any @size bytes. Its data stay within them.
 * Returns: its length, 0 if it is not all there yet, or -1 if it is malformed. */
ssize_t clew_message_decode (const void *bytes, size_t size, ClewMessage *message);

/* Returns: (transfer none): text number @index of those that start @offset bytes into the data. */
const char *clew_message_text (const ClewMessage *message, size_t offset, unsigned index);

/* Takes the first item off the data of @list. Returns: whether there was one. */
bool clew_message_take_item (ClewMessage *list, ClewMessage *item);

/* Returns: a module, whose texts are @item's. */
clew_module_info clew_module_decode (const ClewMessage *item);

/* Integers and reals travel apart, as they do in the processor's registers. */
#define CLEW_MAX_INTEGER_ARGUMENTS 6
#define CLEW_MAX_REAL_ARGUMENTS 8

typedef struct
{
  uint64_t function;
  bool returns_real;
  uint64_t integers[CLEW_MAX_INTEGER_ARGUMENTS]; /* a string is its address in the message */
  double reals[CLEW_MAX_REAL_ARGUMENTS];         /* a float is in the low half */
} ClewFunctionCall;

/* Returns: whether @message is a sound CALL. */
bool clew_function_call_decode (const ClewMessage *message, ClewFunctionCall *call);

typedef enum
{
  CLEW_TRIGGER_BEGIN,
  CLEW_TRIGGER_END,
  CLEW_TRIGGER_USER,
  CLEW_TRIGGER_BREAKPOINT,
  CLEW_TRIGGER_HOLD,
  CLEW_TRIGGER_PAUSE,
  CLEW_TRIGGER_DEATH,
} ClewTriggerKind;

/* A type of event. In a handler, no .call and no .name stand for any. */
typedef struct
{
  ClewTriggerKind kind;
  unsigned call;    /* a ClewMpiCall */
  const char *name; /* nullable; of a user event, or of the way of a death */
} ClewTrigger;

/* Reads an event's name in any case; @trigger borrows from @text. Returns: whether it is one. */
bool clew_trigger_parse (const char *text, ClewTrigger *trigger);

/* Adds the event's name to @buffer, as a text. */
void clew_buffer_add_trigger (ClewBuffer *buffer, const ClewTrigger *trigger);

typedef struct
{
  uint64_t id;
  int64_t thread;
  uint64_t flags;
  size_t n_ranges;      /* at the start of the message's data */
  uint64_t python_line; /* or 0 */
  const char *python_file;
  ClewTrigger trigger;
} ClewInstallation;

/* Reads an INSTALL, from which @installation borrows. */
clew_client_status clew_installation_decode (const ClewMessage *message,
                                             ClewInstallation *installation);
