/* The shim has entries for calls that an older MPI lacks. A program may look for such a name, by a
 * weak reference or dlsym, and fall back on other calls if it is not there. So it must not be. */
#pragma once

#include "clew-elf.h"

/* Withdraws the C entries of @shim that @mpi does not have, also where they are bound already. */
void clew_absent_calls_hide (const ClewElf *shim, const ClewElf *mpi);
