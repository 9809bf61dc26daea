#include "clew-local-calls.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Patterns for what follows MPI_ or MPIX_. A name that is new to Clew is taken to communicate, so a
 * pattern must not reach beyond a group of calls that is local by its nature. */
/* clang-format off */
static const char *const local_calls[] = {
  /* Local objects, and the tools interface. */
  "Errhandler_*", "Grequest_*", "Group_*", "Info_*", "Op_*", "Status_*", "T_*", "Type_*",

  /* What every kind of handle has. */
  "*_c2f", "*_f2c", "*_fromint", "*_toint", "*_errhandler", "*_errhandler_x", "*_keyval", "*_attr",
  "*_get_info", "*_[gs]et_name", "Attr_*", "Keyval_*",

  /* Hints. These are collective, but no program can count on them to wait. */
  "Comm_set_info", "Win_set_info",

  /* The library and its errors. */
  "Abi_*", "Finalized", "GPU_query_support", "Get_hw_resource_info", "Get_library_version",
  "Get_processor_name", "Get_version", "Initialized", "Is_thread_main", "Pcontrol", "Query_*",
  "Wtick", "Wtime", "Add_error_*", "Delete_error_*", "Remove_error_*", "Error_*",

  /* Memory and data. */
  "Address", "Aint_*", "Alloc_mem", "Free_mem", "Get_address", "Get_count", "Get_elements*",
  "Pack*", "Unpack*", "Reduce_local", "Register_datarep", "Test_cancelled", "Buffer_attach",

  /* Questions about communicators. */
  "Comm_compare", "Comm_get_parent", "Comm_group", "Comm_rank", "Comm_remote_*", "Comm_size",
  "Comm_test_*", "Cart_coords", "Cart_get", "Cart_map", "Cart_rank", "Cart_shift", "Cartdim_get",
  "Dims_create", "Dist_graph_neighbors*", "Graph_get", "Graph_map", "Graph_neighbors*",
  "Graphdims_get", "Topo_test",

  /* Files, windows, sessions and ports. */
  "File_get_*", "Win_attach", "Win_detach", "Win_get_group", "Win_shared_query", "Session_get_*",
  "Open_port", "Close_port", "Lookup_name", "Publish_name", "Unpublish_name",
};
/* clang-format on */

bool
clew_call_is_large (const char *name)
{
  return strcmp (strrchr (name, '_'), "_c") == 0;
}

bool
clew_call_is_local (const char *name)
{
  char word[128];

  snprintf (word, sizeof word, "%s", strchr (name, '_') + 1);
  /* The form for large counts does what the plain one does. */
  if (strlen (word) > 2 && clew_call_is_large (name))
    word[strlen (word) - 2] = '\0';
  /* Each rank asks about a thousand names as it starts, so the first letter is tried first. */
  for (size_t i = 0; i < sizeof local_calls / sizeof *local_calls; i++)
    if ((local_calls[i][0] == word[0] || local_calls[i][0] == '*')
        && fnmatch (local_calls[i], word, 0) == 0)
      return true;
  return false;
}
