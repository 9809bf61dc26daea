/* Gathers the evidence that a replay has read a clock or a random source which was not forced. */
#pragma once

#include "clew-readings.h"

/* Keeps the latest reading of each @kind. Any thread may call it. */
void clew_suspects_note (ClewSuspectKind kind, ClewReader reader);
