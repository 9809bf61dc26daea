/* Running programs on other hosts, through the user's remote shell. */
#include "clew-client-private.h"
#include "clew-sockets.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOST_CHARACTERS CLEW_JOB_NAME_CHARACTERS ".:@%"

/* The first shell splits the user's setting into words. */
#define REMOTE_SHELL "exec ${CLEW_REMOTE_SHELL:-ssh} \"$@\""

/* Milliseconds that a relay gets to end by itself. */
#define GRACE 300

static void
add_quoted (ClewBuffer *line, const char *word)
{
  clew_buffer_add (line, " '", 2);
  for (; *word != '\0'; word++)
    clew_buffer_add (line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
  clew_buffer_add (line, "'", 1);
}

/* Returns: (transfer full) (nullable): @count pointers to the texts in @texts, and those. */
static char **
pack (const ClewBuffer *texts, size_t count)
{
  char **words = texts->has_failed ? NULL : calloc (1, (count + 1) * sizeof *words + texts->length);
  char *text;

  if (words == NULL)
    return NULL;
  text = memcpy (words + count + 1, texts->bytes, texts->length);
  for (size_t i = 0; i < count; i++, text += strlen (text) + 1)
    words[i] = text;
  return words;
}

char **
clew_remote_command (const char *host, const char *const *words)
{
  const char *const shell[] = { "/bin/sh", "-c", REMOTE_SHELL, "clew", host, NULL };
  ClewBuffer texts = { 0 };
  size_t count = 0;
  char **command;

  if (words[0] == NULL
      || (host != NULL
          && (host[0] == '\0' || host[0] == '-' || host[strspn (host, HOST_CHARACTERS)] != '\0')))
    return NULL;
  for (const char *const *word = host != NULL ? shell : words; *word != NULL; word++, count++)
    clew_buffer_add_text (&texts, *word);
  if (host != NULL)
    {
      /* A remote shell takes one line, for the shell at its far end. */
      clew_buffer_add (&texts, "exec", 4);
      for (; *words != NULL; words++)
        add_quoted (&texts, *words);
      clew_buffer_add_text (&texts, "");
      count++;
    }
  command = pack (&texts, count);
  free (texts.bytes);
  return command;
}

/* Returns: the process, which reads and writes @socket; or 0. */
static pid_t
spawn (char *const *command, int socket)
{
  posix_spawn_file_actions_t actions;
  pid_t process = 0;

  if (posix_spawn_file_actions_init (&actions) != 0)
    return 0;
  if (posix_spawn_file_actions_adddup2 (&actions, socket, STDIN_FILENO) != 0
      || posix_spawn_file_actions_adddup2 (&actions, socket, STDOUT_FILENO) != 0
      || posix_spawnp (&process, command[0], &actions, NULL, command, environ) != 0)
    process = 0;
  posix_spawn_file_actions_destroy (&actions);
  return process;
}

pid_t
clew_relay_process_start (const char *program, const char *host, int *fd)
{
  const char *folder = getenv (CLEW_RUNTIME_VARIABLE);
  const char *const words[] = { program, "relay", folder != NULL ? "--folder" : NULL, folder,
                                NULL };
  char **command = clew_remote_command (host, words);
  pid_t process = 0;
  int ends[2];

  if (command != NULL && socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
    {
      process = spawn (command, ends[1]);
      *fd = ends[0];
      fcntl (ends[0], F_SETFL, O_NONBLOCK);
      close (ends[1]);
    }
  free (command);
  return process;
}

void
clew_relay_process_end (pid_t process)
{
  for (int waited = 0; process != 0 && waitpid (process, NULL, WNOHANG) == 0; waited++)
    {
      if (waited == GRACE || waited == 2 * GRACE)
        kill (process, waited == GRACE ? SIGTERM : SIGKILL);
      usleep (1000);
    }
}
