/* `clew top --json`. */
#pragma once

#include "clew-sample.h"

/* Writes to standard output. */
void clew_sample_write_json (const ClewSample *sample);
