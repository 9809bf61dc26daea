/* Hands on one rank's calls in order, each with all that is ever said of it, and keeps only the
 * latest few.
 *
 * A recording amends a call when it returns, when its poll fails again, and when its send is
 * cancelled. That is nearly always within those few. An amendment that comes later is kept, and
 * the reader goes through the rank a second time, in which the stream knows it in advance. */
#pragma once

#include "clew-trace.h"

typedef struct
{
  ClewCall call;
  const ClewShape *events; /* without their .rank, .name, or a user event's fields */
  guint n_events;
} ClewWholeCall;

typedef struct
{
  void (*add) (gpointer data, const ClewWholeCall *call);
  /* Forgets all the calls so far, which then come again. */
  void (*restart) (gpointer data);
} ClewCallSink;

typedef struct _ClewCallStream ClewCallStream;

ClewCallStream *clew_call_stream_new (const ClewCallSink *sink, gpointer data);
void clew_call_stream_free (ClewCallStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCallStream, clew_call_stream_free)

/* These are as for a ClewLog. An end with no @signature keeps the one that the call has. */
guint32 clew_call_stream_begin_call (ClewCallStream *stream, const ClewSignature *signature,
                                     gint64 begin);
void clew_call_stream_end_call (ClewCallStream *stream, guint32 call,
                                const ClewSignature *signature, gint64 duration, guint64 repeats);

/* @index is any number that tells the event from the others of its @call. */
void clew_call_stream_add_event (ClewCallStream *stream, guint32 call, guint32 index,
                                 const ClewShape *shape);
void clew_call_stream_cancel_event (ClewCallStream *stream, guint32 call, guint32 index);

/* Hands on the last calls. Returns: FALSE if the sink has been restarted, and the same calls must
 * be given to the stream once more. */
gboolean clew_call_stream_finish (ClewCallStream *stream);
