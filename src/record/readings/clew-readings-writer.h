/* Writes a rank's readings through a shared mapping, so that they survive any death. Until the file
 * opens they wait in memory. Only one thread may write, and never from a signal handler. */
#pragma once

#include "clew-readings-file.h"

#include <stdbool.h>
#include <stddef.h>

void clew_readings_writer_start (const ClewReadingsHeader *header);

/* Says where the file is to be, which is made only once it has a reading, and how large it may get.
 */
void clew_readings_writer_open (const char *path, uint64_t limit);

/* Drops all readings from now on. The first gives back the space that was allocated ahead, and the
 * second leaves the file to its owner. */
void clew_readings_writer_close (void);
void clew_readings_writer_disown (void);

/* @n_calls is how many MPI calls the thread has completed. */
void clew_readings_write_clock (uint64_t n_calls, ClewReadingSource source, int64_t value);
void clew_readings_write_random (uint64_t n_calls, const void *bytes, size_t size);
