/* The match tree with its tools and menus. Its actions are tree.*. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_TREE_PAGE (clew_tree_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewTreePage, clew_tree_page, CLEW, TREE_PAGE, ClewPane)
