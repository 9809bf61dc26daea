/* A script's results as JSON. */
#pragma once

#include "clew-result.h"

#include <stdio.h>

/* With @full, trees are whole and not compressed. */
void clew_write_results (FILE *stream, const GPtrArray *results, gboolean ok, gboolean full);
