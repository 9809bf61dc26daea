/* Clues to the other hosts of a job. Each adds interned texts to @hosts. */
#pragma once

#include "clew-base.h"

#include <sys/types.h>

/* Adds those that a launcher's @command names, itself or in a file. A relative path starts in
 * @folder (nullable). */
void clew_hosts_from_command (const char *const *command, const char *folder, GPtrArray *hosts);

/* Adds those of a list in Slurm's notation, such as "node[01-04,07],login". */
void clew_hosts_from_slurm (const char *list, GPtrArray *hosts);

/* Adds the addresses from which other hosts are connected to @ports (element-type guint32).
 * Returns: whether the user listens on any of those here; if not, it adds nothing. */
gboolean clew_hosts_from_connections (const GArray *ports, GPtrArray *hosts);

/* Adds to @ports (element-type guint32) those on which @pid listens. */
void clew_list_listening_ports (pid_t pid, GArray *ports);
