/* clew-preload COMMAND...: runs a command with the shim that lies beside this program preloaded.
 *
 * Open MPI starts each rank through it, which reaches other hosts and keeps the user's own
 * LD_PRELOAD. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM "libclew-shim.so"

/* Last, because a sanitizer's runtime insists on being first. */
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

/* AddressSanitizer refuses to start when anything is preloaded before its runtime. */
static void
allow_sanitizer (void)
{
  append_to ("ASAN_OPTIONS", "verify_asan_link_order=0");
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
  allow_sanitizer ();

  execvp (argv[1], argv + 1);
  fprintf (stderr, "clew: cannot run %s: %s\n", argv[1], strerror (errno));
  return 127;
}
