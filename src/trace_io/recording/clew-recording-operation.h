/* A send, receive, probe or collective, from its posting to the event or aside that it becomes. */
#pragma once

#include "clew-recording-log-sink.h"

typedef enum
{
  CLEW_OPERATION_KIND_NONE,    /* nothing, or nothing that concerns this world */
  CLEW_OPERATION_KIND_INVALID, /* MPI will refuse its arguments */
  CLEW_OPERATION_KIND_NULL,    /* its peer is MPI_PROC_NULL */
  CLEW_OPERATION_KIND_SEND,    /* a multicast too */
  CLEW_OPERATION_KIND_RECEIVE,
  CLEW_OPERATION_KIND_PROBE,
  CLEW_OPERATION_KIND_COLLECTIVE,
} ClewOperationKind;

typedef struct
{
  ClewShape shape; /* as posted */
  const ClewLocalComm *comm;
  ClewOperationKind role;
  gboolean is_pending;
  gboolean is_recalled; /* MPI_Cancel was called on it */
  guint32 call;         /* that posted it */
  guint32 position;     /* how many events came before that; so a send's own index */
  guint32 order;        /* CLEW_NONE to take one when it ends */
  guint32 awaited;      /* the last call that waited for it or polled it, or CLEW_NONE */
  guint32 awaiting_thread;
  guint32 send;         /* the index of the send that shares its request, or CLEW_NONE */
  guint32 n_partitions; /* of a partitioned send, which is an event only once all are ready */
  guint32 n_unready;
} ClewRecordedOperation;

/* Makes @operation what @item, of a call of the kind @info, asks for. */
void clew_operation_init (ClewRecordedOperation *operation, ClewLogSink *sink, const ClewItem *item,
                          const ClewMpiCallInfo *info);

/* Makes @operation the creation of the persistent collective that @item asks for. */
void clew_operation_init_creation (ClewRecordedOperation *operation, ClewLogSink *sink,
                                   const ClewItem *item, const ClewMpiCallInfo *info);

void clew_operation_post (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call);

/* Says that @call marks the partitions from @first to @last as ready. */
void clew_operation_mark_ready (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call,
                                ClewWord first, ClewWord last);

/* Each ends a pending operation in @call, and leaves any other alone. @status (nullable) is the
 * source, tag and size of what was received. A probe that completes becomes the receive of its
 * message, yet to be posted. To abandon is to say that it was never seen to complete. */
void clew_operation_complete (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call,
                              const ClewWord *status);
void clew_operation_cancel (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call);
void clew_operation_abandon (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call);

/* Says that @call, which made @operation or waited for it alone, returned the class @error. That
 * completes a collective which had met the other members by then, as a truncated one has. Any other
 * operation stays pending. */
void clew_operation_fail (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call,
                          const ClewMpiCallInfo *info, gint32 error);
