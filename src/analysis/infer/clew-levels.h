/* Sorts the events between two collectives of all ranks into levels, such that no message passes
 * from one level to another, and no rank does the same thing twice in one. */
#pragma once

#include "clew-phases.h"

typedef struct
{
  guint32 level;
  ClewSlice slice;
} ClewLevelSlice;

typedef struct _ClewLeveller ClewLeveller;

ClewLeveller *clew_leveller_new (const ClewEncoding *encoding);
void clew_leveller_free (ClewLeveller *leveller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewLeveller, clew_leveller_free)

/* Messages that leave @slices are ignored.
 * Returns: (transfer none) (element-type ClewLevelSlice): their parts, by level and then rank. */
const GArray *clew_leveller_split (ClewLeveller *leveller, const ClewSlice *slices, guint n_slices);
