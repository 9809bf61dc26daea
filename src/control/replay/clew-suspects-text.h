/* Words the likely causes of a departure, which the rank has found. */
#pragma once

#include "clew-base.h"
#include "clew-plan.h"

/* Adds a line for each of @departure's suspects, each after a newline. */
void clew_suspects_append (GString *out, const ClewDeparture *departure);
