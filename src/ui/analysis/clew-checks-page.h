/* The faults that need no model, and a deadlock's wait-for graph. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_CHECKS_PAGE (clew_checks_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewChecksPage, clew_checks_page, CLEW, CHECKS_PAGE, ClewPane)
