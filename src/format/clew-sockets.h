/* How jobs are found: each rank listens on the socket JOB.RANK, in its user's folder on its host.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* The user's choice of folder, in place of /tmp/clew-UID. */
#define CLEW_RUNTIME_VARIABLE "CLEW_RUNTIME_DIR"

#define CLEW_MAX_JOB_NAME 48
#define CLEW_SOCKET_NAME_SIZE (CLEW_MAX_JOB_NAME + 16)
#define CLEW_JOB_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

bool clew_job_name_is_valid (const char *job);

void clew_sockets_get_folder (char path[PATH_MAX]);

/* Opens the folder, which must be no link, and the user's alone.
 * Returns: its descriptor, or -1 with errno, which is ENOENT only if it is missing. */
int clew_sockets_open_folder (bool makes_it);

/* Takes the place of a dead socket, but not of a live one.
 * Returns: a listening socket that does not block, or -1 with errno. */
int clew_sockets_listen (int folder, const char *name);

/* Returns: the process at the other end of @socket, or -1 if that is another user's. */
pid_t clew_sockets_check_peer (int socket);

/* Returns: whether to connect to that rank of the job. */
typedef bool (*ClewSocketFilter) (unsigned rank, void *data);

/* Takes over @socket, which does not block. */
typedef void (*ClewSocketTaker) (int socket, unsigned rank, void *data);

/* Connects to the ranks of @job on this host, or of all jobs if that is "", and clears away the
 * sockets of ranks that were killed. Returns: false if the folder is not to be trusted. */
bool clew_sockets_scan (const char *job, ClewSocketFilter is_wanted, ClewSocketTaker take,
                        void *data);

/* Only clears them away. Returns: whether @job still has a rank on this host. */
bool clew_sockets_sweep (const char *job);
