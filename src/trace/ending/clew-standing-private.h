#pragma once

#include "clew-standing.h"

/* Fills in each rank's .death and .is_victim, and .dead. The ranks have their threads. */
void clew_standings_find_deaths (ClewStandings *standings);

/* Returns: (transfer none) (nullable): the first signal from outside that @rank got. */
const ClewEnd *clew_rank_find_termination (const ClewRank *rank);

/* NOLINTBEGIN(bugprone-macro-parentheses): @end is a name to declare */
#define CLEW_FOREACH_END(end, rank)                                                                \
  for (const ClewEnd *end = (rank)->ends != NULL ? &g_array_index ((rank)->ends, ClewEnd, 0)       \
                                                 : NULL;                                           \
       end != NULL && end < &g_array_index ((rank)->ends, ClewEnd, (rank)->ends->len); end++)
/* NOLINTEND(bugprone-macro-parentheses) */
