/* What the reports share. Each is held to a screen: what does not fit is counted. */
#pragma once

#include "clew-result.h"

/* How many parts a list of ranks may have. */
#define CLEW_REPORT_PARTS 8

void clew_report_match (GString *out, const ClewMatch *match);

/* Appends a line that counts what was left out of a list of @total, if anything was. */
void clew_report_rest (GString *out, const char *indent, guint shown, guint total);
