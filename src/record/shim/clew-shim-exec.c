/* The shim's entries for the calls of libc that run a program.
 *
 * A script or a launcher that preloads another profiling layer often sets LD_PRELOAD afresh. These
 * put the shim back at its end. An LD_PRELOAD that is empty or gone is left so. They use no heap
 * and no loader, since a child of vfork may be calling. */
#include "clew-job.h"
#include "clew-recorder.h"

#include <alloca.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM "libclew-shim.so"
#define VARIABLE "LD_PRELOAD="

typedef __typeof__ (execve) *Execute;

static Execute next_execve;
static Execute next_execvpe;

/* How this process's own LD_PRELOAD names the shim, or empty. */
static char shim[PATH_MAX];

/* Another library's constructor may run a program before this one has been called. */
static __attribute__ ((constructor)) void
start (void)
{
  const char *list = getenv ("LD_PRELOAD");

  if (next_execve != NULL)
    return;
  for (size_t length; list != NULL && *list != '\0'; list += length + (list[length] != '\0'))
    {
      length = strcspn (list, ": ");
      if (length < sizeof shim && memmem (list, length, SHIM, strlen (SHIM)) != NULL)
        *(char *) mempcpy (shim, list, length) = '\0';
    }
  next_execvpe = dlsym (RTLD_NEXT, "execvpe");
  next_execve = dlsym (RTLD_NEXT, "execve");
}

static int
run_with_shim (Execute execute, const char *program, char *const *arguments,
               char *const *environment, size_t length, size_t index)
{
  char **copy = alloca ((length + 1) * sizeof *copy);
  char *preload = alloca (strlen (environment[index]) + 1 + strlen (shim) + 1);

  memcpy (copy, environment, (length + 1) * sizeof *copy);
  stpcpy (stpcpy (stpcpy (preload, environment[index]), ":"), shim);
  copy[index] = preload;
  return execute (program, arguments, copy);
}

static bool
has_prefix (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

static int
run (Execute execute, const char *program, char *const *arguments, char *const *environment)
{
  const char *preload = NULL;
  bool is_recorded = false;
  size_t length = 0;
  size_t index = 0;

  for (; environment != NULL && environment[length] != NULL; length++)
    if (has_prefix (environment[length], VARIABLE))
      preload = environment[index = length] + strlen (VARIABLE);
    else
      is_recorded |= has_prefix (environment[length], CLEW_SETTING_FOLDER "=");
  if (is_recorded && shim[0] != '\0' && preload != NULL && *preload != '\0'
      && strstr (preload, SHIM) == NULL)
    return run_with_shim (execute, program, arguments, environment, length, index);
  return execute (program, arguments, environment);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */

CLEW_EXPORT int
execve (const char *program, char *const arguments[], char *const environment[])
{
  start ();
  return run (next_execve, program, arguments, environment);
}

CLEW_EXPORT int
execvpe (const char *program, char *const arguments[], char *const environment[])
{
  start ();
  return run (next_execvpe, program, arguments, environment);
}

CLEW_EXPORT int
execv (const char *program, char *const arguments[])
{
  return execve (program, arguments, environ);
}

CLEW_EXPORT int
execvp (const char *program, char *const arguments[])
{
  return execvpe (program, arguments, environ);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
