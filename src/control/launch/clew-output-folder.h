/* The folder that a launch records into. It keeps other runs out, and clears up after this one.
 *
 * When the launcher starts `clew record`, each rank's process has the same folder open. */
#pragma once

#include "clew-recording.h"

typedef struct _ClewOutputFolder ClewOutputFolder;

/* @is_rank says that a launcher started this process. Nothing is removed yet, also with @force.
 * Returns: (transfer full): NULL if the folder holds a recording or is being recorded into
 * (CLEW_ERROR_USAGE), or if it cannot be written (any other error). */
ClewOutputFolder *clew_output_folder_open (const char *path, gboolean is_rank, gboolean force,
                                           GError **error);

/* The last process to close it removes the scratch files, and what is left of an older run. */
void clew_output_folder_close (ClewOutputFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewOutputFolder, clew_output_folder_close)

/* Removes the folder at @path, unless it holds more than the remains of a job that never ran. */
void clew_output_folder_remove_empty (const char *path);

/* Returns: the number that the files of this run bear, or those of the one that it replaces. */
guint64 clew_output_folder_get_run (const ClewOutputFolder *folder);
guint64 clew_output_folder_get_old_run (const ClewOutputFolder *folder);

/* Returns: whether it held a recording when it was opened. */
gboolean clew_output_folder_was_used (const ClewOutputFolder *folder);

/* Leaves @manifest where each job will find it as it starts. */
gboolean clew_output_folder_prepare (const ClewOutputFolder *folder, const ClewManifest *manifest,
                                     GError **error);

/* Flags are what the processes of one run tell each other.
 * Returns: whether this process is the first to set the flag @name. */
gboolean clew_output_folder_set_flag (const ClewOutputFolder *folder, const char *name);
gboolean clew_output_folder_has_flag (const ClewOutputFolder *folder, const char *name);

/* Waits until each process that called this earlier has closed the folder. */
void clew_output_folder_take_turn (const ClewOutputFolder *folder);
