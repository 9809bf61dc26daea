/* A breakpoint as the ranks need it: a cut is in events, and a rank stops at a call. */
#pragma once

#include "clew-segment.h"
#include "clew-splitting.h"
#include "clew-stop-report.h"

typedef struct
{
  guint32 done; /* in the plain trace */
  gboolean is_after;
  ClewCallPosition position;
} ClewCallPositionsRank;

typedef struct
{
  ClewTrace *plain;
  ClewCallPositionsRank *ranks;
  ClewSplitting *splitting; /* borrowed; NULL if these are only compared with others */
} ClewCallPositions;

/* @previous (nullable) is where the ranks stand, which @stop must not come before.
 * Returns: (transfer full) (nullable): NULL if no run can stop there. */
ClewCallPositions *clew_call_positions_new (const ClewStopReport *stop,
                                            const ClewCallPositions *previous,
                                            ClewSplitting *splitting, GError **error);
void clew_call_positions_free (ClewCallPositions *positions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCallPositions, clew_call_positions_free)

typedef enum
{
  CLEW_CALL_POSITIONS_LATER, /* or the same */
  CLEW_CALL_POSITIONS_EARLIER,
  CLEW_CALL_POSITIONS_CROSSING,
} ClewCallPositionsOrder;

/* Returns: how @next lies to @positions. If they cross, @error says on which ranks. */
ClewCallPositionsOrder clew_call_positions_compare (const ClewCallPositions *positions,
                                                    const ClewCallPositions *next, GError **error);

/* Returns: whether members may finish @collective while others have yet to come to it. */
gboolean clew_call_positions_can_split (const ClewCallPositions *positions,
                                        const ClewCollective *collective);

/* @event is nullable, as CLEW_NONE. */
gboolean clew_call_positions_has_done (const ClewCallPositions *positions, guint32 event);

/* Returns: whether @rank has returned from @call when it stops. */
static inline gboolean
clew_call_positions_has_passed (const ClewCallPositions *positions, guint32 rank, guint32 call)
{
  return clew_call_position_is_before ((ClewCallPosition){ call, 0 },
                                       positions->ranks[rank].position);
}
