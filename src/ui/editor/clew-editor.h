/* The model's pane: its text, its file, and the care that no change is lost. Its actions are
 * model.new, .run, .save, .save-as and .save-script. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_EDITOR (clew_editor_get_type ())
G_DECLARE_FINAL_TYPE (ClewEditor, clew_editor, CLEW, EDITOR, ClewPane)

/* Asks what to do with unsaved changes, if there are any.
 * Returns: whether the text may now be replaced. */
gboolean clew_editor_release (ClewEditor *self);

/* Shows @text as the model in @path (nullable). It counts as unsaved unless the file has the same
 * text, or it is @kept elsewhere. */
void clew_editor_set_model (ClewEditor *self, const char *path, const char *text, gboolean kept);

/* Notes that the present text has been saved as part of another file. */
void clew_editor_mark_kept (ClewEditor *self);

/* Brings the draft up to date now: there is one just when there are unsaved changes. */
void clew_editor_write_draft (ClewEditor *self);

/* Opens @trace_path (nullable), and runs the model on it, or else on the trace that is open.
 * A trace that is opened with no model gets an inferred one. */
void clew_editor_run (ClewEditor *self, const char *trace_path);

/* Returns: (transfer none) (nullable) */
const char *clew_editor_get_path (ClewEditor *self);

void clew_editor_focus (ClewEditor *self);
