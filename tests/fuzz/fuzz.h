/* What the fuzzers share. scripts/fuzz runs one; the tests replay their seeds. */
#pragma once

#include "clew-base.h"

#include <stdint.h>

/* More ranks only make an input slow. test_limits.py tries those. */
#define FUZZ_MAX_RANKS 64

/* libFuzzer's entry, which each fuzzer defines. Returns: 0. */
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Empties this process's scratch folder. Returns: (transfer none): its path. */
const char *fuzz_empty_folder (void);

/* Writes a file in the scratch folder. Returns: (transfer full): its path. */
char *fuzz_write (const char *name, const void *data, gsize size);

/* Asserts that a reader gave a @result or an @error, and not both. Returns: whether a result. */
gboolean fuzz_accepted (gconstpointer result, const GError *error);

/* Opens the trace at @path, and puts whatever is accepted through every analysis and writer. */
void fuzz_use_trace (const char *path);

/* Words each of @items (element-type ClewLoopItem), as `clew loops` does. */
void fuzz_use_loop_items (const GPtrArray *items);
