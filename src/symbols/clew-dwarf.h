/* Small additions to libdw, for code that walks the entries of types and functions. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>

/* Of entries within entries, and types within types. */
#define CLEW_MAX_NESTING 256

/* Return: the attribute @name of @die; or NULL, or 0. */
const char *clew_die_string (Dwarf_Die *die, guint name);
guint64 clew_die_number (Dwarf_Die *die, guint name);

/* With -gsplit-dwarf, a binary keeps only a unit's lines, and its entries are in a .dwo file.
 * Returns: the unit that has the entries of @unit. */
static inline Dwarf_Die
clew_unit_get_whole (Dwarf_Die *unit)
{
  Dwarf_Die split = { 0 };
  uint8_t type = 0;

  dwarf_cu_info (unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
  return type == DW_UT_skeleton && split.cu != NULL ? split : *unit;
}

static inline gboolean
clew_unit_is_fortran (Dwarf_Die *unit)
{
  int language = dwarf_srclang (unit);

  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90
         || language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03
         || language == DW_LANG_Fortran08;
}
