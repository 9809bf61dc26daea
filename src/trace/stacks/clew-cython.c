#include "clew-cython.h"

/* After the prefix come the scopes, each as its length, its name and "_". The function's own name
 * follows, behind a serial number if Python can call it: 6mpi4py_ 3MPI_ 4Comm_ 281bcast. */
const char *
clew_demangle_cython (const char *function)
{
  static const char pattern[] = "^__pyx_(?:fuse_[\\d_]+pyx_)?(pw|pf|f|gb)_(\\d.*)";
  g_auto (GStrv) parts = NULL;
  g_autofree char *plain = NULL;
  const char *scope = NULL;
  const char *rest;
  guint64 scope_length = 0;

  if (function == NULL || !g_str_has_prefix (function, "__pyx_"))
    return function;
  parts = g_regex_split_simple (pattern, function, G_REGEX_RAW, 0);
  if (g_strv_length (parts) < 3)
    return function;
  for (rest = parts[2];; rest = scope + scope_length + 1)
    {
      char *name;
      guint64 length = g_ascii_strtoull (rest, &name, 10);

      /* "3get_size" is the third method, and no scope called "get". */
      if (length == 0 || length >= strlen (name) || name[length] != '_'
          || (scope != NULL && !g_ascii_isdigit (name[length + 1]) && !g_str_equal (parts[1], "f")
              && (g_str_equal (parts[1], "pw") || !g_ascii_isupper (name[0]))))
        {
          if (scope == NULL)
            return function;
          plain = g_strdup_printf ("%.*s.%s", (int) scope_length, scope, name);
          return clew_intern (plain);
        }
      scope = name;
      scope_length = length;
    }
}
