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

static inline gboolean
clew_unit_is_fortran (Dwarf_Die *unit)
{
  int language = dwarf_srclang (unit);

  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90
         || language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03
         || language == DW_LANG_Fortran08;
}
