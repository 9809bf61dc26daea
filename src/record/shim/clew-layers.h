/* Other profiling layers: modules that define MPI's functions, and pass the calls on.
 *
 * Clew goes below them all. The program calls a layer just as it does without Clew, and what the
 * layer passes on comes to the shim, whether by a PMPI_ name or by a lookup of the next definition.
 * So a layer sees the program's own arguments and call sites, also in a replay, and none of the
 * calls that Clew makes. */
#pragma once

#include "clew-elf.h"

/* Where a ClewMpiCall is expected, these stand for none and for MPI_Wtime. */
enum
{
  CLEW_NO_MPI_CALL = 0,
  CLEW_WTIME_CALL = -2,
};

/* Finds the layers, and leads to them the calls that the @shim would take before them. @find_next
 * gives the definition that the shim hides. Call it once.
 * Returns: false if the system forbids that. */
bool clew_layers_install (const ClewElf *shim, void *(*find_next) (const char *symbol));

bool clew_layers_exist (void);

/* Returns: whether @module is a layer. It may be the program too. */
bool clew_layers_include (const ClewElf *module);

/* Returns: (nullable): the layer's function that the shim's @symbol hides. */
void *clew_layers_find_hidden (const char *symbol);

/* Both return: a ClewMpiCall, or one of the above. The first is that of the layer's function in
 * which @return_address lies, and the second that of the function which was called there. */
int clew_layers_find_enclosing (const void *return_address);
int clew_layers_find_called (const void *return_address);
