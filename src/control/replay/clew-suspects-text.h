/* Words the likely causes of a departure, which the rank has found. */
#pragma once

#include "clew-base.h"
#include "clew-plan.h"

/* Adds a clause for each of @departure's suspects, to the sentence that says that it departs. */
void clew_suspects_append (GString *out, const ClewDeparture *departure);
