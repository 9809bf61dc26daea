/* Values as text. */
#include "clew-datum.h"

/* As in gdb: how many scalars are shown, and the shortest run of equal elements that is folded. */
#define MAX_ITEMS 200
#define MIN_RUN 10

#define PAGE 4096

typedef struct
{
  const ClewMemory *memory;
  GString *out;
  const guint8 *end; /* of the bytes at hand */
  guint n_items;
  guint depth;
} Formatter;

static gboolean append_value (Formatter *formatter, const ClewDataType *type, const guint8 *bytes);

/* With the fewest digits that tell it from its neighbours. */
static void
append_real (GString *out, const clew_value *value)
{
  gboolean is_short = value->type == CLEW_VALUE_FLOAT;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  char format[8];

  for (int digits = is_short ? 6 : 15; digits <= 17; digits++)
    {
      double back;

      g_snprintf (format, sizeof format, "%%.%dg", digits);
      back = g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, value->real), NULL);
      if ((is_short ? (float) back : back) == value->real)
        break;
    }
  g_string_append (out, text);
}

static void
append_string (GString *out, const char *bytes, gsize size)
{
  g_autofree char *text = g_strndup (bytes, MIN (size, MAX_ITEMS));
  g_autofree char *escaped = g_strescape (text, NULL);

  g_string_append_printf (out, "\"%s\"%s", escaped, strnlen (bytes, size) > MAX_ITEMS ? "..." : "");
}

static void
append_pointer (const Formatter *formatter, const ClewDataType *type, guint64 address)
{
  const ClewMemory *memory = formatter->memory;
  Dwarf_Die entry = type->entry;
  char text[MAX_ITEMS + 1] = "";
  gsize near = MIN (sizeof text, PAGE - address % PAGE);

  g_string_append_printf (formatter->out, "0x%" G_GINT64_MODIFIER "x", address);
  if (clew_data_type_of (&entry).kind != CLEW_DATA_CHARACTER
      || clew_client_read (memory->client, memory->rank, address, text, near) != CLEW_CLIENT_OK)
    return;
  /* The next page need not exist. */
  clew_client_read (memory->client, memory->rank, address + near, text + near, sizeof text - near);
  g_string_append_c (formatter->out, ' ');
  append_string (formatter->out, text, sizeof text);
}

/* Returns: (nullable) */
static const char *
name_constant (const ClewDataType *type, gint64 value)
{
  Dwarf_Die enumeration = type->entry;
  Dwarf_Die constant;

  if (type->kind == CLEW_DATA_BOOLEAN && (value == 0 || value == 1))
    return value ? "true" : "false";
  if (type->kind != CLEW_DATA_ENUMERATION || dwarf_child (&enumeration, &constant) != 0)
    return NULL;
  while ((gint64) clew_die_number (&constant, DW_AT_const_value) != value)
    if (dwarf_siblingof (&constant, &constant) != 0)
      return NULL;
  return dwarf_diename (&constant);
}

static void
append_scalar (const Formatter *formatter, const ClewDataType *type, const guint8 *bytes)
{
  clew_value value = clew_data_type_load (type, bytes);
  const char *name = name_constant (type, value.integer);

  if (name != NULL)
    g_string_append (formatter->out, name);
  else if (type->kind == CLEW_DATA_REAL)
    append_real (formatter->out, &value);
  else if (type->kind == CLEW_DATA_POINTER)
    append_pointer (formatter, type, value.integer);
  else if (type->is_signed)
    g_string_append_printf (formatter->out, "%" G_GINT64_FORMAT, value.integer);
  else
    g_string_append_printf (formatter->out, "%" G_GUINT64_FORMAT, (guint64) value.integer);
  if (type->kind == CLEW_DATA_CHARACTER && g_ascii_isprint (bytes[0]))
    g_string_append_printf (formatter->out, " '%c'", bytes[0]);
}

static gboolean
is_spent (const Formatter *formatter, const guint8 *bytes)
{
  return formatter->n_items >= MAX_ITEMS || bytes >= formatter->end;
}

/* Bytes after a string's end are data, which must show, or unequal arrays would be grouped. */
static gboolean
is_string (const guint8 *bytes, gsize size)
{
  for (gsize i = strnlen ((const char *) bytes, size); i < size; i++)
    if (bytes[i] != 0)
      return FALSE;
  return TRUE;
}

static gboolean
append_array (Formatter *formatter, const ClewDataType *type, const guint8 *bytes)
{
  ClewDataType element = clew_data_type_get_element (type);
  gsize size = MIN (type->size, (gsize) (formatter->end - bytes));
  guint64 i = 0;

  if (element.kind <= CLEW_DATA_VOID || element.size == 0)
    return FALSE;
  if (element.kind == CLEW_DATA_CHARACTER && is_string (bytes, size))
    {
      append_string (formatter->out, (const char *) bytes, size);
      formatter->n_items++;
      return TRUE;
    }
  g_string_append_c (formatter->out, '{');
  while (i < type->length && !is_spent (formatter, bytes + i * element.size))
    {
      const guint8 *first = bytes + i * element.size;
      guint64 run = 1;

      while ((i + run + 1) * element.size <= size
             && memcmp (first, first + run * element.size, element.size) == 0)
        run++;
      g_string_append (formatter->out, i > 0 ? ", " : "");
      if (!append_value (formatter, &element, first))
        return FALSE;
      if (run >= MIN_RUN)
        g_string_append_printf (formatter->out, " <repeats %" G_GUINT64_FORMAT " times>", run);
      i += run >= MIN_RUN ? run : 1;
    }
  g_string_append (formatter->out, i < type->length ? "...}" : "}");
  return TRUE;
}

static gboolean
append_structure (Formatter *formatter, const ClewDataType *type, const guint8 *bytes)
{
  Dwarf_Die structure = type->entry;
  const char *separator = "{";
  Dwarf_Die member;

  for (int status = dwarf_child (&structure, &member); status == 0;
       status = dwarf_siblingof (&member, &member))
    {
      guint64 offset;
      ClewDataType inner = clew_data_type_get_member (type, &member, &offset);

      if (dwarf_tag (&member) != DW_TAG_member && dwarf_tag (&member) != DW_TAG_inheritance)
        continue;
      g_string_append (formatter->out, separator);
      if (dwarf_diename (&member) != NULL)
        g_string_append_printf (formatter->out, "%s = ", dwarf_diename (&member));
      if (offset >= (gsize) (formatter->end - bytes)
          || !append_value (formatter, &inner, bytes + offset))
        return FALSE;
      separator = ", ";
    }
  g_string_append_c (formatter->out, '}');
  return separator[0] == ',';
}

static gboolean
append_value (Formatter *formatter, const ClewDataType *type, const guint8 *bytes)
{
  gboolean is_done = FALSE;

  if (clew_data_type_is_scalar (type) && type->size <= (gsize) (formatter->end - bytes))
    {
      append_scalar (formatter, type, bytes);
      formatter->n_items++;
      return TRUE;
    }
  if (++formatter->depth < CLEW_MAX_NESTING && type->kind >= CLEW_DATA_ARRAY)
    is_done =
        (type->kind == CLEW_DATA_ARRAY ? append_array : append_structure) (formatter, type, bytes);
  formatter->depth--;
  return is_done;
}

char *
clew_datum_format (const ClewMemory *memory, const ClewDataType *type, const void *bytes,
                   gsize size)
{
  Formatter formatter = { memory, g_string_new (NULL), (const guint8 *) bytes + size };

  return g_string_free (formatter.out, !append_value (&formatter, type, bytes));
}
