/* What the two forms of `clew events` share. */
#pragma once

#include "clew-describe.h"

/* The events with an index from .first to .last on some ranks. */
typedef struct
{
  const ClewTrace *trace;
  const GArray *ranks;
  guint32 first;
  guint32 last;
} ClewEventChoice;

typedef void (*ClewEventFunc) (const ClewTrace *trace, guint32 event, gpointer data);

void clew_event_choice_foreach (const ClewEventChoice *choice, ClewEventFunc func, gpointer data);

/* Sums up the events by name, by communicator and by call site: as members of @json's open object
 * or, if it is NULL, as tables. */
void clew_events_summarize (const ClewEventChoice *choice, ClewJson *json);
