/* A replayed rank's link to `clew replay`: the plan that it reads, and the progress that it shows.
 */
#pragma once

#include "clew-plan.h"

/* Maps @rank's plan, in a copy that may be changed.
 * Returns: (transfer none) (nullable): the rank's progress, or NULL if it is not to be replayed. */
ClewReplayProgress *clew_progress_open (ClewPlan *plan, uint32_t rank, uint32_t n_ranks);

/* Writes the path of @rank's file of the kind @name into @path, which has PATH_MAX bytes.
 * Returns: @path. */
char *clew_progress_name_file (char *path, const char *name, uint32_t rank);

/* Says that the rank stands at the end of the segment @number, or with 0 that it has gone on. */
void clew_progress_show_stop (uint32_t number);

/* Adds @change to the threads that a gate holds. */
void clew_progress_count_gated (int change);

/* Adds @change to the threads that are about to end the rank. It is safe in a signal handler. */
void clew_progress_count_dying (int change);

/* Lets the user see what the program has printed so far. */
void clew_progress_flush_output (void);

/* Says that the call which returns to @caller gave the call key @found where @step (nullable) was
 * due, and waits to be ended. */
_Noreturn void clew_progress_depart (ClewDepartureKind kind, const ClewPlan *plan,
                                     const ClewPlanStep *step, const ClewWord *found,
                                     const void *caller);

/* Waits to be ended. While @has_mpi, it keeps the rank's messages moving. */
_Noreturn void clew_progress_hold (bool has_mpi);

/* Ends the rank, saying that it cannot @what. */
_Noreturn void clew_progress_give_up (const char *what, int error);

/* Returns: (transfer full): @memory (nullable), resized. A replay cannot go on without it. */
void *clew_progress_resize (void *memory, size_t n_items, size_t item_size);
