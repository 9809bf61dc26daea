/* Words for what a timeline shows. All return (transfer full) lines with no newline at the end. */
#pragma once

#include "clew-timeline-frame.h"

/* The call or event, its line, its time and its messages. */
char *clew_timeline_describe_item (const ClewTimeline *timeline, guint32 rank, guint32 item);

/* What lies at @x in the lane that has @row. Returns: (nullable): NULL if nothing does. */
char *clew_timeline_frame_describe_spot (const ClewTimelineFrame *frame, guint32 row, double x);

/* The whole picture, for those who cannot see it. */
char *clew_timeline_frame_describe (const ClewTimelineFrame *frame);

char *clew_subset_describe (const ClewSubset *subset);
