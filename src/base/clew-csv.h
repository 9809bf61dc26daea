/* CSV as in RFC 4180. */
#pragma once

#include "clew-base.h"

/* Appends @text in quotes, and after an apostrophe if a spreadsheet would run it as a formula. */
void clew_csv_append_text (GString *out, const char *text);
