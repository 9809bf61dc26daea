/* Reads and rewrites the dynamic symbols of the modules that the loader has mapped. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct
{
  const char *path; /* "" for the program */
  uintptr_t base;
  const ElfW (Phdr) * segments;
  size_t n_segments;
} ClewElf;

/* Returns: what @name is to stand for from now on, which may be the same @address. */
typedef void *(*ClewElfRebind) (const char *name, void *address);

void clew_elf_foreach (void (*visit) (const ClewElf *module));

/* Returns: whether a module holds @address. */
bool clew_elf_find (const void *address, ClewElf *module);

bool clew_elf_contains (const ClewElf *module, const void *address);

/* Returns: whether @module defines a function whose name passes @test. */
bool clew_elf_exports (const ClewElf *module, bool (*test) (const char *name));

/* The same for the symbols that it takes from other modules. */
bool clew_elf_imports (const ClewElf *module, bool (*test) (const char *name));

/* Returns: whether @module names the library at @path as one that it needs. */
bool clew_elf_needs (const ClewElf *module, const char *path);

typedef struct
{
  const char *name;
  void *address;
  size_t size;
} ClewElfFunction;

/* Shows @visit each function that @module exports. */
void clew_elf_foreach_function (const ClewElf *module, void (*visit) (ClewElfFunction function));

/* The first changes what the loader and dlsym find in @module from now on. The second changes what
 * the loader has already found for @module, and also shows data and imports that are not yet bound.
 * Both return: false if the system forbids a change. */
bool clew_elf_rebind_exports (const ClewElf *module, ClewElfRebind rebind);
bool clew_elf_rebind_imports (const ClewElf *module, ClewElfRebind rebind);

/* The same for only the functions that @module takes from others, whether bound or not. A variable
 * of the program's may have the name of one of libc's functions. */
bool clew_elf_rebind_function_imports (const ClewElf *module, ClewElfRebind rebind);

/* Changes the addresses that @module keeps in its variables. @rebind gets every word that points
 * into @target, with no name. */
bool clew_elf_rebind_variables (const ClewElf *module, const ClewElf *target, ClewElfRebind rebind);
