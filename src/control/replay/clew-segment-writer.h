/* Writes the legs of a replay: where each rank is to stop next, and what that splits. */
#pragma once

#include "clew-call-positions.h"

typedef struct _ClewSegmentWriter ClewSegmentWriter;

/* Returns: (transfer full): the itinerary of the replay whose files are in @folder. */
ClewSegmentWriter *clew_segment_writer_new (const char *folder, guint32 n_ranks);
void clew_segment_writer_free (ClewSegmentWriter *itinerary);

/* Writes a leg that ends at @halt, or with NULL at the end of the run. No rank may be running. */
gboolean clew_segment_writer_add_leg (ClewSegmentWriter *itinerary, const ClewCallPositions *halt,
                                      GError **error);

/* Returns: the number of the latest leg. */
guint32 clew_segment_writer_get_leg (const ClewSegmentWriter *itinerary);

/* Tells the ranks that all have come to the end of the latest leg. */
gboolean clew_segment_writer_announce_arrival (ClewSegmentWriter *itinerary, GError **error);
