#include "clew-data-type.h"

#include "clew-base.h"

#include <errno.h>

static void
classify_base (ClewDataType *type)
{
  static const struct
  {
    ClewDataKind kind;
    gboolean is_signed;
  } encodings[] = {
    [DW_ATE_boolean] = { CLEW_DATA_BOOLEAN },
    [DW_ATE_float] = { CLEW_DATA_REAL },
    [DW_ATE_signed] = { CLEW_DATA_INTEGER, TRUE },
    [DW_ATE_signed_char] = { CLEW_DATA_CHARACTER, TRUE },
    [DW_ATE_unsigned] = { CLEW_DATA_INTEGER },
    [DW_ATE_unsigned_char] = { CLEW_DATA_CHARACTER },
  };
  guint64 encoding = clew_die_number (&type->entry, DW_AT_encoding);

  if (encoding >= G_N_ELEMENTS (encodings))
    return;
  type->kind = encodings[encoding].kind;
  type->is_signed = encodings[encoding].is_signed;
  if (type->kind == CLEW_DATA_REAL && type->size < sizeof (float))
    type->kind = CLEW_DATA_OTHER;
}

/* Returns: whether @array has a dimension number @index, whose @length is 0 if it varies. */
static gboolean
measure_dimension (Dwarf_Die array, guint index, guint64 *length)
{
  Dwarf_Attribute bound;
  Dwarf_Die range;
  Dwarf_Word last;

  if (dwarf_child (&array, &range) != 0)
    return FALSE;
  while (index-- > 0)
    if (dwarf_siblingof (&range, &range) != 0)
      return FALSE;
  *length = dwarf_formudata (dwarf_attr (&range, DW_AT_upper_bound, &bound), &last) == 0
                ? last + 1
                : clew_die_number (&range, DW_AT_count);
  return TRUE;
}

/* Fortran's have other bounds, and another order. */
static void
classify_array (ClewDataType *type)
{
  Dwarf_Die unit;

  if (dwarf_diecu (&type->entry, &unit, NULL, NULL) != NULL && !clew_unit_is_fortran (&unit)
      && measure_dimension (type->entry, 0, &type->length) && type->length > 0 && type->size > 0)
    type->kind = CLEW_DATA_ARRAY;
}

ClewDataType
clew_data_type_of (Dwarf_Die *entry)
{
  ClewDataType type = { CLEW_DATA_VOID };
  Dwarf_Attribute reference;

  if (dwarf_formref_die (dwarf_attr_integrate (entry, DW_AT_type, &reference), &type.entry) == NULL
      || dwarf_peel_type (&type.entry, &type.entry) != 0)
    return type;
  type.kind = CLEW_DATA_OTHER;
  if (dwarf_aggregate_size (&type.entry, &type.size) != 0)
    return type;
  switch (dwarf_tag (&type.entry))
    {
    case DW_TAG_base_type:
      classify_base (&type);
      break;
    case DW_TAG_enumeration_type:
      type.kind = CLEW_DATA_ENUMERATION;
      type.is_signed = clew_die_number (&type.entry, DW_AT_encoding) != DW_ATE_unsigned;
      break;
    case DW_TAG_pointer_type:
      type.kind = CLEW_DATA_POINTER;
      break;
    case DW_TAG_array_type:
      classify_array (&type);
      break;
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      type.kind = CLEW_DATA_STRUCTURE;
      break;
    default:
      break;
    }
  if (clew_data_type_is_scalar (&type) && (type.size == 0 || type.size > sizeof (guint64)))
    type.kind = CLEW_DATA_OTHER;
  return type;
}

ClewDataType
clew_data_type_get_element (const ClewDataType *array)
{
  ClewDataType element = *array;

  element.size = array->size / array->length;
  if (!measure_dimension (array->entry, ++element.dimension, &element.length))
    element = clew_data_type_of (&element.entry);
  if (element.size != array->size / array->length
      || (element.kind == CLEW_DATA_ARRAY && element.length == 0))
    element.kind = CLEW_DATA_OTHER;
  return element;
}

