/* What the files that read a binary share. */
#pragma once

#include "clew-debug-info.h"
#include "clew-dwarf.h"

/* Both return: (transfer none) (nullable). Of files, 0 is the binary and 1 what was split off. */
Dwarf *clew_debug_info_get_dwarf (const ClewDebugInfo *info);
Elf *clew_debug_info_get_elf (const ClewDebugInfo *info, guint file);

/* Returns: whether a compilation @unit holds @address. @dwarf is nullable. */
gboolean clew_dwarf_find_unit (Dwarf *dwarf, guint64 address, Dwarf_Die *unit);

/* @symbol (nullable) names the same function. Returns: (nullable): its name, interned. */
const char *clew_die_function_name (Dwarf_Die *function, const char *symbol);

/* Returns: (nullable): @file's whole path, interned. */
const char *clew_unit_path (Dwarf_Die *unit, const char *file);
