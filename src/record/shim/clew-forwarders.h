/* Notices the calls that reach MPI without passing through one of the shim's entries. */
#pragma once

#include "clew-elf.h"

/* Puts a forwarder before each function of the MPI library @mpi that may move or order data. Call
 * it once. Returns: whether all of them have one. */
bool clew_forwarders_install (const ClewElf *mpi);

/* Returns: the function behind @address if that is a forwarder, or else @address. */
void *clew_forwarders_skip (void *address);
