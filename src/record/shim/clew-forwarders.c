/* The shim cannot export the calls that Clew does not record: it does not know tomorrow's names,
 * and programs probe for names to learn what their MPI has. So it reads the names from MPI's own
 * table of symbols, and there replaces each function's address with that of a forwarder.
 *
 * Whatever is looked up afterwards gets the forwarder: a lazy import, a library that is loaded
 * later, or dlsym. Imports that the loader has already bound are changed where they lie. A
 * forwarder reports the program's first call, so importing a name without calling it leaves no
 * trace. A recorded call gets the shim's PMPI_ entry instead, for lookups that avoid the shim: that
 * is how many profiling layers find the function to pass a call on to. */
#include "clew-forwarders.h"

#include "clew-local-calls.h"
#include "clew-shim.h"

#include <stdlib.h>
#include <string.h>

/* More than any call of today takes. Words beyond a call's own are read, and ignored. */
#define WORDS(type)                                                                                \
  type a0, type a1, type a2, type a3, type a4, type a5, type a6, type a7, type a8, type a9,        \
      type a10, type a11, type a12, type a13, type a14, type a15
#define REALS(type) type x0, type x1, type x2, type x3, type x4, type x5, type x6, type x7
#define PARAMETERS WORDS (ClewArgument), REALS (double)
#define ARGUMENTS WORDS (), REALS ()

typedef ClewArgument (*Function) (PARAMETERS);

typedef struct
{
  const char *name; /* without the P of PMPI_ */
  void *function;
  bool is_noted;
} Target;

/* MPICH 5 needs about half of them. */
#define N_FORWARDERS 1024

static Target targets[N_FORWARDERS];
static size_t n_targets;

/* A recorded call, in one of its two forms. */
typedef struct
{
  const char *name;
  void *entry;        /* the shim's PMPI_ one */
  void *originals[2]; /* MPI's, by the MPI_ and the PMPI_ name */
} Redirection;

static Redirection redirections[2 * CLEW_N_MPI_CALLS];
static size_t n_redirections;

static ClewElf mpi_library;
static bool is_complete = true;

static __attribute__ ((noinline)) ClewArgument
forward (PARAMETERS, Target *target, const void *caller)
{
  if (!__atomic_load_n (&target->is_noted, __ATOMIC_RELAXED)
      && (caller = clew_shim_find_site (CLEW_UNLISTED_CALL, caller)) != NULL)
    clew_shim_note_gap (CLEW_GAP_UNKNOWN, target->name, caller, &target->is_noted);
  return ((Function) target->function) (ARGUMENTS);
}

