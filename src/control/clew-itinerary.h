/* Writes the legs of a replay: where each rank is to stop next, and what that splits. */
#pragma once

#include "clew-halt.h"

typedef struct _ClewItinerary ClewItinerary;

/* Returns: (transfer full): the itinerary of the replay whose files are in @folder. */
ClewItinerary *clew_itinerary_new (const char *folder, guint32 n_ranks);
void clew_itinerary_free (ClewItinerary *itinerary);

/* Writes a leg that ends at @halt, or with NULL at the end of the run. No rank may be running. */
gboolean clew_itinerary_add_leg (ClewItinerary *itinerary, const ClewHalt *halt, GError **error);

/* Returns: the number of the latest leg. */
guint32 clew_itinerary_get_leg (const ClewItinerary *itinerary);

/* Tells the ranks that all have come to the end of the latest leg. */
gboolean clew_itinerary_announce_arrival (ClewItinerary *itinerary, GError **error);
