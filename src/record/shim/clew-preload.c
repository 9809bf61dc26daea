/* clew-preload COMMAND...: runs a command with the shim that lies beside this program preloaded.
 *
 * Open MPI starts each rank through it, which reaches other hosts and keeps the user's own
 * LD_PRELOAD. */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM "libclew-shim.so"

/* Last, so that what the user asked for comes first. */
static void
append_to (const char *variable, const char *item)
{
  const char *old = getenv (variable);
  char *value;

  if (old == NULL || old[0] == '\0')
    setenv (variable, item, 1);
  else if (strstr (old, item) == NULL && asprintf (&value, "%s:%s", old, item) >= 0)
    setenv (variable, value, 1);
}

/* Hydra's "-genv LD_PRELOAD VALUE" or "-genv LD_PRELOAD=VALUE" replaces the variable on all hosts.
 */
static void
append_to_options (char **command, const char *item)
{
  for (char **word = command; word[0] != NULL && word[1] != NULL; word++)
    {
      const char *option = word[0] + strspn (word[0], "-");
      char **value = strcmp (word[1], "LD_PRELOAD") == 0 ? &word[2] : &word[1];
      char *longer;

      if (option != word[0] && (strcmp (option, "genv") == 0 || strcmp (option, "env") == 0)
          && (value == &word[2] || strncmp (*value, "LD_PRELOAD=", strlen ("LD_PRELOAD=")) == 0)
          && *value != NULL && asprintf (&longer, "%s:%s", *value, item) >= 0)
        *value = longer;
    }
}

/* AddressSanitizer refuses to start when anything is preloaded before its runtime. */
static void
allow_sanitizer (void)
{
  append_to ("ASAN_OPTIONS", "verify_asan_link_order=0");
}

/* Runs the command if its program is in one of @folders, a nullable list like PATH. */
static void
try_in (const char *folders, char **command)
{
  char path[PATH_MAX];

  for (size_t length; folders != NULL && *folders != '\0';
       folders += length + (folders[length] != '\0'))
    {
      length = strcspn (folders, ":");
      snprintf (path, sizeof path, "%.*s/%s", (int) length, folders, command[0]);
      execv (path, command);
    }
}

/* Open MPI looks for a program in its --path, then in PATH, and then in the working folder. */
static void
run (char **command)
{
  bool is_searched = getenv ("OMPI_COMM_WORLD_RANK") != NULL && strchr (command[0], '/') == NULL;

  try_in (is_searched ? getenv ("OMPI_exec_path") : NULL, command);
  execvp (command[0], command);
  try_in (is_searched ? "." : NULL, command);
}

int
main (int argc, char **argv)
{
  char folder[PATH_MAX];
  char shim[PATH_MAX + sizeof SHIM];

  if (argc < 2 || realpath ("/proc/self/exe", folder) == NULL)
    {
      fputs ("usage: clew-preload COMMAND [ARGUMENT...]\n", stderr);
      return 2;
    }
  *strrchr (folder, '/') = '\0';
  snprintf (shim, sizeof shim, "%s/" SHIM, folder);

  /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not. */
  if (strchr (folder, ' ') != NULL)
    append_to ("LD_LIBRARY_PATH", folder);
  append_to ("LD_PRELOAD", strchr (folder, ' ') != NULL ? SHIM : shim);
  append_to_options (argv + 1, strchr (folder, ' ') != NULL ? SHIM : shim);
  allow_sanitizer ();

  run (argv + 1);
  fprintf (stderr, "clew: cannot run %s: %s\n", argv[1], strerror (errno));
  return 127;
}
