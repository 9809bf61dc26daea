/* A model's text, highlighted, with errors and warnings marked in place. */
#pragma once

#include "clew-diagnostic.h"
#include "clew-widgets.h"

#define CLEW_TYPE_MODEL_VIEW (clew_model_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewModelView, clew_model_view, CLEW, MODEL_VIEW, GtkSourceView)

/* Returns: (transfer full) */
char *clew_model_view_get_text (ClewModelView *self);

/* Starts a new text, which cannot be undone. */
void clew_model_view_set_text (ClewModelView *self, const char *text);

/* Marks @diagnostics (element-type ClewDiagnostic) in place of the old marks, and puts the cursor
 * on the error, if there is one. */
void clew_model_view_mark (ClewModelView *self, const GPtrArray *diagnostics);
