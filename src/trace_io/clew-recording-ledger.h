/* One rank's log, with what spares most calls a look-up in the builder's tables. */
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
  gboolean by_completion;
  guint32 next_order;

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

void clew_ledger_init (ClewLedger *ledger, ClewSource *source, const ClewReading *reading);
void clew_ledger_clear (ClewLedger *ledger);

/* Each returns: a number in the log. @enter is an ENTER item, and @rest what follows it. */
guint32 clew_ledger_add_shape (ClewLedger *ledger, const ClewShape *shape);
guint32 clew_ledger_add_signature (ClewLedger *ledger, const ClewItem *enter, ClewItems rest);

/* Returns: @signature with the ClewCallFlags @flags, and for an error the class @error. */
guint32 clew_ledger_mark_signature (ClewLedger *ledger, guint32 signature, guint32 flags,
                                    gint32 error);

/* Returns: (transfer none): the name of @info's events, interned. */
const char *clew_ledger_word (ClewLedger *ledger, const ClewMpiCallInfo *info);

/* A user event takes the fields that were added since the last one. */
void clew_ledger_add_field (ClewLedger *ledger, const ClewItem *item);
void clew_ledger_add_user_event (ClewLedger *ledger, const ClewItem *item, guint32 call);
