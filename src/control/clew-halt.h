/* A breakpoint as the ranks need it: a cut is in events, and a rank stops at a call. */
#pragma once

#include "clew-leg.h"
#include "clew-splitting.h"
#include "clew-stop.h"

typedef struct
{
  guint32 done; /* in the plain trace */
  gboolean is_after;
  ClewSpot spot;
} ClewHaltRank;

typedef struct _ClewHalt
{
  ClewTrace *plain;
  ClewHaltRank *ranks;
  ClewSplitting *splitting; /* borrowed; NULL in a halt that is only compared with others */
} ClewHalt;

/* @previous (nullable) is where the ranks stand, which @stop must not come before.
 * Returns: (transfer full) (nullable): NULL if no run can stop there. */
ClewHalt *clew_halt_new (const ClewStop *stop, const ClewHalt *previous, ClewSplitting *splitting,
                         GError **error);
void clew_halt_free (ClewHalt *halt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewHalt, clew_halt_free)

typedef enum
{
  CLEW_HALT_LATER, /* or the same */
  CLEW_HALT_EARLIER,
  CLEW_HALT_CROSSING,
} ClewHaltOrder;

/* Returns: how @next lies to @halt. If they cross, @error says on which ranks. */
ClewHaltOrder clew_halt_compare (const ClewHalt *halt, const ClewHalt *next, GError **error);

/* Returns: whether members may finish @collective while others have yet to come to it. */
gboolean clew_halt_can_split (const ClewHalt *halt, const ClewCollective *collective);

/* @event is nullable, as CLEW_NONE. */
gboolean clew_halt_has_done (const ClewHalt *halt, guint32 event);

/* Returns: whether @rank has returned from @call when it stops. */
static inline gboolean
clew_halt_has_passed (const ClewHalt *halt, guint32 rank, guint32 call)
{
  return clew_spot_is_before ((ClewSpot){ call, 0 }, halt->ranks[rank].spot);
}
