/* What the files that read a binary share. */
#pragma once

#include "clew-debug-info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#define CLEW_SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* Of entries within entries, and types within types. */
#define CLEW_MAX_NESTING 256

/* Both return: (transfer none) (nullable). Of files, 0 is the binary and 1 what was split off. */
Dwarf *clew_debug_info_get_dwarf (const ClewDebugInfo *info);
Elf *clew_debug_info_get_elf (const ClewDebugInfo *info, guint file);

/* Returns: whether a compilation @unit holds @address. @dwarf is nullable. */
gboolean clew_dwarf_find_unit (Dwarf *dwarf, guint64 address, Dwarf_Die *unit);

/* Return: the attribute @name of @die; or NULL, or 0. */
const char *clew_die_string (Dwarf_Die *die, guint name);
guint64 clew_die_number (Dwarf_Die *die, guint name);

/* @symbol (nullable) names the same function. Returns: (nullable): its name, interned. */
const char *clew_die_function_name (Dwarf_Die *function, const char *symbol);

/* Returns: (nullable): @file's whole path, interned. */
const char *clew_unit_path (Dwarf_Die *unit, const char *file);

static inline gboolean
clew_unit_is_fortran (Dwarf_Die *unit)
{
  int language = dwarf_srclang (unit);

  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90
         || language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03
         || language == DW_LANG_Fortran08;
}
