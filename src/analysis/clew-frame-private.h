/* Shared by clew-frame.c and clew-frame-messages.c. */
#pragma once

#include "clew-frame.h"

/* In pixels. In thinner rows, neither items nor arrows can be told apart. */
#define CLEW_THINNEST_DETAILED_ROW 4.0

/* Sets .messages and .is_dense, once there are lanes. */
void clew_frame_find_messages (ClewFrame *frame);
