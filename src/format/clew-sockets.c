#include "clew-sockets.h"

#include "clew-job.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

bool
clew_job_name_is_valid (const char *job)
{
  size_t length = strspn (job, CLEW_JOB_NAME_CHARACTERS);

  return length > 0 && length <= CLEW_MAX_JOB_NAME && job[length] == '\0' && job[0] != '-';
}

void
clew_sockets_get_folder (char path[PATH_MAX])
{
  const char *chosen = getenv (CLEW_RUNTIME_VARIABLE);

  if (chosen == NULL)
    chosen = getenv (CLEW_SETTING_RUNTIME);
  /* Not $XDG_RUNTIME_DIR or $TMPDIR: a rank under a batch system and a login shell differ there. */
  if (chosen != NULL && chosen[0] == '/')
    snprintf (path, PATH_MAX, "%s", chosen);
  else
    snprintf (path, PATH_MAX, "/tmp/clew-%u", geteuid ());
}

/* Returns: -1, with errno set to @cause. */
static int
give_up (int fd, int cause)
{
  close (fd);
  errno = cause;
  return -1;
}

int
clew_sockets_open_folder (bool makes_it)
{
  char path[PATH_MAX];
  struct stat status;
  int folder;

  clew_sockets_get_folder (path);
  if (makes_it)
    mkdir (path, 0700);
  folder = open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder >= 0
      && (fstat (folder, &status) != 0 || status.st_uid != geteuid ()
          || (status.st_mode & 077) != 0))
    return give_up (folder, EPERM);
  return folder;
}

/* Through the descriptor: that is the folder that was checked, and its path is always short. */
static int
open_socket (int folder, const char *name, bool listens)
{
  struct sockaddr_un address = { AF_UNIX };
  int fd = socket (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

  snprintf (address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%.*s", folder,
            CLEW_SOCKET_NAME_SIZE, name);
  if (fd < 0)
    return -1;
  if (listens ? bind (fd, (struct sockaddr *) &address, sizeof address) != 0
                    || listen (fd, SOMAXCONN) != 0
              : connect (fd, (struct sockaddr *) &address, sizeof address) != 0)
    return give_up (fd, errno);
  return fd;
}

/* Returns: the connected socket, or -1. */
static int
connect_or_clear (int folder, const char *name)
{
  int fd = open_socket (folder, name, false);
  struct stat status;

  if (fd < 0 && errno == ECONNREFUSED && fstatat (folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0
      && S_ISSOCK (status.st_mode))
    unlinkat (folder, name, 0);
  return fd >= 0 && clew_sockets_check_peer (fd) < 0 ? give_up (fd, EPERM) : fd;
}

int
clew_sockets_listen (int folder, const char *name)
{
  char draft[CLEW_SOCKET_NAME_SIZE];
  int fd = connect_or_clear (folder, name);

  if (fd >= 0)
    return give_up (fd, EEXIST);
  /* Under another name at first: until it listens, it would be taken for dead. */
  snprintf (draft, sizeof draft, ".new-%d", getpid ());
  unlinkat (folder, draft, 0);
  fd = open_socket (folder, draft, true);
  if (fd >= 0 && renameat (folder, draft, folder, name) != 0)
    return give_up (fd, errno);
  return fd;
}

pid_t
clew_sockets_check_peer (int socket)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  return getsockopt (socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid ()
             ? peer.pid
             : -1;
}

/* Returns: whether @name is that of a socket of @job. */
static bool
parse_name (const char *name, const char *job, unsigned *rank)
{
  size_t length = strspn (name, CLEW_JOB_NAME_CHARACTERS);
  char *end;

  if (length == 0 || name[length] != '.'
      || (job[0] != '\0' && (strlen (job) != length || memcmp (name, job, length) != 0)))
    return false;
  *rank = strtoul (name + length + 1, &end, 10);
  return *end == '\0' && end > name + length + 1;
}

bool
clew_sockets_scan (const char *job, ClewSocketFilter is_wanted, ClewSocketTaker take, void *data)
{
  int folder = clew_sockets_open_folder (false);
  DIR *listing = folder >= 0 ? fdopendir (folder) : NULL;
  const struct dirent *entry;
  unsigned rank;
  int fd;

  if (listing == NULL)
    return errno == ENOENT;
  while ((entry = readdir (listing)) != NULL)
    if (parse_name (entry->d_name, job, &rank) && (job[0] == '\0' || is_wanted (rank, data))
        && (fd = connect_or_clear (folder, entry->d_name)) >= 0)
      take (fd, rank, data);
  closedir (listing);
  return true;
}

static bool
is_any (unsigned rank, void *data)
{
  return true;
}

static void
note_life (int socket, unsigned rank, void *is_alive)
{
  *(bool *) is_alive = true;
  close (socket);
}

bool
clew_sockets_sweep (const char *job)
{
  bool is_alive = false;

  clew_sockets_scan (job, is_any, note_life, &is_alive);
  return is_alive;
}
