/* The verdict on the match in view, and the ways to other matches and to its failures. Its actions
 * are failure.next and .previous. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_VERDICT (clew_verdict_get_type ())
G_DECLARE_FINAL_TYPE (ClewVerdict, clew_verdict, CLEW, VERDICT, ClewPane)
