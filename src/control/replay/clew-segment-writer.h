/* Writes the segments of a replay: where each rank is to stop next, and what that splits. */
#pragma once

#include "clew-call-positions.h"

typedef struct _ClewSegmentWriter ClewSegmentWriter;

/* Returns: (transfer full): the segment writer of the replay whose files are in @folder. */
ClewSegmentWriter *clew_segment_writer_new (const char *folder, guint32 n_ranks);
void clew_segment_writer_free (ClewSegmentWriter *writer);

/* Writes a segment that ends at @positions, or with NULL at the end of the run. No rank may be
 * running. */
gboolean clew_segment_writer_add_segment (ClewSegmentWriter *writer,
                                          const ClewCallPositions *positions, GError **error);

/* Returns: the number of the latest segment. */
guint32 clew_segment_writer_get_segment (const ClewSegmentWriter *writer);

/* Tells the ranks that all have come to the end of the latest segment. */
gboolean clew_segment_writer_announce_arrival (ClewSegmentWriter *writer, GError **error);