/* clang-format off */
#define FOR_16(m, n)                                                                               \
  m (n##0) m (n##1) m (n##2) m (n##3) m (n##4) m (n##5) m (n##6) m (n##7)                          \
  m (n##8) m (n##9) m (n##a) m (n##b) m (n##c) m (n##d) m (n##e) m (n##f)
#define FOR_256(m, n)                                                                              \
  FOR_16 (m, n##0) FOR_16 (m, n##1) FOR_16 (m, n##2) FOR_16 (m, n##3)                              \
  FOR_16 (m, n##4) FOR_16 (m, n##5) FOR_16 (m, n##6) FOR_16 (m, n##7)                              \
  FOR_16 (m, n##8) FOR_16 (m, n##9) FOR_16 (m, n##a) FOR_16 (m, n##b)                              \
  FOR_16 (m, n##c) FOR_16 (m, n##d) FOR_16 (m, n##e) FOR_16 (m, n##f)
#define FOR_EACH_FORWARDER(m) FOR_256 (m, 0x0) FOR_256 (m, 0x1) FOR_256 (m, 0x2) FOR_256 (m, 0x3)

#define DEFINE(n)                                                                                  \
  static ClewArgument forward_##n (PARAMETERS)                                                     \
  {                                                                                                \
    return forward (ARGUMENTS, &targets[n], __builtin_return_address (0));                         \
  }
#define LIST(n) forward_##n,

FOR_EACH_FORWARDER (DEFINE)

static const Function forwarders[N_FORWARDERS] = { FOR_EACH_FORWARDER (LIST) };
/* clang-format on */

/* Returns: (nullable): "MPI_Send" for that or "PMPI_Send". NULL for Fortran's spellings, whose
 * calls all come to C's, and for what is not MPI's. */
static const char *
get_c_name (const char *symbol)
{
  const char *name = symbol + (symbol[0] == 'P');
  const char *tail;

  if (strncmp (name, "MPI_", 4) != 0 && strncmp (name, "MPIX_", 5) != 0)
    return NULL;
  tail = strrchr (name, '_');
  if (strcmp (tail, "_f") == 0 || strcmp (tail, "_f08") == 0)
    return NULL;
  return strpbrk (name, "abcdefghijklmnopqrstuvwxyz") != NULL ? name : NULL;
}

static bool
is_profiling_entry (const char *symbol)
{
  return symbol[0] == 'P' && get_c_name (symbol) != NULL;
}

static void
add_redirection (ClewElfFunction function)
{
  if (is_profiling_entry (function.name) && n_redirections < 2 * CLEW_N_MPI_CALLS)
    redirections[n_redirections++] = (Redirection){ get_c_name (function.name), function.address };
}

static int
compare_redirections (const void *a, const void *b)
{
  return strcmp (((const Redirection *) a)->name, ((const Redirection *) b)->name);
}

/* Returns: (nullable) */
static Redirection *
find_redirection (const char *name)
{
  return name != NULL ? bsearch (&(Redirection){ name }, redirections, n_redirections,
                                 sizeof *redirections, compare_redirections)
                      : NULL;
}

static void *
find_forwarder (const char *symbol, void *function)
{
  const char *name = get_c_name (symbol);
  const Redirection *redirection = find_redirection (name);

  if (redirection != NULL)
    return function != NULL && function == redirection->originals[name != symbol]
               ? redirection->entry
               : function;
  for (size_t i = 0; name != NULL && i < n_targets; i++)
    if (targets[i].function == function && strcmp (targets[i].name, name) == 0)
      return (void *) forwarders[i];
  return function;
}

static void *
add_forwarder (const char *symbol, void *function)
{
  const char *name = get_c_name (symbol);
  Redirection *redirection = find_redirection (name);
  void *forwarder;

  /* Outside MPI, a recorded call's name belongs to a layer that leads to the shim. */
  if (redirection != NULL && clew_elf_contains (&mpi_library, function))
    redirection->originals[name != symbol] = function;
  forwarder = find_forwarder (symbol, function);
  if (name == NULL || redirection != NULL || forwarder != function || clew_call_is_local (name))
    return forwarder;
  if (n_targets == N_FORWARDERS)
    {
      is_complete = false;
      return function;
    }
  targets[n_targets] = (Target){ name, function };
  return (void *) forwarders[__atomic_fetch_add (&n_targets, 1, __ATOMIC_RELEASE)];
}

/* An extension of MPI may be a library of its own. Its PMPI_ names tell it from a program's
 * helpers that only borrow the prefix. */
static void
rebind_exports (const ClewElf *module)
{
  if (clew_elf_contains (module, targets) || !clew_elf_exports (module, is_profiling_entry))
    return;
  if (!clew_elf_rebind_exports (module, add_forwarder))
    is_complete = false;
}

static void
rebind_imports (const ClewElf *module)
{
  if (module->segments != mpi_library.segments && !clew_elf_rebind_imports (module, find_forwarder))
    is_complete = false;
}

bool
clew_forwarders_install (const ClewElf *shim, const ClewElf *mpi)
{
  mpi_library = *mpi;
  clew_elf_foreach_function (shim, add_redirection);
  qsort (redirections, n_redirections, sizeof *redirections, compare_redirections);
  clew_elf_foreach (rebind_exports);
  clew_elf_foreach (rebind_imports);
  return is_complete;
}

static void *
find_by_address (const char *no_name, void *function)
{
  for (size_t i = 0; i < n_redirections; i++)
    if (function == redirections[i].originals[0] || function == redirections[i].originals[1])
      return redirections[i].entry;
  for (size_t i = 0; i < n_targets; i++)
    if (function == targets[i].function)
      return (void *) forwarders[i];
  return function;
}

/* The constructor of a library that is loaded after the shim runs before the shim's. */
static void
rebind_variables (const ClewElf *module)
{
  if (module->path[0] != '\0' && clew_layers_include (module)
      && !clew_elf_rebind_variables (module, &mpi_library, find_by_address))
    is_complete = false;
}

bool
clew_forwarders_catch_up (void)
{
  clew_elf_foreach (rebind_variables);
  return is_complete;
}

void *
clew_forwarders_skip (const char *symbol, void *address)
{
  const char *name = get_c_name (symbol);
  const Redirection *redirection = find_redirection (name);

  if (redirection != NULL && address == redirection->entry)
    return redirection->originals[name != symbol];
  for (size_t i = __atomic_load_n (&n_targets, __ATOMIC_ACQUIRE); i > 0; i--)
    if ((void *) forwarders[i - 1] == address)
      return targets[i - 1].function;
  return address;
}
