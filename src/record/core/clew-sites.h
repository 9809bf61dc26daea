/* Numbers call sites, and notes the modules that they lie in. Source lines are found later, outside
 * the ranks. */
#pragma once

#include "clew-job.h"
#include "clew-process.h"

#include <stdbool.h>
#include <stddef.h>

/* The frames of a thread that stops or ends, innermost first. */
typedef struct
{
  size_t depth;
  const void *frames[CLEW_MAX_STACK];
} ClewStack;

/* The site that was last found for a stack. */
typedef struct
{
  uint32_t site; /* or 0 */
  uint32_t root;
  size_t depth;
} ClewSiteMemo;

/* The return addresses of a recorded call: its site's, and then its callers'. */
typedef struct
{
  const void *const *addresses;
  size_t depth;
  ClewSiteMemo *memo; /* nullable; for these addresses */
} ClewCallStack;

typedef enum
{
  CLEW_CODE_PROGRAM, /* or any library but these: */
  CLEW_CODE_LIBC,
  CLEW_CODE_HIDDEN, /* Clew's own, or in no module at all */
} ClewCodeKind;

/* For a table of addresses, which another library may take over once one has been unloaded. */
typedef struct
{
  unsigned n_closes;
  unsigned long long n_unloads;
} ClewUnloadWatch;

/* Returns: the site of the return address @address, when reached from the site @caller (or 0).
 * Needs the recorder's lock. */
uint32_t clew_sites_find (const void *address, uint32_t caller);

/* The same for a whole @stack, whose outermost frame was reached from the site @root (or 0). */
uint32_t clew_sites_find_stack (ClewCallStack stack, uint32_t root);

/* Returns: the number of a site that the caller has just written. Needs the recorder's lock. */
uint32_t clew_sites_take_number (void);

/* Fills @path (PATH_MAX bytes) and @identity with those of the module around @address, if there is
 * one. Needs no lock. Returns: @address within that module. */
uint64_t clew_sites_locate (const void *address, char *path, char *identity);

/* Returns: whether @address is in a module's code. Needs no lock. */
bool clew_sites_is_code (const void *address);

/* Needs no lock. */
ClewCodeKind clew_sites_classify (const void *address);

/* The rare path of the function below. */
bool clew_sites_count_unloads (ClewUnloadWatch *watch);

/* Returns: whether a library has been unloaded since @watch last asked. Needs no lock. */
static inline bool
clew_sites_have_unloaded (ClewUnloadWatch *watch)
{
  return __builtin_expect (watch->n_closes
                               != __atomic_load_n (&clew_process.n_closes_begun, __ATOMIC_ACQUIRE),
                           false)
         && clew_sites_count_unloads (watch);
}
