/* Saving files, and keeping unsaved models safe from a crash. */
#pragma once

#include "clew-base.h"

/* As clew_save_bytes, but only to a regular file. */
gboolean clew_save_text (const char *path, const char *text, GError **error);

/* A draft is a copy of an editor's unsaved text, in the user's state folder. */
gboolean clew_draft_save (const char *text, GError **error);
void clew_draft_remove (void);

/* Returns: (transfer full) (nullable): the path of a draft whose process is gone. */
char *clew_draft_find_orphan (void);
