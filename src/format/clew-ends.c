#include "clew-ends.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

_Static_assert(sizeof CLEW_END_FILE_SUFFIX == sizeof CLEW_RANK_FILE_SUFFIX, "one buffer for both");

bool
clew_error_is_about_arguments (const char *name)
{
  static const char *const classes[] = {
    "MPI_ERR_AMODE",    "MPI_ERR_ARG",   "MPI_ERR_ASSERT",   "MPI_ERR_BASE",       "MPI_ERR_BUFFER",
    "MPI_ERR_COMM",     "MPI_ERR_COUNT", "MPI_ERR_DIMS",     "MPI_ERR_DISP",       "MPI_ERR_FILE",
    "MPI_ERR_GROUP",    "MPI_ERR_INFO",  "MPI_ERR_INFO_KEY", "MPI_ERR_INFO_VALUE", "MPI_ERR_KEYVAL",
    "MPI_ERR_LOCKTYPE", "MPI_ERR_OP",    "MPI_ERR_RANK",     "MPI_ERR_REQUEST",    "MPI_ERR_ROOT",
    "MPI_ERR_SIZE",     "MPI_ERR_TAG",   "MPI_ERR_TOPOLOGY", "MPI_ERR_TYPE",       "MPI_ERR_WIN",
  };

  for (size_t i = 0; name != NULL && i < sizeof classes / sizeof *classes; i++)
    if (strcmp (name, classes[i]) == 0)
      return true;
  return false;
}

void
clew_ends_make_path (char *path)
{
  memcpy (path + strlen (path) - strlen (CLEW_RANK_FILE_SUFFIX), CLEW_END_FILE_SUFFIX,
          sizeof CLEW_END_FILE_SUFFIX);
}

uint64_t
clew_ends_checksum (const ClewFileHeader *header, const ClewWord *words, size_t n_words)
{
  return clew_checksum (header->checksum, words, n_words * sizeof *words);
}

void
clew_ends_append (const char *path, const ClewFileHeader *header, const ClewWord *words,
                  size_t n_words)
{
  ClewEndHead head = { n_words, clew_ends_checksum (header, words, n_words) };
  struct iovec parts[] = { { &head, sizeof head }, { (void *) words, n_words * sizeof *words } };
  int fd = open (path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  struct rlimit limit;

  if (fd < 0)
    return;
  /* Going past `ulimit -f` would kill the program with SIGXFSZ. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0
      && lseek (fd, 0, SEEK_END) + sizeof head + parts[1].iov_len <= limit.rlim_cur)
    (void) !writev (fd, parts, 2);
  close (fd);
}

bool
clew_syscall_blocks (long number, uint64_t second, uint64_t fourth)
{
  int operation = (int) second & FUTEX_CMD_MASK;

  return number == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET)
         && fourth == 0;
}

bool
clew_thread_is_blocked (pid_t process, pid_t thread)
{
  char text[256];
  uint64_t fields[5]; /* the call's number, and its arguments */
  char *next = text;
  ssize_t length;
  int fd;

  snprintf (text, sizeof text, "/proc/%d/task/%d/syscall", process, thread);
  fd = open (text, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  length = read (fd, text, sizeof text - 1);
  close (fd);
  text[length > 0 ? length : 0] = '\0';
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    fields[i] = strtoull (next, &next, 0);
  return clew_syscall_blocks (fields[0], fields[2], fields[4]);
}
