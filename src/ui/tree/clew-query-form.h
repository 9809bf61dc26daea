/* Asks for a node name and an attribute, and makes a statement of them. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_QUERY_FORM (clew_query_form_get_type ())
G_DECLARE_FINAL_TYPE (ClewQueryForm, clew_query_form, CLEW, QUERY_FORM, ClewPane)

/* Returns: (transfer full): submenus with those statements for the nodes named @node_name. */
GMenuModel *clew_query_menu_new (ClewDocument *document, const char *node_name);
