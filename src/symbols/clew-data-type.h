/* The types that Clew reads by itself, from DWARF. All others are left to gdb. */
#pragma once

#include "clew-client.h"
#include "clew-dwarf.h"

typedef enum
{
  CLEW_DATA_OTHER,
  CLEW_DATA_VOID,
  CLEW_DATA_INTEGER,
  CLEW_DATA_CHARACTER,
  CLEW_DATA_BOOLEAN,
  CLEW_DATA_ENUMERATION,
  CLEW_DATA_POINTER,
  CLEW_DATA_REAL,
  CLEW_DATA_ARRAY,
  CLEW_DATA_STRUCTURE,
} ClewDataKind;

typedef struct
{
  ClewDataKind kind;
  guint64 size;
  gboolean is_signed;
  Dwarf_Die entry;
  guint dimension; /* of an array: how many subscripts have been taken */
  guint64 length;  /* in that dimension */
} ClewDataType;

/* Returns: the type of a variable, member or function's result; or that which a pointer is to. */
ClewDataType clew_data_type_of (Dwarf_Die *entry);

ClewDataType clew_data_type_get_element (const ClewDataType *array);

/* Returns: the type of a structure's @member, which is CLEW_DATA_OTHER unless it lies within the
 * structure in whole bytes. */
ClewDataType clew_data_type_get_member (const ClewDataType *structure, Dwarf_Die *member,
                                        guint64 *offset);

static inline gboolean
clew_data_type_is_scalar (const ClewDataType *type)
{
  return type->kind >= CLEW_DATA_INTEGER && type->kind <= CLEW_DATA_REAL;
}

/* Returns: how a scalar travels to and from a function. */
clew_value_type clew_data_type_get_passing (const ClewDataType *type);

/* Between a scalar's bytes and its value, whose type is clew_data_type_get_passing's. */
clew_value clew_data_type_load (const ClewDataType *type, const void *bytes);
void clew_data_type_store (const ClewDataType *type, const clew_value *value, void *bytes);

/* Reads @text as a number, a character in quotes, true or false, for a scalar of @type.
 * Returns: FALSE if it is none, or with an @error if it does not fit. */
gboolean clew_data_type_parse (const ClewDataType *type, const char *text, clew_value *value,
                               GError **error);
