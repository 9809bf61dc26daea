/* Writes the model that a user would otherwise have to. */
#pragma once

#include "clew-script.h"

/* Each of @traces must have an event. Any thread may call it.
 * Returns: (transfer full): a script that has been seen to match every event of every trace. */
char *clew_infer (ClewTrace *const *traces, guint n_traces, GCancellable *cancellable,
                  GError **error);

/* The same for one trace, without throwing away the run that showed the model to match.
 * Returns: (transfer full): the text, which has been run under @name in the new @script. */
char *clew_infer_and_run (ClewTrace *trace, const char *name, ClewScript **script,
                          GCancellable *cancellable, GError **error);
