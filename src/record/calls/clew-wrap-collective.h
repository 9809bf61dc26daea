#pragma once

#include "clew-comms.h"
#include "clew-cores.h"

/* Returns: the bytes that this rank puts in; for a multicast, those of one message.
 * Needs the recorder's lock. */
ClewWord clew_collective_measure (const ClewInvocation *call, const ClewCollectiveArguments *a,
                                  const ClewGroup *group);
