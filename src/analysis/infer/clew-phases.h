/* Cuts a run into phases. Each has a slice of some ranks' events, and on each rank the slices
 * follow one another in the order of the phases, and leave no event out. */
#pragma once

#include "clew-encoding.h"

typedef struct
{
  guint32 rank;
  guint32 first; /* events */
  guint32 end;
} ClewSlice;

typedef enum
{
  CLEW_PHASE_COLLECTIVE, /* one collective of all the ranks */
  CLEW_PHASE_FIXED,
  CLEW_PHASE_LOOSE,   /* timing decides the order of some receives */
  CLEW_PHASE_ELASTIC, /* timing decides also how many events a rank has */
} ClewPhaseKind;

typedef struct
{
  ClewPhaseKind kind;
  guint32 first_slice;
  guint32 n_slices; /* at least one; they are not empty, and ascend by rank */
} ClewPhase;

/* Appends to @phases (element-type ClewPhase) and @slices (element-type ClewSlice). */
void clew_find_phases (const ClewEncoding *encoding, GArray *phases, GArray *slices,
                       GCancellable *cancellable);

/* Returns: the one slice among @slices whose receives come from several ranks as timing decides,
 * or CLEW_NONE if there is none or more than one. */
guint32 clew_find_collector (const ClewEncoding *encoding, const ClewSlice *slices, guint n_slices);
