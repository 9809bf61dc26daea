#pragma once

#include "clew-standing.h"

/* Fills in each rank's .death and .is_victim, and .dead. The ranks have their threads. */
void clew_standings_find_deaths (ClewStandings *standings);

/* Returns: (transfer none) (nullable): the first signal from outside that @rank got. */
const ClewEnd *clew_rank_find_termination (const ClewRank *rank);
