/* Where the open run first leaves the pattern of a good one. Its action is compare.choose. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_COMPARE_PAGE (clew_compare_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewComparePage, clew_compare_page, CLEW, COMPARE_PAGE, ClewPane)
