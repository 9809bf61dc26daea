/* Calling a function by name, in a stopped thread. */
#include "clew-inspection.h"
#include "clew-symbol-table.h"

/* What C assumes where there is no prototype. */
static const ClewDataType plain_int = { CLEW_DATA_INTEGER, sizeof (int), TRUE };
static const ClewDataType plain_long = { CLEW_DATA_INTEGER, sizeof (gint64), TRUE };
static const ClewDataType plain_double = { CLEW_DATA_REAL, sizeof (double) };

static gboolean G_GNUC_PRINTF (2, 3) refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (CLEW_ERROR, CLEW_ERROR_USAGE, format, arguments));
  va_end (arguments);
  return FALSE;
}

static void
add_piece (GPtrArray *pieces, const char *start, const char *end)
{
  g_ptr_array_add (pieces, g_strstrip (g_strndup (start, end - start)));
}

/* Returns: (transfer full) (nullable): the function's name, and then each argument. */
static GPtrArray *
split_call (const char *call)
{
  g_autoptr (GPtrArray) pieces = g_ptr_array_new_with_free_func (g_free);
  const char *start = call;
  char quote = '\0';
  int depth = 0;

  for (const char *at = call; *at != '\0'; at++)
    if (quote != '\0' && *at == '\\' && at[1] != '\0')
      at++;
    else if (quote != '\0' || *at == '"' || *at == '\'')
      quote = quote == '\0' ? *at : quote == *at ? '\0' : quote;
    else if ((strchr ("([{", *at) != NULL && depth++ == 0) || (*at == ',' && depth == 1))
      {
        add_piece (pieces, start, at);
        start = at + 1;
      }
    else if (strchr (")]}", *at) != NULL && --depth <= 0)
      {
        if (pieces->len > 1 || start + strspn (start, " \t") < at)
          add_piece (pieces, start, at);
        return depth == 0 && at[1] == '\0' ? g_steal_pointer (&pieces) : NULL;
      }
  return NULL;
}

/* Returns: (transfer full) (element-type ClewDataType) */
static GArray *
list_parameters (ClewSymbol *function, gboolean *takes_more)
{
  GArray *types = g_array_new (FALSE, FALSE, sizeof (ClewDataType));
  Dwarf_Die child;

  *takes_more = !function->has_entry;
  for (int status = function->has_entry ? dwarf_child (&function->entry, &child) : 1; status == 0;
       status = dwarf_siblingof (&child, &child))
    {
      ClewDataType type = clew_data_type_of (&child);

      if (dwarf_tag (&child) == DW_TAG_formal_parameter)
        g_array_append_val (types, type);
      *takes_more |= dwarf_tag (&child) == DW_TAG_unspecified_parameters;
    }
  return types;
}

/* @type is nullable. */
static gboolean
parse_number (const ClewDataType *type, const char *text, clew_value *value, GError **error)
{
  if (type != NULL)
    return clew_data_type_parse (type, text, value, error);
  return clew_data_type_parse (&plain_long, text, value, NULL)
         || clew_data_type_parse (&plain_double, text, value, NULL);
}

/* Returns: (transfer full) (nullable): the number within the value of @expression, which may look
 * like `97 'a'` or `(int *) 0x4010 <count>`. */
static char *
evaluate (ClewInspection *inspection, const char *expression, GError **error)
{
  g_autofree char *text = clew_inspection_read (inspection, expression, error);
  const char *number = text != NULL && text[0] == '(' ? strstr (text, ") 0x") : NULL;

  number = number != NULL ? number + 2 : text;
  return text != NULL ? g_strndup (number, strcspn (number, " ")) : NULL;
}

/* @type is nullable. A string replaces its own @text. */
static gboolean
make_argument (ClewInspection *inspection, const ClewDataType *type, char *text, clew_value *value,
               GError **error)
{
  gsize length = strlen (text);
  g_autoptr (GError) refusal = NULL;
  g_autofree char *number = NULL;

  if (type != NULL && !clew_data_type_is_scalar (type))
    return refuse (error, _ ("only numbers, pointers and strings can be passed"));
  if (length >= 2 && text[0] == '"' && text[length - 1] == '"'
      && (type == NULL || type->kind == CLEW_DATA_POINTER))
    {
      g_autofree char *escaped = g_strndup (text + 1, length - 2);
      g_autofree char *plain = g_strcompress (escaped);

      g_strlcpy (text, plain, length);
      *value = (clew_value){ CLEW_VALUE_STRING, .string = text };
      return TRUE;
    }
  if (parse_number (type, text, value, &refusal)
      || (refusal == NULL && (number = evaluate (inspection, text, &refusal)) != NULL
          && parse_number (type, number, value, &refusal)))
    return TRUE;
  if (refusal != NULL)
    return refuse (error, "%s", refusal->message);
  return refuse (error, _ ("%s does not fit that type"), text);
}

