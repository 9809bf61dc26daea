#include "clew-callers.h"

#include "clew-format.h"

#include <execinfo.h>
#include <string.h>

#define MAX_OWN_MODULES 3
#define PLUGIN_CALLER_BITS 8

/* Enough for the shim's frames, and those of one binding on top of another. */
#define MAX_FRAMES 16

static ClewElf own_modules[MAX_OWN_MODULES];
static size_t n_own_modules;

/* Plugins come and go, and call often: this spares them the search through all modules. */
static const void *plugin_callers[1 << PLUGIN_CALLER_BITS];

void
clew_callers_add_own (const ClewElf *module)
{
  own_modules[n_own_modules] = *module;
  __atomic_fetch_add (&n_own_modules, 1, __ATOMIC_RELEASE);
}

static bool
is_own (const void *address)
{
  for (size_t i = __atomic_load_n (&n_own_modules, __ATOMIC_ACQUIRE); i > 0; i--)
    if (clew_elf_contains (&own_modules[i - 1], address))
      return true;
  return false;
}

static bool
has_prefix (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

/* Open MPI's components, such as the one for MPI-IO, are built on MPI. */
static bool
is_plugin (const ClewElf *module)
{
  const char *name = basename (module->path);

  return has_prefix (name, "mca_") || has_prefix (name, "libmca_");
}

static bool
is_fortran_entry (const char *name)
{
  return has_prefix (name, "pmpi_");
}

static bool
is_in_binding (const void *address)
{
  ClewElf module;

  return clew_elf_find (address, &module) && clew_elf_exports (&module, is_fortran_entry);
}

static const void *
leave_bindings (const void *caller)
{
  void *frames[MAX_FRAMES];
  int n_frames = backtrace (frames, MAX_FRAMES);
  int next = 0;

  while (next < n_frames && frames[next] != caller)
    next++;
  while (next < n_frames && (is_own (frames[next]) || is_in_binding (frames[next])))
    next++;
  return next < n_frames ? frames[next] : caller;
}

const void *
clew_callers_find_program (const void *caller)
{
  const void **known = &plugin_callers[clew_hash ((uintptr_t) caller, PLUGIN_CALLER_BITS)];
  ClewElf module;

  if (is_own (caller) || __atomic_load_n (known, __ATOMIC_RELAXED) == caller)
    return NULL;
  if (clew_elf_find (caller, &module) && is_plugin (&module))
    {
      __atomic_store_n (known, caller, __ATOMIC_RELAXED);
      return NULL;
    }
  return is_in_binding (caller) ? leave_bindings (caller) : caller;
}
