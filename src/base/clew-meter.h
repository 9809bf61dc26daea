/* How far long work has come. A meter rides on the work's GCancellable, so all that can be
 * cancelled can report. The work goes in stages, each of which counts from nothing to its total. */
#pragma once

#include "clew-base.h"

typedef struct
{
  const char *stage; /* static and translated; NULL before the first */
  guint percent;
} ClewMeterReading;

/* Returns: (transfer full): "Matching: 40%", or an empty text before the first stage. */
char *clew_meter_reading_to_text (ClewMeterReading reading);

/* Called in the working threads, one at a time, whenever the reading changes. */
typedef void (*ClewMeterFunc) (ClewMeterReading reading, gpointer data);

/* Gives @cancellable a new meter, while no work is using it. @changed is nullable. */
void clew_meter_attach (GCancellable *cancellable, ClewMeterFunc changed, gpointer data);

/* Any thread may call the rest, also with a @cancellable that is NULL or has no meter. */

ClewMeterReading clew_meter_read (GCancellable *cancellable);

/* Starts a stage that is @total units of work. @stage must last for ever. */
void clew_meter_begin (GCancellable *cancellable, const char *stage, guint64 total);

/* Each takes a lock, so call it once for thousands of events. One adds to what is done, and the
 * other says how much that is. Returns: whether the work may go on. */
gboolean clew_meter_advance (GCancellable *cancellable, guint64 amount);
gboolean clew_meter_reach (GCancellable *cancellable, guint64 done);

/* The same, for each round of a loop that counts @done up one by one. */
static inline gboolean
clew_meter_tick (GCancellable *cancellable, guint64 done)
{
  return done % 4096 != 0 || clew_meter_reach (cancellable, done);
}
