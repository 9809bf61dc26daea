/* A gdb on one host, driven through its machine interface. $CLEW_GDB names the program. */
#pragma once

#include "clew-mi.h"

typedef struct _ClewGdb ClewGdb;

/* @host is NULL for this one. Returns: (transfer full): it starts when it is first asked. */
ClewGdb *clew_gdb_new (const char *host);
void clew_gdb_free (ClewGdb *gdb);

/* A cancelled command ends gdb, which lets go of its process.
 * Returns: (transfer full) (nullable): the command's results. */
ClewMi *clew_gdb_ask (ClewGdb *gdb, GCancellable *cancellable, GError **error, const char *format,
                      ...) G_GNUC_PRINTF (4, 5);

void clew_gdb_detach (ClewGdb *gdb);

/* Runs another gdb with @arguments on that host, for the user, and waits for its end. */
gboolean clew_gdb_run_for_user (const ClewGdb *gdb, const char *const *arguments, GError **error);
