/* Confirms a stack that a thread has had before, with no walk.
 *
 * A walk depends only on the stack pointer that it starts from, and on the words that it reads:
 * return addresses, and the frame pointers of frames whose size varies. If all of those are as they
 * were, so is its result. A program's calls repeat, so the stacks that are tried are the two that
 * last followed the thread's latest. */
#pragma once

#include "clew-sites.h"

#define CLEW_MAX_READ_WORDS 56
#define CLEW_KNOWN_STACK_BITS 9

typedef struct
{
  const uintptr_t *place;
  uintptr_t value;
} ClewReadWord;

/* All that the result of one walk depends on. */
typedef struct
{
  uintptr_t sp;
  const void *caller;
  size_t n_words; /* counts on when .words is full */
  ClewReadWord words[CLEW_MAX_READ_WORDS];
} ClewWalkInput;

typedef struct _ClewKnownStack ClewKnownStack;
struct _ClewKnownStack
{
  ClewKnownStack *successors[2]; /* nullable; last time, and the time before */
  ClewCallStack stack;
  ClewSiteMemo memo;
  ClewWalkInput input;
  const void *addresses[CLEW_MAX_READ_WORDS];
};

/* All zeros is an empty one. */
typedef struct
{
  size_t latest;
  ClewKnownStack stacks[1 << CLEW_KNOWN_STACK_BITS];
} ClewKnownStacks;

/* Returns: (transfer none) (nullable): what a walk from @sp for @caller would find. */
const ClewCallStack *clew_known_stacks_guess (ClewKnownStacks *self, uintptr_t sp,
                                              const void *caller);

/* Notes that a walk has found @stack. Its words must be readable whenever its .sp is the thread's.
 * Returns: (transfer none): the copy of @stack, which is good until the next. */
const ClewCallStack *clew_known_stacks_add (ClewKnownStacks *self, const ClewWalkInput *input,
                                            ClewCallStack stack);

void clew_known_stacks_forget (ClewKnownStacks *self);
