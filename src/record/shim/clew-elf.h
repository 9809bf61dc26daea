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

/* The first changes what the loader and dlsym find in @module from now on. The second changes what
 * the loader has already found for @module, and also shows data and imports that are not yet bound.
 * Both return: false if the system forbids a change. */
bool clew_elf_rebind_exports (const ClewElf *module, ClewElfRebind rebind);
bool clew_elf_rebind_imports (const ClewElf *module, ClewElfRebind rebind);
