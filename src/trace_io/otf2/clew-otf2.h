/* OTF2 archives, as docs/traces.md describes them. A build without libotf2 refuses them. */
#pragma once

#include "clew-trace.h"

gboolean clew_otf2_sniff (const char *path);
ClewTrace *clew_otf2_read (const char *path, GCancellable *cancellable, GError **error);
gboolean clew_otf2_write (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                          GError **error);

/* An archive NAME.otf2 also takes NAME.def and the folder NAME. Fails if they are not its own. */
gboolean clew_otf2_check_room (const char *path, GError **error);

/* Returns: (transfer full) (nullable): the anchor file that @path is, or that it holds. */
char *clew_otf2_find_anchor (const char *path, GError **error);

/* Returns: (transfer full): @anchor without its suffix. */
char *clew_otf2_stem (const char *anchor);
