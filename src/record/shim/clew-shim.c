/* Finds out which MPI the program has loaded, and loads the recorder that was built for it. */
#include "clew-shim.h"

#include "clew-absent-calls.h"
#include "clew-callers.h"
#include "clew-forwarders.h"
#include "clew-job.h"
#include "clew-local-calls.h"
#include "clew-readings.h"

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

/* What MPI_Get_library_version says names only the maker, who may offer several binary interfaces.
 * So the library must also define a symbol to which the recorder's own mpi.h refers. */
static const struct
{
  const char *version;
  const char *symbol;
  const char *recorder;
} known_mpis[] = {
  { "Open MPI", "ompi_mpi_comm_world", "openmpi" },
  { "MPICH", "MPIR_Dup_fn", "mpich" },
  { "MVAPICH", "MPIR_Dup_fn", "mpich" },
  { "Intel(R) MPI", "MPIR_Dup_fn", "mpich" },
};

#define N_KNOWN_MPIS (sizeof known_mpis / sizeof *known_mpis)

/* Of the standard ABI, which any maker may offer. A new major version would not be compatible. */
#define ABI_VERSION 1

/* The library that defines this one decides what a handle is. */
#define HANDLE_TAKER "PMPI_Comm_rank"

CLEW_THREAD_LOCAL ClewFortranNote clew_shim_note;

static const ClewRecorder *recorder;
static ClewElf mpi_library;
static bool sees_all_calls;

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
  void *address = handle != NULL ? clew_forwarders_skip (symbol, dlsym (handle, symbol)) : NULL;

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
  void *address = clew_forwarders_skip (symbol, dlsym (RTLD_NEXT, symbol));

  for (const struct link_map *map = _r_debug.r_map; address == NULL && map != NULL;
       map = map->l_next)
    address = find_in_library (map->l_name, symbol);
  return address;
}

/* A layer may define PMPI_ names too, as Darshan does. */
static void *
find_original (const char *symbol)
{
  void *address = mpi_library.path != NULL ? find_in_library (mpi_library.path, symbol) : NULL;

  return address != NULL ? address : find_symbol (symbol);
}

static bool
mpi_defines (const char *symbol)
{
  return clew_elf_contains (&mpi_library, find_in_library (mpi_library.path, symbol));
}

/* Returns: the major version of the standard ABI that the MPI has, or 0. In any other interface,
 * the call is missing or gives -1. */
static int
find_abi_version (void)
{
  int (*get_version) (int *, int *) = find_in_library (mpi_library.path, "PMPI_Abi_get_version");
  int major = 0;
  int minor = 0;

  if (clew_elf_contains (&mpi_library, get_version))
    get_version (&major, &minor);
  return major > 0 ? major : 0;
}

static void
install_forwarders (void)
{
  ClewElf shim;
  bool is_known = false;

  if (!clew_elf_find (find_symbol (HANDLE_TAKER), &mpi_library)
      || !clew_elf_find (&recorder, &shim))
    return;
  for (size_t i = 0; i < N_KNOWN_MPIS; i++)
    is_known = is_known || mpi_defines (known_mpis[i].symbol);
  if (!is_known && find_abi_version () != ABI_VERSION)
    return;
  clew_callers_add_own (&shim);
  clew_callers_add_own (&mpi_library);
  clew_absent_calls_hide (&shim, &mpi_library);
  sees_all_calls = clew_forwarders_install (&shim, &mpi_library);
  sees_all_calls = clew_layers_install (&shim, find_symbol) && sees_all_calls;
  sees_all_calls = clew_forwarders_catch_up () && sees_all_calls;
}

static void
install_forwarders_once (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, install_forwarders);
}

/* A program's first call may be one that the shim has no entry for, or one that is absent. */
static __attribute__ ((constructor)) void
look_for_linked_mpi (void)
{
  if (getenv (CLEW_SETTING_FOLDER) == NULL)
    return;
  if (dlsym (RTLD_NEXT, HANDLE_TAKER) != NULL)
    install_forwarders_once ();
  /* Python takes its seeds long before it loads MPI. */
  if (sees_all_calls || (clew_job_rank () >= 0 && dlsym (RTLD_DEFAULT, "Py_Initialize") != NULL))
    clew_readings_start ();
  /* A lookup that failed is not the program's error. */
  dlerror ();
}

