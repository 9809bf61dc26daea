/* Text to syntax. The results belong to @arena. */
#pragma once

#include "clew-syntax.h"

/* Returns: (transfer container) (element-type ClewStatement) (nullable) */
GPtrArray *clew_parse_script (const ClewSource *source, GPtrArray *arena, ClewFault *fault);

/* Returns: (transfer none) (nullable): the expression that is the whole of @source. */
ClewExpr *clew_parse_lone_expr (const ClewSource *source, GPtrArray *arena, ClewFault *fault);
