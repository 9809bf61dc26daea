/* Walks the calling thread's stack. All of it is safe in a signal handler, and on a stack that the
 * program has overwritten. */
#pragma once

#include "clew-sites.h"

#include <stdint.h>

/* Fills @stack with return addresses, from the frame whose own is @from outwards. A frame that a
 * signal interrupted gets the address after its instruction's first byte, as if it had made a call
 * there. Returns: false, with @from alone in @stack, if no frame has that address. */
bool clew_unwind_from (const void *from, ClewStack *stack);

/* Shows @visit the return addresses beyond @from, outwards, for as long as it returns true. */
void clew_unwind_visit_callers (const void *from, bool (*visit) (const void *address, void *data),
                                void *data);

/* Returns: whether the thread has certainly left the call that had a variable at @variable, and
 * was to return to @outer. The thread is now in a call that returns to @inner. */
bool clew_unwind_has_left (const void *outer, const void *variable, const void *inner);

/* Calls @run, which walks something that may be broken. Returns: false if a fault cut it short. */
bool clew_unwind_guard (void (*run) (void *data), void *data);

/* For the handler of a fault. If the walk itself faulted, this does not return. */
void clew_unwind_recover (void);
