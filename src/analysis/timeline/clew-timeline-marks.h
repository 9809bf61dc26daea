/* What a timeline marks across its lanes, in terms of the plain trace. Any may be missing. */
#pragma once

#include "clew-match.h"
#include "clew-period.h"
#include "clew-stop-report.h"

typedef struct
{
  ClewPeriod period;   /* the selected one, or CLEW_WHOLE_RUN */
  guint32 *cut;        /* for each rank, the events that it has done at the breakpoint */
  GArray *failed_path; /* ClewHop: the path of a failed relation, as clew_shortest_path gives it */
  GArray *critical;    /* ClewPathSegment: the critical path */
} ClewTimelineMarks;

/* @stop and @match are nullable. */
void clew_timeline_marks_set_stop (ClewTimelineMarks *marks, const ClewStopReport *stop);
void clew_timeline_marks_set_match (ClewTimelineMarks *marks, const ClewMatch *match);

void clew_timeline_marks_clear (ClewTimelineMarks *marks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewTimelineMarks, clew_timeline_marks_clear)
