/* Where one rank's calls go: into its log, with what spares most of them a look-up in the builder's
 * tables, or else into a stream, which takes only calls and their events. */
#pragma once

#include "clew-mpi-calls.h"
#include "clew-recording-private.h"
#include "clew-table.h"

#define CLEW_SHAPE_CACHE_SIZE 256

typedef struct
{
  ClewSource *source;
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
} ClewLedger;

void clew_ledger_init (ClewLedger *ledger, ClewSource *source, const ClewReading *reading,
                       ClewCallStream *stream);
void clew_ledger_clear (ClewLedger *ledger);

/* These are as for a ClewLog, but for what a stream needs besides. */
guint32 clew_ledger_begin_call (ClewLedger *ledger, guint32 signature, gint64 begin);
void clew_ledger_end_call (ClewLedger *ledger, guint32 call, guint32 signature, gint64 duration);
void clew_ledger_repeat_call (ClewLedger *ledger, guint32 call, gint64 duration, guint64 repeats);
guint32 clew_ledger_add_event (ClewLedger *ledger, const ClewShape *shape, guint32 call,
                               guint32 other_call, guint32 order);
void clew_ledger_complete_send (ClewLedger *ledger, guint32 index, guint32 other_call);
void clew_ledger_cancel_send (ClewLedger *ledger, guint32 index, guint32 call, guint32 other_call);
void clew_ledger_add_aside (ClewLedger *ledger, const ClewShape *shape, ClewAside aside);
void clew_ledger_add_queue_sample (ClewLedger *ledger, ClewQueueSample sample);

/* Adds what a CLEW_FRAME_WORK says. */
void clew_ledger_add_work (ClewLedger *ledger, const ClewFrame *frame);

/* Returns: a number in the log. @enter is an ENTER item, and @rest what follows it. */
guint32 clew_ledger_add_signature (ClewLedger *ledger, const ClewItem *enter, ClewItems rest);

/* Returns: @signature with the ClewCallFlags @flags, and for an error what the item @error says. */
guint32 clew_ledger_mark_signature (ClewLedger *ledger, guint32 signature, guint32 flags,
                                    const ClewItem *error);

/* Returns: (transfer none): the name of @info's events, interned. */
const char *clew_ledger_word (ClewLedger *ledger, const ClewMpiCallInfo *info);

/* Notes that a call with @signature made the rank's communicator number @comm. */
void clew_ledger_place_comm (ClewLedger *ledger, guint64 comm, guint32 signature);

/* A user event takes the fields that were added since the last one. */
void clew_ledger_add_field (ClewLedger *ledger, const ClewItem *item);
void clew_ledger_add_user_event (ClewLedger *ledger, const ClewItem *item, guint32 call);
