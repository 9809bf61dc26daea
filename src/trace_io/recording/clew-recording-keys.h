/* A recording's key files, and the versions of all its files. */
#pragma once

#include "clew-base.h"

/* The group that holds each file's version. */
#define CLEW_MANIFEST_GROUP "Recording"
#define CLEW_LINES_GROUP "Lines"

/* Returns: (transfer full) (nullable): the file at @path, if it is sound and its @group gives a
 * version that this Clew reads. */
GKeyFile *clew_recording_load_keys (const char *path, const char *group);

/* Names and paths are bytes, and as plain ASCII they survive any editor. Returns: (transfer full)
 */
char *clew_recording_escape (const char *bytes);

/* Fails if @version, which the file at @path has, is a later one. */
gboolean clew_recording_check_version (const char *path, guint32 version, GError **error);

/* Fails if a key file in the recording's @folder is of a later version. */
gboolean clew_recording_check_keys (const char *folder, GError **error);
