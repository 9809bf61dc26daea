/* Finds out which MPI the program has loaded, and loads the recorder that was built for it. */
#include "clew-shim.h"

#include "clew-job.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

CLEW_EXPORT double MPI_Wtime (void);
CLEW_EXPORT double PMPI_Wtime (void);
CLEW_EXPORT int clew_hook (int request, const char *name, const void *data, long number,
                           const void *caller);

/* By what MPI_Get_library_version says. The last three share one binary interface. */
static const struct
{
  const char *version;
  const char *recorder;
} known_mpis[] = {
  { "Open MPI", "openmpi" },
  { "MPICH", "mpich" },
  { "MVAPICH", "mpich" },
  { "Intel(R) MPI", "mpich" },
};

CLEW_THREAD_LOCAL ClewFortranNote clew_shim_note;

static const ClewRecorder *recorder;

static const char *
library_of (const void *address)
{
  Dl_info info;

  return dladdr (address, &info) != 0 ? info.dli_fname : "";
}

static void *
find_in_library (const char *library, const char *symbol)
{
  void *handle = library[0] != '\0' ? dlopen (library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *address = handle != NULL ? dlsym (handle, symbol) : NULL;

  if (address != NULL && strcmp (library_of (address), library_of (&recorder)) != 0)
    return address;
  if (handle != NULL)
    dlclose (handle);
  return NULL;
}

/* RTLD_NEXT misses what was loaded privately, as Python loads mpi4py and its MPI. */
static void *
find_symbol (const char *symbol)
{
  void *address = dlsym (RTLD_NEXT, symbol);

  for (const struct link_map *map = _r_debug.r_map; address == NULL && map != NULL;
       map = map->l_next)
    address = find_in_library (map->l_name, symbol);
  return address;
}

/* Returns: the name of the recorder for the MPI that @version describes, or NULL. */
static const char *
choose_recorder (const char *version)
{
  for (size_t i = 0; i < sizeof known_mpis / sizeof *known_mpis; i++)
    if (strstr (version, known_mpis[i].version) != NULL)
      return known_mpis[i].recorder;
  return NULL;
}

static void *
open_recorder (const char *name, const char *mpi_library)
{
  const char *shim = library_of (&recorder);
  const char *slash = strrchr (shim, '/');
  char path[PATH_MAX];

  /* A recorder links no MPI, lest it bring in a second one: it takes the program's. */
  dlopen (mpi_library, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  snprintf (path, sizeof path, "%.*slibclew-%s.so", slash != NULL ? (int) (slash + 1 - shim) : 0,
            shim, name);
  return dlopen (path, RTLD_NOW | RTLD_LOCAL);
}

static void
load_recorder (void)
{
  static char version[16384];
  int (*get_version) (char *, int *) = find_symbol ("PMPI_Get_library_version");
  const ClewRecorder *(*start) (void);
  const char *name;
  void *library;
  int length;

  if (get_version != NULL)
    get_version (version, &length);
  name = choose_recorder (version);
  library = name != NULL ? open_recorder (name, library_of (get_version)) : NULL;
  start = library != NULL ? dlsym (library, "clew_recorder_start") : NULL;
  if (start != NULL)
    {
      recorder = start ();
      return;
    }
  clew_job_make_folder ();
  clew_job_notify ("no recorder was built for this program's MPI (%.*s), so it runs unrecorded",
                   version[0] != '\0' ? (int) strcspn (version, ",\n") : PATH_MAX,
                   version[0] != '\0' ? version : library_of (find_symbol ("MPI_Init")));
}

/* Returns: (nullable): the recorder. Call it only once the process has an MPI. */
static const ClewRecorder *
get_recorder (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  if (getenv (CLEW_SETTING_FOLDER) != NULL)
    pthread_once (&once, load_recorder);
  return recorder;
}

ClewFunction
clew_shim_find_next (ClewFunction *cache, const char *symbol)
{
  ClewFunction function = (ClewFunction) find_symbol (symbol);

  if (function == NULL)
    {
      dprintf (STDERR_FILENO, "clew: the program calls %s, which no library of its has\n", symbol);
      _exit (127);
    }
  __atomic_store_n (cache, function, __ATOMIC_RELEASE);
  return function;
}

ClewFunction
clew_shim_find_binding (ClewFunction *cache, const char *symbol, ClewMpiCall call)
{
  if (get_recorder () == NULL)
    return clew_shim_find_next (cache, symbol);
  __atomic_store_n (cache, recorder->bindings[call], __ATOMIC_RELEASE);
  return recorder->bindings[call];
}

double
MPI_Wtime (void)
{
  static ClewFunction cache;
  const void *caller = clew_shim_take_caller (CLEW_NOTE_WTIME, __builtin_return_address (0));

  if (recorder != NULL)
    return recorder->wtime (caller);
  return ((double (*) (void)) clew_shim_next (&cache, "MPI_Wtime")) ();
}

double
PMPI_Wtime (void)
{
  static ClewFunction cache;

  if (clew_shim_note.call == CLEW_NOTE_WTIME)
    return MPI_Wtime ();
  return ((double (*) (void)) clew_shim_next (&cache, "PMPI_Wtime")) ();
}

int
clew_hook (int request, const char *name, const void *data, long number, const void *caller)
{
  static bool has_looked;
  int program_errno = errno;
  int answer;

  /* A program may use clew.h before it calls MPI, or have no MPI at all. */
  if (recorder == NULL && !__atomic_exchange_n (&has_looked, true, __ATOMIC_RELAXED)
      && find_symbol ("PMPI_Init") != NULL)
    get_recorder ();
  answer = recorder != NULL ? recorder->hook (request, name, data, number, caller) : 0;
  errno = program_errno;
  return answer;
}
