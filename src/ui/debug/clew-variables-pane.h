/* Expressions, read on every rank of a stopped replay and grouped by equal value. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_VARIABLES_PANE (clew_variables_pane_get_type ())
G_DECLARE_FINAL_TYPE (ClewVariablesPane, clew_variables_pane, CLEW, VARIABLES_PANE, ClewPane)
