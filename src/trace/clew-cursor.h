/* Reads one rank's calls in the order in which they were entered, each with the operations that it
 * starts and ends:
 *
 *   MPI_Irecv     starts r
 *   MPI_Send      starts s, ends s
 *   MPI_Wait      ends r
 *
 * A record promises only what is known by the time of its call. Code that keeps to that, and does
 * not look into the trace's calls and events itself, will also work on a run that is streamed. */
#pragma once

#include "clew-stack.h"
#include "clew-trace.h"

typedef struct
{
  guint32 rank;
  guint32 thread; /* 0 is the one that initialised MPI */
} ClewLocation;

typedef enum
{
  CLEW_OUTCOME_PENDING,   /* it has only started, or its request is freed or still awaited */
  CLEW_OUTCOME_EVENT,     /* it is an event; a send is one from its start */
  CLEW_OUTCOME_PROBED,    /* it is a probe, and has found a message */
  CLEW_OUTCOME_CANCELLED, /* or MPI refused it */
  CLEW_OUTCOME_NO_DATA,   /* its peer is MPI_PROC_NULL, or it only waits for other ranks */
} ClewOutcome;

/* A send, receive, probe, user event, or part in a collective. */
typedef struct
{
  /* Until a receive ends, rely neither on its size nor on what it left to a wildcard. */
  const ClewShape *shape;
  guint32 id;   /* the same at its start and end, and unlike that of any other in flight */
  guint32 call; /* that started it */
  ClewOutcome outcome;
  guint32 event; /* with CLEW_OUTCOME_EVENT; else CLEW_NONE */
  guint32 send;  /* at the end of a receive or probe, the event that it matched; else CLEW_NONE */
} ClewOperation;

typedef CLEW_STACK (ClewOperation) ClewOperations;

/* All zero is an empty one, which a cursor can fill again and again. */
typedef struct
{
  ClewLocation location;
  guint32 index; /* among its rank's calls */
  ClewCall call;
  ClewOperations started;
  ClewOperations ended; /* completed or freed; in a thread's last calls, also those still awaited */

  /*< private >*/
  guint32 events_end; /* its rank's events below this number precede its return; 0 if not known */
} ClewCallRecord;

void clew_call_record_clear (ClewCallRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewCallRecord, clew_call_record_clear)

typedef struct _ClewCursor ClewCursor;

/* @trace must outlive the result. Returns: (transfer full) */
ClewCursor *clew_cursor_new (const ClewTrace *trace, guint32 rank);
void clew_cursor_free (ClewCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCursor, clew_cursor_free)

/* Fills @record with the next call. Returns: whether there was one. */
gboolean clew_cursor_next (ClewCursor *cursor, ClewCallRecord *record);
