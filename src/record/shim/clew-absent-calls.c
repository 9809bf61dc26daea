#include "clew-absent-calls.h"

#include "clew-mpi-calls.h"

#include <dlfcn.h>
#include <string.h>

/* Each call may have two forms, and each form an MPI_ and a PMPI_ name. */
#define MAX_ENTRIES (4 * CLEW_N_MPI_CALLS)

static struct
{
  const void *entry;
  void *successor; /* as a rule NULL, but a library may add what the MPI lacks */
} hidden[MAX_ENTRIES];
static size_t n_hidden;

static const ClewElf *own;
static void *library;

/* Fortran's spellings are in one case, or end in _f or _f08. */
static bool
is_c_entry (const char *symbol)
{
  const char *name = symbol + (symbol[0] == 'P');

  return strncmp (name, "MPI_", 4) == 0 && strpbrk (name, "abcdefghijklmnopqrstuvwxyz") != NULL
         && strcmp (strrchr (name, '_'), "_f") != 0 && strcmp (strrchr (name, '_'), "_f08") != 0;
}

/* The loader passes over a symbol whose value is 0. */
static void *
hide_export (const char *symbol, void *entry)
{
  if (!is_c_entry (symbol) || dlsym (library, symbol) != NULL || n_hidden == MAX_ENTRIES)
    return entry;
  hidden[n_hidden].entry = entry;
  hidden[n_hidden++].successor = dlsym (RTLD_NEXT, symbol);
  return (void *) own->base;
}

static void *
find_successor (const char *symbol, void *address)
{
  if (!clew_elf_contains (own, address))
    return address;
  for (size_t i = 0; i < n_hidden; i++)
    if (hidden[i].entry == address)
      return hidden[i].successor;
  return address;
}

static void
rebind_imports (const ClewElf *module)
{
  clew_elf_rebind_imports (module, find_successor);
}

void
clew_absent_calls_hide (const ClewElf *shim, const ClewElf *mpi)
{
  own = shim;
  library = mpi->path[0] != '\0' ? dlopen (mpi->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (library == NULL)
    return;
  clew_elf_rebind_exports (shim, hide_export);
  clew_elf_foreach (rebind_imports);
  dlclose (library);
}
