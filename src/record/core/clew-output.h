/* The rank's file. It is written through a shared mapping, so what is committed survives any
 * death of the process. Until the file opens, frames wait in memory; once it has closed or failed,
 * they are dropped. Callers hold the recorder's lock. */
#pragma once

#include "clew-format.h"

/* Keeps a rare path out of the frequent ones. */
#define CLEW_COLD __attribute__ ((cold, noinline))

typedef struct
{
  ClewBlock *block;
  uint8_t *cursor;
  uint8_t *end;
  uint64_t serial; /* changes with the block: pointers into the old one are then void */
} ClewOutput;

extern ClewOutput clew_output;

/* The calls that the rank has completed, also after its file has closed. Any thread may load it. */
extern uint64_t clew_output_n_completed;

/* Returns: the ticks at which the stream starts. */
uint64_t clew_output_start (void);

void clew_output_open (uint32_t rank, uint32_t n_ranks);

/* Sends other hosts what is new since the offset @flushed, and waits for that. It needs no lock,
 * and is for a thread of Clew's own. Returns: the offset up to which they now see the file as it
 * is. */
uint64_t clew_output_flush (uint64_t flushed);

/* Seals the file, and gives back the space that was allocated ahead. */
void clew_output_close (void);

/* Stops the recording with one message. @error is an errno. */
void clew_output_fail (int error);

/* Drops all frames from now on, and leaves the file to its owner: for a forked child. */
void clew_output_disown (void);

/* Returns: the bytes that the rank's readings may take; 0 if it is not being recorded. */
uint64_t clew_output_get_readings_limit (void);

/* Returns: whether the file has yet to open, and little room is left in memory. */
bool clew_output_is_crowded (void);

void clew_output_next_block (void);

/* Returns: where to write up to @size bytes, which is a few dozen at most. */
static inline uint8_t *
clew_output_reserve (size_t size)
{
  if (__builtin_expect ((size_t) (clew_output.end - clew_output.cursor) < size, false))
    clew_output_next_block ();
  return clew_output.cursor;
}

/* Makes what was written up to @end part of the recording. */
static inline void
clew_output_commit (uint8_t *end)
{
  clew_output.cursor = end;
  __atomic_store_n (&clew_output.block->used, end - clew_output.block->frames, __ATOMIC_RELEASE);
}

/* By this `clew record` tells progress from a hang, with no need to decode the frames. */
static inline void
clew_output_count_completed (void)
{
  uint64_t count = clew_output_n_completed + 1;

  __atomic_store_n (&clew_output_n_completed, count, __ATOMIC_RELAXED);
  clew_output.block->n_completed = count;
}

/* Makes room for @needed items in the array *@items. Out of memory, it stops the recording.
 * Returns: whether there is room. */
bool clew_grow (void *items, size_t *capacity, size_t needed, size_t item_size);
