/* A source file, with some lines highlighted and their ranks in the gutter. Its accessible
 * description lists the marks.
 *
 * Signals:
 *   "line-activated" (guint line): the user clicked a line, or pressed Enter on it. */
#pragma once

#include "clew-widgets.h"

#define CLEW_TYPE_SOURCE_TEXT (clew_source_text_get_type ())
G_DECLARE_FINAL_TYPE (ClewSourceText, clew_source_text, CLEW, SOURCE_TEXT, GtkSourceView)

/* Shows the file, with no marks. */
gboolean clew_source_text_load (ClewSourceText *self, const char *path, GError **error);

/* Marks @line, from 1, as one where @ranks (element-type guint32) wait, or else just pass.
 * Returns: whether the file has that line. */
gboolean clew_source_text_mark (ClewSourceText *self, guint line, const GArray *ranks,
                                gboolean waiting);

/* Scrolls to @line, and to as many other marked lines as fit beside it. If the user has just
 * activated a line that is now marked, the text stays where it is. */
void clew_source_text_reveal (ClewSourceText *self, guint line);
