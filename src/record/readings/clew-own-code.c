#include "clew-own-code.h"

#include "clew-callers.h"
#include "clew-layers.h"
#include "clew-stand-ins.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_MODULES 4096

static ClewLoadedModule *listed;
static size_t n_listed;

static bool
is_mpi_call (const char *symbol)
{
  return strncasecmp (symbol, "mpi_", 4) == 0;
}

static bool
is_runtime (const ClewElf *module)
{
  static const char *const prefixes[] = { "libgfortran", "libgomp" };
  const char *name = basename (module->path);

  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp (name, prefixes[i], strlen (prefixes[i])) == 0)
      return true;
  return false;
}

static void
add_module (const ClewElf *module)
{
  bool is_executable = module->path[0] == '\0';
  ClewModuleKind kind = CLEW_MODULE_FOREIGN;

  if (n_listed == MAX_MODULES || !clew_callers_may_be_programs (module)
      || (!is_executable && clew_layers_include (module)))
    return;
  if (is_runtime (module))
    kind = CLEW_MODULE_RUNTIME;
  else if (is_executable || clew_elf_imports (module, is_mpi_call))
    kind = CLEW_MODULE_PROGRAM;
  listed[n_listed++] = (ClewLoadedModule){ *module, kind };
}

static void
mark_libraries (const ClewElf *program)
{
  for (size_t i = 0; i < n_listed; i++)
    if (listed[i].kind == CLEW_MODULE_FOREIGN && clew_elf_needs (program, listed[i].elf.path))
      listed[i].kind = CLEW_MODULE_LIBRARY;
}

ClewLoadedModule *
clew_own_code_list_modules (size_t *n_modules)
{
  const void *python = dlsym (RTLD_DEFAULT, "Py_Initialize");

  dlerror ();
  listed = calloc (MAX_MODULES, sizeof *listed);
  n_listed = 0;
  if (listed != NULL)
    clew_elf_foreach (add_module);
  for (size_t i = 0; i < n_listed; i++)
    if (clew_elf_contains (&listed[i].elf, python))
      listed[i].kind = CLEW_MODULE_RUNTIME;
  for (size_t i = 0; i < n_listed; i++)
    if (listed[i].kind == CLEW_MODULE_PROGRAM)
      mark_libraries (&listed[i].elf);
  *n_modules = n_listed;
  return listed;
}

static void *
choose (void *stand_in, void *address)
{
  return stand_in != NULL ? stand_in : address;
}

static void *
rebind_source (const char *symbol, void *address)
{
  return choose (clew_stand_ins_find_source (symbol), address);
}

static void *
rebind_wait (const char *symbol, void *address)
{
  return choose (clew_stand_ins_find_wait (symbol), address);
}

static bool
is_source (const char *symbol)
{
  return clew_stand_ins_find_source (symbol) != NULL;
}

/* A library that reads no clock can only have its deadlines from the program. */
static bool
takes_programs_deadlines (const ClewLoadedModule *module)
{
  return module->kind == CLEW_MODULE_LIBRARY && !clew_elf_imports (&module->elf, is_source);
}

/* The stand-ins ask the loader for their originals, which a walk over its list would not allow. */
void
clew_own_code_rebind (bool with_waits)
{
  size_t n_modules;
  ClewLoadedModule *modules = clew_own_code_list_modules (&n_modules);

  for (size_t i = 0; i < n_modules; i++)
    if (with_waits && takes_programs_deadlines (&modules[i]))
      clew_elf_rebind_function_imports (&modules[i].elf, rebind_wait);
    else if (modules[i].kind >= CLEW_MODULE_PROGRAM
             && (!with_waits || clew_elf_rebind_function_imports (&modules[i].elf, rebind_wait)))
      clew_elf_rebind_function_imports (&modules[i].elf, rebind_source);
  free (modules);
}
