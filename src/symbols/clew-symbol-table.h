/* A program's global variables and functions, by name. */
#pragma once

#include "clew-dwarf.h"
#include "clew-program.h"

typedef struct
{
  guint64 address;      /* in the rank */
  gboolean has_entry;   /* only a function can lack one */
  gboolean is_indirect; /* the function at .address only returns the real one */
  Dwarf_Die entry;
} ClewSymbol;

/* Finds the variable that @name means in the frame that returns to @frame, or anywhere if that is
 * 0. Returns: FALSE unless it surely is one with a fixed address. */
gboolean clew_symbol_table_find_variable (const ClewProgram *program, const char *name,
                                          guint64 frame, ClewSymbol *symbol);

gboolean clew_symbol_table_find_function (const ClewProgram *program, const char *name,
                                          ClewSymbol *symbol);
