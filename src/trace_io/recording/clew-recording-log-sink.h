/* Where one rank's calls go: into its log, with what spares most of them a look-up in the builder's
 * tables, or else into a stream, which takes only calls and their events. */
#pragma once

#include "clew-mpi-calls.h"
#include "clew-recording-private.h"
#include "clew-table.h"

#define CLEW_SHAPE_CACHE_SIZE 256

typedef struct
{
  ClewRankSource *source;
  ClewBuilder *builder;
  ClewLog *log;
  ClewCallStream *stream; /* nullable */
  gboolean by_completion;
  guint32 next_order;
  guint32 n_events;
  const ClewSizes *recent_sizes[CLEW_SHAPE_CACHE_SIZE]; /* by hash: the trace's pool takes a lock */

  /*< private >*/
  const char *names[CLEW_N_MPI_CALLS];
  const char *words[CLEW_N_MPI_CALLS];
  ClewShape shapes[CLEW_SHAPE_CACHE_SIZE];
  guint32 shape_numbers[CLEW_SHAPE_CACHE_SIZE]; /* plus one */
  GArray *signatures;
  GArray *fields; /* of the user event to come */
  ClewTable *field_sets;
  GArray *field_set_numbers;
} ClewLogSink;

void clew_log_sink_init (ClewLogSink *sink, ClewRankSource *source, const ClewReading *reading,
                         ClewCallStream *stream);
void clew_log_sink_clear (ClewLogSink *sink);

/* These are as for a ClewLog, but for what a stream needs besides. */
guint32 clew_log_sink_begin_call (ClewLogSink *sink, guint32 signature, gint64 begin);
void clew_log_sink_end_call (ClewLogSink *sink, guint32 call, guint32 signature, gint64 duration);
void clew_log_sink_repeat_call (ClewLogSink *sink, guint32 call, gint64 duration, guint64 repeats);
guint32 clew_log_sink_add_event (ClewLogSink *sink, const ClewShape *shape, guint32 call,
                                 guint32 other_call, guint32 order);
void clew_log_sink_complete_send (ClewLogSink *sink, guint32 index, guint32 other_call);
void clew_log_sink_cancel_send (ClewLogSink *sink, guint32 index, guint32 call, guint32 other_call);
void clew_log_sink_add_aside (ClewLogSink *sink, const ClewShape *shape, ClewAside aside);
void clew_log_sink_add_queue_sample (ClewLogSink *sink, ClewQueueSample sample);

/* Adds what a CLEW_FRAME_WORK says. */
void clew_log_sink_add_work (ClewLogSink *sink, const ClewFrame *frame);

/* Returns: a number in the log. @enter is an ENTER item, and @rest what follows it. */
guint32 clew_log_sink_add_signature (ClewLogSink *sink, const ClewItem *enter, ClewItems rest);

/* Returns: @signature with the ClewCallFlags @flags, and for an error what the item @error says. */
guint32 clew_log_sink_mark_signature (ClewLogSink *sink, guint32 signature, guint32 flags,
                                      const ClewItem *error);

/* Returns: (transfer none): the name of @info's events, interned. */
const char *clew_log_sink_word (ClewLogSink *sink, const ClewMpiCallInfo *info);

/* Notes that a call with @signature made the rank's communicator number @comm. */
void clew_log_sink_place_comm (ClewLogSink *sink, guint64 comm, guint32 signature);

/* A user event takes the fields that were added since the last one. */
void clew_log_sink_add_field (ClewLogSink *sink, const ClewItem *item);
void clew_log_sink_add_user_event (ClewLogSink *sink, const ClewItem *item, guint32 call);
