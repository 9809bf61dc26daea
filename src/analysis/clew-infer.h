/* Writes the model that a user would otherwise have to. */
#pragma once

#include "clew-trace.h"

/* Each of @traces must have an event. Any thread may call it.
 * Returns: (transfer full): a script that has been seen to match every event of every trace. */
char *clew_infer (ClewTrace *const *traces, guint n_traces, GCancellable *cancellable,
                  GError **error);
