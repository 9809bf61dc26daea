/* Numbers call sites, and notes the modules that they lie in. Source lines are found later, outside
 * the ranks. */
#pragma once

#include "clew-job.h"

#include <stdbool.h>
#include <stddef.h>

/* The callers of a call site, innermost first. */
typedef struct
{
  size_t depth;
  const void *frames[CLEW_MAX_STACK];
} ClewStack;

/* How many callers --stack asks for. */
extern size_t clew_sites_depth;

void clew_sites_start (void);

/* Fills @stack with up to @depth callers of the frame that returns to @caller. Needs no lock. */
void clew_sites_unwind (const void *caller, size_t depth, ClewStack *stack);

/* Returns: the site of the return address @address, when reached from the site @caller (or 0).
 * Needs the recorder's lock. */
uint32_t clew_sites_find (const void *address, uint32_t caller);

/* Fills @path (PATH_MAX bytes) and @identity with those of the module around @address, if there is
 * one. Needs no lock. Returns: @address within that module. */
uint64_t clew_sites_locate (const void *address, char *path, char *identity);

/* Returns: whether @address is in a module's code. Needs no lock. */
bool clew_sites_is_code (const void *address);
