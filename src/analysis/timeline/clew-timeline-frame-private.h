/* Shared by clew-timeline-frame.c and clew-timeline-frame-messages.c. */
#pragma once

#include "clew-timeline-frame.h"

/* In pixels. In thinner rows, neither items nor arrows can be told apart. */
#define CLEW_THINNEST_DETAILED_ROW 4.0

/* Sets .messages and .is_dense, once there are lanes. */
void clew_timeline_frame_find_messages (ClewTimelineFrame *frame);
