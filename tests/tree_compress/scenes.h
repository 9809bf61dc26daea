/* Made-up runs and their scenes, for the tests of everything that draws trees.
 *
 * A run is written with a letter for each step. In a step, every rank signals the user event of
 * that name, with the step's number as the field `step`. But:
 *   - for a capital, the last rank also signals `extra`;
 *   - `x` is on rank 0 alone and `y` on rank 1 alone, so `x` does not precede a `y` after it. */
#pragma once

#include "clew-scene.h"

#define SCENE_RANKS 4

/* A p-chain for each of the steps a, b, e, r, x and y. */
#define SCENE_STEPS                                                                                \
  "pch a = U_a U_extra? onall PROCS; pch b = U_b U_extra? onall PROCS;"                            \
  "pch e = U_e onall PROCS; pch r = U_r onall PROCS;"                                              \
  "pch x = U_x onall {0}; pch y = U_y onall {1};"

/* Node `run` has the steps as its children. */
#define SCENE_FLAT SCENE_STEPS "match run = < (a | b | x | y)* > end;"

/* Each `e` starts an epoch, and each `r` a round within it. */
#define SCENE_NESTED                                                                               \
  SCENE_STEPS "ptch round = < r (a | b | x | y)* >; ptch epoch = < e round* >;"                    \
              "match run = < epoch* > end;"

/* Returns: (transfer full): the results of @model on the run @steps. */
GPtrArray *results_of_steps (const char *steps, const char *model);

/* Returns: (transfer full) */
ClewScene *scene_of_steps (const char *steps, const char *model);

/* The same for a run of @n_steps steps `a`, of which the one at @odd, if any, is `A`. */
ClewScene *scene_of_long_run (guint n_steps, guint odd, const char *model);

/* The same for one of the conformance traces. */
ClewScene *scene_of_trace (const char *name, const char *model);

/* Returns: the child of @node at @position. */
guint32 nth_child (const ClewTree *tree, guint32 node, guint32 position);
