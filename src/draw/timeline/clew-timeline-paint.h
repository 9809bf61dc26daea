/* The picture of a timeline: ruler, phases, lanes with their labels, overview and legend. */
#pragma once

#include "clew-strip.h"
#include "clew-timeline-frame.h"
#include "clew-timeline-marks.h"

typedef struct
{
  ClewRect ruler;
  ClewRect phases; /* of no height if there are none */
  ClewRect gutter;
  ClewRect lanes; /* a frame is made for this size */
  ClewRect overview;
  ClewRect legend;
} ClewTimelineLayout;

ClewTimelineLayout clew_timeline_lay_out (const ClewTimeline *timeline, const ClewRows *rows,
                                          ClewPen *pen, double width, double height);

/* Returns: the height of a picture that gives each rank a comfortable lane, within reason. */
double clew_timeline_natural_height (const ClewTimeline *timeline);

void clew_timeline_paint (const ClewTimelineFrame *frame, const ClewTimelineMarks *marks,
                          const ClewTimelineLayout *layout, ClewPen *pen, cairo_t *cr);

/* Returns: the bar of the lane that has @row, from the top left of the lanes. */
ClewRect clew_frame_bar (const ClewTimelineFrame *frame, guint32 row);

/* Returns: the same for an @item of @rank, cut off a little outside the lanes. */
ClewRect clew_frame_item_rect (const ClewTimelineFrame *frame, guint32 rank, guint32 item);
