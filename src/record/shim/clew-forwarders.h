/* Catches the calls that would reach MPI without passing through one of the shim's entries. */
#pragma once

#include "clew-elf.h"

/* Puts a forwarder, or an entry of the @shim, before each function of the MPI library @mpi that may
 * move or order data. Call it once. Returns: whether all of them have one. */
bool clew_forwarders_install (const ClewElf *shim, const ClewElf *mpi);

/* Does the same for the functions that layers have looked up already. */
bool clew_forwarders_catch_up (void);

/* Returns: MPI's function @symbol if @address is what was put before it, or else @address. */
void *clew_forwarders_skip (const char *symbol, void *address);
