/* Modal questions. Each returns when it has been answered. @parent is any widget of a window. */
#pragma once

#include "clew-widgets.h"

/* The choosers start in the folder of @near (nullable).
 * They return (transfer full) (nullable): a path, or NULL if the user cancelled. */

/* Takes a file or a folder: a recording is a folder. */
char *clew_choose_trace (gpointer parent, const char *near);

/* Offers files that end in @suffix, described as @kind. */
char *clew_choose_file (gpointer parent, const char *title, const char *kind, const char *suffix,
                        const char *near);

char *clew_choose_folder (gpointer parent, const char *title, const char *near);

/* Proposes the name of @near with @suffix in place of its own. */
char *clew_choose_new_file (gpointer parent, const char *title, const char *suffix,
                            const char *near);

/* Offers Cancel, the @destructive answer (GTK_RESPONSE_REJECT) and the @safe one (nullable;
 * GTK_RESPONSE_ACCEPT). Returns: the response. */
int clew_ask (gpointer parent, const char *question, const char *detail, const char *destructive,
              const char *safe);
