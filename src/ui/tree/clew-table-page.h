/* A sortable table of the nodes of one name. Its actions are table.*. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_TABLE_PAGE (clew_table_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewTablePage, clew_table_page, CLEW, TABLE_PAGE, ClewPane)
