/* Where the ranks that did not finish were last seen, and what they waited for. */
#pragma once

#include "clew-describe.h"
#include "clew-standing.h"

/* @ranks: (element-type guint32): the ranks to tell of, ascending. */

/* Prints a blank line, a heading and a table, or nothing if all have finished. */
void clew_last_calls_print (const ClewStandings *standings, const GArray *ranks);

/* Adds "last_calls" to the open object. */
void clew_last_calls_to_json (ClewJson *json, const ClewStandings *standings, const GArray *ranks);
