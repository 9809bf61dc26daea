#include "clew-datum.h"

#include "clew-jobs.h"
#include "clew-symbol-table.h"

/* Of an array, all that is shown lies well within this. */
#define MAX_BYTES (1 << 20)

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static gboolean
read_bytes (const ClewMemory *memory, guint64 address, void *bytes, gsize size, GError **error)
{
  clew_client_status status = clew_client_read (memory->client, memory->rank, address, bytes, size);

  if (status != CLEW_CLIENT_BAD_ADDRESS)
    return clew_status_check (status, error);
  return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("there is no memory at 0x%llx"),
                         (unsigned long long) address);
}

/* Returns: (transfer full): the name at *@text, which it passes. */
static char *
take_name (const char **text)
{
  char *name = g_strndup (*text, strspn (*text, NAME_CHARACTERS));

  *text += strlen (name);
  return name;
}

static gboolean
take (const char **text, const char *token)
{
  gboolean is_there = g_str_has_prefix (*text, token);

  *text += is_there ? strlen (token) : 0;
  return is_there;
}

static gboolean
go_to_element (const ClewMemory *memory, ClewDatum *datum, gint64 index, GError **error)
{
  guint64 target = 0;

  if (datum->type.kind == CLEW_DATA_ARRAY && (guint64) index >= datum->type.length)
    return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("the array's subscripts go from 0 to %llu"),
                           (unsigned long long) datum->type.length - 1);
  if (datum->type.kind == CLEW_DATA_ARRAY)
    datum->type = clew_data_type_get_element (&datum->type);
  else if (datum->type.kind == CLEW_DATA_POINTER
           && read_bytes (memory, datum->address, &target, datum->type.size, error))
    *datum = (ClewDatum){ target, clew_data_type_of (&datum->type.entry) };
  else
    return FALSE;
  datum->address += index * datum->type.size;
  return TRUE;
}

static gboolean
go_to_member (ClewDatum *datum, const char **text)
{
  g_autofree char *name = take_name (text);
  Dwarf_Die member;
  guint64 offset;

  if (datum->type.kind != CLEW_DATA_STRUCTURE || dwarf_child (&datum->type.entry, &member) != 0)
    return FALSE;
  while (g_strcmp0 (dwarf_diename (&member), name) != 0)
    if (dwarf_siblingof (&member, &member) != 0)
      return FALSE;
  datum->type = clew_data_type_get_member (&datum->type, &member, &offset);
  datum->address += offset;
  return TRUE;
}

static gboolean
take_step (const ClewMemory *memory, const char **text, ClewDatum *datum, GError **error)
{
  const char *digits;
  gint64 index;

  if (take (text, "."))
    return go_to_member (datum, text);
  if (take (text, "->"))
    return go_to_element (memory, datum, 0, error) && go_to_member (datum, text);
  if (!take (text, "["))
    return FALSE;
  digits = *text;
  index = g_ascii_strtoll (digits, (char **) text, 0);
  return *text != digits && take (text, "]") && go_to_element (memory, datum, index, error);
}

gboolean
clew_datum_find (const ClewMemory *memory, const char *path, ClewDatum *datum, GError **error)
{
  gsize n_stars = strspn (path, "*");
  const char *text = path + n_stars;
  g_autofree char *name = take_name (&text);
  ClewSymbol symbol;

  if (name[0] == '\0'
      || !clew_symbol_table_find_variable (memory->program, name, memory->frame, &symbol))
    return FALSE;
  *datum = (ClewDatum){ symbol.address, clew_data_type_of (&symbol.entry) };
  while (*text != '\0')
    if (!take_step (memory, &text, datum, error))
      return FALSE;
  while (n_stars-- > 0)
    if (!go_to_element (memory, datum, 0, error))
      return FALSE;
  return TRUE;
}

char *
clew_datum_read (const ClewMemory *memory, const ClewDatum *datum, GError **error)
{
  gsize size = MIN (datum->type.size, MAX_BYTES);
  g_autofree guint8 *bytes = g_malloc (size + 1);

  if (datum->type.kind <= CLEW_DATA_VOID
      || !read_bytes (memory, datum->address, bytes, size, error))
    return NULL;
  return clew_datum_format (memory, &datum->type, bytes, size);
}

gboolean
clew_datum_write (const ClewMemory *memory, const ClewDatum *datum, const char *text,
                  GError **error)
{
  clew_value value;
  guint64 bytes;

  if (!clew_data_type_is_scalar (&datum->type)
      || !clew_data_type_parse (&datum->type, text, &value, error))
    return FALSE;
  clew_data_type_store (&datum->type, &value, &bytes);
  return clew_status_check (
      clew_client_write (memory->client, memory->rank, datum->address, &bytes, datum->type.size),
      error);
}
