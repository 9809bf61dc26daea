/* Finds the functions at an address. Stacks have many addresses in one binary, and often in one
 * compilation unit, so each symbol table and each unit is read only once. */
#pragma once

#include "clew-dwarf.h"

typedef struct _ClewFunctionIndex ClewFunctionIndex;

ClewFunctionIndex *clew_function_index_new (void);
void clew_function_index_free (ClewFunctionIndex *index);

/* Returns: (transfer none) (nullable): the first symbol of @elf that holds @address. */
const char *clew_function_index_find_symbol (ClewFunctionIndex *index, Elf *elf, guint64 address);

/* Appends to @functions (element-type Dwarf_Die) the function of @unit that holds @address, and
 * then those that were inlined there, outermost first. */
void clew_function_index_find_entries (ClewFunctionIndex *index, Dwarf_Die *unit, guint64 address,
                                       GArray *functions);
