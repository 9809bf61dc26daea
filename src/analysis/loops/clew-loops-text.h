/* The words for a summary's items, which the command line and the window share. */
#pragma once

#include "clew-loops.h"

/* Appends "repeat 100", or "MPI_Sendrecv to +1 tag 7, from -1 tag 7". */
void clew_loop_item_append_title (GString *out, const ClewLoopItem *item);

/* Appends "0..30 by 2", in one short line. */
void clew_loop_item_append_ranks (GString *out, const ClewLoopItem *item);

/* Appends "ring.c:41", or else the function, or nothing. */
void clew_loop_item_append_place (GString *out, const ClewLoopItem *item);

/* Appends "8" or "8..4096", or nothing for a call with no events. */
void clew_loop_item_append_sizes (GString *out, const ClewLoopItem *item);

/* Appends "12 ms, +35% on 3": the mean of the ranks' own sums of @times, and unless they are even,
 * how far above it the greatest lies. */
void clew_loop_item_append_load (GString *out, const ClewLoopItem *item, const ClewSpread *times);

/* Appends "1.2 / 3.4 / 56 ms", the least, mean and greatest of @times, or nothing. */
void clew_spread_append_times (GString *out, const ClewSpread *times);