ClewDataType
clew_data_type_get_member (const ClewDataType *structure, Dwarf_Die *member, guint64 *offset)
{
  ClewDataType type = clew_data_type_of (member);

  *offset = clew_die_number (member, DW_AT_data_member_location);
  if (dwarf_tag (member) != DW_TAG_member || dwarf_hasattr (member, DW_AT_bit_size)
      || dwarf_hasattr (member, DW_AT_declaration) || *offset > structure->size
      || type.size > structure->size - *offset)
    type.kind = CLEW_DATA_OTHER;
  return type;
}

clew_value_type
clew_data_type_get_passing (const ClewDataType *type)
{
  if (type->kind != CLEW_DATA_REAL)
    return CLEW_VALUE_INTEGER;
  return type->size == sizeof (float) ? CLEW_VALUE_FLOAT : CLEW_VALUE_DOUBLE;
}

clew_value
clew_data_type_load (const ClewDataType *type, const void *bytes)
{
  clew_value value = { clew_data_type_get_passing (type) };
  guint spare_bits = 8 * (sizeof (guint64) - type->size);
  union
  {
    guint64 word;
    double real;
    float short_real;
  } bits = { 0 };

  memcpy (&bits, bytes, type->size);
  value.integer =
      type->is_signed ? (gint64) (bits.word << spare_bits) >> spare_bits : (gint64) bits.word;
  value.real = value.type == CLEW_VALUE_FLOAT ? bits.short_real : bits.real;
  return value;
}

void
clew_data_type_store (const ClewDataType *type, const clew_value *value, void *bytes)
{
  float short_real = value->real;
  const void *const sources[] = {
    [CLEW_VALUE_INTEGER] = &value->integer,
    [CLEW_VALUE_DOUBLE] = &value->real,
    [CLEW_VALUE_FLOAT] = &short_real,
  };

  memcpy (bytes, sources[clew_data_type_get_passing (type)], type->size);
}

/* Returns: whether @text is an integer, which may be beyond any type. */
static gboolean
parse_integer (const char *text, gint64 *integer, gboolean *is_too_large)
{
  char *end;

  *is_too_large = FALSE;
  if (g_str_equal (text, "true") || g_str_equal (text, "false"))
    *integer = text[0] == 't';
  else if (strlen (text) == 3 && text[0] == '\'' && text[2] == '\'')
    *integer = (guchar) text[1];
  else
    {
      errno = 0;
      *integer = text[0] == '-' ? g_ascii_strtoll (text, &end, 0)
                                : (gint64) g_ascii_strtoull (text, &end, 0);
      *is_too_large = errno == ERANGE;
      return end != text && *end == '\0';
    }
  return TRUE;
}

gboolean
clew_data_type_parse (const ClewDataType *type, const char *text, clew_value *value, GError **error)
{
  gboolean is_too_large;
  char *end;

  *value = (clew_value){ clew_data_type_get_passing (type) };
  if (type->kind == CLEW_DATA_REAL)
    {
      value->real = g_ascii_strtod (text, &end);
      /* "inf" and "nan" may be the names of variables. */
      return !g_ascii_isalpha (text[0]) && end != text && *end == '\0';
    }
  if (!parse_integer (text, &value->integer, &is_too_large))
    return FALSE;
  /* As C converts. Compiled code may misread any other bits. */
  if (type->kind == CLEW_DATA_BOOLEAN)
    {
      value->integer = value->integer != 0;
      return TRUE;
    }
  if (!is_too_large && clew_data_type_load (type, &value->integer).integer == value->integer
      && (type->is_signed && value->integer < 0) == (text[0] == '-' && value->integer != 0))
    return TRUE;
  return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("%s does not fit that type"), text);
}