static gboolean
make_arguments (ClewInspection *inspection, ClewSymbol *function, const GPtrArray *pieces,
                clew_value *values, GError **error)
{
  gboolean takes_more;
  g_autoptr (GArray) types = list_parameters (function, &takes_more);
  guint n_arguments = pieces->len - 1;
  Dwarf_Die unit;

  if (n_arguments < types->len || (n_arguments > types->len && !takes_more))
    return refuse (error, ngettext ("%s takes %u argument", "%s takes %u arguments", types->len),
                   (char *) pieces->pdata[0], types->len);
  if (types->len > 0 && dwarf_diecu (&function->entry, &unit, NULL, NULL) != NULL
      && clew_unit_is_fortran (&unit))
    return refuse (error, _ ("only gdb can pass arguments to Fortran; see \"gdb RANK\""));
  for (guint i = 0; i < n_arguments; i++)
    if (!make_argument (inspection, i < types->len ? &g_array_index (types, ClewDataType, i) : NULL,
                        pieces->pdata[1 + i], &values[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
invoke (const ClewInspection *inspection, guint64 function, const clew_value *arguments,
        guint n_arguments, clew_value *result, GError **error)
{
  clew_client_status status =
      clew_client_call (inspection->memory.client, inspection->memory.rank,
                        inspection->thread.thread, function, arguments, n_arguments, result);

  if (status == CLEW_CLIENT_INVALID)
    return refuse (error, _ ("at most six integers, pointers or strings and eight reals can be "
                             "passed"));
  return clew_status_check (status, error);
}

static gboolean
find_function (const ClewInspection *inspection, const GPtrArray *pieces, ClewSymbol *function,
               GError **error)
{
  clew_value target = { CLEW_VALUE_INTEGER };

  if (pieces == NULL)
    return refuse (error, _ ("a call looks like FUNCTION(ARGUMENTS)"));
  if (!inspection->is_stopped)
    return clew_status_check (CLEW_CLIENT_NOT_STOPPED, error);
  if (!clew_symbol_table_find_function (inspection->memory.program, pieces->pdata[0], function))
    return refuse (error, _ ("the program has no function \"%s\", or more than one"),
                   (char *) pieces->pdata[0]);
  if (!function->is_indirect)
    return TRUE;
  if (!invoke (inspection, function->address, NULL, 0, &target, error))
    return FALSE;
  function->address = target.integer;
  return TRUE;
}

char *
clew_inspection_call (ClewInspection *inspection, const char *call, GError **error)
{
  g_autoptr (GPtrArray) pieces = split_call (call);
  g_autofree clew_value *arguments = pieces != NULL ? g_new0 (clew_value, pieces->len) : NULL;
  ClewSymbol function = { 0 };
  ClewDataType type;
  clew_value result;
  guint64 bytes;

  if (inspection->python->own != NULL && inspection->is_stopped)
    return clew_inspection_read (inspection, call, error);
  if (!find_function (inspection, pieces, &function, error) || pieces == NULL
      || !make_arguments (inspection, &function, pieces, arguments, error))
    return NULL;
  type = function.has_entry ? clew_data_type_of (&function.entry) : plain_int;
  /* A structure would be returned through a pointer that nobody passed. */
  if (type.kind != CLEW_DATA_VOID && !clew_data_type_is_scalar (&type))
    {
      refuse (error, _ ("only a number, a pointer or nothing can be returned"));
      return NULL;
    }
  result = (clew_value){ clew_data_type_get_passing (&type) };
  if (!invoke (inspection, function.address, arguments, pieces->len - 1, &result, error))
    return NULL;
  if (type.kind == CLEW_DATA_VOID)
    return g_strdup ("void");
  clew_data_type_store (&type, &result, &bytes);
  return clew_datum_format (&inspection->memory, &type, &bytes, type.size);
}
