#include "clew-known-stacks.h"

#include <string.h>

static inline bool
is_current (const ClewKnownStack *known, uintptr_t sp, const void *caller)
{
  if (known == NULL || known->input.sp != sp || known->input.caller != caller)
    return false;
  for (size_t i = 0; i < known->input.n_words; i++)
    if (*known->input.words[i].place != known->input.words[i].value)
      return false;
  return true;
}

const ClewCallStack *
clew_known_stacks_guess (ClewKnownStacks *self, uintptr_t sp, const void *caller)
{
  ClewKnownStack *const *successors = self->stacks[self->latest].successors;

  for (int i = 0; i < 2; i++)
    if (is_current (successors[i], sp, caller))
      {
        self->latest = successors[i] - self->stacks;
        return &successors[i]->stack;
      }
  return NULL;
}

const ClewCallStack *
clew_known_stacks_add (ClewKnownStacks *self, const ClewWalkInput *input, ClewCallStack stack)
{
  ClewKnownStack **successors = self->stacks[self->latest].successors;
  uint64_t hash = input->sp;
  ClewKnownStack *known;

  for (size_t i = 0; i < stack.depth; i++)
    hash = (hash << 7 | hash >> 57) + (uintptr_t) stack.addresses[i];
  self->latest = clew_hash (hash, CLEW_KNOWN_STACK_BITS);
  known = &self->stacks[self->latest];
  if (!is_current (known, input->sp, input->caller))
    {
      memcpy (&known->input, input,
              offsetof (ClewWalkInput, words) + input->n_words * sizeof (ClewReadWord));
      memcpy (known->addresses, stack.addresses, stack.depth * sizeof *stack.addresses);
      known->memo.site = 0;
      known->stack = (ClewCallStack){ known->addresses, stack.depth, &known->memo };
    }
  successors[1] = successors[0];
  successors[0] = known;
  return &known->stack;
}

/* Places that were never used stay untouched, and so take no memory. */
void
clew_known_stacks_forget (ClewKnownStacks *self)
{
  for (size_t i = 0; i < 1 << CLEW_KNOWN_STACK_BITS; i++)
    if (self->stacks[i].input.sp != 0)
      self->stacks[i].input.sp = 0;
}
