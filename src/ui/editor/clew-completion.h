/* Completes names, tags and functions in the model's editor. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_COMPLETION (clew_completion_get_type ())
G_DECLARE_FINAL_TYPE (ClewCompletion, clew_completion, CLEW, COMPLETION, GObject)

/* @view, which lies in @pane, completes from now on. */
void clew_completion_attach (GtkSourceView *view, ClewPane *pane);
