/* What the name of an OTF2 region says. Some tracers mark no region as MPI's. */
#include "clew-otf2-reader.h"

/* The calls that tracers write records for, beside the collectives that OTF2 names. This is a fact
 * about those tracers, and covers calls that Clew's table lacks. */
static const char communicating[] = "^(i?[sbr]?send|i?m?recv|sendrecv.*|start(all)?|i?neighbor_.*"
                                    "|comm_(i?dup|split|create|create_group|split_type)"
                                    "|(cart|graph|intercomm)_create|cart_sub)$";

static ClewOtf2Function *
function_new (const char *name, const char *word)
{
  ClewOtf2Function *function = g_new0 (ClewOtf2Function, 1);

  function->name = name;
  function->word = clew_intern (word);
  function->info = clew_find_call_info (name);
  function->communicates = clew_otf2_find_operation (word) != OTF2_COLLECTIVE_OP_CREATE_HANDLE
                           || g_regex_match_simple (communicating, word, 0, 0);
  return function;
}

/* "MPI_Send" is also "MPI_SEND" and, from Fortran, "mpi_send_". */
ClewOtf2Function *
clew_otf2_get_function (ClewOtf2Import *import, const char *name)
{
  g_autofree char *word = NULL;
  g_autofree char *spelling = NULL;
  ClewOtf2Function *function;

  if (g_ascii_strncasecmp (name, "MPI_", 4) != 0 || !g_ascii_isalpha (name[4]))
    return NULL;
  word = g_ascii_strdown (name + 4, -1);
  /* Such as "mpi_setup": a function of the user's. */
  if (name[0] == 'm' && !g_str_has_suffix (word, "_"))
    return NULL;
  while (g_str_has_suffix (word, "_"))
    word[strlen (word) - 1] = '\0';
  spelling = g_strdup_printf ("MPI_%c%s", g_ascii_toupper (word[0]), word + 1);
  name = clew_intern (spelling);
  function = g_hash_table_lookup (import->functions, name);
  if (function == NULL)
    {
      function = function_new (name, word);
      g_hash_table_insert (import->functions, (gpointer) name, function);
    }
  return function;
}
