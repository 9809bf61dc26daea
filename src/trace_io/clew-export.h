/* What the writers share. */
#pragma once

#include "clew-table.h"
#include "clew-trace.h"

/* Call it for each rank in turn, with @next at 0 to start with.
 * Returns: (transfer full) (element-type ClewAside): the asides of @rank. */
GArray *clew_export_take_asides (const ClewTrace *plain, guint32 rank, guint32 *next);

/* Returns: the number in @channels of the line in which receives or collectives of @shape stand. */
guint32 clew_export_find_channel (ClewTable *channels, const ClewShape *shape);

/* Returns: (transfer full): for each shape, whether its receives or collectives need their places
 * stored, because the order of the events alone would pair their channel in another way. */
guint8 *clew_export_find_placed_shapes (const ClewTrace *plain);
