/* Hands out a recording's readings in a replay. A source's readings between two MPI calls come in
 * their order. Any that the program does not ask for by the next call are passed over. */
#pragma once

#include "clew-readings-file.h"

#include <stdbool.h>
#include <stddef.h>

/* Starts afresh with the file at @path. Returns: (nullable): its header, if it is sound. */
const ClewReadingsHeader *clew_readings_reader_open (const char *path);

/* @n_calls is how many MPI calls the thread has completed.
 * Both return: whether there was such a reading left, which has then replaced the given one. */
bool clew_readings_take_clock (uint64_t n_calls, ClewReadingSource source, int64_t *value);
bool clew_readings_take_random (uint64_t n_calls, void *bytes, size_t size);

/* Returns: whether the recording left readings out where @source has just run out of them. */
bool clew_readings_were_cut (uint64_t n_calls, ClewReadingSource source);
