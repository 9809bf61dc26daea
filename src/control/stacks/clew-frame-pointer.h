/* Works out a function's frame pointer from its stack pointer, where that register cannot be read.
 */
#pragma once

#include "clew-base.h"

/* @function is the address at which it starts in @memory, and @sp its stack pointer at a call.
 * Returns: 0 if it cannot be told. */
guint64 clew_frame_pointer_derive (int memory, guint64 function, guint64 sp);