/* Returns: (nullable): the name of the recorder for the program's MPI, which has @version. */
static const char *
choose_recorder (const char *version)
{
  if (mpi_library.path == NULL)
    return NULL;
  if (find_abi_version () != 0)
    return find_abi_version () == ABI_VERSION ? "abi" : NULL;
  for (size_t i = 0; i < N_KNOWN_MPIS; i++)
    if (strstr (version, known_mpis[i].version) != NULL && mpi_defines (known_mpis[i].symbol))
      return known_mpis[i].recorder;
  return NULL;
}

static void *
skip_shim (const char *symbol, void *address)
{
  void *function = strncmp (symbol, "PMPI_", 5) == 0 ? find_original (symbol) : NULL;

  return function != NULL ? function : address;
}

/* Returns: (nullable) */
static const ClewRecorder *
start_recorder (const char *name)
{
  const char *shim = library_of (&recorder);
  const char *slash = strrchr (shim, '/');
  const ClewRecorder *(*start) (void);
  char path[PATH_MAX];
  void *library;
  ClewElf module;

  /* A recorder links no MPI, lest it bring in a second one: it takes the program's. */
  dlopen (mpi_library.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  snprintf (path, sizeof path, "%.*slibclew-%s.so", slash != NULL ? (int) (slash + 1 - shim) : 0,
            shim, name);
  library = dlopen (path, RTLD_NOW | RTLD_LOCAL);
  start = library != NULL ? dlsym (library, "clew_recorder_start") : NULL;
  /* It calls MPI directly, so what comes to the shim's PMPI_ entries is never a recorded call. */
  if (start == NULL || !clew_elf_find (start, &module)
      || !clew_elf_rebind_imports (&module, skip_shim))
    return NULL;
  clew_callers_add_own (&module);
  return start ();
}

static void
explain_no_recorder (const char *version, const char *detail)
{
  clew_job_make_folder ();
  clew_job_notify ("no recorder was built for this program's MPI (%.*s)%s, so it runs unrecorded",
                   version[0] != '\0' ? (int) strcspn (version, ",\n") : PATH_MAX,
                   version[0] != '\0' ? version : library_of (find_symbol ("MPI_Init")), detail);
}

static void
load_recorder (void)
{
  static char version[16384];
  int (*get_version) (char *, int *) = find_symbol ("PMPI_Get_library_version");
  const char *name;
  int length;

  if (get_version != NULL)
    get_version (version, &length);
  install_forwarders_once ();
  name = choose_recorder (version);
  __atomic_store_n (&recorder, name != NULL ? start_recorder (name) : NULL, __ATOMIC_RELEASE);
  if (recorder == NULL)
    explain_no_recorder (version, name == NULL ? " with its binary interface" : "");
  else if (!sees_all_calls)
    recorder->note_gap (CLEW_GAP_UNWATCHED, "", NULL);
}

/* Returns: (nullable): the recorder. Call it only once the process has an MPI. */
static const ClewRecorder *
get_recorder (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  if (__atomic_load_n (&recorder, __ATOMIC_ACQUIRE) == NULL && getenv (CLEW_SETTING_FOLDER) != NULL)
    pthread_once (&once, load_recorder);
  return recorder;
}

static ClewFunction
find_function (ClewFunction *cache, void *(*find) (const char *symbol), const char *symbol)
{
  ClewFunction function = __atomic_load_n (cache, __ATOMIC_ACQUIRE);

  if (function != NULL)
    return function;
  function = (ClewFunction) find (symbol);
  if (function == NULL)
    {
      dprintf (STDERR_FILENO, "clew: the program calls %s, which no library of its has\n", symbol);
      _exit (127);
    }
  __atomic_store_n (cache, function, __ATOMIC_RELEASE);
  return function;
}

ClewFunction
clew_shim_find_next (ClewFunction *cache, const char *symbol)
{
  return find_function (cache, find_symbol, symbol);
}

/* Returns: where a call goes that is not recorded. Any layers have had it already. */
static ClewFunction
find_below (ClewEntries *entries, bool is_profiling)
{
  if (clew_layers_exist ())
    return find_function (&entries->original, find_original, entries->symbol);
  return clew_shim_next (&entries->next[is_profiling], entries->symbol + !is_profiling);
}

static bool
starts_or_ends_mpi (int call)
{
  return call > 0
         && (clew_mpi_calls[call].family == CLEW_FAMILY_INIT
             || clew_mpi_calls[call].family == CLEW_FAMILY_FINALIZE);
}

/* Layers set themselves up in MPI_Init, and gather their results in MPI_Finalize. That is no part
 * of the program, and differs from run to run. In other wrappers, one call may stand for another.
 */
static bool
is_layers_own (ClewMpiCall call, int wrapped)
{
  return starts_or_ends_mpi (wrapped) && !starts_or_ends_mpi (call) && call != CLEW_MPI_ABORT
         && (call == CLEW_UNLISTED_CALL
             || !clew_mpi_call_is (&clew_mpi_calls[call], CLEW_TRAIT_UNRECORDED));
}

const void *
clew_shim_find_site (ClewMpiCall call, const void *caller)
{
  ClewCallOrigin origin = clew_callers_find_origin (caller);

  return is_layers_own (call, origin.wrapped) ? NULL : origin.site;
}

ClewCallRoute
clew_shim_find_route (ClewEntries *entries, const void *caller, bool is_profiling)
{
  const char *symbol = entries->symbol + !is_profiling;
  ClewFunction binding = get_recorder () != NULL
                             ? recorder->bindings[entries->call][clew_call_is_large (symbol)]
                             : NULL;
  ClewFunction hidden = !is_profiling ? (ClewFunction) clew_layers_find_hidden (symbol) : NULL;
  ClewCallOrigin origin = { caller };

  if (binding == NULL && recorder != NULL && clew_shim_find_site (entries->call, caller) != NULL)
    recorder->note_gap (CLEW_GAP_UNKNOWN, entries->symbol + 1, NULL);
  /* The program had this entry's address before the layers were found. */
  if (hidden != NULL)
    return (ClewCallRoute){ hidden };
  if (binding == NULL)
    return (ClewCallRoute){ find_below (entries, is_profiling) };

  if (!clew_layers_exist ())
    __atomic_store_n (&entries->shortcut, binding, __ATOMIC_RELEASE);
  if (is_profiling || clew_layers_exist ())
    origin = clew_callers_find_origin (caller);
  /* MPI calls itself by PMPI_ names. Here, a callback has made its last call with a jump. */
  if (origin.site == NULL && !is_profiling)
    origin.site = caller;
  if (origin.site != NULL && !is_layers_own (entries->call, origin.wrapped))
    return (ClewCallRoute){ binding, origin.site };
  /* The layer may wait for other ranks, and to them this one has finished. */
  if (origin.wrapped == CLEW_MPI_FINALIZE)
    recorder->enter_finalize (origin.site);
  return (ClewCallRoute){ find_below (entries, is_profiling) };
}

void
clew_shim_note_gap (ClewGap gap, const char *name, const void *caller, bool *is_noted)
{
  int program_errno = errno;

  if (get_recorder () == NULL || recorder->note_gap (gap, name, caller))
    __atomic_store_n (is_noted, true, __ATOMIC_RELAXED);
  errno = program_errno;
}

/* A layer's own readings of the time stay true. One that wraps MPI_Wtime passes on the program's.
 */
static double
read_wtime (const void *caller, bool is_profiling)
{
  static ClewEntries entries = { .symbol = "PMPI_Wtime" };
  bool is_programs = !is_profiling;

  if (clew_layers_exist ())
    {
      ClewCallOrigin origin = clew_callers_find_origin (caller);

      is_programs =
          origin.wrapped == CLEW_WTIME_CALL || (is_programs && origin.wrapped == CLEW_NO_MPI_CALL);
      caller = origin.site != NULL ? origin.site : caller;
    }
  if (is_programs && recorder != NULL)
    return recorder->wtime (caller);
  return ((double (*) (void)) find_below (&entries, is_profiling)) ();
}

double
MPI_Wtime (void)
{
  return read_wtime (clew_shim_take_caller (CLEW_WTIME_CALL, __builtin_return_address (0)), false);
}

double
PMPI_Wtime (void)
{
  bool is_from_fortran = clew_shim_note.call == CLEW_WTIME_CALL;

  return read_wtime (clew_shim_take_caller (CLEW_WTIME_CALL, __builtin_return_address (0)),
                     !is_from_fortran);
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
